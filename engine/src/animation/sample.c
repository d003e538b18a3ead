#include "animation/animation.h"

#include <sage/internal/model.h>
#include <sage/world.h>

#include <string.h>

sg_figure sg_figure_of(sage_entity entity)
{
    const sage_node_state *node = sage_entity_get(entity, &sage_node);
    sg_figure figure = {0};
    if (node)
        figure.parts = sage_mesh_source_find(sage_world_meshes(entity.sim), node->mesh, &figure.part_count);
    if (figure.part_count) figure.model = figure.parts[0].model;
    return figure;
}

const sage_clip *sg_clip_named(const sage_model *model, const char *name)
{
    const uint32_t index = model && *name ? sage_model_find_clip(model, name) : SAGE_NO_INDEX;
    return index == SAGE_NO_INDEX ? NULL : &model->clips[index];
}

float sg_clip_time(const sage_clip *clip, float time, bool once)
{
    if (!clip || !(clip->duration > 0) || !isfinite(time)) return 0;
    if (once) return sage_clampf(time, 0, clip->duration);
    const float wrapped = fmodf(time, clip->duration);
    return wrapped < 0 ? wrapped + clip->duration : wrapped + 0.0F;
}

static void add_layer(sg_mix *mix, const sage_clip *clip, float time, bool once, float weight)
{
    if (weight > 0)
        mix->layers[mix->count++] = (struct sg_layer){clip, sg_clip_time(clip, time, once), weight};
}

sg_mix sg_mix_of(const sage_model *model, const sage_animator_state *animator, float earlier)
{
    sg_mix mix = {0};
    if (animator) {
        float fading = 0;
        for (size_t i = 0; i < SAGE_COUNT(animator->fading); i++) fading += animator->fading[i].weight;
        // Weights fall in a straight line, so earlier they were larger in proportion.
        const float growth = animator->fade_left > 0 && fading > 0
                                 ? sage_minf(1 + earlier / animator->fade_left, 1 / fading)
                                 : 0;
        for (size_t i = 0; i < SAGE_COUNT(animator->fading); i++) {
            const sage_fading_clip *old = &animator->fading[i];
            add_layer(&mix, sg_clip_named(model, old->clip), old->time - earlier * old->speed, old->once,
                      old->weight * growth);
        }
        const float time = animator->finished ? animator->time : animator->time - earlier * animator->speed;
        add_layer(&mix, sg_clip_named(model, animator->clip), time, animator->once, 1 - fading * growth);
    }
    if (!mix.count) add_layer(&mix, NULL, 0, false, 1);
    return mix;
}

