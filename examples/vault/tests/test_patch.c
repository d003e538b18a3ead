// Saves made before a patch that adds a barrel to the courtyard and moves its exit.
#include "playing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static sage_writer read_file(const char *path)
{
    sage_writer bytes = {0};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file));) sage_write_bytes(&bytes, block, size);
    fclose(file);
    return bytes;
}

// Replaces the first `from` after `after`, in a text with room to grow.
static void replace(char *text, const char *after, const char *from, const char *to)
{
    char *at = strstr(text, after);
    assert_non_null(at);
    assert_non_null(at = strstr(at, from));
    memmove(at + strlen(to), at + strlen(from), strlen(at + strlen(from)) + 1);
    while (*to) *at++ = *to++;
}

static sage_writer patch_courtyard(const sage_writer *glb)
{
    enum { HEADERS = 20, ROOM = 512 };
    uint32_t size;
    memcpy(&size, glb->data + 12, sizeof size);
    char *json = calloc(size + ROOM, 1);
    memcpy(json, glb->data + HEADERS, size);
    // The barrel is the last node in the file, and the first in the scene.
    unsigned nodes = 0;
    const char *end = strstr(json, "}],\"materials\"");
    for (const char *at = strstr(json, "\"nodes\":[{"); (at = strstr(at + 1, "\"name\":")) < end;) nodes++;
    char first[32];
    snprintf(first, sizeof first, "\"nodes\":[%u,", nodes);
    replace(json, "\"scenes\"", "\"nodes\":[", first);
    replace(json, "\"nodes\":[{", "}],\"materials\"",
            "},{\"name\":\"Barrel\",\"mesh\":1,\"translation\":[6,0.6,6],"
            "\"extras\":{\"collider\":\"hull\",\"mass\":30}}],\"materials\"");
    replace(json, "\"name\":\"Exit\"", "-16.5", "-15.5");

    const uint32_t grown = size + ROOM - 4;
    memset(json + strlen(json), ' ', grown - strlen(json));
    sage_writer patched = {0};
    sage_write_bytes(&patched, glb->data, 8);
    sage_write_u32(&patched, (uint32_t)glb->size + grown - size);
    sage_write_u32(&patched, grown);
    sage_write_bytes(&patched, "JSON", 4);
    sage_write_bytes(&patched, json, grown);
    sage_write_bytes(&patched, glb->data + HEADERS + size, glb->size - HEADERS - size);
    free(json);
    return patched;
}

static void *open_patched(void *user, const char *path)
{
    (void)user;
    sage_writer *bytes = malloc(sizeof *bytes), original = read_file(path);
    const bool patched = strstr(path, "courtyard.glb") != NULL;
    *bytes = patched ? patch_courtyard(&original) : original;
    if (patched) sage_writer_free(&original);
    return bytes;
}

static sage_status poll_patched(void *user, void *request, sage_file_read *read, sage_error *error)
{
    (void)user, (void)error;
    const sage_writer *bytes = request;
    *read = (sage_file_read){.done = true, .bytes = bytes->data, .size = bytes->size};
    return SAGE_OK;
}

static void close_patched(void *user, void *request)
{
    (void)user;
    sage_writer_free(request);
    free(request);
}

// Takes over a save from after the first two crystals.
static void win_after_the_patch(sage_writer save)
{
    static const sage_files files = {open_patched, poll_patched, close_patched, NULL};
    Pilot pilot;
    pilot_start(&pilot, &vault_app, KEYBOARD, (sage_platform){.files = &files});
    assert_untroubled(&pilot);
    assert_ok(sage_engine_import_save(pilot.engine, save.data, save.size));
    sage_writer_free(&save);
    pilot_wait(&pilot, 2);

    sage_sim *sim = sage_engine_sim(pilot.engine);
    assert_int_equal(SAGE_GET(pilot_player(&pilot), satchel)->crystals, 2);
    assert_int_equal(SAGE_GET(pilot_player(&pilot), quest)->crystals_left, 2);
    assert_int_equal(sage_world_placed(sim, 0).id, sage_sim_first(sim, (sage_query){.name = "Barrel"}).id);
    assert_int_not_equal(sage_world_placed(sim, 0).id, 0);
    assert_true(sage_node_position(pilot_find(&pilot, "Exit")).z == -15.5F);
    SAGE_EACH (entity, sim, .behavior = &sage_node)
        assert_non_null(
            sage_mesh_source_find(sage_world_meshes(sim), SAGE_GET(entity, sage_node)->mesh, NULL));

    pilot_push_crate(&pilot);
    pilot_leave_courtyard(&pilot);
    pilot_ride_lift(&pilot);
    pilot_push_crate(&pilot);
    pilot_leave_spire(&pilot);
    assert_untroubled(&pilot);
    assert_int_equal(SAGE_GET(pilot_player(&pilot), satchel)->crystals, 7);
    sage_engine_destroy(pilot.engine);
}

static void a_save_from_before_the_patch_plays_on_to_a_win(void **state)
{
    Pilot *pilot = *state;
    pilot_climb_for_crystals(pilot);
    sage_writer save = {0};
    assert_ok(sage_engine_export_save(pilot->engine, NULL, &save));
    win_after_the_patch(save);
}

// Release 1.0 wrote this file.
static void a_save_of_release_1_0_does_too(void **state)
{
    (void)state;
    char path[1024];
    snprintf(path, sizeof path, "%s/examples/vault/tests/release_1_0.save.json", getenv("SAGE_SOURCE"));
    win_after_the_patch(read_file(path));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYING_TEST(a_save_from_before_the_patch_plays_on_to_a_win),
        cmocka_unit_test(a_save_of_release_1_0_does_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
