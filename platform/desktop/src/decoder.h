// libsndfile over bytes in memory.
#ifndef SG_DESKTOP_DECODER_H
#define SG_DESKTOP_DECODER_H

#include <sage/base.h>

#include <sndfile.h>

// It must not move while it is open.
typedef struct sg_decoder {
    const uint8_t *bytes;
    sf_count_t size, position;
    SNDFILE *file;
    SF_INFO info;
} sg_decoder;

// Borrows the bytes. Fails with CORRUPT, or UNSUPPORTED for more than two channels.
sage_status sg_decoder_open(sg_decoder *decoder, const void *bytes, size_t size, sage_error *error);
// Harmless on one that is all zero or failed to open.
void sg_decoder_close(sg_decoder *decoder);
// Writes up to `frames` frames of interleaved samples, and returns how many. Fewer means the end.
size_t sg_decoder_read(sg_decoder *decoder, float *samples, size_t frames, bool loop);

#endif
