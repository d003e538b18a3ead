// The ordering rules written the slow, obvious way: one entity at a time, and a scan for every question.
#include "script.h"

#include "testing.h"

typedef struct {
    const sage_class *entity_class; // NULL once gone
    const char *name;
    uint64_t registered; // a moment, as for subscribers
    bool leaving;        // a batch asked for its despawn
    bool tags[SCRIPT_TAGS], disabled[SCRIPT_CHAIN];
    struct {
        uint32_t left, interval;
    } timers[SCRIPT_TIMER_TYPES];
    script_state states[SCRIPT_CHAIN];
} entity;

typedef struct {
    script_subscriber declared;
    uint64_t registered; // zero once gone
} subscriber;

typedef struct {
    script_event event;
    bool for_entities, for_subscribers;
} letter;

typedef struct {
    letter *items;
    size_t count, capacity;
} queue;

typedef struct {
    entity *entities; // by label, which is insertion order
    queue waiting;
    uint32_t tick, simulation; // which is zero while it is empty
} snapshot;

typedef struct {
    entity *entities;
    subscriber subscribers[SCRIPT_SUBSCRIBERS];
    queue shared, own;
    snapshot slots[SCRIPT_SLOTS];
    uint64_t moment;
    uint32_t tick, simulation, delivering;
    bool attached;
    script_line *failures;
    size_t failure_count;
} model;

typedef struct {
    bool by_pattern;
    uint64_t registered;
    uint32_t label, number; // an entity, or else a subscriber
} hearer;

static model *model_of(const script *run)
{
    return run->state;
}

static void push(queue *to, letter item)
{
    if (to->count == to->capacity) {
        to->capacity = 2 * to->capacity + 8;
        to->items = sage_reallocate(NULL, to->items, to->capacity, sizeof item);
    }
    to->items[to->count++] = item;
}

static queue take(queue *from)
{
    const queue taken = *from;
    *from = (queue){0};
    return taken;
}

static void discard(queue *from)
{
    sage_free(NULL, take(from).items);
}

// The queue behind a handle. It also stands for the bus, to ask who is on the same one.
static queue *bus_of(model *m, bool shared)
{
    return shared || m->attached ? &m->shared : &m->own;
}

static uint32_t named_entity(const script *run, const entity *entities, const char *name)
{
    for (uint32_t label = 1; name && label <= run->labels; label++)
        if (entities[label].entity_class && entities[label].name == name) return label;
    return 0;
}

static subscriber *named_subscriber(model *m, const queue *bus, const char *name)
{
    for (subscriber *s = m->subscribers; name && s < m->subscribers + SCRIPT_SUBSCRIBERS; s++)
        if (s->registered && s->declared.name == name && bus_of(m, s->declared.shared) == bus) return s;
    return NULL;
}

static bool name_in_use(const script *run, const queue *bus, const char *name)
{
    model *m = model_of(run);
    return named_subscriber(m, bus, name) ||
           (bus == bus_of(m, false) && named_entity(run, m->entities, name));
}

static void add_failure(model *m, script_line failure)
{
    if (m->failure_count % 1024 == 0)
        m->failures = sage_reallocate(NULL, m->failures, m->failure_count + 1024, sizeof failure);
    m->failures[m->failure_count++] = failure;
}

static void model_fail(script *run, uint32_t who, uint32_t code)
{
    (void)who;
    add_failure(model_of(run),
                (script_line){"failure", SAGE_ERROR_CALLBACK, model_of(run)->delivering, code});
}

static sage_status model_spawn(script *run, script_spawn spawn)
{
    model *m = model_of(run);
    if (name_in_use(run, bus_of(m, false), spawn.name)) return SAGE_ERROR_EXISTS;
    const sage_class *entity_class = &script_classes[spawn.class_index];
    entity *self = &m->entities[spawn.label];
    *self = (entity){.entity_class = entity_class, .name = spawn.name, .registered = ++m->moment};
    for (const char *const *tag = entity_class->tags; tag && *tag; tag++)
        for (size_t i = 0; i < SCRIPT_TAGS; i++) self->tags[i] |= !strcmp(*tag, script_tags[i]);
    for (size_t i = 0; entity_class->behaviors[i]; i++)
        self->states[i] = (script_state){
            spawn.label, (uint32_t)(entity_class->behaviors[i] - script_behaviors), spawn.partner, 0};
    for (size_t i = 0; entity_class->behaviors[i]; i++)
        if (entity_class->behaviors[i]->on_spawn) script_on_spawn(run, &self->states[i]);
    return SAGE_OK;
}

