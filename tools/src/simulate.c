#include "tool.h"

#include <sage/snapshot.h>
#include <sage/typed.h>

#include <inttypes.h>

static const char help[] =
    "usage: sage simulate LEVEL --ticks N [options]\n\n"
    "Runs a level's physics with no game, and reports where its dynamic bodies end up and\n"
    "what passed through its triggers.\n\n"
    "  --ticks N            steps to run, at 60 a second\n"
    "  --threads N          threads that share a step; the result is the same for any number\n"
    "  --check-determinism  run each step twice, and fail if they differ\n"
    "  --json               print one JSON object\n";

typedef struct run {
    sage_sim *sim;
    json_t *nodes; // the name of each placed entity's node, by its id
    json_t *bodies, *events;
} run;

typedef struct id_key {
    char text[24];
} id_key;

static id_key key_of(sage_id id)
{
    id_key key;
    snprintf(key.text, sizeof key.text, "%llu", id);
    return key;
}

static void note_node(void *user, const tool_volume *volume)
{
    if (volume->entity)
        json_object_set_new(((run *)user)->nodes, key_of(volume->entity).text, tool_text(volume->node));
}

static void note_event(void *user, const sage_event *event)
{
    const run *state = user;
    const sage_trigger_overlap *overlap = event->payload;
    tool_append(state->events, json_pack("{sI ss so sO}", "tick", (json_int_t)sage_sim_tick(state->sim),
                                         "type", event->type->name, "trigger", tool_text(overlap->name),
                                         "node", json_object_get(state->nodes, key_of(overlap->other).text)));
}

static void note_body(void *user, const tool_volume *volume)
{
    const run *state = user;
    if (!volume->body || volume->body->motion != SAGE_MOTION_DYNAMIC) return;
    const sage_vec3 position = sage_node_position(sage_sim_entity(state->sim, volume->entity));
    tool_append(state->bodies, json_pack("{so so sb}", "node", tool_text(volume->node), "position",
                                         tool_vec3(position), "asleep", volume->body->asleep));
}

static sage_status simulate(const tool_call *call, run *state, sage_error *error)
{
    sage_sim *sim = state->sim;
    tool_visit_volumes(sim, note_node, state);
    sage_sim_check_determinism(sim, call->check_determinism);
    sage_status status =
        sage_bus_on(sage_sim_bus(sim), "trigger:*", note_event, state).bus ? SAGE_OK : SAGE_ERROR_MEMORY;
    for (uint32_t tick = 0; status == SAGE_OK && tick < call->ticks; tick++) status = sage_sim_step(sim);
    if (status != SAGE_OK)
        return sage_error_set(error, status, "%s: tick %" PRIu64 ": %s", call->level, sage_sim_tick(sim),
                              sage_sim_error(sim)->message);
    tool_visit_volumes(sim, note_body, state);
    return SAGE_OK;
}

static void print_report(const tool_call *call, const json_t *report)
{
    printf("%s: %" PRIu32 " ticks (%g s), hash %s\n", call->level, call->ticks,
           (double)call->ticks / SAGE_DEFAULT_STEP_RATE, tool_text_at(report, "hash"));
    if (call->check_determinism) puts("Every step gave the same result when it was run again.");
    const json_t *bodies = json_object_get(report, "bodies"), *events = json_object_get(report, "events");
    puts(json_array_size(bodies) ? "\nBodies" : "\nNothing moves: give an object a `collider` and a `mass`.");
    size_t i;
    json_t *item;
    json_array_foreach (bodies, i, item)
        printf("  %-20s %s at %s\n", tool_text_at(item, "node"),
               json_is_true(json_object_get(item, "asleep")) ? "rests" : "still moves",
               tool_point_at(item, "position").text);
    if (json_array_size(events)) puts("\nTriggers");
    json_array_foreach (events, i, item)
        printf("  tick %-6lld %-13s \"%s\" by %s\n",
               (long long)json_integer_value(json_object_get(item, "tick")), tool_text_at(item, "type"),
               tool_text_at(item, "trigger"), tool_text_at(item, "node"));
}

int tool_simulate(int argc, char **argv)
{
    tool_call call;
    int exit_code;
    if (!tool_parse(argc, argv, help, true, &call, &exit_code)) return exit_code;
    tool_level level = {0};
    sage_error error;
    sage_status status = tool_level_start(&level, call.level, call.threads, &error);
    run state = {level.sim, json_object(), json_array(), json_array()};
    if (status == SAGE_OK) {
        tool_level_print_warnings(&level, "simulate");
        status = simulate(&call, &state, &error);
    }
    if (status == SAGE_OK) {
        json_t *report = json_pack("{sI so sO sO}", "ticks", (json_int_t)call.ticks, "hash",
                                   json_sprintf("%016" PRIx64, sage_sim_hash(level.sim)), "bodies",
                                   state.bodies, "events", state.events);
        exit_code = tool_print("simulate", &call, report, print_report);
    } else {
        exit_code = tool_fail("simulate", &error);
    }
    tool_level_close(&level);
    json_decref(state.nodes);
    json_decref(state.bodies);
    json_decref(state.events);
    return exit_code;
}
