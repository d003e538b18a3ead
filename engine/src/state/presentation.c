#include "state/engine.h"

#include <assert.h>

sage_status sg_presentations_create(sage_engine *engine, const sg_presentation *const *list,
                                    sage_error *error)
{
    for (; *list; list++) {
        if (!SG_APPEND(&engine->app.allocator, engine->presentations,
                       (sg_presentation_entry){.presentation = *list}))
            return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the engine");
        if (!(*list)->create) continue;
        void *state = (*list)->create(engine, error);
        if (!state) return error->status;
        SG_LAST(engine->presentations).state = state;
    }
    return SAGE_OK;
}

void sg_presentations_destroy(sage_engine *engine)
{
    for (; engine->presentations.count; engine->presentations.count--) {
        const sg_presentation_entry last = SG_LAST(engine->presentations);
        if (last.state && last.presentation->destroy) last.presentation->destroy(last.state);
    }
    SG_FREE(&engine->app.allocator, engine->presentations);
}

void sg_presentations_notify(sage_engine *engine, sg_notification what)
{
    const sg_presentation_entry *entries = engine->presentations.items;
    for (size_t i = 0; i < engine->presentations.count; i++) {
        if (entries[i].state) entries[i].presentation->notify(entries[i].state, what);
    }
}

static sg_presentation_entry *find(const sage_engine *engine, const sg_presentation *presentation)
{
    sg_presentation_entry *entries = engine->presentations.items;
    size_t i = 0;
    while (i < engine->presentations.count && entries[i].presentation != presentation) i++;
    assert(i < engine->presentations.count); // or else it is missing from the list
    return &entries[i];
}

void *sg_presentation_state(const sage_engine *engine, const sg_presentation *presentation)
{
    return find(engine, presentation)->state;
}

void sg_presentation_set_state(sage_engine *engine, const sg_presentation *presentation, void *state)
{
    find(engine, presentation)->state = state;
}
