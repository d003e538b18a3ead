// The strongest colour of the mask nearby, where this pixel is not itself in the mask. Premultiplied.
// parameters[0].xy is the width in texture coordinates.
in vec2 v_uv;
out vec4 out_color;
uniform sampler2D outlines;

vec4 stronger(vec4 best, vec2 offset)
{
    vec4 mask = textureLod(outlines, v_uv + offset * parameters[0].xy, 0.0);
    return mask.a > best.a ? mask : best;
}

void main()
{
    const mat2 TWELFTH_TURN = mat2(0.8660254, 0.5, -0.5, 0.8660254);
    vec4 best = vec4(0.0);
    vec2 spoke = vec2(1.0, 0.0);
    for (int i = 0; i < 6; i++) {
        // The inner ring finds things thinner than the outline.
        best = stronger(stronger(stronger(best, spoke), -spoke), spoke * (i % 2 == 0 ? 0.5 : -0.5));
        spoke = TWELFTH_TURN * spoke;
    }
    out_color = best * saturated(1.0 - textureLod(outlines, v_uv, 0.0).a / max(best.a, 1e-3));
}
