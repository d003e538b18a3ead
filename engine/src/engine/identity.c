// The secret that gets a player's seat back. Each room of each server has its own, so that no server learns
// the key to a seat on another. One setting has a line for each of the latest: a hash, and the identity.
#include "engine/engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#define SETTING "sage_identities"

enum { DIGITS = 16, LINE_LENGTH = 2 * (DIGITS + 1), MOST_ROOMS = 256 };

sage_status sg_new_identity(uint64_t *identity, sage_error *error)
{
    if (getentropy(identity, sizeof *identity))
        return sage_error_set(error, SAGE_ERROR_IO, "the system has no random numbers for an identity");
    *identity |= 1;
    return SAGE_OK;
}

sage_status sg_remembered_identity(sage_engine *engine, const char *server, const char *room,
                                   uint64_t *identity, sage_error *error)
{
    const char *lines = sage_engine_setting(engine, SETTING);
    if (!lines) lines = "";
    char text[MOST_ROOMS * LINE_LENGTH + 1];
    const uint64_t key = sage_hash_string(sage_hash_string(0, server), room ? room : "");
    snprintf(text, sizeof text, "%016llx ", (unsigned long long)key);
    const char *line = strstr(lines, text);
    *identity = line ? strtoull(line + DIGITS + 1, NULL, 16) : 0;
    if (*identity) return SAGE_OK;

    if (sg_new_identity(identity, error)) return error->status;
    snprintf(text + DIGITS + 1, sizeof text - DIGITS - 1, "%016llx\n%.*s", (unsigned long long)*identity,
             (MOST_ROOMS - 1) * LINE_LENGTH, lines);
    return sage_engine_set_setting(engine, SETTING, text) ? (*error = engine->error).status : SAGE_OK;
}
