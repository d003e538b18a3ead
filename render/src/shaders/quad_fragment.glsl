in vec2 v_local, v_uv;
flat in vec4 v_shape, v_color;
flat in float v_fill;
out vec4 out_color;
uniform sampler2D source, glyphs;

void main()
{
    vec2 corner = abs(v_local) - v_shape.xy + v_shape.z;
    float outside = length(max(corner, 0.0)) + min(max(corner.x, corner.y), 0.0) - v_shape.z;
    float coverage = saturated(0.5 - outside);
    if (v_shape.w > 0.0) coverage -= saturated(0.5 - outside - v_shape.w);
    float glyph = textureLod(glyphs, v_uv, 0.0).r;
    vec4 fill = vec4(v_fill == 1.0 ? glyph : coverage);
#ifdef PICTURES
    vec4 picture = texture(source, v_uv);
    if (v_fill == 2.0) fill *= picture;
#endif
    out_color = v_color * fill;
}
