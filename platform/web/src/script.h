// Where the core meets @sage-c/core: what the package needs beyond the public calls, with or without an
// engine.
#ifndef SG_WEB_SCRIPT_H
#define SG_WEB_SCRIPT_H

#include <sage/behaviors.h>
#include <sage/internal/digests.h>
#include <sage/internal/hosting.h>

// ---- Called from TypeScript ----

// `callback` is the package's number for a function. Without an `id`, the one subscription is for
// sage_bus_on.
sage_token sg_web_subscribe(sage_bus *bus, const char *id, const char *const *subscriptions, void *callback);

// One that writes to sg_js_log.
sage_logger sg_web_logger(sage_log_level level);

// These name a spawn by numbers that need no BigInt: sg_entity_serial and sg_sim_number.
double sg_web_serial(sage_entity entity);
double sg_web_sim_number(const sage_sim *sim);
bool sg_web_is_spawn(const sage_entity *entity, double serial, double sim_number);
// sage_entity_fail, for a message that is no format.
void sg_web_fail(sage_entity self, const char *message);

// Has sg_js_updates offered the simulation's updates whose function pointer is at least this one.
void sg_web_offer_updates(sage_sim *sim, size_t first_function);

typedef enum sg_web_machine_part {
    SG_WEB_MACHINE_SPAWN,
    SG_WEB_MACHINE_UPDATE,
    SG_WEB_MACHINE_EVENT,
    SG_WEB_MACHINE_WRITE,
} sg_web_machine_part;
// Runs one of the callbacks that SAGE_MACHINE would give the behavior.
void sg_web_run_machine(sg_web_machine_part part, const sage_behavior *machine, sage_entity self, void *state,
                        const void *argument);

// The build generates these two, for the structs that the packages name. The names are JSON: for an enum
// its words, and for a struct each member's sage_kind, "text" for a `const char *`, or an earlier entry.
const char *sg_web_record_names(void);
// In the same order: each word's value; or each member's offset, size and count, and then the struct's size.
const int32_t *sg_web_record_numbers(void);

// ---- Written in TypeScript: the build imports every sg_js_ name in this folder's headers ----

void sg_js_log(void *user, sage_log_level level, sage_status status, const char *message);
sage_reply sg_js_event(void *callback, const sage_event *event);
// An sg_update_runner, with the list's members as arguments.
size_t sg_js_updates(sage_sim *sim, const void *calls, const void *owners, size_t owner_size,
                     const void *functions, void *updating, size_t count, uint32_t version, size_t first);

#endif
