// Works out who hears each event type, and which classes can run as batches.
#include "schema/machine.h"
#include "schema/schema.h"

static int match_one(const char *subscription, const char *type_name)
{
    const size_t length = strlen(subscription);
    if (length < 3 || strcmp(subscription + length - 2, ":*") != 0)
        return strcmp(subscription, type_name) == 0 ? SG_EXACT : SG_PHASES;
    return strncmp(subscription, type_name, length - 1) == 0 ? SG_PATTERN : SG_PHASES;
}

int sg_subscriptions_match(const char *const *subscriptions, const char *type_name)
{
    int best = SG_PHASES;
    for (size_t i = 0; subscriptions && subscriptions[i]; i++) {
        const int phase = match_one(subscriptions[i], type_name);
        if (phase < best) best = phase;
    }
    return best;
}

sage_status sg_subscription_check(const sage_schema *schema, const char *subscription, sage_error *error)
{
    const char *star = strchr(subscription, '*');
    if (!star && sg_schema_event_named(schema, subscription)) return SAGE_OK;
    if (!*subscription || (star && (star[1] || star - subscription < 2 || star[-1] != ':')))
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "the subscription \"%s\" is neither a type nor \"prefix:*\"", subscription);
    for (size_t i = 0; star && i < schema->events.count; i++)
        if (match_one(subscription, schema->events.items[i].declared->name) == SG_PATTERN) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_NOT_FOUND,
                          "the subscription \"%s\" matches no declared event type", subscription);
}

static sage_status check_subscriptions(const sage_schema *schema, const sage_behavior *behavior,
                                       sage_error *error)
{
    for (size_t i = 0; behavior->subscriptions && behavior->subscriptions[i]; i++)
        if (sg_subscription_check(schema, behavior->subscriptions[i], error)) return error->status;
    for (size_t i = 0; behavior->machine && i < behavior->machine->transition_count; i++) {
        const sage_event_type *type = behavior->machine->transitions[i].on;
        if (type && !sg_schema_event(schema, type))
            return sage_error_set(error, SAGE_ERROR_NOT_FOUND,
                                  "a transition waits for the undeclared event type \"%s\"", type->name);
    }
    return SAGE_OK;
}

typedef struct class_set {
    uint32_t count;
    uint16_t classes[SAGE_MAX_CLASSES];
} class_set;

static void add_to(class_set *set, const sg_class *compiled)
{
    set->classes[set->count++] = (uint16_t)compiled->index;
}

static bool intern_group(sage_schema *schema, const class_set *set, uint32_t *index)
{
    const size_t bytes = set->count * sizeof(uint16_t);
    const uint64_t hash = sage_hash_bytes(0, set->classes, bytes);
    for (*index = 0; *index < schema->groups.count; ++*index) {
        const sg_group *group = &schema->groups.items[*index];
        if (group->hash == hash && group->count == set->count &&
            memcmp(group->classes, set->classes, bytes) == 0)
            return true;
    }
    if (!SG_RESERVE_MORE(&schema->allocator, schema->groups, 1)) return false;
    uint16_t *classes = sage_allocate(&schema->allocator, 1, bytes);
    if (!classes) return false;
    memcpy(classes, set->classes, bytes);
    SG_PUSH(schema->groups) = (sg_group){classes, set->count, hash};
    return true;
}

typedef struct plan_sets {
    class_set ordinary, batched, all;
} plan_sets;

static void clear_plan(plan_sets *sets)
{
    sets->ordinary.count = sets->batched.count = sets->all.count = 0;
}

// A class runs as batches only if every behavior that takes part does.
static void add_to_plan(plan_sets *sets, const sg_class *compiled, uint64_t taking_part, uint64_t batched)
{
    if (!taking_part) return;
    add_to(taking_part & ~batched ? &sets->ordinary : &sets->batched, compiled);
    add_to(&sets->all, compiled);
}

static bool intern_plan(sage_schema *schema, const plan_sets *sets, sg_plan *plan)
{
    return intern_group(schema, &sets->ordinary, &plan->ordinary) &&
           intern_group(schema, &sets->batched, &plan->batched) &&
           intern_group(schema, &sets->all, &plan->all);
}

