// Bones as the simulation sees them, and the entities that ride on them.
#include "animation/animation.h"

#include <sage/core.h>
#include <sage/internal/choices.h>
#include <sage/internal/hosting.h>

#include <string.h>

SAGE_STRUCT(sage_socket_state, bone, SAGE_TYPED(offset, sage_transform));

static sage_mat4 placement_of(const sg_figure *figure)
{
    sage_mat4 placement = sage_mat4_identity();
    for (size_t i = 0; i < figure->part_count; i++) {
        const sage_instance *part = &figure->parts[i];
        if (part->model == figure->model && part->node &&
            sg_model_placement(part->model, part->node - 1, &part->matrix, &placement))
            break;
    }
    return placement;
}

static sage_status fail_bone(const sage_model *model, const char *bone, sage_error *error)
{
    sg_choices choices = {.typed = bone};
    for (uint32_t i = 0; model && i < model->node_count; i++) sg_choices_add(&choices, model->nodes[i].name);
    sage_error_set(error, SAGE_ERROR_NOT_FOUND, "there is no bone \"%.80s\" in %s; it has %s", bone,
                   model ? model->path : "an entity with no mesh", sg_choices_text(&choices));
    return SAGE_ERROR_NOT_FOUND;
}

// Inside the entity's node.
static sage_status find_bone(sage_entity entity, const char *bone, sage_mat4 *matrix, sage_error *error)
{
    const sg_figure figure = sg_figure_of(entity);
    const sage_model *model = figure.model;
    uint32_t node = model && bone ? sage_model_find_node(model, bone) : SAGE_NO_INDEX;
    *matrix = sage_mat4_identity();
    if (node == SAGE_NO_INDEX) return fail_bone(model, bone ? bone : "", error);
    const sg_mix mix = sg_mix_of(model, SAGE_GET(entity, sage_animator), 0);
    for (; node != SAGE_NO_INDEX; node = model->nodes[node].parent) {
        sage_transform local, scratch;
        sg_mix_locals(&mix, model, node, 1, &local, &scratch);
        const sage_mat4 own = sage_transform_matrix(&local);
        *matrix = sage_mat4_mul(&own, matrix);
    }
    const sage_mat4 placement = placement_of(&figure);
    *matrix = sage_mat4_mul(&placement, matrix);
    return SAGE_OK;
}

sage_status sage_node_bone(sage_entity entity, const char *bone, sage_transform *transform)
{
    if (!entity.sim) return SAGE_ERROR_NOT_FOUND;
    sage_mat4 matrix;
    sage_error error;
    if (find_bone(entity, bone, &matrix, &error))
        return sg_sim_raise(entity.sim, error.status, "%s", error.message);
    const sage_transform node = sage_node_transform(entity), local = sage_mat4_decompose(&matrix);
    *transform = sage_transform_combine(&node, &local);
    return SAGE_OK;
}

// Through a write, so that a kinematic body follows.
static sage_status place(sage_entity self, const sage_socket_state *socket, sage_error *error)
{
    const sage_entity parent = sage_node_parent(self);
    sage_mat4 bone;
    if (!parent.id || !socket->bone[0]) return SAGE_OK;
    if (find_bone(parent, socket->bone, &bone, error)) return SAGE_ERROR_NOT_FOUND;
    if (!sage_entity_is_enabled(self, &sage_socket)) return SAGE_OK;
    const sage_transform on = sage_mat4_decompose(&bone),
                         local = sage_transform_combine(&on, &socket->offset);
    const sage_override pose[] = {{.value = &local, .size = sizeof local, .behavior = &sage_node}, {0}};
    if (!sage_entity_set(self, pose)) return SAGE_OK;
    if (error) *error = *sage_sim_error(self.sim);
    return sage_sim_error(self.sim)->status;
}

static void settle(sage_entity self, sage_socket_state *state)
{
    sage_error error;
    if (!sage_transform_is_finite(&state->offset))
        sage_entity_fail_with(self, SAGE_ERROR_INVALID, "socket.offset must be finite");
    else if (place(self, state, &error))
        sage_entity_fail_with(self, error.status, "%s", error.message);
}

static void written(sage_entity self, sage_socket_state *state, const sage_socket_state *before)
{
    (void)before;
    settle(self, state);
}

static void switched(sage_entity self, sage_socket_state *state, bool enabled)
{
    if (enabled) (void)place(self, state, NULL); // as in a step, it stays put if the bone is gone
}

SAGE_BEHAVIOR_AS(sage_socket, "socket", sage_socket_state, SAGE_LIBRARY_, SAGE_NEEDS(&sage_node),
                 SAGE_DEFAULTS(.offset = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}}),
                 SAGE_ON_SPAWN(settle), SAGE_ON_WRITE(written), SAGE_ON_SWITCH(switched));

sage_status sage_socket_attach(sage_entity child, sage_entity parent, const char *bone)
{
    if (!child.sim) return SAGE_ERROR_NOT_FOUND;
    if (!parent.id || parent.sim != child.sim || !bone || !*bone)
        return sg_sim_raise(child.sim, SAGE_ERROR_NOT_FOUND,
                            "a socket needs a parent in its simulation, and a bone");
    // Found first, so that a wrong name does not move the child to the parent and back.
    sage_transform unused;
    const sage_status status = sage_node_bone(parent, bone, &unused);
    if (status) return status;
    return sage_entity_set(child, (const sage_override[]){SAGE_WITH(sage_node, parent, parent.id),
                                                          SAGE_WITH_TEXT(sage_socket, bone, bone),
                                                          {0}});
}

// A socket whose parent has since lost the bone stays where it is.
static void place_run(void *sim, const sage_id *ids, const void *states, size_t count)
{
    const sage_socket_state *sockets = states;
    for (size_t i = 0; i < count; i++) (void)place(sage_sim_entity(sim, ids[i]), &sockets[i], NULL);
}

static sage_status step(void *user, sage_sim *sim, sage_error *error)
{
    (void)user, (void)error;
    sg_sim_visit(sim, &sage_socket, place_run, sim);
    return SAGE_OK;
}

const sage_system sg_socket_system = {.name = "sage_sockets", .step = step};
