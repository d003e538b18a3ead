// usage: vault-record FILE
// Lets the autopilot win, and writes the recording. `make recording` runs it.
#include "autopilot.h"

#include <stdio.h>

static bool write_recording(sage_engine *engine, const char *path)
{
    sage_writer bytes = {0};
    FILE *file = sage_engine_export_recording(engine, &bytes) == SAGE_OK ? fopen(path, "wb") : NULL;
    const bool written = file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size;
    sage_writer_free(&bytes);
    return file && fclose(file) == 0 && written;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: vault-record FILE\n", stderr);
        return 2;
    }
    Pilot pilot;
    if (pilot_start(&pilot, &vault_app, KEYBOARD, (sage_platform){0}) &&
        sage_engine_record(pilot.engine) == SAGE_OK) {
        pilot_wait(&pilot, 30);
        pilot_win(&pilot);
    }
    if (!pilot.trouble && !write_recording(pilot.engine, argv[1])) pilot.trouble = "could not write the file";
    if (pilot.trouble) fprintf(stderr, "vault-record: %s\n", pilot.trouble);
    if (pilot.trouble && pilot.engine && sage_engine_sim(pilot.engine)) {
        const sage_vec3 at = sage_node_position(pilot_player(&pilot));
        fprintf(stderr, "the player is at (%.2f, %.2f, %.2f) in %s\n", at.x, at.y, at.z,
                sage_engine_level(pilot.engine));
    }
    sage_engine_destroy(pilot.engine);
    return pilot.trouble ? 1 : 0;
}
