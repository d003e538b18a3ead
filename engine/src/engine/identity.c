// The secret that gets a player's seat back after a restart. Each room has its own, in one setting: a line
// for each of the latest rooms, with a hash of its name and the identity.
#include "engine/engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#define SETTING "sage_identities"

enum { DIGITS = 16, LINE_LENGTH = 2 * (DIGITS + 1), MOST_ROOMS = 256 };

sage_status sg_remembered_identity(sage_engine *engine, const char *room, uint64_t *identity,
                                   sage_error *error)
{
    const char *lines = sage_engine_setting(engine, SETTING);
    if (!lines) lines = "";
    char text[MOST_ROOMS * LINE_LENGTH + 1];
    snprintf(text, sizeof text, "%016llx ", (unsigned long long)sage_hash_string(0, room ? room : ""));
    const char *line = strstr(lines, text);
    *identity = line ? strtoull(line + DIGITS + 1, NULL, 16) : 0;
    if (*identity) return SAGE_OK;

    if (getentropy(identity, sizeof *identity))
        return sage_error_set(error, SAGE_ERROR_IO, "the system has no random numbers for an identity");
    *identity |= 1;
    snprintf(text + DIGITS + 1, sizeof text - DIGITS - 1, "%016llx\n%.*s", (unsigned long long)*identity,
             (MOST_ROOMS - 1) * LINE_LENGTH, lines);
    return sage_engine_set_setting(engine, SETTING, text) ? (*error = engine->error).status : SAGE_OK;
}