static void model_despawn(script *run, uint32_t label)
{
    entity *self = &model_of(run)->entities[label];
    const sage_class *entity_class = self->entity_class;
    if (!entity_class) return;
    self->entity_class = NULL;
    size_t count = script_chain_length(entity_class);
    while (count--)
        if (entity_class->behaviors[count]->on_despawn) script_on_despawn(run, &self->states[count]);
}

static sage_status model_tag(script *run, uint32_t label, uint32_t tag, bool on)
{
    entity *self = &model_of(run)->entities[label];
    if (!self->entity_class) return SAGE_ERROR_NOT_FOUND;
    self->tags[tag] = on;
    return SAGE_OK;
}

static sage_status model_enable(script *run, uint32_t label, uint32_t position, bool on)
{
    entity *self = &model_of(run)->entities[label];
    if (!self->entity_class) return SAGE_ERROR_NOT_FOUND;
    self->disabled[position % script_chain_length(self->entity_class)] = !on;
    return SAGE_OK;
}

static sage_status model_timer(script *run, uint32_t label, uint32_t timer, uint32_t ticks, uint32_t interval)
{
    entity *self = &model_of(run)->entities[label];
    if (!self->entity_class) return SAGE_ERROR_NOT_FOUND;
    self->timers[timer].left = ticks;
    self->timers[timer].interval = interval;
    return SAGE_OK;
}

static sage_status model_write(script *run, uint32_t label, uint32_t value)
{
    entity *self = &model_of(run)->entities[label];
    if (!self->entity_class) return SAGE_ERROR_NOT_FOUND;
    self->states[0].value = value;
    return SAGE_OK;
}

static void model_emit(script *run, script_event event)
{
    push(bus_of(model_of(run), event.shared), (letter){event, true, true});
}

static sage_status model_subscribe(script *run, script_subscriber declared)
{
    model *m = model_of(run);
    if (name_in_use(run, bus_of(m, declared.shared), declared.name)) return SAGE_ERROR_EXISTS;
    m->subscribers[declared.number] = (subscriber){declared, ++m->moment};
    return SAGE_OK;
}

static void model_teardown(script *run, uint32_t number)
{
    model_of(run)->subscribers[number].registered = 0;
}

typedef enum { DEAF, BY_PATTERN, EXACTLY } match;

static match match_of(const char *const *subscriptions, uint32_t type)
{
    const char *name = script_events[type]->name;
    match best = DEAF;
    for (; subscriptions && *subscriptions; subscriptions++) {
        const size_t stem = strlen(*subscriptions) - 1;
        if (!strcmp(*subscriptions, name)) return EXACTLY;
        if ((*subscriptions)[stem] == '*' && !strncmp(*subscriptions, name, stem)) best = BY_PATTERN;
    }
    return best;
}

static void run_batch(script *run, entity *self, size_t index, uint32_t input)
{
    const script_intent intent = script_on_batch(run, &self->states[index], input);
    if (intent.kind == SCRIPT_EMITS) model_emit(run, intent.event);
    if (intent.kind == SCRIPT_FAILS) model_fail(run, 0, intent.event.payload.value);
    if (intent.kind == SCRIPT_LEAVES) self->leaving = true;
}

static void despawn_if_leaving(script *run, uint32_t label)
{
    if (label && model_of(run)->entities[label].leaving) model_despawn(run, label);
}

