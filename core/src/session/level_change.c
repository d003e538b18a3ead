// Changing the server's simulation for the next level's, and waiting for clients to load that.
#include "session/server.h"

#include <sage/internal/lobby.h>

// How long the first client to have loaded a level waits for the others.
#define WAIT_SECONDS 3.0

void sg_server_allow_level_changes(sage_server *server)
{
    server->driver.one_level = false;
}

// What is held stays held, and is no new press.
static bool copy_actions(sg_store *to, const sg_store *from)
{
    if (!SG_RESERVE(&to->allocator, to->actions, from->actions.count)) return false;
    SG_ASSIGN(to->actions, from->actions);
    return true;
}

static sage_status adopt(const sage_sim *sim, sage_error *error)
{
    *error = *sage_sim_error(sim);
    return error->status;
}

// The new world's first events are heard before its state is taken, and by the match's listeners too.
static sage_status swap(sage_server *server, sage_sim *next, sage_writer *packed, sage_error *error)
{
    sage_sim *old = server->sim;
    if (sage_sim_detach(old)) return adopt(old, error);
    sage_status status = sage_sim_attach(next) ? adopt(next, error) : SAGE_OK;
    if (!status) {
        sg_session_drain(next->bus,
                         &(sage_error){0}); // a failure is logged, and clients are sent its outcome
        status = sg_state_write(server, next, packed, error);
        if (status) sg_sim_abandon_bus(next);
    }
    if (status) sage_sim_attach(old);
    return status;
}

static void move_seats(sage_server *server, uint32_t had_entities)
{
    const uint32_t has_entities = sg_players_in_world(server->sim);
    for (uint32_t i = 0; i < server->layout.seats; i++) {
        sg_seat *seat = &server->seats[i];
        const bool theirs = seat->joined || seat->held || seat->reserved;
        if (theirs && has_entities >> i & 1) seat->belongings = SG_AS_HELD;
        if (had_entities >> i & 1 && !(has_entities >> i & 1)) seat->belongings = SG_LEFT_BEHIND;
        seat->announce = seat->joined;
        if (!seat->peer) continue;
        seat->peer->ready = false;
        seat->peer->progress_at = server->now;
        seat->peer->free_requests++;
    }
}

sage_status sg_server_change_level(sage_server *server, sage_sim *next, sage_error *error)
{
    if (!copy_actions(&next->store, &server->sim->store))
        return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a change of level");
    const uint32_t had_entities = sg_players_in_world(server->sim);
    sage_writer packed = {.allocator = server->allocator};
    if (swap(server, next, &packed, error)) {
        sage_writer_free(&packed);
        return error->status;
    }
    server->sim = next;
    server->waiting = true;
    server->wait_until = INFINITY;
    sage_writer *record = sg_server_next_record(server);
    sg_record_write(record, &server->layout, NULL, NULL,
                    &(sg_tick){.kind = SG_TICK_LEVEL, .level = next->level});
    server->level_tick = server->tick;
    sg_server_forget_checkpoints(server);
    if (record->failed) sg_server_lose_history(server);

    sg_level_start *starts = server->starts;
    sage_writer_free(&starts[SG_LEVEL_STARTS - 1].packed);
    memmove(starts + 1, starts, (SG_LEVEL_STARTS - 1) * sizeof *starts);
    *starts = (sg_level_start){.changed_at = server->tick, .tick = server->tick, .packed = packed};
    memcpy(starts->level, next->level, strlen(next->level) + 1);
    move_seats(server, had_entities);
    return SAGE_OK;
}

bool sg_server_waits_for_level(sage_server *server)
{
    for (sg_level_start *start = server->starts; start < server->starts + SG_LEVEL_STARTS; start++)
        if (start->packed.size && server->tick - start->tick > SAGE_MAX_CATCH_UP_TICKS)
            sage_writer_free(&start->packed);
    if (!server->waiting) return false;
    bool loading = false;
    for (const sg_seat *seat = server->seats; seat < server->seats + server->layout.seats; seat++) {
        if (sg_seat_is_playing(seat))
            server->wait_until = sage_min(server->wait_until, server->now + WAIT_SECONDS);
        loading |= seat->joined && !seat->peer->ready;
    }
    server->waiting = loading && server->now < server->wait_until;
    if (server->waiting)
        server->starts->tick = server->tick + 1;
    else
        (void)sg_checkpoint_take(server); // without it a mismatch is repaired all the same
    return server->waiting;
}

const sg_level_start *sg_level_start_at(const sage_server *server, uint64_t tick)
{
    for (const sg_level_start *start = server->starts; start < server->starts + SG_LEVEL_STARTS; start++)
        if (start->packed.size && start->changed_at == tick && start->tick >= server->oldest_tick)
            return start;
    return NULL;
}
