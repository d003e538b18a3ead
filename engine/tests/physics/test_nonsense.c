// Exported physics with a valid checksum and nonsense inside.
#include "arena_runs.h"
#include "stage.h"

// Each kind of body and joint, with contacts.
static sage_sim *open_busy_stage(stage *s)
{
    s->settings = (sage_physics_settings){.max_bodies = 16, .max_contacts = 64};
    sage_sim *sim = stage_open(s);
    STAGE_SPAWN(s, "Body", NULL, AT(-4, 0.5F, 0), BODY(motion, SAGE_MOTION_STATIC));
    STAGE_SPAWN(s, "Walker", NULL, AT(0, 0, 4));
    STAGE_SPAWN(s, "Zone", NULL, AT(0, 0, 0));
    const sage_entity box = STAGE_SPAWN(s, "Body", NULL, AT(0, 0.5F, 0));
    for (int kind = 0; kind < 4; kind++)
        STAGE_SPAWN(s, "Joint", NULL, JOINT(kind, (sage_joint_kind)kind), JOINT(body, box.id));
    stage_run(sim, 3);
    return sim;
}

// The end of the list of systems, and the checksum.
enum { AFTER_PHYSICS = 1 + sizeof(uint64_t) };

// Jolt's part comes last in the bytes of physics, after its length.
static size_t start_of_jolts_part(const sage_writer *bytes)
{
    size_t start = 0;
    for (size_t at = sizeof(uint32_t); at + 500 < bytes->size; at++) {
        sage_reader length = {.data = bytes->data + at - sizeof(uint32_t), .size = sizeof(uint32_t)};
        if (sage_read_u32(&length) == bytes->size - AFTER_PHYSICS - at) start = at;
    }
    assert_true(start > 0);
    return start;
}

static void nonsense_in_jolts_state_is_refused_or_can_be_stepped(void **state)
{
    static const uint8_t values[] = {0, 1, 5, 0x7F, 0xFF};
    sage_sim *sim = open_busy_stage(*state);
    sage_writer bytes = exported_state(sim);
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    assert_ok(sage_snapshot_import(snapshot, sim, bytes.data, bytes.size));
    size_t refused = 0, stepped = 0;
    for (size_t at = start_of_jolts_part(&bytes); at < bytes.size - AFTER_PHYSICS; at++) {
        const uint8_t original = bytes.data[at];
        for (size_t i = 0; i < SAGE_COUNT(values); i++) {
            bytes.data[at] = values[i];
            reseal_bytes(bytes.data, bytes.size);
            const sage_status status = sage_snapshot_import(snapshot, sim, bytes.data, bytes.size);
            assert_true(!status || status == SAGE_ERROR_CORRUPT);
            refused += status != SAGE_OK;
            if (status) continue;
            assert_ok(sage_sim_restore(sim, snapshot));
            stepped += sage_sim_step(sim) == SAGE_OK;
        }
        bytes.data[at] = original;
    }
    assert_true(refused > 300 && stepped > 1000);
    sage_writer_free(&bytes);
    sage_snapshot_destroy(snapshot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {STAGE_TEST(nonsense_in_jolts_state_is_refused_or_can_be_stepped)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