static void entity_hears(script *run, uint32_t label, const script_event *event)
{
    entity *self = &model_of(run)->entities[label];
    for (size_t i = 0; self->entity_class && self->entity_class->behaviors[i]; i++) {
        const sage_behavior *behavior = self->entity_class->behaviors[i];
        if (self->disabled[i] || !match_of(behavior->subscriptions, event->type)) continue;
        if (behavior->on_event_batch)
            run_batch(run, self, i, event->type + event->payload.value);
        else if (script_on_event(run, &self->states[i], event->type, event->payload) == SAGE_CONSUMED)
            return;
    }
}

static int compare_hearers(const void *left, const void *right)
{
    const hearer *a = left, *b = right;
    if (a->by_pattern != b->by_pattern) return a->by_pattern ? 1 : -1;
    return (a->registered > b->registered) - (a->registered < b->registered);
}

static void broadcast(script *run, const queue *bus, const letter *item)
{
    model *m = model_of(run);
    const script_event *event = &item->event;
    const uint32_t labels = item->for_entities ? run->labels : 0;
    hearer *hearers = sage_allocate(NULL, labels + SCRIPT_SUBSCRIBERS, sizeof *hearers);
    size_t count = 0;
    for (uint32_t label = 1; label <= labels; label++) {
        const entity *self = &m->entities[label];
        match best = DEAF;
        for (size_t i = 0; self->entity_class && self->entity_class->behaviors[i]; i++) {
            const match found = match_of(self->entity_class->behaviors[i]->subscriptions, event->type);
            if (found > best) best = found;
        }
        if (best) hearers[count++] = (hearer){best == BY_PATTERN, self->registered, label, 0};
    }
    for (uint32_t i = 0; item->for_subscribers && i < run->subscribers; i++) {
        const subscriber *s = &m->subscribers[i];
        if (!s->registered || bus_of(m, s->declared.shared) != bus) continue;
        const match found = match_of(s->declared.subscriptions, event->type);
        if (found) hearers[count++] = (hearer){found == BY_PATTERN, s->registered, 0, i};
    }
    qsort(hearers, count, sizeof *hearers, compare_hearers);
    for (size_t i = 0; i < count; i++) {
        if (hearers[i].label)
            entity_hears(run, hearers[i].label, event);
        else if (m->subscribers[hearers[i].number].registered)
            script_on_receive(run, hearers[i].number, event->type, event->payload);
    }
    sage_free(NULL, hearers);
    for (uint32_t label = 1; label <= labels; label++) despawn_if_leaving(run, label);
}

static void deliver(script *run, const queue *bus, letter item)
{
    model *m = model_of(run);
    const script_event *event = &item.event;
    m->delivering = event->type;
    item.for_entities &= bus == bus_of(m, false);
    if (!event->target && !event->target_name) {
        broadcast(run, bus, &item);
        return;
    }
    const subscriber *s = item.for_subscribers ? named_subscriber(m, bus, event->target_name) : NULL;
    if (s) {
        script_on_receive(run, s->declared.number, event->type, event->payload);
    } else if (item.for_entities) {
        const uint32_t label =
            event->target ? event->target : named_entity(run, m->entities, event->target_name);
        entity_hears(run, label, event);
        despawn_if_leaving(run, label);
    }
}

static sage_status drain(script *run, queue *bus)
{
    model *m = model_of(run);
    for (int pass = 0; pass < SCRIPT_PASS_LIMIT; pass++) {
        queue wave = take(bus);
        for (size_t i = 0; i < wave.count; i++) deliver(run, bus, wave.items[i]);
        discard(&wave);
    }
    const sage_status status = m->failure_count ? SAGE_ERROR_CALLBACK
                               : bus->count     ? SAGE_ERROR_LIMIT
                                                : SAGE_OK;
    if (bus->count) add_failure(m, (script_line){"pass limit", 0, 0, 0});
    discard(bus);
    for (size_t i = 0; i < m->failure_count; i++)
        script_note(run, m->failures[i].what, m->failures[i].a, m->failures[i].b, m->failures[i].c);
    m->failure_count = 0;
    return status;
}