// Fills the class's mask, and returns the earliest phase in which any of its behaviors hears the type.
static int resolve_hearing(sg_class *compiled, const sg_event_info *event)
{
    int earliest = SG_PHASES;
    for (uint32_t i = 0; i < compiled->column_count; i++) {
        const sage_behavior *behavior = compiled->columns[i].behavior;
        int phase = sg_subscriptions_match(behavior->subscriptions, event->declared->name);
        if (behavior->machine && sg_machine_hears(behavior->machine, event->declared)) phase = SG_EXACT;
        if (phase != SG_PHASES) compiled->hears[event->index] |= (uint64_t)1 << i;
        if (phase < earliest) earliest = phase;
    }
    return earliest;
}

static bool plan_events(sage_schema *schema)
{
    plan_sets sets[SG_PHASES];
    for (size_t e = 0; e < schema->events.count; e++) {
        sg_event_info *event = &schema->events.items[e];
        for (int phase = 0; phase < SG_PHASES; phase++) clear_plan(&sets[phase]);
        for (size_t c = 0; c < schema->classes.count; c++) {
            sg_class *compiled = &schema->classes.items[c];
            const int phase = resolve_hearing(compiled, event);
            if (phase == SG_PHASES) continue;
            add_to_plan(&sets[phase], compiled, compiled->hears[e], compiled->batch_handlers);
            event->heard = true;
        }
        for (int phase = 0; phase < SG_PHASES; phase++)
            if (!intern_plan(schema, &sets[phase], &event->plans[phase])) return false;
    }
    return true;
}

static bool plan_tag(sage_schema *schema, const char *tag)
{
    if (sg_names_find(&schema->names, SG_TAG_NAME, tag)) return true;
    class_set tagged = {0};
    for (size_t c = 0; c < schema->classes.count; c++)
        if (sg_class_has_tag(&schema->classes.items[c], tag)) add_to(&tagged, &schema->classes.items[c]);
    if (!sg_names_reserve(&schema->names, &schema->allocator, 1)) return false;
    const uint32_t number = sg_names_use(&schema->names, SG_TAG_NAME, tag);
    return intern_group(schema, &tagged, &sg_name_at(&schema->names, number)->value);
}

static bool plan_classes(sage_schema *schema)
{
    class_set every = {0};
    class_set restoring = {0};
    plan_sets updating;
    clear_plan(&updating);
    uint32_t empty;
    if (!intern_group(schema, &every, &empty)) return false;
    for (size_t c = 0; c < schema->classes.count; c++) {
        sg_class *compiled = &schema->classes.items[c];
        compiled->hears = sage_allocate(&schema->allocator, schema->events.count, sizeof(uint64_t));
        if (!compiled->hears) return false;
        add_to(&every, compiled);
        if (compiled->restore_hooks) add_to(&restoring, compiled);
        add_to_plan(&updating, compiled, compiled->updates, compiled->batch_updates);
        if (compiled->listed_updates && compiled->deferred_updates) add_to(&updating.batched, compiled);
        for (uint32_t t = 0; t < compiled->tag_count; t++)
            if (!plan_tag(schema, compiled->tags[t])) return false;
    }
    return intern_group(schema, &every, &schema->every_class) &&
           intern_group(schema, &restoring, &schema->restore_hooks) &&
           intern_plan(schema, &updating, &schema->update);
}

sage_status sg_schema_plan(sage_schema *schema, sage_error *error)
{
    for (size_t c = 0; c < schema->classes.count; c++) {
        const sg_class *compiled = &schema->classes.items[c];
        for (uint32_t i = 0; i < compiled->column_count; i++) {
            const sage_behavior *behavior = compiled->columns[i].behavior;
            if (check_subscriptions(schema, behavior, error))
                return sage_error_set(error, error->status, "class \"%s\": behavior \"%s\": %s",
                                      compiled->declared->name, behavior->name, error->message);
        }
    }
    if (plan_classes(schema) && plan_events(schema)) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory while resolving subscriptions");
}
