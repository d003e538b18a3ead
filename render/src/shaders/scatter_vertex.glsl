// A point for each texel of the instance table that changes. parameters[0] is the table's size.
layout(location = 0) in uvec4 in_value;
layout(location = 1) in uint in_texel;
flat out uvec4 v_value;

void main()
{
    v_value = in_value;
    vec2 center = vec2(in_texel % 2048u, in_texel / 2048u) + 0.5;
    gl_Position = vec4(center / parameters[0].xy * 2.0 - 1.0, 0.0, 1.0);
    gl_PointSize = 1.0;
}