static sage_status step(script *run)
{
    model *m = model_of(run);
    const uint32_t labels = run->labels;
    m->tick++;
    m->delivering = SCRIPT_NO_EVENT;
    for (uint32_t label = 1; label <= labels; label++) {
        entity *self = &m->entities[label];
        for (uint32_t i = 0; self->entity_class && i < SCRIPT_TIMER_TYPES; i++) {
            if (!self->timers[i].left || --self->timers[i].left) continue;
            self->timers[i].left = self->timers[i].interval;
            model_emit(run, (script_event){.type = SCRIPT_BROADCAST_TYPES + i, .target = label});
        }
    }
    for (uint32_t label = 1; label <= labels; label++) {
        entity *self = &m->entities[label];
        for (size_t i = 0; self->entity_class && self->entity_class->behaviors[i]; i++) {
            const sage_behavior *behavior = self->entity_class->behaviors[i];
            if (self->disabled[i]) continue;
            if (behavior->update_batch) run_batch(run, self, i, m->tick);
            if (behavior->update) script_on_update(run, &self->states[i]);
        }
    }
    for (uint32_t label = 1; label <= labels; label++) despawn_if_leaving(run, label);
    return drain(run, bus_of(m, false));
}

static sage_status attach(script *run)
{
    model *m = model_of(run);
    if (m->attached) return SAGE_OK;
    for (size_t i = 0; i < SCRIPT_NAMES; i++)
        if (name_in_use(run, &m->own, script_names[i]) && name_in_use(run, &m->shared, script_names[i]))
            return SAGE_ERROR_EXISTS;
    // All that is the simulation's registers anew, in its old order. That goes for its snapshots too.
    for (uint32_t label = 1; label <= run->labels; label++) {
        m->entities[label].registered += m->moment;
        for (size_t i = 0; i < SCRIPT_SLOTS; i++) m->slots[i].entities[label].registered += m->moment;
    }
    for (subscriber *s = m->subscribers; s < m->subscribers + SCRIPT_SUBSCRIBERS; s++)
        if (s->registered && !s->declared.shared) s->registered += m->moment;
    m->moment *= 2;
    for (size_t i = 0; i < m->own.count; i++) push(&m->shared, m->own.items[i]);
    discard(&m->own);
    m->attached = true;
    return SAGE_OK;
}

static sage_status detach(script *run)
{
    model *m = model_of(run);
    if (!m->attached) return SAGE_OK;
    queue all = take(&m->shared);
    for (size_t i = 0; i < all.count; i++) {
        const script_event *event = &all.items[i].event;
        if (!event->shared)
            push(&m->own, all.items[i]);
        else if (!event->target && !named_entity(run, m->entities, event->target_name))
            push(&m->shared, all.items[i]);
    }
    discard(&all);
    m->attached = false;
    return SAGE_OK;
}

static sage_status save(script *run, snapshot *slot)
{
    model *m = model_of(run);
    const queue *bus = bus_of(m, false);
    memcpy(slot->entities, m->entities, (run->labels + 1) * sizeof(entity));
    slot->tick = m->tick;
    slot->simulation = m->simulation;
    discard(&slot->waiting);
    for (size_t i = 0; i < bus->count; i++) {
        letter item = {bus->items[i].event, true, false};
        item.event.shared = false;
        if (bus->items[i].for_entities) push(&slot->waiting, item);
    }
    return SAGE_OK;
}

static sage_status restore(script *run, const snapshot *slot, bool foreign)
{
    model *m = model_of(run);
    queue *bus = bus_of(m, false);
    if (!slot->simulation) return SAGE_ERROR_INVALID;
    for (size_t i = 0; i < SCRIPT_NAMES; i++)
        if (named_entity(run, slot->entities, script_names[i]) && named_subscriber(m, bus, script_names[i]))
            return SAGE_ERROR_EXISTS;
    memcpy(m->entities, slot->entities, (run->labels + 1) * sizeof(entity));
    for (uint32_t label = 1; foreign && label <= run->labels; label++)
        m->entities[label].registered = ++m->moment;
    m->tick = slot->tick;

    queue before = take(bus);
    for (size_t i = 0; i < slot->waiting.count; i++) push(bus, slot->waiting.items[i]);
    for (size_t i = 0; i < before.count; i++)
        if (before.items[i].for_subscribers) push(bus, (letter){before.items[i].event, false, true});
    discard(&before);
    push(bus, (letter){{.type = SCRIPT_RESTORED, .payload.value = m->tick}, false, true});
    return SAGE_OK;
}

