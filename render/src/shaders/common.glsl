// Starts every shader.
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp sampler2DArrayShadow;

const float PI = 3.14159265;

// sg_frame_block says what each holds.
layout(std140) uniform Frame {
    mat4 shadow_matrices[3];
    vec4 cascade_ends, cascade_texels;
    vec4 eye, right, up, forward, depth_range, resolution;
    vec4 to_sun, sunlight;
    vec4 zenith, horizon, ground;
    vec4 irradiance[3];
    vec4 fog_color, fog;
    vec4 grade;
} frame;

uniform mat4 view_projection;
uniform vec4 parameters[4];
#define seconds (frame.eye.w)

float saturated(float x) { return clamp(x, 0.0, 1.0); }
float square(float x) { return x * x; }
float brightest(vec3 color) { return max(color.r, max(color.g, color.b)); }
float luminance(vec3 color) { return dot(color, vec3(0.2126, 0.7152, 0.0722)); }

vec3 from_srgb(vec3 color)
{
    return mix(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, lessThan(color, vec3(0.04045)));
}

vec3 to_srgb(vec3 color)
{
    return mix(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, color * 12.92, lessThan(color, vec3(0.0031308)));
}

// From 0 to 1, and the same for the same cell on every GPU.
float random(ivec3 cell)
{
    uint bits = uint(cell.x) * 0x8DA6B343u + uint(cell.y) * 0xD8163841u + uint(cell.z) * 0xCB1AB31Fu;
    bits = (bits ^ bits >> 15) * 0x2C1B3C6Du;
    bits = (bits ^ bits >> 13) * 0x297A2D39u;
    return float(bits >> 8) / 16777216.0;
}

// Smooth, from 0 to 1, with a bump to each unit.
float noise(vec2 coords)
{
    ivec3 cell = ivec3(floor(coords), 0);
    vec2 t = smoothstep(0.0, 1.0, fract(coords));
    return mix(mix(random(cell), random(cell + ivec3(1, 0, 0)), t.x),
               mix(random(cell + ivec3(0, 1, 0)), random(cell + ivec3(1, 1, 0)), t.x), t.y);
}

// Metres in front of the camera, from a depth buffer's value.
float view_depth(float stored)
{
    float near = frame.depth_range.x, far = frame.depth_range.y;
    return frame.forward.w > 0.0 ? mix(near, far, stored) : near * far / mix(far, near, stored);
}

// `blur` widens the band at the horizon, as a rough surface reflects it.
vec3 sky_gradient(float y, float blur)
{
    float above = square(square(1.0 - abs(y)));
    float below = mix(square(square(above)), above, 0.4 + 0.6 * blur);
    return y > 0.0 ? mix(frame.zenith.rgb, frame.horizon.rgb, above)
                   : mix(frame.ground.rgb, frame.horizon.rgb, below);
}

// The share of what lies `distance` along a ray from the eye that fog replaces.
float fog_amount(vec3 direction, float distance)
{
    float span = max(distance - frame.fog.y, 0.0);
    float start_height = frame.eye.y + direction.y * frame.fog.y - frame.fog.z;
    float first = clamp(-frame.fog.w * start_height, -40.0, 40.0);
    float rise = frame.fog.w * direction.y * span;
    float mean = abs(rise) > 0.01 ? (exp(first) - exp(min(first - rise, 40.0))) / rise : exp(first);
    return 1.0 - exp(-frame.fog.x * span * max(mean, 0.0));
}

vec3 tone_map(vec3 color)
{
    color *= frame.grade.x;
    if (frame.grade.y == 0.0) {
        // Straight up to the knee; above it the brightest channel eases toward 1 and the others follow.
        const float KNEE = 0.75;
        float peak = max(brightest(color), 1e-5), over = max(peak - KNEE, 0.0);
        float eased = peak - over + over * (1.0 - KNEE) / (over + 1.0 - KNEE);
        float lost = peak - eased;
        color = mix(color * (eased / peak), vec3(eased), lost / (lost + 10.0));
    } else if (frame.grade.y == 1.0) {
        // An S-curve through middle grey. Channels leak a little, so that pure colours also reach white.
        color = mix(color, vec3(luminance(color)), 0.08);
        color *= sqrt(color);
        color /= color + 0.3;
    }
    return min(color, 1.0);
}

// What goes in the scene's buffer. One of eight bits cannot hold bright light, so it is mapped at once.
vec3 stored_light(vec3 color)
{
    color = clamp(color, 0.0, 128.0);
#ifdef EIGHT_BITS
    color = tone_map(color);
#endif
    return color;
}
