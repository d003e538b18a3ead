// usage: vault-midgame FILE
// Writes a snapshot from the middle of the game, in which the player is pushing the crate. Then plays on
// with the same keys held, and prints each step's hash for the browser to match.
#include "autopilot.h"

#include <inttypes.h>
#include <stdio.h>

enum { STEPS = 300 };

static bool write_snapshot(sage_sim *sim, const char *path)
{
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    sage_writer bytes = {0};
    const bool exported = snapshot && sage_sim_snapshot(sim, snapshot) == SAGE_OK &&
                          sage_snapshot_export(snapshot, &bytes, NULL) == SAGE_OK;
    FILE *file = exported ? fopen(path, "wb") : NULL;
    const bool written = file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size;
    sage_writer_free(&bytes);
    sage_snapshot_destroy(snapshot);
    return file && fclose(file) == 0 && written;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: vault-midgame FILE\n", stderr);
        return 2;
    }
    Pilot pilot;
    if (pilot_start(&pilot, &vault_app, KEYBOARD, (sage_platform){0})) {
        pilot_wait(&pilot, 30);
        pilot_climb_for_crystals(&pilot);
        pilot_start_pushing_crate(&pilot);
    }
    if (!pilot.trouble && !write_snapshot(sage_engine_sim(pilot.engine), argv[1]))
        pilot.trouble = "could not write the file";
    for (int i = 0; i < STEPS && !pilot.trouble; i++) {
        sage_sim *sim = sage_engine_sim(pilot.engine);
        if (sage_sim_step(sim) != SAGE_OK) pilot.trouble = sage_sim_error(sim)->message;
        printf("%016" PRIx64 "\n", sage_sim_hash(sim));
    }
    if (pilot.trouble) fprintf(stderr, "vault-midgame: %s\n", pilot.trouble);
    sage_engine_destroy(pilot.engine);
    return pilot.trouble ? 1 : 0;
}