static sage_status replace_simulation(script *run)
{
    model *m = model_of(run);
    detach(run);
    discard(&m->own);
    memset(m->entities, 0, (run->labels + 1) * sizeof(entity));
    for (subscriber *s = m->subscribers; s < m->subscribers + SCRIPT_SUBSCRIBERS; s++)
        if (!s->declared.shared) s->registered = 0;
    m->tick = 0;
    m->simulation++;
    return SAGE_OK;
}

static sage_status model_command(script *run, script_command command, uint32_t slot)
{
    model *m = model_of(run);
    switch (command) {
    case SCRIPT_STEP: return step(run);
    case SCRIPT_DRAIN_SHARED: return drain(run, bus_of(m, true));
    case SCRIPT_DRAIN_OWN: return drain(run, bus_of(m, false));
    case SCRIPT_ATTACH: return attach(run);
    case SCRIPT_DETACH: return detach(run);
    case SCRIPT_SNAPSHOT: return save(run, &m->slots[slot]);
    case SCRIPT_RESTORE: return restore(run, &m->slots[slot], m->slots[slot].simulation != m->simulation);
    case SCRIPT_RESTORE_BYTES: return restore(run, &m->slots[slot], true);
    default: return replace_simulation(run);
    }
}

static void model_inspect(script *run, uint32_t label)
{
    const entity *self = &model_of(run)->entities[label];
    if (!self->entity_class) return;
    for (size_t i = 0; self->entity_class->behaviors[i]; i++)
        script_note(run, self->disabled[i] ? "disabled state" : "state", label, self->states[i].behavior,
                    self->states[i].value);
    uint32_t tags = 0;
    for (uint32_t i = 0; i < SCRIPT_TAGS; i++) tags |= (uint32_t)self->tags[i] << i;
    script_note(run, "tags and timers", tags, self->timers[0].left, self->timers[1].left);
}

static bool answers(const entity *self, script_query query)
{
    return (!query.tag || self->tags[query.tag - 1]) &&
           (!query.without_tag || !self->tags[query.without_tag - 1]) &&
           (!query.class_number || self->entity_class == &script_classes[query.class_number - 1]) &&
           (!query.behavior || sage_class_has(self->entity_class, &script_behaviors[query.behavior - 1])) &&
           (!query.name || self->name == script_names[query.name - 1]);
}

static void model_find(script *run, script_query query)
{
    for (uint32_t label = 1; label <= run->labels; label++) {
        const entity *self = &model_of(run)->entities[label];
        if (self->entity_class && answers(self, query)) script_note(run, "found", label, 0, 0);
    }
}

static void model_open(script *run)
{
    model *m = sage_allocate(NULL, 1, sizeof *m);
    run->state = m;
    m->simulation = 1;
    m->entities = sage_allocate(NULL, run->max_label + 1, sizeof(entity));
    for (size_t i = 0; i < SCRIPT_SLOTS; i++)
        m->slots[i].entities = sage_allocate(NULL, run->max_label + 1, sizeof(entity));
}

static void model_close(script *run)
{
    model *m = model_of(run);
    for (size_t i = 0; i < SCRIPT_SLOTS; i++) {
        sage_free(NULL, m->slots[i].entities);
        discard(&m->slots[i].waiting);
    }
    discard(&m->shared);
    discard(&m->own);
    sage_free(NULL, m->entities);
    sage_free(NULL, m->failures);
    sage_free(NULL, m);
}

const script_world script_on_reference = {
    .open = model_open,
    .close = model_close,
    .command = model_command,
    .spawn = model_spawn,
    .despawn = model_despawn,
    .tag = model_tag,
    .enable = model_enable,
    .timer = model_timer,
    .write = model_write,
    .emit = model_emit,
    .subscribe = model_subscribe,
    .teardown = model_teardown,
    .fail_entity = model_fail,
    .fail_subscriber = model_fail,
    .inspect = model_inspect,
    .find = model_find,
};
