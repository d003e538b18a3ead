// The state that a client is sent: its packing, and joining a large world.
#include "match.h"
#include "session/pack.h"
#include "session/wire.h"

static uint64_t roll(uint64_t *dice)
{
    return *dice = sage_hash_u64(sage_hash_u64(*dice, 1), 2);
}

// Runs of noise, of one byte, and of what came before.
static void fill_with_patterns(uint8_t *bytes, size_t size, uint64_t *dice)
{
    const uint64_t longest = 1 + roll(dice) % 300;
    for (size_t at = 0; at < size;) {
        const uint64_t kind = roll(dice) % 3, distance = kind == 1 ? 1 : 1 + roll(dice) % (at + 1);
        for (uint64_t left = 1 + roll(dice) % longest; left && at < size; left--, at++)
            bytes[at] = kind && distance <= at ? bytes[at - distance] : (uint8_t)(roll(dice) >> 20);
    }
}

static void packing_gives_back_any_bytes_and_unpacking_survives_damage(void **state)
{
    (void)state;
    static uint8_t plain[40000];
    int refused = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        uint64_t dice = seed;
        const size_t size = seed < 20 ? seed : roll(&dice) % sizeof plain;
        fill_with_patterns(plain, size, &dice);
        sage_writer packed = {0};
        sg_pack(&packed, plain, size);
        assert_true(packed.size < size + size / 64 + 16);
        size_t found;
        uint8_t *back =
            sg_unpack(&(sage_reader){.data = packed.data, .size = packed.size}, NULL, size, &found);
        assert_true(back && found == size && memcmp(back, plain, size) == 0);
        sage_free(NULL, back);
        assert_null(
            sg_unpack(&(sage_reader){.data = packed.data, .size = packed.size - 1}, NULL, size, &found));
        if (size)
            assert_null(
                sg_unpack(&(sage_reader){.data = packed.data, .size = packed.size}, NULL, size - 1, &found));

        for (int i = 0; i < 10; i++) packed.data[roll(&dice) % packed.size] ^= 0x81;
        sage_reader damaged = {.data = packed.data, .size = packed.size};
        back = sg_unpack(&damaged, NULL, sizeof plain, &found);
        assert_true(!back == damaged.failed);
        refused += !back;
        sage_free(NULL, back);
        sage_writer_free(&packed);
    }
    assert_true(refused > 100);
}

static size_t exported_size(sage_sim *sim)
{
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    sage_writer bytes = {0};
    assert_false(sage_sim_snapshot(sim, snapshot) || sage_snapshot_export(snapshot, &bytes, NULL));
    const size_t size = bytes.size;
    sage_writer_free(&bytes);
    sage_snapshot_destroy(snapshot);
    return size;
}

static void a_world_of_like_entities_is_sent_in_a_third_of_its_size(void **state)
{
    match *m = *state;
    m->rocks = 10000;
    match_open(m);
    assert_true(match_stats(match_join(m, (sage_client_desc){0})).bytes_received < exported_size(m->sim) / 3);
}

// ---- Worlds that packing cannot shrink ----

typedef struct {
    uint64_t words[8192];
} Noise;
static SAGE_STRUCT(Noise, SAGE_ARRAY(words));
SAGE_BEHAVIOR(noise, Noise);
static SAGE_CLASS(Static, SAGE_BEHAVIORS(&noise));
static SAGE_GAME(noisy_game, SAGE_CLASSES(&Static), SAGE_INCLUDES(&sage_session_game));

// Each of its `rocks` is 64 KiB.
static sage_sim *make_noisy_sim(match *m, const match_quirk *quirk)
{
    sage_sim *sim = sage_sim_create(&(sage_sim_desc){.game = &noisy_game, .logger = TEST_QUIET}, NULL);
    static Noise value;
    uint64_t dice = 1;
    for (uint32_t i = 0; quirk == &m->quirk && i < m->rocks; i++) {
        for (size_t j = 0; j < SAGE_COUNT(value.words); j++) value.words[j] = roll(&dice);
        const sage_override whole[] = {{.value = &value, .size = sizeof value, .behavior = &noise}, {0}};
        assert_true(sage_sim_spawn(sim, "Static", NULL, whole).id);
    }
    return sim;
}

