// Draining: passes, targeted events, and the order in which a broadcast is heard.
#include "sim/sim.h"

// Recording, replaying and observing need to see each delivery, so they take the plain paths.
static bool is_traced(const sage_bus *bus)
{
    return !bus->muted && (bus->journal || (bus->driver && bus->driver->moment) || bus->observer.on_event ||
                           sg_is_profiled(bus));
}

static bool is_intercepted(const sage_bus *bus)
{
    return bus->driver && bus->driver->intercept;
}

SG_INLINE void invoke(sage_bus *bus, const sg_listener *listener, const sage_event *event)
{
    bus->receiving.token = listener->token;
    listener->callback(listener->user, event);
}

// What subscribers do counts as coming from outside the simulation.
SG_INLINE void step_outside(sage_bus *bus, const sage_bus *home)
{
    bus->receiving.home = home;
    if (bus->sim) bus->sim->inside--;
}

SG_INLINE void step_back_in(sage_bus *bus)
{
    if (bus->sim) bus->sim->inside++;
    bus->receiving.home = NULL;
}

static void call_subscriber(sage_bus *bus, sg_subscriber_ref receiver, const sage_event *event)
{
    const sg_subscriber *subscriber = sg_subscriber_of(receiver.home, receiver.token);
    if (!subscriber) return;
    step_outside(bus, receiver.home);
    invoke(bus, &subscriber->listener, event);
    step_back_in(bus);
}

// One bus's listeners for a phase of a broadcast.
typedef struct audience {
    const sage_bus *home;
    const sg_listeners *list;
    size_t next;
} audience;

// The sequence number of the next live listener, or UINT64_MAX.
SG_INLINE uint64_t peek(audience *from)
{
    for (; from->list && from->next < from->list->members.count; from->next++) {
        const sg_subscriber *subscriber =
            sg_subscriber_of(from->home, from->list->members.items[from->next].token);
        if (subscriber) return subscriber->sequence;
    }
    return UINT64_MAX;
}

// Once a listener has subscribed or torn down anybody, the list may move and some of it may be gone.
static SG_NOINLINE void call_rest(sage_bus *bus, const sg_listeners *list, size_t next, size_t count,
                                  const sage_event *event)
{
    for (; next < count; next++)
        if (sg_subscriber_of(bus->receiving.home, list->members.items[next].token))
            invoke(bus, &list->members.items[next], event);
}

// The usual case: one bus's listeners, none newer than the event, with no entities between them. The caller
// has stepped outside. False if subscribers came or went.
SG_INLINE bool call_list(sage_bus *bus, const sg_listeners *list, const sage_event *event)
{
    const uint64_t before = bus->comings_and_goings;
    const sg_listener *members = list->members.items;
    const size_t count = list->members.count;
    SG_UNROLL(4)
    for (size_t i = 0; i < count; i++) {
        invoke(bus, &members[i], event);
        if (SG_UNLIKELY(bus->comings_and_goings != before)) {
            call_rest(bus, list, i + 1, count, event);
            return false;
        }
    }
    return true;
}

static SG_NOINLINE void call_oldest_first(sage_bus *bus, audience shared, audience own, uint64_t end_sequence,
                                          const sage_event *event, sage_sim *to_entities)
{
    for (;;) {
        const uint64_t next_shared = peek(&shared);
        const uint64_t next_own = peek(&own);
        if (next_shared >= end_sequence && next_own >= end_sequence) return;
        audience *from = next_shared < next_own ? &shared : &own;
        const sg_subscriber_ref next = {from->home, from->list->members.items[from->next++].token};
        if (to_entities) sg_broadcast_until(to_entities, sg_subscriber_of(next.home, next.token)->entity_key);
        call_subscriber(bus, next, event);
    }
}

static void broadcast_outside(sage_bus *bus, const sage_event *event, int phase, uint64_t end_sequence,
                              sage_sim *to_entities)
{
    const sage_bus *attached = bus->attached;
    const audience shared = {bus, sg_listeners_of(bus, bus->delivering, phase), 0};
    const audience own = {attached, sg_listeners_of(attached, bus->delivering, phase), 0};
    if (!shared.list && !own.list) return;
    if (SG_UNLIKELY(to_entities || (shared.list && own.list) || bus->next_sequence != end_sequence)) {
        call_oldest_first(bus, shared, own, end_sequence, event, to_entities);
        return;
    }
    step_outside(bus, shared.list ? bus : attached);
    (void)call_list(bus, shared.list ? shared.list : own.list, event);
    step_back_in(bus);
}

