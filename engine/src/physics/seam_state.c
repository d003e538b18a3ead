#include "physics/seam_state.h"

#include <string.h>

sg_seam_state *sg_seam_state_create(const sage_allocator *allocator)
{
    sg_seam_state *state = sage_allocate(allocator, 1, sizeof *state);
    if (state) state->bytes.allocator = *allocator;
    return state;
}

void sg_seam_state_destroy(sg_seam_state *state)
{
    if (!state) return;
    const sage_allocator allocator = state->bytes.allocator;
    sage_writer_free(&state->bytes);
    sage_free(&allocator, state);
}

uint32_t sg_seam_state_export(const sg_seam_state *state, uint8_t *bytes, uint32_t capacity)
{
    const size_t size = state->bytes.size;
    if (size && size <= capacity) memcpy(bytes, state->bytes.data, size);
    return (uint32_t)size;
}

bool sg_seam_state_import(sg_seam_state *state, const uint8_t *bytes, uint32_t size)
{
    state->bytes.size = 0;
    state->bytes.failed = false;
    sage_write_bytes(&state->bytes, bytes, size);
    return !state->bytes.failed;
}
