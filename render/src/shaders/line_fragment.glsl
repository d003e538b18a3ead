// parameters[0] is the target's size.
in vec4 v_color;
out vec4 out_color;
uniform sampler2D scene_depth;

void main()
{
    float scene = view_depth(texture(scene_depth, gl_FragCoord.xy / parameters[0].xy).r);
    float alpha = v_color.a * (view_depth(gl_FragCoord.z) > scene * 1.02 ? 0.25 : 1.0);
    out_color = vec4(v_color.rgb * alpha, alpha);
}
