// An instance is a sage_quad. parameters[0] is the canvas's size.
layout(location = 0) in vec4 in_box;
layout(location = 1) in vec4 in_uvs;
layout(location = 2) in vec4 in_shape;
layout(location = 3) in vec4 in_color;
out vec2 v_local, v_uv;
flat out vec4 v_shape, v_color; // half size, radius and border
flat out float v_fill;

void main()
{
    // A shape has a pixel of room for its soft edge. A glyph's is in its bitmap.
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    v_local = corner * (in_box.zw + (in_shape.w == 1.0 ? 0.0 : 1.0));
    v_uv = mix(in_uvs.xy, in_uvs.zw, v_local / in_box.zw * 0.5 + 0.5);
    v_shape = vec4(in_box.zw, clamp(in_shape.x, 0.0, min(in_box.z, in_box.w)), in_shape.y);
    v_color = vec4(in_color.rgb * in_color.a, in_color.a);
    v_fill = in_shape.w;
    float c = cos(in_shape.z), s = sin(in_shape.z);
    vec2 pixel = in_box.xy + mat2(c, s, -s, c) * v_local;
    gl_Position = vec4((pixel / parameters[0].xy * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
