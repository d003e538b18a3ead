#include "playing.h"

#include "native/ui.h"

#include <stdlib.h>

int start_playing(void **state)
{
    Pilot *pilot = malloc(sizeof *pilot);
    assert_non_null(pilot);
    *state = pilot;
    const sage_app app = with_native_ui(vault_app);
    pilot_start(pilot, &app, KEYBOARD);
    pilot_wait(pilot, 10);
    assert_untroubled(pilot);
    return 0;
}

int stop_playing(void **state)
{
    Pilot *pilot = *state;
    const bool troubled = pilot->trouble != NULL;
    if (troubled) print_error("%s\n", pilot->trouble);
    sage_engine_destroy(pilot->engine);
    free(pilot);
    return troubled;
}

void put(Pilot *pilot, sage_entity entity, sage_vec3 position)
{
    assert_int_equal(sage_node_teleport(entity, position, sage_quat_identity()), SAGE_OK);
    pilot_wait(pilot, 4);
}