static void broadcast(sage_bus *bus, sage_sim *sim, const sage_event *event, bool outside_hears)
{
    const sg_event_info *info = bus->delivering;
    const uint64_t end_sequence = bus->next_sequence;
    const uint64_t end_key = sim ? sg_first_key(sim->store.next_serial) : 0;
    const bool one_by_one = is_traced(bus) || info->action != SG_NONE || info->declared->command;
    if (sim) sg_bus_moment(bus, false);
    for (int phase = 0; phase < SG_PHASES; phase++) {
        const sg_plan *plan = &info->plans[phase];
        const bool to_entities =
            sim && plan->all && sg_broadcast_begin(sim, plan, event, end_key, one_by_one);
        if (outside_hears) broadcast_outside(bus, event, phase, end_sequence, to_entities ? sim : NULL);
        if (to_entities) sg_broadcast_finish(sim);
    }
}

static void deliver_targeted(sage_bus *bus, sage_sim *sim, sage_event *event, bool outside_hears)
{
    if (sim) sg_bus_moment(bus, false);
    if (event->target_name) {
        const sg_subscriber_ref receiver = sg_subscriber_named(bus, event->target_name);
        if (receiver.home) {
            if (outside_hears) call_subscriber(bus, receiver, event);
            return;
        }
        if (bus->sim) event->target = sg_store_find_chosen(&bus->sim->store, event->target_name);
    }
    sg_row row;
    if (!bus->sim || !sg_store_find(&bus->sim->store, event->target, &row))
        bus->stats.dropped++;
    else if (sim)
        sg_deliver_to_entity(sim, &row, event);
}

static void deliver_record(sage_bus *bus, const sg_record *record)
{
    sage_event event = sg_record_event(bus->schema, record);
    bus->delivering = &bus->schema->events.items[record->type];
    if (bus->observer.on_event && !bus->muted) bus->observer.on_event(bus->observer.user, &event);
    sage_sim *sim = record->flags & SG_FOR_ENTITIES ? bus->sim : NULL;
    const bool outside_hears =
        record->flags & SG_FOR_OUTSIDE &&
        !(SG_UNLIKELY(is_intercepted(bus)) && bus->driver->intercept(bus->driver, record)) && !bus->muted;
    if (record->flags & (SG_TO_ID | SG_TO_NAME))
        deliver_targeted(bus, sim, &event, outside_hears);
    else
        broadcast(bus, sim, &event, outside_hears);
    if (!sim) return;
    sg_apply_despawn_requests(sim);
    sg_bus_moment(bus, false);
}

enum { BLOCK = 64 };

typedef struct delivery {
    const sg_column *column;
    void *state;
} delivery;

// The column of a class's only handler for an event, if that is an ordinary one.
static const sg_column *sole_handler(const sg_store *store, uint32_t class_index, uint16_t event)
{
    if (class_index == SG_NO_CLASS) return NULL;
    const sg_class *type = &store->classes[class_index];
    const uint64_t hearing = type->hears[event];
    if (!hearing || hearing & ((hearing - 1) | type->batch_handlers)) return NULL;
    return &type->columns[sg_lowest_bit(hearing)];
}

// Looks up a run of plain events of one type, each for a live entity with one ordinary handler. Doing
// that ahead of the calls lets the cache misses of random targets overlap.
static SG_NOINLINE size_t prepare_block(const sg_store *store, const sg_record *first, size_t most,
                                        delivery *restrict block)
{
    const sg_slot *slots = store->slots.items;
    const uint64_t kind = sg_record_kind(first);
    uint32_t known = UINT32_MAX;
    const sg_column *column = NULL;
    const sg_chunk *chunks = NULL;
    delivery *next = block;
    for (const sg_record *record = first; next != block + most && sg_record_kind(record) == kind;
         record = sg_record_after(record, first->size)) {
        if (sg_slot_of(record->target) >= store->slots.count) break;
        const sg_slot slot = slots[sg_slot_of(record->target)];
        if (slot.tag >> SG_CLASS_BITS != record->target >> SG_SLOT_BITS) break;
        if (SG_UNLIKELY((slot.tag & SG_NO_CLASS) != known)) {
            known = slot.tag & SG_NO_CLASS;
            column = sole_handler(store, known, first->type);
            if (!column) break;
            chunks = store->rows[known].chunks.items;
        }
        const sg_chunk *chunk = &chunks[slot.location >> SG_ROW_BITS];
        const sg_row row = {NULL, chunk->data, chunk->capacity, slot.location & (SG_MAX_ROWS - 1), 0};
        *next = (delivery){column, sg_row_edit(store, &row, column)};
        SG_PREFETCH(next++->state);
    }
    return (size_t)(next - block);
}

