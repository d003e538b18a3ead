// Reading an entity, and what its behaviors do in its name: failing, emitting and calling.
#include "sim/sim.h"
#include "types/walk.h"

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
    sg_store_describe(entity.sim ? &entity.sim->store : NULL, entity.id, text, size);
}

uint64_t sg_entity_serial(sage_entity entity)
{
    sg_row row;
    return find(entity, &row) ? *sg_row_key(&row) >> SG_SLOT_BITS : 0;
}

uint64_t sg_sim_number(const sage_sim *sim)
{
    return sim->store.identity;
}

// Two schemas count their simulations separately.
static uint64_t identity_of(const sage_sim *sim)
{
    return sage_hash_u64((uintptr_t)sim->store.schema, sim->store.identity);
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

SG_INLINE void *state_of(sage_entity entity, const sage_behavior *behavior, bool to_write)
{
    sg_row row;
    const sg_column *column = find(entity, &row) ? sg_class_column(row.type, behavior) : NULL;
    if (!column) return NULL;
    void *state = to_write ? sg_row_edit(&entity.sim->store, &row, column) : sg_row_state(&row, column);
    return sg_row_lags(entity.sim, &row) ? after_catching_up(entity.sim, state) : state;
}

const void *sage_entity_get(sage_entity entity, const sage_behavior *behavior)
{
    return state_of(entity, behavior, false);
}

void *sg_entity_mutate(sage_entity entity, const sage_behavior *behavior)
{
    if (!entity.sim || sg_admit_pointer(entity.sim, "change state with sage_entity_set or an operation"))
        return NULL;
    return state_of(entity, behavior, true);
}

void *sg_entity_mutate_alone(sage_entity entity, const sage_behavior *behavior)
{
    sg_row row;
    const sg_column *column = find(entity, &row) ? sg_class_column(row.type, behavior) : NULL;
    if (!column || column->needed || !entity.sim->inside || entity.sim->head.frozen ||
        sg_row_lags(entity.sim, &row))
        return NULL;
    return sg_row_edit(&entity.sim->store, &row, column);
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
    if (status || sg_sim_find_to_change(entity.sim, entity.id, row)) return status;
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

void sg_call_scope_enter(sage_sim *sim, sg_call_scope *scope)
{
    scope->outer = sim->scope;
    scope->outer_behavior = sim->behavior;
    scope->failure.status = SAGE_OK;
    sim->scope = scope;
    sim->inside++;
    sim->depth++;
}

sage_status sg_call_scope_leave(sage_sim *sim, sg_call_scope *scope)
{
    sim->scope = scope->outer;
    sim->behavior = scope->outer_behavior;
    sim->inside--;
    sim->depth--;
    return scope->failure.status;
}

static void fail(sage_entity self, sage_status status, const char *format, va_list arguments)
{
    sage_sim *sim = self.sim;
    sage_error cause;
    sage_error_setv(&cause, status ? status : SAGE_ERROR_CALLBACK, format, arguments);
    if (sim->scope) {
        if (!sim->scope->failure.status) sim->scope->failure = cause;
        return;
    }
    sg_bus_report(&sim->own, cause, self.id, sg_running_behavior(sim));
    sim->own.error = cause;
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
    sg_journal *journal = sg_journal_of_change(sim);
    if (journal) journal->call(journal, entity.id, offered, arguments);

    const size_t result_size = sg_type_or_none(offered->result)->size;
    _Alignas(uint64_t) uint8_t answer[SAGE_MAX_PAYLOAD_SIZE];
    memset(answer, 0, result_size);
    sg_call_scope scope;
    sg_call_scope_enter(sim, &scope);
    sim->behavior = column->behavior;
    offered->call(entity, sg_row_edit(&sim->store, &row, column), arguments, answer);
    if (sg_call_scope_leave(sim, &scope))
        return sg_sim_raise(sim, scope.failure.status, "%s.%s: %s", row.type->declared->name, offered->name,
                            scope.failure.message);
    if (result) memcpy(result, answer, result_size);
    return SAGE_OK;
}
