// A server or a client, and a script that plays its peer over an in-memory link. A script is a run of
// messages, each after a two-byte length. A length of zero lets a frame pass, and a message of one zero byte
// ends the connection and starts another.
#include "arena_runs.h"
#include "fuzz.h"
#include "match.h"
#include "session/pack.h"
#include "session/wire.h"

#include <sage/internal/lobby.h>

enum { MOST_FRAMES = 200, MOST_LINKS = 4, LEVEL_FRAME = 24 };

static const match_quirk no_quirk;

typedef struct session {
    sage_link *links[MOST_LINKS];
    size_t link_count;
    sage_schema *schema;
    sage_bus *bus; // the server's
    sage_sim *server_sim, *client_sim;
    sage_server *server;
    sage_client *client;
    match_quirk quirk; // the client's
} session;

static sage_sim *create_sim(const session *s, sage_bus *bus, const match_quirk *quirk)
{
    const sage_sim_desc desc = {.schema = bus ? NULL : s->schema,
                                .bus = bus,
                                .data = quirk,
                                .level = "track",
                                .allocator = fuzz_allocator(),
                                .logger = TEST_QUIET};
    sage_sim *sim = sage_sim_create(&desc, NULL);
    assert_non_null(sim);
    assert_true(SAGE_SPAWN(sim, "Lobby").id);
    return sim;
}

static sage_status refuse_odd_items(void *user, uint32_t player, const sage_event_type *type, void *payload,
                                    sage_error *error)
{
    (void)user, (void)player;
    return type == &buy_command && *(uint32_t *)payload % 2 ? sage_error_set(error, SAGE_ERROR_REFUSED, "odd")
                                                            : SAGE_OK;
}

static void note_drop(void *user, int player, sage_drop_reason reason, const char *message)
{
    (void)user, (void)player;
    sage_error cause;
    sage_error_set(&cause, SAGE_ERROR_IO, "%s", message);
    if (reason != SAGE_DROP_CLOSED && reason != SAGE_DROP_SHUTDOWN) fuzz_refused(&cause);
}

static void open_session(session *s, bool has_server)
{
    const sage_allocator allocator = fuzz_allocator();
    *s = (session){.schema = sage_schema_create(&runner_game, &allocator, NULL)};
    if (!has_server) return;
    s->bus = sage_bus_create(
        &(sage_bus_desc){.schema = s->schema, .allocator = allocator, .logger = TEST_QUIET}, NULL);
    s->server_sim = create_sim(s, s->bus, &no_quirk);
    assert_ok(sage_sim_attach(s->server_sim));
    s->server = sage_server_create(
        &(sage_server_desc){.sim = s->server_sim, .dropped = note_drop, .command = refuse_odd_items}, NULL);
    sg_server_allow_level_changes(s->server);
}

static sage_link *add_link(session *s)
{
    return s->links[s->link_count++] =
               sage_link_create(&(sage_link_desc){.allocator = fuzz_allocator()}, NULL);
}

static void connect_client(session *s, sage_transport transport)
{
    if (s->client) {
        assert_ok(sage_client_reconnect(s->client, transport));
        return;
    }
    s->client_sim = create_sim(s, NULL, &s->quirk);
    s->quirk.nudge_at = 14; // so that it asks for a past tick
    const sage_client_desc desc = {
        .sim = s->client_sim, .transport = transport, .name = "Ash", .identity = 7, .shared_identity = true};
    s->client = sage_client_create(&desc, NULL);
    assert_non_null(s->client);
}

static void change_level(session *s)
{
    sage_sim *next = create_sim(s, s->bus, &no_quirk);
    assert_ok(sg_server_change_level(s->server, next, &(sage_error){0}));
    sage_sim_destroy(s->server_sim);
    s->server_sim = next;
}

static void run_frame(session *s, int frame)
{
    if (s->server && frame == LEVEL_FRAME) change_level(s);
    if (s->server && frame % 16 == 9) assert_ok(SAGE_POST(s->bus, "server", buy_command, 2));
    if (s->server) sage_server_advance(s->server, FUZZ_STEP, NULL);
    if (!s->client) return;
    const bool down = frame % 8 < 3;
    sage_client_set_action(s->client, &hop_action, (sage_action_value){.x = down ? 1 : 0, .down = down});
    sage_client_set_action(s->client, &run_action, (sage_action_value){.y = down ? 0.5F : 0, .down = down});
    sage_bus *bus = sage_sim_bus(s->client_sim);
    if (frame % 5 == 0) SAGE_POST(bus, "shop", buy_command, (uint32_t)frame);
    if (frame % 11 == 0) SAGE_POST(bus, "chat", say_command, (Line){"héllo", 1, true});
    sage_client_advance(s->client, FUZZ_STEP, NULL);
}

static void close_session(session *s)
{
    sage_client_destroy(s->client);
    sage_server_destroy(s->server);
    sage_sim_destroy(s->client_sim);
    sage_sim_destroy(s->server_sim);
    sage_bus_destroy(s->bus);
    sage_schema_destroy(s->schema);
    for (size_t i = 0; i < s->link_count; i++) sage_link_destroy(s->links[i]);
}

// ---- Seeds: what each side says in a real match ----

