#include "script.h"

#include "testing.h"

const char *const script_tags[SCRIPT_TAGS] = {"blue", "green", "red"};
const char *const script_names[SCRIPT_NAMES] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"};

static const char *const patterns[] = {"ship:docked", "ship:hull:breached", "shipyard:built", "ship:*",
                                       "ship:hull:*", "shipyard:*",         "time:*",         "sim:restored"};

static uint32_t draw(uint64_t *random, uint32_t below)
{
    *random = *random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*random >> 32) * below >> 32);
}

static uint32_t roll(script *run, uint32_t below)
{
    return draw(&run->random, below);
}

static void stir(script_state *state, uint32_t input)
{
    state->value = (state->value ^ input ^ state->value >> 15) * 2654435761U + state->label + state->behavior;
}

// What costs as much as the whole population is done this much less often from callbacks.
static uint32_t rarity(const script *run)
{
    return 1 + run->population / 4;
}

void script_note(script *run, const char *what, uint32_t a, uint32_t b, uint32_t c)
{
    if (run->log_count == run->log_capacity) {
        run->log_capacity = 2 * run->log_capacity + 256;
        run->log = sage_reallocate(NULL, run->log, run->log_capacity, sizeof *run->log);
        assert_non_null(run->log);
    }
    run->log[run->log_count++] = (script_line){what, a, b, c};
}

// Mostly a recent spawn, which may well be gone. Zero before the first.
static uint32_t pick_label(script *run)
{
    const uint32_t count = run->timeline.count, recent = 2 * run->population;
    if (!count) return 0;
    return run->timeline.labels[count - 1 - roll(run, count > recent && roll(run, 4) ? recent : count)];
}

static void spawn(script *run, bool named)
{
    if (run->labels == run->max_label || run->depth > 3) return;
    script_spawn spawn = {.label = ++run->labels, .partner = pick_label(run)};
    do spawn.class_index = roll(run, SCRIPT_CLASSES);
    while (!(run->class_mask >> spawn.class_index & 1));
    if (named) spawn.name = script_names[roll(run, SCRIPT_NAMES)];
    run->depth++;
    const sage_status status = run->world->spawn(run, spawn);
    run->depth--;
    if (!status) run->timeline.labels[run->timeline.count++] = spawn.label;
    script_note(run, "spawn", spawn.label, spawn.class_index, status);
}

typedef enum { TO_ALL, TO_ENTITY, TO_NAME } addressing;

static void emit(script *run, uint32_t sender, addressing to)
{
    script_event event = {.type = roll(run, SCRIPT_BROADCAST_TYPES), .payload.sender = sender};
    event.payload.value = roll(run, 1000000);
    if (to == TO_ENTITY) event.target = pick_label(run);
    if (to == TO_NAME) event.target_name = script_names[roll(run, SCRIPT_NAMES)];
    // An id means nothing on a bus that its simulation is not on.
    event.shared = !sender && (run->attached || !event.target) && roll(run, 2);
    run->world->emit(run, event);
}

static void subscribe(script *run)
{
    if (run->subscribers == SCRIPT_SUBSCRIBERS) return;
    script_subscriber subscriber = {.number = run->subscribers++, .shared = roll(run, 2)};
    subscriber.subscriptions[0] = patterns[roll(run, SAGE_COUNT(patterns))];
    if (roll(run, 2)) {
        subscriber.name = script_names[roll(run, SCRIPT_NAMES)];
        subscriber.subscriptions[1] = patterns[roll(run, SAGE_COUNT(patterns))];
    }
    script_note(run, "subscribe", subscriber.number, run->world->subscribe(run, subscriber), 0);
}

static void teardown(script *run)
{
    const uint32_t count = run->subscribers;
    if (count) run->world->teardown(run, count - 1 - roll(run, count < 12 ? count : 12));
}

static uint32_t maybe_one_of(script *run, uint32_t count, uint32_t one_in)
{
    return roll(run, one_in) ? 0 : 1 + roll(run, count);
}

