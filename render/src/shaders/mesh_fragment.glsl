in vec3 v_position, v_normal;
in vec4 v_uvs, v_color;
in float v_glow, v_fade;
#ifdef TANGENTS
in vec4 v_tangent;
#endif
out vec4 out_color;

// Base colour; emission and alpha cutoff; metallic, roughness, normal scale and occlusion strength; then two
// rows of a texture transform for each map, the first with the UV set in w.
uniform vec4 material[13];
uniform sampler2D base_color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map;
uniform sampler2D scene_depth;

#ifdef GAME_FRAGMENT
void surface(inout Surface s);
#endif

vec2 map_uv(vec4 u, vec4 v)
{
    vec3 uv = vec3(u.w > 0.0 ? v_uvs.zw : v_uvs.xy, 1.0);
    return vec2(dot(u.xyz, uv), dot(v.xyz, uv));
}
#define MAP_UV(map) map_uv(material[3 + 2 * map], material[4 + 2 * map])

vec4 base_color()
{
#ifdef OUTLINE_PASS
    vec4 color = material[0];
#else
    vec4 color = material[0] * v_color;
#endif
#ifdef BASE_COLOR_MAP
    color *= texture(base_color_map, MAP_UV(0));
#endif
    return color;
}

#ifdef NORMAL_MAP
vec3 mapped_normal(vec3 normal)
{
    vec2 uv = MAP_UV(2);
#ifdef TANGENTS
    vec3 tangent = v_tangent.xyz;
    float handedness = v_tangent.w;
#else
    // The directions in which u grows and v shrinks, from how both change across the screen.
    vec2 across = dFdx(uv), upward = dFdy(uv);
    float winding = across.x * upward.y - across.y * upward.x < 0.0 ? -1.0 : 1.0;
    vec3 tangent = (dFdx(v_position) * upward.y - dFdy(v_position) * across.y) * winding;
    vec3 bitangent = (dFdx(v_position) * upward.x - dFdy(v_position) * across.x) * winding;
    float handedness = dot(cross(normal, tangent), bitangent) < 0.0 ? -1.0 : 1.0;
#endif
    tangent -= normal * dot(normal, tangent);
    tangent *= inversesqrt(max(dot(tangent, tangent), 1e-30));
    vec3 bump = (texture(normal_map, uv).xyz * 2.0 - 1.0) * vec3(material[2].zz, 1.0);
    return normalize(mat3(tangent, cross(normal, tangent) * handedness, normal) * bump);
}
#endif

Surface read_surface(vec3 normal, float side)
{
    vec4 color = base_color();
    vec3 view = frame.forward.w > 0.0 ? -frame.forward.xyz : normalize(frame.eye.xyz - v_position);
#ifdef NORMAL_MAP
    normal = mapped_normal(normal);
#endif
    vec3 emissive = material[1].r < 0.0 ? color.rgb * max(v_glow - 1.0, 0.0) : material[1].rgb * v_glow;
    Surface s = Surface(v_position, normal * side, view, v_uvs.xy, v_uvs.zw, color.rgb, color.a,
                        material[2].x, material[2].y, 1.0, emissive);
#ifdef METALLIC_ROUGHNESS_MAP
    vec4 finish = texture(metallic_roughness_map, MAP_UV(1));
    s.metallic *= finish.b;
    s.roughness *= finish.g;
#endif
#ifdef OCCLUSION_MAP
    s.occlusion = mix(1.0, texture(occlusion_map, MAP_UV(3)).r, material[2].w);
#endif
#ifdef EMISSIVE_MAP
    s.emissive *= texture(emissive_map, MAP_UV(4)).rgb;
#endif
    return s;
}

// Lets the game's shader change the surface, and discards what a mask leaves out.
void finish_surface(inout Surface s)
{
    float given = s.alpha;
#ifdef GAME_FRAGMENT
    surface(s);
#endif
#ifdef MASKED
    // The cutoff fades with the tint, so that the shape stays, unless the shader has chosen the alpha.
    float cutoff = material[1].w;
#ifndef OUTLINE_PASS
    if (s.alpha == given) cutoff *= v_fade;
#endif
    if (s.alpha < cutoff) discard;
#endif
}

vec4 shaded()
{
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 normal = normalize(v_normal);
    Surface s = read_surface(normal, side);
    finish_surface(s);
    s.roughness = clamp(s.roughness, 0.05, 1.0);
    float depth = dot(v_position - frame.eye.xyz, frame.forward.xyz);
#ifdef UNLIT
    vec3 ambient = vec3(0.0), color = s.color;
#else
    vec3 ambient = sky_light(s);
    vec3 color = reflected(s, frame.to_sun.xyz) * frame.sunlight.rgb;
#ifdef SHADOWS
    color *= sun_visibility(v_position, normal * side, depth);
#endif
#ifdef LIGHTS
    color += local_lights(s, depth);
#endif
    color += ambient + s.emissive;
#endif
#ifdef FOG
    float fog = fog_amount(-s.view, distance(frame.eye.xyz, v_position));
    color = mix(color, frame.fog_color.rgb, fog);
    ambient *= 1.0 - fog;
#endif
#ifdef BLENDED
    // A tint fades any material, but only a blended one has an opacity of its own.
    float alpha = material[1].w < 0.0 ? saturated(s.alpha) : v_fade;
    return vec4(stored_light(color) * alpha, alpha);
#else
    // Alpha keeps the share of the light that ambient occlusion may take away.
    return vec4(stored_light(color), luminance(ambient) / max(luminance(color), 1e-5));
#endif
}

void main()
{
#if defined(SHADOW_PASS) || defined(OUTLINE_PASS)
    // Only the shape matters, so the compiler drops all of this but what discards.
    Surface s = read_surface(normalize(v_normal), 1.0);
    finish_surface(s);
#ifdef FADED
    // Keeps that share of the shadow's texels, in Bayer's order, which filtering evens out.
    ivec2 fine = ivec2(gl_FragCoord.xy) & 1, coarse = ivec2(gl_FragCoord.xy) >> 1 & 1;
    int rank = 8 * (fine.x ^ fine.y) + 4 * fine.y + 2 * (coarse.x ^ coarse.y) + coarse.y;
    if (v_fade * 16.0 < float(rank) + 0.5) discard;
#endif
#ifdef OUTLINE_PASS
    float scene = view_depth(texelFetch(scene_depth, ivec2(gl_FragCoord.xy), 0).r);
    if (view_depth(gl_FragCoord.z) > scene * 1.02) discard;
    out_color = vec4(v_color.rgb * v_color.a, v_color.a);
#else
    out_color = vec4(0.0);
#endif
#else
    out_color = shaded();
#endif
}
