// From the scene's light to sRGB. parameters[0] is the bloom's strength and the outline's width.
in vec2 v_uv;
out vec4 out_color;
uniform sampler2D source, bloom, occlusion, outlines;

#ifdef OUTLINES
// The strongest mask colour nearby, where this pixel is not itself in the mask. Premultiplied.
vec4 outline()
{
    vec4 strongest = vec4(0.0);
    for (int i = 0; i < 18; i++) {
        float angle = float(i) * (i < 12 ? PI / 6.0 : PI / 3.0);
        vec2 offset = vec2(cos(angle), sin(angle)) * parameters[0].y * (i < 12 ? 1.0 : 0.5);
        vec4 mask = textureLod(outlines, v_uv + offset * frame.resolution.zw, 0.0);
        if (mask.a > strongest.a) strongest = mask;
    }
    return strongest * saturated(1.0 - texture(outlines, v_uv).a / max(strongest.a, 1e-3));
}
#endif

void main()
{
    vec4 scene = texture(source, v_uv);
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
#ifdef OUTLINES
    vec4 line = outline();
    color = color * (1.0 - line.a) + line.rgb;
#endif
    // Noise of under one step hides the bands in smooth gradients.
    color += (fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5) * (0.9 / 255.0);
    out_color = vec4(color, 1.0);
}
