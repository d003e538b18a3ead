// A pass over the finished sRGB picture: a game's filter, or else anti-aliasing.
in vec2 v_uv;
out vec4 out_color;
uniform sampler2D source, scene_depth;

vec3 picture(vec2 uv) { return textureLod(source, uv, 0.0).rgb; }
float depth(vec2 uv) { return view_depth(textureLod(scene_depth, uv, 0.0).r); }

#ifdef GAME_FRAGMENT
vec3 filtered(vec2 uv);
#else
// In the manner of FXAA: finds the edge's direction from four corners, and blurs along it.
vec3 filtered(vec2 uv)
{
    vec2 pixel = frame.resolution.zw;
    vec3 center = picture(uv);
    vec4 corners = vec4(luminance(picture(uv + pixel * vec2(-0.5, -0.5))),
                        luminance(picture(uv + pixel * vec2(0.5, -0.5))),
                        luminance(picture(uv + pixel * vec2(-0.5, 0.5))),
                        luminance(picture(uv + pixel * vec2(0.5, 0.5))));
    float low = min(luminance(center), min(min(corners.x, corners.y), min(corners.z, corners.w)));
    float high = max(luminance(center), max(brightest(corners.xyz), corners.w));
    if (high - low < max(0.03, high * 0.1)) return center;

    vec2 along = vec2(dot(corners, vec4(1.0, 1.0, -1.0, -1.0)), dot(corners, vec4(-1.0, 1.0, -1.0, 1.0)));
    along *= inversesqrt(dot(along, along) + 1e-8);
    // The nearer an edge is to an axis, the longer its stairs.
    vec2 stride = clamp(along / (min(abs(along.x), abs(along.y)) * 2.0 + 0.05), -2.5, 2.5);
    vec3 near = (picture(uv + along * pixel * 0.5) + picture(uv - along * pixel * 0.5)) * 0.5;
    vec3 wide = near * 0.5 + (picture(uv + stride * pixel) + picture(uv - stride * pixel)) * 0.25;
    return luminance(wide) < low || luminance(wide) > high ? near : wide;
}
#endif

void main()
{
    out_color = vec4(filtered(v_uv), 1.0);
}
