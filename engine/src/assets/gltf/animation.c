// Skins and clips.
#include "assets/gltf/loader.h"

#include <stdio.h>

bool sg_gltf_build_skin(sg_gltf *loader, size_t index)
{
    const cgltf_skin *source = &loader->data->skins[index];
    sg_skin *skin = &loader->skins[index];
    uint32_t *joints = sg_gltf_keep(loader, source->joints_count, sizeof *joints);
    skin->name = sg_gltf_name(loader, source->name, "skin", index);
    if (!joints || !skin->name) return false;
    skin->joints = joints;
    skin->joint_count = (uint32_t)source->joints_count;
    for (size_t i = 0; i < source->joints_count; i++)
        joints[i] = loader->node_of[source->joints[i] - loader->data->nodes];

    const cgltf_accessor *binds = source->inverse_bind_matrices;
    if (!binds) {
        sage_mat4 *identities = sg_gltf_keep(loader, skin->joint_count, sizeof *identities);
        for (size_t i = 0; identities && i < skin->joint_count; i++) identities[i] = sage_mat4_identity();
        skin->inverse_binds = identities;
    } else if (binds->count < skin->joint_count) {
        sg_gltf_fail(loader, SAGE_ERROR_CORRUPT, "skin \"%s\" has %zu inverse bind matrices for %u joints",
                     skin->name, binds->count, skin->joint_count);
    } else {
        skin->inverse_binds =
            (const void *)sg_gltf_floats(loader, binds, cgltf_type_mat4, "inverse bind matrices");
    }
    return skin->inverse_binds != NULL;
}

// Leaves the width zero for a channel that moves nothing we know.
static cgltf_type read_target(const sg_gltf *loader, const cgltf_animation_channel *source, sg_track *channel)
{
    if (!source->target_node) return cgltf_type_invalid;
    const uint32_t node = loader->node_of[source->target_node - loader->data->nodes];
    const sage_mesh *mesh = loader->nodes[node].mesh;
    switch (source->target_path) {
    case cgltf_animation_path_type_translation:
        *channel = (sg_track){.node = node, .target = SG_TRACK_POSITION, .width = 3};
        return cgltf_type_vec3;
    case cgltf_animation_path_type_rotation:
        *channel = (sg_track){.node = node, .target = SG_TRACK_ROTATION, .width = 4};
        return cgltf_type_vec4;
    case cgltf_animation_path_type_scale:
        *channel = (sg_track){.node = node, .target = SG_TRACK_SCALE, .width = 3};
        return cgltf_type_vec3;
    case cgltf_animation_path_type_weights:
        *channel =
            (sg_track){.node = node, .target = SG_TRACK_WEIGHTS, .width = mesh ? mesh->morph_count : 0};
        return cgltf_type_scalar;
    default: return cgltf_type_invalid;
    }
}

static bool read_keys(sg_gltf *loader, const cgltf_animation_sampler *source, cgltf_type type,
                      const char *clip, sg_track *channel)
{
    char use[200];
    snprintf(use, sizeof use, "keys of node \"%s\" in clip \"%s\"", loader->nodes[channel->node].name, clip);
    channel->times = sg_gltf_floats(loader, source->input, cgltf_type_scalar, use);
    channel->values = channel->times ? sg_gltf_floats(loader, source->output, type, use) : NULL;
    if (!channel->values) return false;
    channel->key_count = (uint32_t)source->input->count;
    if (source->interpolation == cgltf_interpolation_type_step)
        channel->interpolation = SG_INTERPOLATION_STEP;
    if (source->interpolation == cgltf_interpolation_type_cubic_spline)
        channel->interpolation = SG_INTERPOLATION_CUBIC;

    const uint64_t wanted = (uint64_t)channel->key_count * channel->width *
                            (channel->interpolation == SG_INTERPOLATION_CUBIC ? 3 : 1);
    if (source->output->count * cgltf_num_components(type) != wanted)
        return sg_gltf_fail(loader, SAGE_ERROR_CORRUPT, "the %s have %u times but %zu values", use,
                            channel->key_count, source->output->count);
    loader->work += channel->key_count;
    for (uint32_t i = 1; i < channel->key_count; i++)
        if (channel->times[i] < channel->times[i - 1])
            return sg_gltf_fail(loader, SAGE_ERROR_CORRUPT, "the %s go back in time at key %u", use, i);
    return true;
}

bool sg_gltf_build_clip(sg_gltf *loader, size_t index)
{
    const cgltf_animation *source = &loader->data->animations[index];
    sage_clip *clip = &loader->clips[index];
    sg_track *channels = sg_gltf_keep(loader, source->channels_count, sizeof *channels);
    clip->name = sg_gltf_name(loader, source->name, "clip", index);
    clip->channels = channels;
    if (!channels || !clip->name) return false;
    if (strlen(clip->name) >= SAGE_NAME_SIZE &&
        !sg_gltf_warn(loader, "clip \"%s\" cannot be played: the limit for its name is %d bytes", clip->name,
                      SAGE_NAME_SIZE - 1))
        return false;
    for (size_t i = 0; i < source->channels_count; i++) {
        sg_track channel = {0};
        const cgltf_type type = read_target(loader, &source->channels[i], &channel);
        if (channel.width == 0) continue;
        if (!read_keys(loader, source->channels[i].sampler, type, clip->name, &channel)) return false;
        clip->duration = sage_maxf(clip->duration, channel.times[channel.key_count - 1]);
        channels[clip->channel_count++] = channel;
    }
    return true;
}
