// A server or a client, and a script that plays its peer over an in-memory link. A script is a run of
// messages, each after a two-byte length. A length of zero lets a frame pass.
#include "arena_runs.h"
#include "fuzz.h"
#include "match.h"

#include <sage/internal/lobby.h>

enum { MOST_FRAMES = 200, MOST_PIECES = 8, PIECE_KIND = 5 };

static const match_quirk no_quirk;

static sage_sim *create_sim(void)
{
    const sage_sim_desc desc = {.game = &runner_game,
                                .data = &no_quirk,
                                .level = "track",
                                .allocator = fuzz_allocator(),
                                .logger = TEST_QUIET};
    sage_sim *sim = sage_sim_create(&desc, NULL);
    assert_non_null(sim);
    assert_true(SAGE_SPAWN(sim, "Lobby").id);
    return sim;
}

typedef struct session {
    sage_link *link;
    sage_sim *server_sim, *client_sim;
    sage_server *server;
    sage_client *client;
} session;

static void add_server(session *s, sage_transport transport)
{
    s->server_sim = create_sim();
    s->server = sage_server_create(&(sage_server_desc){.sim = s->server_sim}, NULL);
    assert_ok(sage_server_accept(s->server, transport));
}

static void add_client(session *s, sage_transport transport)
{
    s->client_sim = create_sim();
    const sage_client_desc desc = {
        .sim = s->client_sim, .transport = transport, .name = "Ash", .identity = 7};
    s->client = sage_client_create(&desc, NULL);
    assert_non_null(s->client);
}

static session open_session(void)
{
    return (session){.link = sage_link_create(&(sage_link_desc){.allocator = fuzz_allocator()}, NULL)};
}

static void run_frame(session *s, int frame)
{
    sage_link_advance(s->link, FUZZ_STEP);
    if (s->server) assert_ok(sage_server_advance(s->server, FUZZ_STEP, NULL));
    if (!s->client) return;
    const bool down = frame % 8 < 3;
    sage_client_set_action(s->client, &hop_action, (sage_action_value){.x = down ? 1 : 0, .down = down});
    sage_client_set_action(s->client, &run_action, (sage_action_value){.y = down ? 0.5F : 0, .down = down});
    sage_client_advance(s->client, FUZZ_STEP, NULL);
}

static void close_session(session *s)
{
    sage_client_destroy(s->client);
    sage_server_destroy(s->server);
    sage_sim_destroy(s->client_sim);
    sage_sim_destroy(s->server_sim);
    sage_link_destroy(s->link);
}

// ---- Seeds: what each side says in a real match ----

typedef struct tap {
    sage_transport inner;
    sage_writer script;
} tap;

static void write_message(sage_writer *script, const void *bytes, size_t size)
{
    sage_write_u8(script, (uint8_t)size);
    sage_write_u8(script, (uint8_t)(size >> 8));
    sage_write_bytes(script, bytes, size);
}

static void tap_send(void *user, const void *bytes, size_t size)
{
    const sage_transport *inner = &((tap *)user)->inner;
    inner->send(inner->user, bytes, size);
}

static sage_receipt tap_receive(void *user, const void **bytes, size_t *size)
{
    tap *t = user;
    const sage_receipt receipt = t->inner.receive(t->inner.user, bytes, size);
    if (receipt == SAGE_RECEIVED_MESSAGE) write_message(&t->script, *bytes, *size);
    return receipt;
}

static void tap_close(void *user)
{
    const sage_transport *inner = &((tap *)user)->inner;
    inner->close(inner->user);
}

static void seed_match(bool to_server)
{
    for (int frames = 10; frames <= 40; frames *= 2) {
        session s = open_session();
        const sage_transport server_end = sage_link_server_end(s.link),
                             client_end = sage_link_client_end(s.link);
        tap heard = {.inner = to_server ? server_end : client_end};
        const sage_transport tapped = {tap_send, tap_receive, tap_close, &heard};
        add_server(&s, to_server ? tapped : server_end);
        add_client(&s, to_server ? client_end : tapped);
        for (int frame = 0; frame < frames; frame++) {
            run_frame(&s, frame);
            write_message(&heard.script, "", 0);
        }
        assert_int_equal(sage_client_get_stats(s.client).state, SAGE_CLIENT_PLAYING);
        close_session(&s);
        fuzz_seed(&heard.script);
    }
}

static void seed_server(void)
{
    seed_match(true);
}

static void seed_client(void)
{
    seed_match(false);
}

// ---- Targets ----

// It fails at the script's end.
static sage_reader next_message(sage_reader *script)
{
    size_t length = sage_read_u8(script);
    length |= (size_t)sage_read_u8(script) << 8;
    const uint8_t *data = sage_read_bytes(script, length);
    return (sage_reader){.data = data, .size = data ? length : 0, .failed = script->failed};
}

// The first state in a script comes in pieces, and ends with the snapshot. Gives that a right checksum.
static void reseal_state(uint8_t *bytes, size_t size)
{
    struct {
        size_t at, size;
    } pieces[MOST_PIECES];
    size_t count = 0;
    sage_writer state = {0};
    sage_reader script = {.data = bytes, .size = size};
    for (sage_reader in; count < MOST_PIECES && !(in = next_message(&script)).failed;) {
        const uint8_t kind = sage_read_u8(&in);
        sage_read_varint(&in); // the serial
        sage_read_varint(&in); // the size of the whole
        if (kind != PIECE_KIND || sage_read_varint(&in) != count || in.failed) continue;
        pieces[count].size = in.size - in.position;
        pieces[count].at = script.position - pieces[count].size;
        sage_write_bytes(&state, in.data + in.position, pieces[count++].size);
    }
    static const char magic[] = "SAGESNAP";
    size_t start = 0;
    while (start + strlen(magic) <= state.size && memcmp(state.data + start, magic, strlen(magic)) != 0)
        start++;
    if (start + strlen(magic) <= state.size) {
        reseal_bytes(state.data + start, state.size - start);
        for (size_t i = 0, from = 0; i < count; from += pieces[i++].size)
            memcpy(bytes + pieces[i].at, state.data + from, pieces[i].size);
    }
    sage_writer_free(&state);
}

static void play_script(session *s, sage_transport peer, const uint8_t *bytes, size_t size)
{
    uint8_t *sealed = sage_allocate(NULL, size, 1);
    assert_non_null(sealed);
    reseal_state(memcpy(sealed, bytes, size), size);
    sage_reader script = {.data = sealed, .size = size};
    int frame = 0;
    for (sage_reader message; frame < MOST_FRAMES && !(message = next_message(&script)).failed;) {
        if (message.size) {
            sage_hello hello;
            sg_hello_read(message.data, message.size, &hello, NULL);
            peer.send(peer.user, message.data, message.size);
        } else {
            run_frame(s, frame++);
        }
    }
    sage_free(NULL, sealed);
    for (int i = 0; i < 4; i++) run_frame(s, frame++);
    peer.close(peer.user);
    run_frame(s, frame);
    close_session(s);
}

static void run_server(const uint8_t *bytes, size_t size)
{
    session s = open_session();
    add_server(&s, sage_link_server_end(s.link));
    play_script(&s, sage_link_client_end(s.link), bytes, size);
}

static void run_client(const uint8_t *bytes, size_t size)
{
    session s = open_session();
    add_client(&s, sage_link_client_end(s.link));
    play_script(&s, sage_link_server_end(s.link), bytes, size);
}

const fuzz_target fuzz_network_targets[] = {
    {"server", seed_server, run_server},
    {"client", seed_client, run_client},
    {0},
};
