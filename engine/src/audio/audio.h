// What the engine's frame loop needs of audio.
#ifndef SG_AUDIO_H
#define SG_AUDIO_H

#include <sage/audio.h>
#include <sage/engine.h>

// The `sound:*` events, for the engine's table to include.
extern const sage_game sg_audio_game;

// The engine must have its bus and assets. `service` may be NULL. Fails with MEMORY.
sage_audio *sg_audio_create(sage_engine *engine, const sage_audio_service *service,
                            const sage_allocator *allocator, const sage_logger *logger, sage_error *error);
// Before the bus and assets are destroyed.
void sg_audio_destroy(sage_audio *audio);
// Once a frame, after its callbacks.
void sg_audio_update(sage_audio *audio, double elapsed_seconds);
// Another simulation was bound, or none is.
void sg_audio_sim_changed(sage_audio *audio);

#endif
