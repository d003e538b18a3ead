// glTF's metallic-roughness model: Lambert, and GGX with height-correlated masking.

// In world space, with linear colours.
struct Surface {
    vec3 position, normal;
    vec3 view; // toward the eye
    vec2 uv, uv1;
    vec3 color;
    float alpha, metallic, roughness, occlusion;
    vec3 emissive;
};

vec3 reflected(Surface s, vec3 to_light)
{
    vec3 halfway = normalize(to_light + s.view);
    float lit = saturated(dot(s.normal, to_light)), seen = max(dot(s.normal, s.view), 1e-3);
    float width = square(s.roughness);
    float spread = square(saturated(dot(s.normal, halfway))) * (square(width) - 1.0) + 1.0;
    float distribution = square(width / spread) / PI;
    float visibility = 0.5 / mix(2.0 * lit * seen, lit + seen, width);
    float grazing = 1.0 - saturated(dot(s.view, halfway));
    vec3 fresnel = mix(mix(vec3(0.04), s.color, s.metallic), vec3(1.0), square(square(grazing)) * grazing);
    vec3 diffuse = (1.0 - fresnel) * s.color * ((1.0 - s.metallic) / PI);
    return (diffuse + fresnel * (distribution * visibility)) * lit;
}

vec3 sky_irradiance(float y)
{
    return max(frame.irradiance[0].rgb + y * (frame.irradiance[1].rgb + y * frame.irradiance[2].rgb), 0.0);
}

vec3 sky_light(Surface s)
{
    float seen = saturated(dot(s.normal, s.view));
    float mirrored = mix(reflect(-s.view, s.normal).y, s.normal.y, square(s.roughness) * 0.8);
    vec3 surroundings = mix(sky_gradient(clamp(mirrored, -1.0, 1.0), saturated(s.roughness * 4.0)),
                            sky_irradiance(mirrored), saturated(s.roughness * 1.6));
    // Rough surfaces lose their bright rim.
    float rim = square(square(1.0 - seen)) * (1.0 - seen) * square(1.0 - s.roughness);
    vec3 fresnel = mix(mix(vec3(0.04), s.color, s.metallic), vec3(1.0), rim);
    vec3 diffuse = (1.0 - fresnel) * s.color * (1.0 - s.metallic);
    return (diffuse * sky_irradiance(s.normal.y) + fresnel * surroundings) * (frame.ground.w * s.occlusion);
}

#ifdef SHADOWS
uniform sampler2DArrayShadow shadow_maps;

float shadow_tap(vec4 coords, vec2 texels)
{
    coords.xy += texels * frame.cascade_texels.w;
    return texture(shadow_maps, coords);
}

// `normal` is the geometry's. Stepping out along it keeps a surface from shadowing itself.
float sun_visibility(vec3 position, vec3 normal, float depth)
{
#ifdef SOFT_SHADOWS
    const float FILTER_RADIUS = 2.4;
    vec3 beyond = step(frame.cascade_ends.xyz, vec3(depth));
    float layer = min(beyond.x + beyond.y, frame.cascade_ends.w - 1.0);
#else
    const float FILTER_RADIUS = 1.3;
    const float layer = 0.0;
#endif
    float texel = layer < 0.5 ? frame.cascade_texels.x
                  : layer < 1.5 ? frame.cascade_texels.y : frame.cascade_texels.z;
    float slope = sqrt(1.0 - square(saturated(dot(normal, frame.to_sun.xyz))));
    vec4 lifted = vec4(position + (normal * (slope * FILTER_RADIUS) + frame.to_sun.xyz) * texel, 1.0);
    vec4 mapped = layer < 0.5 ? frame.shadow_matrices[0] * lifted
                  : layer < 1.5 ? frame.shadow_matrices[1] * lifted : frame.shadow_matrices[2] * lifted;
    vec4 coords = vec4(mapped.xy * 0.5 + 0.5, layer, mapped.z * 0.5 + 0.5);
#ifdef SOFT_SHADOWS
    float lit = 0.0;
    for (float y = -1.0; y <= 1.0; y++)
        for (float x = -1.0; x <= 1.0; x++) lit += shadow_tap(coords, vec2(x, y)) / 9.0;
#else
    float lit = shadow_tap(coords, vec2(0.0));
#endif
    return mix(lit, 1.0, saturated(depth / frame.cascade_ends.z * 8.0 - 7.0));
}
#endif

#ifdef LIGHTS
// sg_light_block.
layout(std140) uniform Lights {
    uvec4 columns[32], rows[32], slices[32];
    vec4 packed_lights[3 * 128];
};

vec3 one_light(Surface s, int index)
{
    vec4 position = packed_lights[3 * index], color = packed_lights[3 * index + 1];
    vec4 direction = packed_lights[3 * index + 2];
    vec3 offset = position.xyz - s.position;
    float distance2 = max(dot(offset, offset), 1e-4);
    vec3 to_light = offset * inversesqrt(distance2);
    float strength = saturated(1.0 - square(distance2 * position.w)) / distance2;
    strength *= square(saturated(dot(direction.xyz, -to_light) * color.w + direction.w));
    if (position.w < 0.0) {
        to_light = -direction.xyz;
        strength = 1.0;
    }
    return reflected(s, to_light) * color.rgb * strength;
}

vec3 local_lights(Surface s, float depth)
{
    vec3 coords = vec3(gl_FragCoord.xy * frame.resolution.zw * 32.0,
                      log2(max(depth, 1e-3)) * frame.depth_range.z + frame.depth_range.w);
    ivec3 cell = ivec3(clamp(coords, 0.0, 31.0));
    uvec4 words = columns[cell.x] & rows[cell.y] & slices[cell.z];
    vec3 sum = vec3(0.0);
    for (int first = 0; words != uvec4(0u);) {
        if (words.x == 0u) {
            words = uvec4(words.yzw, 0u);
            first += 32;
            continue;
        }
        // GLSL ES 3.00 has no findLSB, so the lowest bit's place is read from a float's exponent.
        uint lowest = words.x & (~words.x + 1u);
        words.x ^= lowest;
        sum += one_light(s, first + (floatBitsToInt(float(lowest)) >> 23) - 127);
    }
    return sum;
}
#endif