typedef struct tap {
    sage_transport inner;
    sage_writer *script;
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
    const tap *t = user;
    const sage_receipt receipt = t->inner.receive(t->inner.user, bytes, size);
    if (receipt == SAGE_RECEIVED_MESSAGE && t->script) write_message(t->script, *bytes, *size);
    return receipt;
}

static void tap_close(void *user)
{
    const sage_transport *inner = &((tap *)user)->inner;
    inner->close(inner->user);
}

static void connect_tapped(session *s, tap *heard, bool to_server)
{
    sage_link *link = add_link(s);
    const sage_transport server_end = sage_link_server_end(link), client_end = sage_link_client_end(link);
    heard->inner = to_server ? server_end : client_end;
    const sage_transport tapped = {tap_send, tap_receive, tap_close, heard};
    assert_ok(sage_server_accept(s->server, to_server ? tapped : server_end));
    connect_client(s, to_server ? client_end : tapped);
}

// The longer ones go on to a mismatch, a change of level, and a second connection.
static void seed_match(bool to_server)
{
    for (int frames = 10; frames <= 80; frames *= 2) {
        session s;
        open_session(&s, true);
        sage_writer script = {0};
        tap taps[] = {{.script = &script}, {.script = &script}};
        for (int frame = 0; frame < frames; frame++) {
            if (frame == 50) {
                write_message(&script, "", 1);
                taps[0].script = NULL; // the rest is the second connection's
            }
            if (frame % 50 == 0) connect_tapped(&s, &taps[frame / 50], to_server);
            run_frame(&s, frame);
            write_message(&script, "", 0);
        }
        assert_int_equal(sage_client_get_stats(s.client).state, SAGE_CLIENT_PLAYING);
        close_session(&s);
        fuzz_seed(&script);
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

// A packed state ends with a snapshot. Packs it again with a right checksum; false if there is none.
static bool reseal_state(sage_reader *in, sage_writer *out)
{
    static const char magic[] = "SAGESNAP";
    size_t size, start = 0;
    uint8_t *plain = sg_unpack(in, NULL, 1 << 16, &size);
    if (!plain) return false;
    while (start + strlen(magic) <= size && memcmp(plain + start, magic, strlen(magic)) != 0) start++;
    const bool found = start + strlen(magic) <= size;
    if (found) reseal_bytes(plain + start, size - start);
    sg_pack(out, plain, size);
    sage_free(NULL, plain);
    return found;
}

// This game's states fit one piece. False for any other message.
static bool send_resealed(sage_transport peer, sage_reader in)
{
    if (sage_read_u8(&in) != SG_PIECE) return false;
    uint64_t heading[5]; // serial, size, index, tick, time
    for (size_t i = 0; i < SAGE_COUNT(heading); i++) heading[i] = sage_read_varint(&in);
    const size_t start = in.position;
    sage_read_u8(&in);
    sage_read_varint(&in);
    sage_read_string(&in);
    if (in.failed || heading[2]) return false;
    sage_writer state = {0}, piece = {0};
    sage_write_bytes(&state, in.data + start, in.position - start);
    const bool sealed = reseal_state(&in, &state);
    heading[1] = state.size;
    sage_write_u8(&piece, SG_PIECE);
    for (size_t i = 0; i < SAGE_COUNT(heading); i++) sage_write_varint(&piece, heading[i]);
    sage_write_bytes(&piece, state.data, state.size);
    if (sealed) peer.send(peer.user, piece.data, piece.size);
    sage_writer_free(&state);
    sage_writer_free(&piece);
    return sealed;
}

// Gives the script's end.
static sage_transport connect_script(session *s)
{
    sage_link *link = add_link(s);
    if (!s->server) {
        connect_client(s, sage_link_client_end(link));
        return sage_link_server_end(link);
    }
    assert_ok(sage_server_accept(s->server, sage_link_server_end(link)));
    return sage_link_client_end(link);
}

static void play_script(bool to_server, const uint8_t *bytes, size_t size)
{
    session s;
    open_session(&s, to_server);
    sage_transport peer = connect_script(&s);
    sage_reader script = {.data = bytes, .size = size};
    int frame = 0;
    for (sage_reader message; frame < MOST_FRAMES && !(message = next_message(&script)).failed;) {
        if (!message.size) {
            run_frame(&s, frame++);
        } else if (message.size == 1 && !*message.data && s.link_count < MOST_LINKS) {
            peer.close(peer.user);
            peer = connect_script(&s);
        } else if (!send_resealed(peer, message)) {
            sage_hello hello;
            sg_hello_read(message.data, message.size, &hello, NULL);
            peer.send(peer.user, message.data, message.size);
        }
    }
    for (int i = 0; i < 4; i++) run_frame(&s, frame++);
    if (s.client && sage_client_get_stats(s.client).state == SAGE_CLIENT_CLOSED)
        fuzz_refused(sage_client_error(s.client));
    if (s.server && !sage_server_get_stats(s.server).players)
        fuzz_refused(&(sage_error){.message = "nobody plays"});
    peer.close(peer.user);
    run_frame(&s, frame);
    close_session(&s);
}

static void run_server(const uint8_t *bytes, size_t size)
{
    play_script(true, bytes, size);
}

static void run_client(const uint8_t *bytes, size_t size)
{
    play_script(false, bytes, size);
}

const fuzz_target fuzz_network_targets[] = {
    {"server", seed_server, run_server},
    {"client", seed_client, run_client},
    {0},
};
