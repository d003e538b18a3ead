layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec4 in_tangent;
layout(location = 3) in vec2 in_uv0;
layout(location = 4) in vec2 in_uv1;
layout(location = 5) in vec4 in_color;
layout(location = 6) in vec4 in_joints;
layout(location = 7) in vec4 in_weights;
layout(location = 8) in uint instance_place;

// Four texels for each place: an sg_gpu_instance.
uniform highp usampler2D instance_table;
vec3 instance_x;
vec4 instance_tint, instance_y, instance_z, instance_position;

uniform sampler2D poses, morphs;
uniform ivec2 morph_counts; // targets and vertices

out vec3 v_position, v_normal;
out vec4 v_uvs, v_color;
out float v_glow, v_fade;
#ifdef TANGENTS
out vec4 v_tangent;
#endif

// In world space.
struct Vertex {
    vec3 position, normal;
    vec3 origin; // of the mesh
    vec2 uv;
    vec4 color;
};

#ifdef GAME_VERTEX
void displace(inout Vertex v);
#endif

vec4 datum(sampler2D data, int index)
{
    return texelFetch(data, ivec2(index % 2048, index / 2048), 0);
}

mat3x4 joint_rows(float joint)
{
    int first = int(instance_z.w) + 3 * int(joint);
    return mat3x4(datum(poses, first), datum(poses, first + 1), datum(poses, first + 2));
}

void instance_fetch()
{
    ivec2 first = ivec2(instance_place % 512u * 4u, instance_place / 512u);
    uvec4 x = texelFetch(instance_table, first, 0);
    instance_x = uintBitsToFloat(x.xyz);
    instance_tint = vec4(uvec4(x.w) >> uvec4(0, 8, 16, 24) & 255u) / 255.0;
    instance_y = uintBitsToFloat(texelFetch(instance_table, first + ivec2(1, 0), 0));
    instance_z = uintBitsToFloat(texelFetch(instance_table, first + ivec2(2, 0), 0));
    instance_position = uintBitsToFloat(texelFetch(instance_table, first + ivec2(3, 0), 0));
}

void main()
{
    instance_fetch();
    vec3 position = in_position, normal = in_normal, tangent = in_tangent.xyz;
#ifdef MORPHED
    for (int i = 0; i < morph_counts.x; i++) {
        float weight = datum(poses, int(instance_position.w) + i).x;
        if (weight == 0.0) continue;
        int first = (i * morph_counts.y + gl_VertexID) * 3;
        position += weight * datum(morphs, first).xyz;
        normal += weight * datum(morphs, first + 1).xyz;
        tangent += weight * datum(morphs, first + 2).xyz;
    }
#endif
    mat3 basis = mat3(instance_x, instance_y.xyz, instance_z.xyz);
    vec3 origin = instance_position.xyz;
#ifdef SKINNED
    mat4x3 skin = transpose(in_weights.x * joint_rows(in_joints.x) + in_weights.y * joint_rows(in_joints.y) +
                            in_weights.z * joint_rows(in_joints.z) + in_weights.w * joint_rows(in_joints.w));
    origin += basis * skin[3];
    basis *= mat3(skin);
#endif
    // The cofactors turn normals rightly under any scale, but flip them under a mirror.
    mat3 cofactors = mat3(cross(basis[1], basis[2]), cross(basis[2], basis[0]), cross(basis[0], basis[1]));
    float handedness = dot(cofactors[0], basis[0]) < 0.0 ? -1.0 : 1.0;

    vec4 tint = instance_tint.wzyx;
#ifndef OUTLINE_PASS
    tint.rgb = from_srgb(tint.rgb);
#endif
    v_fade = tint.a;
#ifdef VERTEX_COLORS
    tint *= in_color;
#endif
    Vertex v = Vertex(basis * position + origin, normalize(cofactors * normal) * handedness,
                      instance_position.xyz, in_uv0, tint);
#ifdef GAME_VERTEX
    displace(v);
    if (v.color.a != tint.a) v_fade = v.color.a;
#endif
    v_position = v.position;
    v_normal = v.normal;
    v_uvs = vec4(v.uv, in_uv1);
    v_color = v.color;
    v_glow = instance_y.w;
#ifdef TANGENTS
    v_tangent = vec4(basis * tangent, in_tangent.w * handedness);
#endif
    gl_Position = view_projection * vec4(v.position, 1.0);
}
