#include "decoder.h"

#include <math.h>
#include <string.h>

static sf_count_t length(void *user)
{
    return ((sg_decoder *)user)->size;
}

static sf_count_t tell(void *user)
{
    return ((sg_decoder *)user)->position;
}

static sf_count_t seek(sf_count_t offset, int whence, void *user)
{
    sg_decoder *decoder = user;
    const sf_count_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? decoder->position : decoder->size;
    if (offset < -from || offset > SF_COUNT_MAX - from) return -1;
    return decoder->position = from + offset;
}

static sf_count_t take(void *to, sf_count_t count, void *user)
{
    sg_decoder *decoder = user;
    if (count > decoder->size - decoder->position) count = decoder->size - decoder->position;
    if (count <= 0) return 0;
    memcpy(to, decoder->bytes + decoder->position, (size_t)count);
    decoder->position += count;
    return count;
}

sage_status sg_decoder_open(sg_decoder *decoder, const void *bytes, size_t size, sage_error *error)
{
    *decoder = (sg_decoder){.bytes = bytes, .size = (sf_count_t)size};
    SF_VIRTUAL_IO io = {.get_filelen = length, .seek = seek, .read = take, .tell = tell};
    decoder->file = sf_open_virtual(&io, SFM_READ, &decoder->info, decoder);
    if (!decoder->file) {
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "cannot be read as WAV, Ogg, FLAC or MP3: %s",
                              sf_strerror(NULL));
    }
    if (decoder->info.channels <= 2) return SAGE_OK;
    sg_decoder_close(decoder);
    return sage_error_set(error, SAGE_ERROR_UNSUPPORTED, "it has %d channels: export it as mono or stereo",
                          decoder->info.channels);
}

void sg_decoder_close(sg_decoder *decoder)
{
    if (decoder->file) sf_close(decoder->file);
    decoder->file = NULL;
}

size_t sg_decoder_read(sg_decoder *decoder, float *samples, size_t frames, bool loop)
{
    const size_t channels = (size_t)decoder->info.channels;
    size_t done = 0;
    for (bool rewound = false; done < frames;) {
        const sf_count_t got =
            sf_readf_float(decoder->file, samples + done * channels, (sf_count_t)(frames - done));
        if (got > 0) done += (size_t)got;
        if (got <= 0 && (!loop || rewound || sf_seek(decoder->file, 0, SEEK_SET) != 0)) break;
        rewound = got <= 0;
    }
    // One NaN in a file of floats would silence the whole mix.
    for (size_t i = 0; i < done * channels; i++) {
        if (!isfinite(samples[i])) samples[i] = 0;
    }
    return done;
}