// An earlier handler may have despawned the target, or disabled its behavior.
static SG_NOINLINE bool still_hears(sage_sim *sim, sage_id target, const sg_column *column)
{
    sg_row row;
    if (sg_store_find(&sim->store, target, &row) && sg_row_alive(&row))
        return !sg_column_is_disabled(&sim->store, &row, column);
    sim->bus->stats.dropped++;
    return false;
}

// Returns the bytes it delivered, which are none if the next event is not a plain one.
static size_t deliver_block(sage_bus *bus, sage_sim *sim, size_t offset)
{
    const sg_record *record = sg_record_at(&bus->pass, offset);
    const sg_event_info *info = &bus->schema->events.items[record->type];
    if ((record->flags & ~SG_OWN) != (SG_TO_ID | SG_FOR_ENTITIES) || info->action != SG_NONE) return 0;
    const size_t size = record->size, left = (bus->pass.bytes.count - offset) / size;
    delivery block[BLOCK];
    const size_t count = prepare_block(&sim->store, record, left < BLOCK ? left : BLOCK, block);
    // A guess that the run goes on for another block: if it is wrong, prefetches are wasted.
    const size_t ahead = left >= count + BLOCK ? BLOCK * size : 0;
    bus->delivering = info;
    sage_event event = {.type = info->declared};
    const uint32_t dead = sim->store.dead;
    for (size_t i = 0; i < count; i++, record = sg_record_after(record, size)) {
        const sg_record *later = sg_record_after(record, ahead);
        sg_prefetch_stream(later);
        if (sg_slot_of(later->target) < sim->store.slots.count)
            SG_PREFETCH(&sim->store.slots.items[sg_slot_of(later->target)]);
        if (SG_UNLIKELY((sim->store.dead ^ dead) | sim->store.disabled) &&
            !still_hears(sim, record->target, block[i].column))
            continue;
        event.payload = record + 1;
        event.sender = record->sender;
        event.target = record->target;
        sim->behavior = block[i].column->behavior;
        block[i].column->on_event(sage_sim_entity(sim, record->target), block[i].state, &event);
    }
    return count * size;
}

// Who hears a type, if that is one list: one bus's, in one phase.
typedef struct sole_list {
    const sg_event_info *info;
    const sage_bus *home;
    const sg_listeners *list;
} sole_list;

static SG_NOINLINE bool find_sole_list(const sage_bus *bus, const sg_event_info *info, sole_list *found)
{
    static const sg_listeners nobody = {0};
    const sage_bus *homes[] = {bus, bus->attached};
    *found = (sole_list){info, bus, &nobody};
    for (int phase = 0; phase < SG_PHASES; phase++) {
        for (size_t i = 0; i < SAGE_COUNT(homes); i++) {
            const sg_listeners *list = sg_listeners_of(homes[i], info, phase);
            if (list && found->list != &nobody) return false;
            if (list) *found = (sole_list){info, homes[i], list};
        }
    }
    return true;
}

