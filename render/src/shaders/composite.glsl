// From the scene's light to sRGB. parameters[0].x is the bloom's strength.
in vec2 v_uv;
out vec4 out_color;
uniform sampler2D source, bloom, occlusion;

void main()
{
    vec4 scene = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
    vec3 color = scene.rgb;
#ifdef OCCLUSION
    // Sunlit corners darken a little too, which stands for the bounced light that they would lose.
    color *= mix(1.0, texture(occlusion, v_uv).r, saturated(sqrt(scene.a)));
#endif
#ifdef BLOOM
    color += texture(bloom, v_uv).rgb * parameters[0].x;
#endif
#ifndef EIGHT_BITS
    color = tone_map(color);
#endif
    color = mix(vec3(luminance(color)), color, frame.grade.z);
    vec2 from_center = v_uv * 2.0 - 1.0;
    color *= 1.0 - frame.grade.w * smoothstep(0.3, 2.0, dot(from_center, from_center));
    color = to_srgb(clamp(color, 0.0, 1.0));
    // Noise of under one step hides the bands in smooth gradients.
    color += (fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5) * (0.9 / 255.0);
    out_color = vec4(color, 1.0);
}