// The last key at or before the time, or the first.
static uint32_t key_at(const sg_track *channel, float time)
{
    uint32_t low = 0;
    for (uint32_t high = channel->key_count; high - low > 1;) {
        const uint32_t middle = low + (high - low) / 2;
        if (channel->times[middle] <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static sage_quat quat_at(const float *values)
{
    return (sage_quat){values[0], values[1], values[2], values[3]};
}

// glTF's cubic Hermite spline. Tangents are per second, so they are scaled by the span between the keys.
static void sample_cubic(const float *from, size_t width, float t, float span, float *value)
{
    const float *out_tangent = from + width, *in_tangent = from + 2 * width, *to = from + 3 * width;
    const float t2 = t * t, t3 = t2 * t;
    for (size_t i = 0; i < width; i++)
        value[i] = (2 * t3 - 3 * t2 + 1) * from[i] + span * (t3 - 2 * t2 + t) * out_tangent[i] +
                   (3 * t2 - 2 * t3) * to[i] + span * (t3 - t2) * in_tangent[i];
}

static void sample(const sg_track *channel, float time, float *value)
{
    const size_t width = channel->width;
    const bool cubic = channel->interpolation == SG_INTERPOLATION_CUBIC;
    const uint32_t key = key_at(channel, time);
    const float *from = channel->values + (cubic ? 3 * (size_t)key + 1 : key) * width;
    if (channel->interpolation == SG_INTERPOLATION_STEP || key + 1 == channel->key_count ||
        time <= channel->times[key]) {
        memcpy(value, from, width * sizeof *value);
        return;
    }
    const float span = channel->times[key + 1] - channel->times[key];
    const float t = (time - channel->times[key]) / span;
    if (cubic) {
        sample_cubic(from, width, t, span, value);
    } else if (channel->target == SG_TRACK_ROTATION) {
        const sage_quat turned =
            sage_quat_slerp(sage_quat_normalize(quat_at(from)), sage_quat_normalize(quat_at(from + 4)), t);
        memcpy(value, &turned, sizeof turned);
    } else {
        for (size_t i = 0; i < width; i++) value[i] = sage_lerpf(from[i], from[width + i], t);
    }
}

static void layer_locals(const struct sg_layer *layer, const sage_model *model, uint32_t first,
                         uint32_t count, sage_transform *locals)
{
    for (uint32_t i = 0; i < count; i++) locals[i] = model->nodes[first + i].local;
    for (uint32_t c = 0; layer->clip && c < layer->clip->channel_count; c++) {
        const sg_track *channel = &layer->clip->channels[c];
        if (channel->node - first >= count || channel->target == SG_TRACK_WEIGHTS) continue;
        sage_transform *local = &locals[channel->node - first];
        float value[4] = {0};
        sample(channel, layer->time, value);
        if (channel->target == SG_TRACK_ROTATION)
            local->rotation = sage_quat_normalize(quat_at(value));
        else
            *(channel->target == SG_TRACK_SCALE ? &local->scale : &local->position) =
                sage_vec3_make(value[0], value[1], value[2]);
    }
}

// How far to go from the layers before this one toward it.
static float share_of(const sg_mix *mix, size_t layer)
{
    float total = 0;
    for (size_t i = 0; i <= layer; i++) total += mix->layers[i].weight;
    return mix->layers[layer].weight / total;
}

void sg_mix_locals(const sg_mix *mix, const sage_model *model, uint32_t first, uint32_t count,
                   sage_transform *locals, sage_transform *scratch)
{
    layer_locals(&mix->layers[0], model, first, count, locals);
    for (size_t layer = 1; layer < mix->count; layer++) {
        layer_locals(&mix->layers[layer], model, first, count, scratch);
        const float t = share_of(mix, layer);
        for (uint32_t i = 0; i < count; i++)
            locals[i] = (sage_transform){sage_vec3_lerp(locals[i].position, scratch[i].position, t),
                                         sage_quat_slerp(locals[i].rotation, scratch[i].rotation, t),
                                         sage_vec3_lerp(locals[i].scale, scratch[i].scale, t)};
    }
}

static void layer_weights(const struct sg_layer *layer, const sage_model *model, uint32_t node,
                          float *weights)
{
    const float *rest = model->nodes[node].morph_weights;
    for (uint32_t i = 0; i < model->nodes[node].mesh->morph_count; i++) weights[i] = rest ? rest[i] : 0;
    for (uint32_t c = 0; layer->clip && c < layer->clip->channel_count; c++) {
        const sg_track *channel = &layer->clip->channels[c];
        if (channel->node == node && channel->target == SG_TRACK_WEIGHTS)
            sample(channel, layer->time, weights);
    }
}

void sg_mix_weights(const sg_mix *mix, const sage_model *model, uint32_t node, float *weights, float *scratch)
{
    layer_weights(&mix->layers[0], model, node, weights);
    for (size_t layer = 1; layer < mix->count; layer++) {
        layer_weights(&mix->layers[layer], model, node, scratch);
        const float t = share_of(mix, layer);
        for (uint32_t i = 0; i < model->nodes[node].mesh->morph_count; i++)
            weights[i] = sage_lerpf(weights[i], scratch[i], t);
    }
}

bool sg_model_placement(const sage_model *model, uint32_t node, const sage_mat4 *placed, sage_mat4 *placement)
{
    sage_mat4 inverse;
    if (!sage_mat4_inverse(&model->nodes[node].world, &inverse)) return false;
    *placement = sage_mat4_mul(placed, &inverse);
    return true;
}
