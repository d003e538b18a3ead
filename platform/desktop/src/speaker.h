// The audio service, on OpenAL.
#ifndef SG_DESKTOP_SPEAKER_H
#define SG_DESKTOP_SPEAKER_H

#include <sage/audio.h>
#include <sage/platform.h>

#include <AL/alc.h>

typedef struct sg_speaker sg_speaker;

// On the machine's own device. With none it logs one line and gives NULL.
sg_speaker *sg_speaker_open(const sage_allocator *allocator, const sage_logger *logger);
// Takes over a device, also on failure. `attributes` are its context's, or NULL.
sg_speaker *sg_speaker_open_on(ALCdevice *device, const ALCint *attributes, const sage_allocator *allocator);
// Accepts NULL.
void sg_speaker_close(sg_speaker *speaker);
const sage_audio_service *sg_speaker_service(const sg_speaker *speaker);

#endif
