// Sampling clips, for the simulation and the view alike. It gives the same bits on every target.
#ifndef SG_ANIMATION_H
#define SG_ANIMATION_H

#include <sage/animation.h>
#include <sage/scene.h>
#include <sage/system.h>

extern const sage_game sg_animation_game;

// An entity's mesh. The model of its first part is the one that clips and bones come from.
typedef struct sg_figure {
    const sage_model *model; // NULL if there is none
    const sage_instance *parts;
    size_t part_count;
} sg_figure;
sg_figure sg_figure_of(sage_entity entity);

// The clips that show at one instant. Their weights add up to one.
typedef struct sg_mix {
    struct sg_layer {
        const sage_clip *clip; // NULL for the rest pose
        float time, weight;
    } layers[3];
    size_t count;
} sg_mix;

// The mix as it was `earlier` seconds ago. `animator` may be NULL for the rest pose.
sg_mix sg_mix_of(const sage_model *model, const sage_animator_state *animator, float earlier);
// NULL if the model is NULL or lacks it.
const sage_clip *sg_clip_named(const sage_model *model, const char *name);
// A time brought inside a clip.
float sg_clip_time(const sage_clip *clip, float time, bool once);

// The local transforms of `count` nodes from `first`. `scratch` has room for as many.
void sg_mix_locals(const sg_mix *mix, const sage_model *model, uint32_t first, uint32_t count,
                   sage_transform *locals, sage_transform *scratch);
// The morph weights of a node's mesh. `scratch` has room for as many.
void sg_mix_weights(const sg_mix *mix, const sage_model *model, uint32_t node, float *weights,
                    float *scratch);

// Takes the model's space to the entity's, given where a part's own node lies in each. False if that node
// has a scale of zero.
bool sg_model_placement(const sage_model *model, uint32_t node, const sage_mat4 *placed,
                        sage_mat4 *placement);

// Moves every socket's node onto its bone.
extern const sage_system sg_socket_system;

#endif
