#include "playing.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

int start_playing(void **state)
{
    Pilot *pilot = malloc(sizeof *pilot);
    assert_non_null(pilot);
    *state = pilot;
    const sage_app app = vault_with_ui();
    char folder[] = "vault-data-XXXXXX";
    assert_non_null(mkdtemp(folder));
    const sage_platform platform = {.storage = sage_file_storage_create(folder, NULL, NULL, NULL)};
    pilot_start(pilot, &app, KEYBOARD, platform);
    pilot_wait(pilot, 10);
    assert_untroubled(pilot);
    return 0;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info;
    (void)kind;
    (void)place;
    return remove(path);
}

int stop_playing(void **state)
{
    Pilot *pilot = *state;
    const bool troubled = pilot->trouble != NULL;
    if (troubled) print_error("%s\n", pilot->trouble);
    sage_engine_destroy(pilot->engine);
    sage_storage *storage = (sage_storage *)pilot->platform.storage;
    assert_int_equal(nftw(sage_file_storage_folder(storage), remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
    sage_file_storage_destroy(storage);
    free(pilot);
    return troubled;
}

void put(Pilot *pilot, sage_entity entity, sage_vec3 position)
{
    assert_int_equal(sage_node_teleport(entity, position, sage_quat_identity()), SAGE_OK);
    pilot_wait(pilot, 4);
}
