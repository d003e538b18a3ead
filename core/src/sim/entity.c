// Reading an entity, and what its behaviors do in its name: failing, emitting and calling.
#include "recording/journal.h"
#include "sim/call.h"
#include "types/walk.h"

#include <stdio.h>

SG_INLINE bool find(sage_entity entity, sg_row *row)
{
    return entity.sim && sg_store_find(&entity.sim->store, entity.id, row);
}

static uint64_t key_of(sage_entity entity)
{
    sg_row row;
    return find(entity, &row) && sg_row_alive(&row) ? *sg_row_key(&row) : 0;
}

bool sage_entity_is_alive(sage_entity entity)
{
    return key_of(entity);
}

int sage_entity_compare(sage_entity a, sage_entity b)
{
    return (key_of(a) > key_of(b)) - (key_of(a) < key_of(b));
}

const sage_class *sage_entity_class(sage_entity entity)
{
    sg_row row;
    return find(entity, &row) ? row.type->declared : NULL;
}

bool sg_entity_hears(sage_entity entity, const sage_event_type *type)
{
    sg_row row;
    if (!find(entity, &row)) return false;
    const sg_event_info *info = sg_schema_event(entity.sim->store.schema, type);
    return info && row.type->hears[info->index];
}

const char *sage_entity_chosen_id(sage_entity entity)
{
    sg_row row;
    return find(entity, &row) ? sg_store_chosen_id(&entity.sim->store, entity.id) : NULL;
}

void sage_entity_describe(sage_entity entity, char *text, size_t size)
{
    const char *chosen_id = sage_entity_chosen_id(entity);
    const sage_class *declared = sage_entity_class(entity);
    if (chosen_id)
        (void)snprintf(text, size, "%s", chosen_id);
    else
        (void)snprintf(text, size, "%s#%llu", declared ? declared->name : "", entity.id);
}

// Two schemas count their simulations separately.
static uint64_t identity_of(const sage_sim *sim)
{
    return sage_hash_u64((uintptr_t)sim->store.schema, sim->identity);
}

sage_ref sage_entity_ref(sage_entity entity)
{
    const uint64_t key = key_of(entity);
    return key ? (sage_ref){entity.id, key >> SG_SLOT_BITS, identity_of(entity.sim)} : (sage_ref){0};
}

sage_entity sage_sim_resolve(sage_sim *sim, sage_ref ref)
{
    const sage_ref now = sage_entity_ref(sage_sim_entity(sim, ref.id));
    return sage_sim_entity(sim, now.serial == ref.serial && now.sim == ref.sim ? now.id : 0);
}

// Apart, so that the usual look-up calls nothing.
static SG_NOINLINE void *after_catching_up(sage_sim *sim, void *state)
{
    sg_batches_catch_up(sim);
    return state;
}

SG_INLINE void *state_of(sage_entity entity, const sage_behavior *behavior)
{
    sg_row row;
    const sg_column *column = find(entity, &row) ? sg_class_column(row.type, behavior) : NULL;
    if (!column) return NULL;
    void *state = sg_row_state(&row, column);
    if (SG_UNLIKELY(sg_batches_lag(entity.sim)) && (row.type->batch_updates | row.type->batch_handlers))
        return after_catching_up(entity.sim, state);
    return state;
}

const void *sage_entity_get(sage_entity entity, const sage_behavior *behavior)
{
    return state_of(entity, behavior);
}

void *sg_entity_mutate(sage_entity entity, const sage_behavior *behavior)
{
    if (!entity.sim || sg_admit(entity.sim, "changing state")) return NULL;
    if (entity.sim->inside) return state_of(entity, behavior);
    sg_sim_raise(entity.sim, SAGE_ERROR_REFUSED,
                 "outside a behavior, change state with sage_entity_set or an operation");
    return NULL;
}

void *sage_entity_mutate(sage_entity entity, const sage_behavior *behavior)
{
    if (!entity.sim || !behavior || !behavior->library) return sg_entity_mutate(entity, behavior);
    sg_sim_raise(entity.sim, SAGE_ERROR_REFUSED, "change \"%s\" with sage_entity_set or its own calls",
                 behavior->name);
    return NULL;
}

sage_status sg_admit_entity(sage_entity entity, const char *what, sg_row *row)
{
    if (!entity.sim) return SAGE_ERROR_NOT_FOUND;
    const sage_status status = sg_admit(entity.sim, what);
    if (status || (find(entity, row) && sg_row_alive(row))) return status;
    sg_sim_raise(entity.sim, SAGE_ERROR_NOT_FOUND, "%s needs a live entity, and there is no entity %llu",
                 what, entity.id);
    return SAGE_ERROR_NOT_FOUND;
}

sage_status sg_check_depth(sage_sim *sim, const char *what)
{
    if (sim->depth < SAGE_MAX_CALL_DEPTH) return SAGE_OK;
    return sg_sim_raise(sim, SAGE_ERROR_LIMIT, "%s would nest hooks and operations more than %d deep", what,
                        SAGE_MAX_CALL_DEPTH);
}

void sg_frame_enter(sage_sim *sim, sg_frame *frame)
{
    frame->outer = sim->frame;
    frame->outer_behavior = sim->behavior;
    frame->failure.status = SAGE_OK;
    sim->frame = frame;
    sim->inside++;
    sim->depth++;
}

sage_status sg_frame_leave(sage_sim *sim, sg_frame *frame)
{
    sim->frame = frame->outer;
    sim->behavior = frame->outer_behavior;
    sim->inside--;
    sim->depth--;
    return frame->failure.status;
}

