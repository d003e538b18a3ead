#include "script.h"

#include <sage/internal/updates.h>

// A page never learns a listener's id, and its callback is typed for the subscription. So an event that is
// addressed to that id is not for it.
static void hear(void *callback, const sage_event *event)
{
    if (!event->target_name) sg_js_event(callback, event);
}

sage_token sg_web_subscribe(sage_bus *bus, const char *id, const char *const *subscriptions, void *callback)
{
    if (!id) return sage_bus_on(bus, subscriptions[0], hear, callback);
    const sage_subscriber subscriber = {
        .id = id, .receive = sg_js_event, .user = callback, .subscriptions = subscriptions};
    return sage_bus_register(bus, &subscriber);
}

sage_logger sg_web_logger(sage_log_level level)
{
    return (sage_logger){.write = sg_js_log, .level = level};
}

double sg_web_serial(sage_entity entity)
{
    return (double)sg_entity_serial(entity);
}

double sg_web_sim_number(const sage_sim *sim)
{
    return (double)sg_sim_number(sim);
}

bool sg_web_is_spawn(const sage_entity *entity, double serial, double sim_number)
{
    return entity->sim && sg_web_sim_number(entity->sim) == sim_number && sg_web_serial(*entity) == serial;
}

void sg_web_fail(sage_entity self, const char *message)
{
    sage_entity_fail(self, "%s", message);
}

_Static_assert(sizeof(sg_update_call) == 16 && offsetof(sg_update_call, id_and_function) == 8 &&
                   SG_UPDATE_FUNCTION_BITS == 16 && offsetof(sg_update_owner, id) == 0,
               "as update-loop.ts reads them");

#ifdef __wasm32__
_Static_assert(sizeof(sage_override) == 20 && offsetof(sage_override, size) == 4 &&
                   offsetof(sage_override, offset) == 8 && offsetof(sage_override, behavior) == 12,
               "as overrides.ts writes them");
#endif

// TypeScript's functions are added to the end of the table.
static size_t first_script_function;

static size_t run_updates(sage_sim *sim, const sg_update_calls *list, size_t first)
{
    if ((uintptr_t)list->functions[(uint16_t)list->calls[first].id_and_function] < first_script_function)
        return first;
    return sg_js_updates(sim, list->calls, list->owners, sizeof *list->owners, list->functions,
                         list->updating, list->count, list->version, first);
}

void sg_web_offer_updates(sage_sim *sim, size_t first_function)
{
    first_script_function = first_function;
    sg_sim_set_update_runner(sim, run_updates);
}

void sg_web_run_machine(sg_web_machine_part part, const sage_behavior *machine, sage_entity self, void *state,
                        const void *argument)
{
    switch (part) {
    case SG_WEB_MACHINE_SPAWN: sg_machine_on_spawn(machine, self, state); break;
    case SG_WEB_MACHINE_UPDATE: sg_machine_on_update(machine, self, state); break;
    case SG_WEB_MACHINE_EVENT: sg_machine_on_event(machine, self, state, argument); break;
    case SG_WEB_MACHINE_WRITE: sg_machine_on_write(machine, self, state, argument); break;
    }
}