// Delivers a run of broadcasts that no entity hears, each to one list, and returns its bytes. Subscribers
// that come during an event do not hear it, so nobody is left to hear the one in which the run stops.
static SG_NOINLINE size_t deliver_to_outside(sage_bus *bus, size_t start)
{
    enum { KEPT = 8 };
    uint64_t kinds[KEPT] = {0};
    sole_list lists[KEPT];
    const sg_record *first = sg_record_at(&bus->pass, start), *record = first;
    const sg_record *end = sg_record_at(&bus->pass, bus->pass.bytes.count);
    sage_event event = {0};
    step_outside(bus, NULL);
    for (bool unchanged = true; unchanged && record != end;) {
        sole_list *found = &lists[record->type % KEPT];
        if (SG_UNLIKELY(kinds[record->type % KEPT] != sg_record_kind(record))) {
            if ((record->flags & ~SG_OWN) != SG_FOR_OUTSIDE ||
                !find_sole_list(bus, &bus->schema->events.items[record->type], found))
                break;
            kinds[record->type % KEPT] = sg_record_kind(record);
        }
        sg_prefetch_stream(record);
        bus->delivering = found->info;
        bus->receiving.home = found->home;
        event.type = found->info->declared;
        event.payload = record + 1;
        event.sender = record->sender;
        record = sg_record_after(record, record->size);
        unchanged = call_list(bus, found->list, &event);
    }
    step_back_in(bus);
    return (size_t)((const char *)record - (const char *)first);
}

static void deliver_pass(sage_bus *bus)
{
    const bool traced = is_traced(bus);
    for (size_t offset = 0; offset < bus->pass.bytes.count;) {
        size_t delivered = 0;
        if (!traced) {
            if (sg_record_at(&bus->pass, offset)->flags & SG_TO_ID)
                delivered = bus->sim ? deliver_block(bus, bus->sim, offset) : 0;
            else if (!bus->muted && !is_intercepted(bus))
                delivered = deliver_to_outside(bus, offset);
        }
        offset += delivered;
        if (!delivered) deliver_record(bus, sg_queue_next(&bus->pass, &offset));
    }
    bus->stats.delivered += bus->pass.count;
    bus->delivering = NULL;
    sg_queue_clear(&bus->pass);
}

static void swap_queues(sage_bus *bus)
{
    const sg_queue waiting = bus->waiting;
    bus->waiting = bus->pass;
    bus->pass = waiting;
}

static void drop_at_pass_limit(sage_bus *bus)
{
    sage_error cause;
    bus->delivering = &bus->schema->events.items[sg_record_at(&bus->waiting, 0)->type];
    sage_error_set(&cause, SAGE_ERROR_LIMIT,
                   "%zu events were thrown away at the pass limit of %u: handlers keep emitting",
                   bus->waiting.count, bus->pass_limit);
    sg_bus_report(bus, cause, 0, NULL);
    bus->delivering = NULL;
    sg_queue_clear(&bus->waiting);
}

void sg_bus_deliver(sage_bus *bus)
{
    sage_sim *sim = bus->sim;
    if (sim) sim->inside++;
    sg_bus_moment(bus, true);
    uint32_t passes = 0;
    for (; bus->waiting.count && passes < bus->pass_limit; passes++) {
        swap_queues(bus);
        deliver_pass(bus);
    }
    if (bus->waiting.count) drop_at_pass_limit(bus);
    // Each buffer keeps its role from drain to drain, so neither grows once it has seen its largest wave.
    if (passes % 2) swap_queues(bus);
    if (sim) sim->inside--;
}

void sg_bus_run_drain(sage_bus *bus)
{
    bus->running = true;
    sg_journal *journal = sg_journal_of(bus);
    if (journal) journal->begin_run(journal, false);
    sg_bus_deliver(bus);
    bus->running = false;
    if (journal) journal->end_run(journal, false);
}

bool sg_bus_is_busy(const sage_bus *bus)
{
    return bus->active->running || (bus->sim && bus->sim->inside);
}

sage_status sg_bus_require_idle(sage_bus *caller, const char *what)
{
    if (!sg_bus_is_busy(caller)) return SAGE_OK;
    return sg_bus_raise(caller, SAGE_ERROR_REFUSED, "%s is refused inside a callback", what);
}

sage_status sage_bus_observe(sage_bus *bus, const sage_observer *observer)
{
    const sage_status status = sg_bus_require_idle(bus, "changing the observer");
    if (!status) bus->active->observer = observer ? *observer : (sage_observer){0};
    return status;
}

sage_status sage_bus_drain(sage_bus *bus)
{
    const sage_status status = sg_bus_require_idle(bus, "draining");
    if (status) return status;
    sg_failures_clear(bus->active);
    sg_bus_run_drain(bus->active);
    return sg_failures_result(bus);
}