static void fail(sage_entity self, sage_status status, const char *format, va_list arguments)
{
    sage_sim *sim = self.sim;
    sage_error cause;
    sage_error_setv(&cause, status ? status : SAGE_ERROR_CALLBACK, format, arguments);
    if (sim->frame) {
        if (!sim->frame->failure.status) sim->frame->failure = cause;
        return;
    }
    sg_settle(sim);
    sim->own.error = cause;
    sg_bus_report(&sim->own, &cause, self.id, sg_running_behavior(sim));
}

sage_reply sage_entity_fail(sage_entity self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(self, SAGE_ERROR_CALLBACK, format, arguments);
    va_end(arguments);
    return SAGE_PASS;
}

sage_reply sage_entity_fail_with(sage_entity self, sage_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(self, status, format, arguments);
    va_end(arguments);
    return SAGE_PASS;
}

static SG_NOINLINE sage_status emit_generally(sage_entity self, sage_id target, bool targeted,
                                              const sage_event_type *type, const void *payload)
{
    if (!self.sim) return SAGE_ERROR_NOT_FOUND;
    if (sg_is_unwatched(self.sim)) {
        sg_settle(self.sim);
        if (sg_emit_quickly(self.sim, self.id, target, targeted, type, payload)) return SAGE_OK;
    }
    const sage_event event = {.type = type, .payload = payload, .sender = self.id, .target = target};
    return sg_bus_emit(&self.sim->own, &event, targeted);
}

SG_INLINE sage_status emit(sage_entity self, sage_id target, bool targeted, const sage_event_type *type,
                           const void *payload)
{
    sage_sim *sim = self.sim;
    if (sim && sg_is_unwatched(sim) && !sg_batches_lag(sim) &&
        sg_emit_quickly(sim, self.id, target, targeted, type, payload))
        return SAGE_OK;
    return emit_generally(self, target, targeted, type, payload);
}

sage_status sage_entity_emit(sage_entity self, const sage_event_type *type, const void *payload)
{
    return emit(self, 0, false, type, payload);
}

sage_status sage_entity_send(sage_entity self, sage_id target, const sage_event_type *type,
                             const void *payload)
{
    return emit(self, target, true, type, payload);
}

sage_status sage_entity_send_named(sage_entity self, const char *target, const sage_event_type *type,
                                   const void *payload)
{
    if (!self.sim) return SAGE_ERROR_NOT_FOUND;
    const sage_event event = {
        .type = type, .payload = payload, .sender = self.id, .target_name = target ? target : ""};
    return sg_bus_emit(&self.sim->own, &event, true);
}

// The class's own operation of this name, and the column of the behavior that offers it.
static const sage_operation *find_operation(const sg_class *type, const char *name, const sg_column **column)
{
    for (*column = type->columns; *column != type->columns + type->column_count; ++*column)
        for (const sage_operation *const *offered = (*column)->behavior->operations; offered && *offered;
             offered++)
            if ((*offered)->name == name || strcmp((*offered)->name, name) == 0) return *offered;
    return NULL;
}

static sage_status check_call(sage_sim *sim, const sg_class *type, const sage_operation *wanted,
                              const sage_operation *offered, const void *arguments)
{
    const char *name = type->declared->name;
    if (sg_type_or_none(offered->arguments) != sg_type_or_none(wanted->arguments) ||
        sg_type_or_none(offered->result) != sg_type_or_none(wanted->result))
        return sg_sim_raise(sim, SAGE_ERROR_INVALID, "%s.%s has other argument or result types", name,
                            wanted->name);
    if (sg_type_or_none(offered->arguments)->size && !arguments)
        return sg_sim_raise(sim, SAGE_ERROR_INVALID, "%s.%s needs arguments", name, wanted->name);
    sage_error cause;
    if (sage_value_check(offered->arguments, arguments, &cause))
        return sg_sim_raise(sim, cause.status, "%s.%s: %s", name, wanted->name, cause.message);
    return sg_check_depth(sim, wanted->name);
}

sage_status sage_entity_call(sage_entity entity, const sage_operation *operation, const void *arguments,
                             void *result)
{
    sage_sim *sim = entity.sim;
    sg_row row;
    sage_status status = sg_admit_entity(entity, operation ? operation->name : "a call", &row);
    if (status) return status;
    const sg_column *column = NULL;
    const sage_operation *offered = operation ? find_operation(row.type, operation->name, &column) : NULL;
    if (!offered)
        return sg_sim_raise(sim, SAGE_ERROR_NOT_FOUND, "class \"%s\" has no operation \"%s\"",
                            row.type->declared->name, operation ? operation->name : "");
    status = check_call(sim, row.type, operation, offered, arguments);
    if (status) return status;
    if (row.type->batch_updates | row.type->batch_handlers) sg_settle(sim);
    if (sg_recorder_of(sim)) sg_journal_call(sim->bus->recorder, entity.id, offered, arguments);

    const size_t result_size = sg_type_or_none(offered->result)->size;
    _Alignas(uint64_t) uint8_t answer[SAGE_MAX_PAYLOAD_SIZE];
    memset(answer, 0, result_size);
    sg_frame frame;
    sg_frame_enter(sim, &frame);
    sim->behavior = column->behavior;
    offered->call(entity, sg_row_state(&row, column), arguments, answer);
    if (sg_frame_leave(sim, &frame))
        return sg_sim_raise(sim, frame.failure.status, "%s.%s: %s", row.type->declared->name, offered->name,
                            frame.failure.message);
    if (result) memcpy(result, answer, result_size);
    return SAGE_OK;
}
