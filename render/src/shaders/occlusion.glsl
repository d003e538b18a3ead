// Ambient occlusion from depth alone, at half resolution. parameters[0] is radius and strength.
in vec2 v_uv;
out vec4 out_color;
uniform sampler2D source, scene_depth;

ivec2 inside(ivec2 pixel)
{
    return clamp(pixel, ivec2(0), ivec2(frame.resolution.xy) - 1);
}

// With z as the distance in front of the camera.
vec3 view_position(ivec2 pixel)
{
    float depth = view_depth(texelFetch(scene_depth, inside(pixel), 0).r);
    vec2 coords = ((vec2(pixel) + 0.5) * frame.resolution.zw * 2.0 - 1.0) * vec2(frame.right.w, frame.up.w);
    return vec3(coords * mix(depth, 1.0, frame.forward.w), depth);
}

// Toward whichever neighbour lies on the same surface.
vec3 slope(ivec2 pixel, vec3 center, ivec2 stride)
{
    vec3 ahead = view_position(pixel + stride) - center, behind = center - view_position(pixel - stride);
    bool has_ahead = inside(pixel + stride) == pixel + stride;
    bool has_behind = inside(pixel - stride) == pixel - stride;
    return !has_behind || (has_ahead && abs(ahead.z) < abs(behind.z)) ? ahead : behind;
}

float measured(ivec2 cell)
{
    const int SAMPLES = 10;
    ivec2 pixel = inside(cell * 2);
    vec3 center = view_position(pixel);
    vec3 normal = normalize(cross(slope(pixel, center, ivec2(0, 1)), slope(pixel, center, ivec2(1, 0))));
    float radius = parameters[0].x;
    float pixels = radius * frame.resolution.y / (2.0 * frame.up.w * mix(center.z, 1.0, frame.forward.w));
    pixels = min(pixels, frame.resolution.y * 0.15);
    // Each cell of a block of 4 x 4 turns the spiral its own way, and the blur then averages the block.
    int turn = (cell.x & 3) * 4 + (cell.y & 3);
    float sum = 0.0;
    for (int i = 0; i < SAMPLES; i++) {
        float angle = float(i) * 2.39996 + float(turn) * (PI / 8.0);
        float along = (float(i) + float(turn * 7 & 15) / 16.0) / float(SAMPLES);
        ivec2 other = pixel + ivec2(vec2(cos(angle), sin(angle)) * (1.5 + along * pixels));
        vec3 offset = view_position(inside(other)) - center;
        float distance2 = dot(offset, offset) + 1e-8;
        float rise = (dot(offset, normal) - 0.002 * center.z) * inversesqrt(distance2);
        sum += saturated(rise - 0.1) * saturated(1.0 - distance2 / square(1.5 * radius));
    }
    return pow(saturated(1.0 - 2.2 * sum / float(SAMPLES)), 1.5 * parameters[0].y);
}

float blurred(ivec2 cell)
{
    float depth = view_position(cell * 2).z;
    vec2 sum = vec2(0.0);
    for (int i = 0; i < 16; i++) {
        ivec2 other = clamp(cell + ivec2(i & 3, i >> 2) - 2, ivec2(0), textureSize(source, 0) - 1);
        float weight = saturated(1.0 - abs(view_position(other * 2).z - depth) / (0.1 * depth)) + 1e-4;
        sum += vec2(texelFetch(source, other, 0).r, 1.0) * weight;
    }
    return sum.x / sum.y;
}

void main()
{
#ifdef SECOND_STEP
    out_color = vec4(blurred(ivec2(gl_FragCoord.xy)));
#else
    out_color = vec4(measured(ivec2(gl_FragCoord.xy)));
#endif
}