static void find(script *run)
{
    script_query query = {.tag = maybe_one_of(run, SCRIPT_TAGS, 2)};
    query.without_tag = maybe_one_of(run, SCRIPT_TAGS, 3);
    query.class_number = maybe_one_of(run, SCRIPT_CLASSES, 4);
    query.behavior = maybe_one_of(run, SCRIPT_BEHAVIORS, 4);
    query.name = maybe_one_of(run, SCRIPT_NAMES, 6);
    run->world->find(run, query);
}

static void validate(script *run)
{
    if (run->world->validate) run->world->validate(run);
}

// Any change or question that behaviors, subscribers and the program itself can all make.
static void act(script *run, uint32_t self, uint32_t one_in)
{
    const script_world *world = run->world;
    const uint32_t other = pick_label(run), subject = self && roll(run, 2) ? self : other;
    const uint32_t a = roll(run, 12), b = roll(run, 4);
    const bool costly = !roll(run, one_in);
    switch (roll(run, 13)) {
    case 0: spawn(run, costly && a < 6); break;
    case 1: world->despawn(run, subject); break;
    case 2: script_note(run, "tag", subject, world->tag(run, subject, a % SCRIPT_TAGS, b < 2), 0); break;
    case 3: script_note(run, "timer", subject, world->timer(run, subject, a % 2, a / 2, b), 0); break;
    case 4: script_note(run, "write", other, world->write(run, other, a), 0); break;
    case 5:
    case 6: world->inspect(run, other); break;
    case 7:
        if (costly) find(run);
        break;
    case 8: emit(run, self, costly ? TO_NAME : TO_ENTITY); break;
    case 9: script_note(run, "enable", subject, world->enable(run, subject, a, b < 2), 0); break;
    default: emit(run, self, costly ? TO_ALL : TO_ENTITY); break;
    }
    validate(run);
}

static void maybe_act(script *run, const script_state *state)
{
    if (!roll(run, 40)) run->world->fail_entity(run, state->label, roll(run, 1000));
    if (!roll(run, 3)) act(run, state->label, rarity(run));
}

void script_on_spawn(script *run, script_state *state)
{
    script_note(run, "spawn hook", state->label, state->behavior, state->partner);
    const uint32_t choice = roll(run, 12);
    if (choice == 0) spawn(run, false);
    if (choice == 1) emit(run, state->label, TO_ENTITY);
    if (choice == 2) run->world->timer(run, state->label, 0, 1, 2);
}

void script_on_despawn(script *run, script_state *state)
{
    script_note(run, "despawn hook", state->label, state->behavior, state->value);
    const uint32_t choice = roll(run, 8);
    if (choice == 0) spawn(run, false);
    if (choice == 1) emit(run, state->label, TO_ENTITY);
    if (choice == 2) run->world->despawn(run, state->partner);
    if (choice == 3) run->world->despawn(run, state->label);
    validate(run);
}

void script_on_update(script *run, script_state *state)
{
    script_note(run, "update", state->label, state->behavior, state->value);
    maybe_act(run, state);
    stir(state, 1); // last, so that it shows if a spawn moved the state
}

sage_reply script_on_event(script *run, script_state *state, uint32_t type, script_payload payload)
{
    script_note(run, script_events[type]->name, state->label, state->behavior, payload.value);
    maybe_act(run, state);
    stir(state, type + payload.value);
    return roll(run, 4) ? SAGE_PASS : SAGE_CONSUMED;
}

sage_reply script_on_receive(script *run, uint32_t number, uint32_t type, script_payload payload)
{
    script_note(run, "subscriber hears", number, type, payload.value);
    run->world->inspect(run, pick_label(run));
    const uint32_t choice = roll(run, 16);
    if (choice == 0) subscribe(run);
    if (choice == 1) teardown(run);
    if (choice == 2) run->world->fail_subscriber(run, number, roll(run, 1000));
    if (choice >= 12) act(run, 0, 2);
    return roll(run, 2) ? SAGE_PASS : SAGE_CONSUMED;
}

