// What the engine's frame loop needs of input.
#ifndef SG_INPUT_H
#define SG_INPUT_H

#include <sage/internal/input.h>
#include <sage/platform.h>
#include <sage/session.h>

// The `input:*` events, for the engine's table to include.
extern const sage_game sg_input_game;

typedef struct sg_input_desc {
    sage_bus *bus;
    sage_controls controls;
    const sage_input_service *service; // or NULL
    sage_allocator allocator;
    sage_logger logger;
} sg_input_desc;

// Fails as sage_input_bind does, naming the binding, or with EXISTS for a context.
sage_input *sg_input_create(const sg_input_desc *desc, sage_error *error);
void sg_input_destroy(sage_input *input);

// In logical pixels, for the pointer's place in it.
void sg_input_set_picture(sage_input *input, sage_vec2 size);
// Once a frame, before the steps: broadcasts what the events fed since the last call come to. It notices
// restores by itself. While `replaying`, the simulation's actions are left to the recording.
void sg_input_route(sage_input *input, bool replaying);
// In its place, for a frame whose events must wait for a later one. What is held stays held.
void sg_input_wait(sage_input *input);
// Before each live step: gives it an equal share of the motion that no step has had. `client` is NULL
// offline.
void sg_input_before_step(sage_input *input, uint32_t steps_left, sage_client *client);
// After a frame in which play stood still, so that its motion does not arrive late.
void sg_input_drop_motion(sage_input *input);
// Another simulation was bound, and has yet to learn what is held.
void sg_input_sim_changed(sage_input *input);

#endif
