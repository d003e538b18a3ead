in vec2 v_uv;
out vec4 out_color;

#ifdef CLOUDS
// A flat layer overhead, drifting.
vec3 with_clouds(vec3 color, vec3 direction)
{
    vec2 coords = direction.xz / (max(direction.y, 0.0) + 0.18) * 1.6 + seconds * vec2(0.012, 0.005);
    float density = 0.52 * noise(coords) + 0.26 * noise(coords * 2.1 + 7.0) + 0.14 * noise(coords * 4.7 + 3.0) +
                    0.08 * noise(coords * 10.3);
    float depth = density - mix(0.75, 0.2, frame.zenith.w);
    vec3 lit = frame.horizon.rgb * 0.75 + luminance(frame.sunlight.rgb) * 0.08 + frame.sunlight.rgb * 0.07;
    vec3 cloud = lit * mix(1.0, 0.78, saturated(depth * 3.0));
    return mix(color, cloud, smoothstep(0.0, 0.22, depth) * smoothstep(0.0, 0.2, direction.y) * 0.9);
}
#endif

#ifdef STARS
float star(vec3 direction)
{
    vec3 coords = direction * 110.0;
    float chance = random(ivec3(floor(coords)));
    float spot = saturated(1.0 - length(fract(coords) - 0.5) * 3.2);
    return square(saturated(chance * 12.0 - 11.0)) * spot * 4.0 * smoothstep(0.0, 0.25, direction.y);
}
#endif

void main()
{
    // An orthographic view's rays are parallel, so it borrows a lens for its sky.
    vec2 lens = vec2(frame.right.w, frame.up.w) / (frame.forward.w > 0.0 ? 2.0 * frame.up.w : 1.0);
    vec2 coords = (v_uv * 2.0 - 1.0) * lens;
    vec3 direction = normalize(frame.forward.xyz + frame.right.xyz * coords.x + frame.up.xyz * coords.y);
    vec3 color = sky_gradient(direction.y, 0.0);

    float from_sun = 1.0 - dot(direction, frame.to_sun.xyz);
    float halo = 0.03 / (1.0 + from_sun * 14.0) + 0.25 / square(1.0 + from_sun * 500.0);
    float disc = 6.0 * (1.0 - smoothstep(0.0001, 0.0002, from_sun));
    color += frame.sunlight.rgb * (halo + disc) * smoothstep(-0.03, 0.03, direction.y);
#ifdef STARS
    color += star(direction) * frame.horizon.w;
#endif
#ifdef CLOUDS
    color = with_clouds(color, direction);
#endif
#ifdef FOG
    // As if the air ended some way overhead, or even fog would hide the whole sky.
    color = mix(color, frame.fog_color.rgb, fog_amount(direction, frame.fog.y + 8.0 / max(direction.y, 0.002)));
#endif
    out_color = vec4(stored_light(color), 0.0);
}
