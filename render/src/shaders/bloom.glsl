// One step down or up a chain of ever smaller pictures. parameters[0] is the threshold, which is zero after
// the first step, and the spread of the taps in the source's texels.
in vec2 v_uv;
out vec4 out_color;
uniform sampler2D source;

vec3 tap(vec2 texels)
{
    vec3 color = texture(source, v_uv + texels * parameters[0].y / vec2(textureSize(source, 0))).rgb;
    // The cap keeps one sparkling pixel from flashing.
    float peak = max(brightest(color), 1e-5);
    return color * (clamp(peak - parameters[0].x, 0.0, 16.0) / peak);
}

void main()
{
    vec3 corners = tap(vec2(-1.0, -1.0)) + tap(vec2(1.0, -1.0)) + tap(vec2(-1.0, 1.0)) + tap(vec2(1.0, 1.0));
    out_color = vec4(tap(vec2(0.0)) * 0.2 + corners * 0.2, 1.0);
}