script_intent script_on_batch(const script *run, script_state *state, uint32_t input)
{
    stir(state, input);
    uint64_t random = (uint64_t)state->value * 0x9E3779B97F4A7C15U;
    script_intent intent = {.event = {.type = draw(&random, SCRIPT_BROADCAST_TYPES),
                                      .payload = {state->label, state->value % 1000000}}};
    const uint32_t choice = draw(&random, 48);
    if (choice == 0) intent.kind = SCRIPT_LEAVES;
    if (choice == 1) intent.kind = SCRIPT_FAILS;
    if (choice >= 2 && choice < 6 && !draw(&random, rarity(run))) intent.kind = SCRIPT_EMITS;
    if (choice >= 6 && choice < 12 && state->partner) {
        intent.kind = SCRIPT_EMITS;
        intent.event.target = state->partner;
    }
    return intent;
}

static void copy_timeline(script_timeline *to, const script_timeline *from)
{
    to->count = from->count;
    memcpy(to->labels, from->labels, from->count * sizeof *from->labels);
}

static void command(script *run, script_command command)
{
    const uint32_t slot = roll(run, SCRIPT_SLOTS);
    const sage_status status = run->world->command(run, command, slot);
    script_note(run, "command", command, slot, status);
    if (status) return;
    switch (command) {
    case SCRIPT_ATTACH: run->attached = true; break;
    case SCRIPT_DETACH: run->attached = false; break;
    case SCRIPT_SNAPSHOT: copy_timeline(&run->saved[slot], &run->timeline); break;
    case SCRIPT_RESTORE:
    case SCRIPT_RESTORE_BYTES: copy_timeline(&run->timeline, &run->saved[slot]); break;
    case SCRIPT_NEW_SIMULATION:
        run->attached = false;
        run->timeline.count = 0;
        break;
    default: break;
    }
}

static void inspect_everything(script *run)
{
    run->world->find(run, (script_query){0});
    for (uint32_t i = 0; i < run->timeline.count; i++) run->world->inspect(run, run->timeline.labels[i]);
}

void script_advance(script *run)
{
    static const script_command commands[] = {
        SCRIPT_STEP,     SCRIPT_STEP,          SCRIPT_STEP,         SCRIPT_STEP,
        SCRIPT_STEP,     SCRIPT_STEP,          SCRIPT_DRAIN_SHARED, SCRIPT_DRAIN_OWN,
        SCRIPT_ATTACH,   SCRIPT_ATTACH,        SCRIPT_DETACH,       SCRIPT_SNAPSHOT,
        SCRIPT_SNAPSHOT, SCRIPT_RESTORE_BYTES, SCRIPT_RESTORE,      SCRIPT_RESTORE};
    run->log_count = 0;
    const uint32_t choice = run->timeline.count ? roll(run, 200) : 0;
    if (choice < 12) {
        for (uint32_t i = 0; i < run->population / 2; i++) spawn(run, false);
    } else if (choice < 24) {
        subscribe(run);
    } else if (choice < 32) {
        teardown(run);
    } else if (choice < 38) {
        spawn(run, true);
    } else if (choice < 120) {
        act(run, 0, 1);
    } else {
        command(run, choice == 199 ? SCRIPT_NEW_SIMULATION : commands[roll(run, SAGE_COUNT(commands))]);
        inspect_everything(run);
    }
    validate(run);
}

void script_open(script *run, const script_world *world, uint64_t seed, uint32_t population,
                 uint32_t class_mask)
{
    *run = (script){.world = world,
                    .random = sage_hash_u64(0, seed),
                    .population = population,
                    .class_mask = class_mask,
                    .max_label = 500 + 12 * population};
    run->timeline.labels = sage_allocate(NULL, run->max_label, sizeof(uint32_t));
    for (size_t i = 0; i < SCRIPT_SLOTS; i++)
        run->saved[i].labels = sage_allocate(NULL, run->max_label, sizeof(uint32_t));
    world->open(run);
}

void script_close(script *run)
{
    run->world->close(run);
    sage_free(NULL, run->timeline.labels);
    for (size_t i = 0; i < SCRIPT_SLOTS; i++) sage_free(NULL, run->saved[i].labels);
    sage_free(NULL, run->log);
}
