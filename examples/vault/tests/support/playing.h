// A cmocka fixture: a headless game in its first level, with a pilot at the keyboard and an empty folder for
// saves.
#ifndef VAULT_PLAYING_H
#define VAULT_PLAYING_H

#include "autopilot.h"
#include "native/ui.h"
#include "testing.h"

#include <sage/file_storage.h>

#define assert_untroubled(pilot)                                \
    do {                                                        \
        if ((pilot)->trouble) fail_msg("%s", (pilot)->trouble); \
    } while (0)

#define PLAYING_TEST(test) cmocka_unit_test_setup_teardown(test, start_playing, stop_playing)

int start_playing(void **state);
int stop_playing(void **state);

// Puts an entity somewhere, and lets a few steps pass.
void put(Pilot *pilot, sage_entity entity, sage_vec3 position);

#endif