// Drops what is sent faster than a line carries it, once its queue is full.
typedef struct line {
    sage_transport inner;
    double bytes_a_second, queued;
} line;

static void line_send(void *user, const void *bytes, size_t size)
{
    line *self = user;
    if (self->queued > 128 << 10) return;
    self->queued += (double)size;
    self->inner.send(self->inner.user, bytes, size);
}

static sage_receipt line_receive(void *user, const void **bytes, size_t *size)
{
    const line *self = user;
    return self->inner.receive(self->inner.user, bytes, size);
}

static void line_close(void *user)
{
    const line *self = user;
    self->inner.close(self->inner.user);
}

// Gives the seconds until a client has joined and caught up, or has been dropped.
static double join_over(match *m, uint32_t rocks, double bytes_a_second)
{
    m->rocks = rocks;
    m->make_sim = make_noisy_sim;
    match_open(m);
    match_member *member = &m->members[m->member_count++];
    sage_link *link = m->links[m->link_count++] =
        sage_link_create(&(sage_link_desc){.conditions = MATCH_BAD_NETWORK}, NULL);
    static line slow;
    slow = (line){sage_link_server_end(link), bytes_a_second, 0};
    assert_ok(sage_server_accept(m->server, (sage_transport){line_send, line_receive, line_close, &slow}));
    member->sim = m->make_sim(m, &member->quirk);
    member->client = sage_client_create(
        &(sage_client_desc){.sim = member->sim, .transport = sage_link_client_end(link), .max_prediction = 2},
        NULL);
    for (int frame = 0; frame < 120 * 60; frame++) {
        slow.queued = sage_max(slow.queued - bytes_a_second * MATCH_STEP, 0);
        match_run(m, 1);
        const sage_client_stats stats = match_stats(member);
        if (stats.state == SAGE_CLIENT_CLOSED) return frame * MATCH_STEP;
        if (!stats.players || sage_sim_tick(m->sim) - stats.confirmed_tick > 20) continue;
        assert_int_equal(stats.confirmed_hash, m->hashes[stats.confirmed_tick]);
        assert_int_equal(stats.resyncs, 0);
        return frame * MATCH_STEP;
    }
    fail_msg("it neither joined nor was dropped");
    return 0;
}

static void a_world_at_the_limit_is_joined_over_a_bad_network(void **state)
{
    match *m = *state;
    const double seconds = join_over(m, 511, INFINITY);
    print_message("32 MiB in %.1f s\n", seconds);
    assert_trace(&m->drops, "");
    assert_true(seconds < 20);
    assert_in_range(exported_size(m->sim), SAGE_MAX_SESSION_SNAPSHOT_SIZE - 65536,
                    SAGE_MAX_SESSION_SNAPSHOT_SIZE);
}

static void a_slow_line_may_take_longer_than_the_server_keeps_ticks_and_is_not_flooded(void **state)
{
    match *m = *state;
    const double seconds = join_over(m, 128, 128 << 10);
    assert_trace(&m->drops, "");
    assert_in_range(seconds, 64, 80);
    assert_true(sage_server_get_stats(m->server).bytes_sent < 2 * exported_size(m->sim));
}

static void a_world_past_the_limit_is_refused_at_once(void **state)
{
    match *m = *state;
    assert_true(join_over(m, 513, INFINITY) < 1);
    assert_contains(sage_client_error(m->members->client)->message, "the limit is 33554432");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packing_gives_back_any_bytes_and_unpacking_survives_damage),
        MATCH_TEST(a_world_of_like_entities_is_sent_in_a_third_of_its_size),
        MATCH_TEST(a_world_at_the_limit_is_joined_over_a_bad_network),
        MATCH_TEST(a_slow_line_may_take_longer_than_the_server_keeps_ticks_and_is_not_flooded),
        MATCH_TEST(a_world_past_the_limit_is_refused_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
