// The animator behavior: which clip plays, how far it has got, and what is fading out.
#include "animation/animation.h"
#include "util/fade.h"
#include "util/text.h"

#include <sage/core.h>
#include <sage/internal/choices.h>

#include <string.h>

typedef struct sg_play {
    char clip[SAGE_NAME_SIZE];
    float speed, fade;
    bool once, restart;
} sg_play;

SAGE_STRUCT(sg_play, clip, speed, fade, once, restart);
SAGE_STRUCT(sage_fading_clip, clip, time, speed, weight, once);
SAGE_STRUCT(sage_animator_state, clip, time, speed, once, finished, fade_left,
            SAGE_ARRAY_OF(fading, sage_fading_clip), slowing);
SAGE_STRUCT(sage_finished_clip, clip);
SAGE_EVENT(sage_animation_finished, "animation:finished", sage_finished_clip);
SAGE_GAME(sg_animation_game, .library = true, SAGE_EVENTS(&sage_animation_finished));

// A node with no mesh has no clips to check against, so any name will do.
static bool accept_clip(sage_entity self, const char *name)
{
    const sage_model *model = sg_figure_of(self).model;
    if (!*name || !model || sg_clip_named(model, name)) return true;
    sg_choices choices = {.typed = name};
    for (uint32_t i = 0; i < model->clip_count; i++) sg_choices_add(&choices, model->clips[i].name);
    sage_entity_fail_with(self, SAGE_ERROR_NOT_FOUND, "%s has no clip \"%s\"; it has %s", model->path, name,
                          sg_choices_text(&choices));
    return false;
}

static void accept_numbers(sage_entity self, const sage_animator_state *state)
{
    bool sound = isfinite(state->time) && isfinite(state->speed) && isfinite(state->fade_left) &&
                 state->fade_left >= 0;
    for (size_t i = 0; i < SAGE_COUNT(state->fading); i++) {
        const sage_fading_clip *old = &state->fading[i];
        sound = sound && isfinite(old->time) && isfinite(old->speed) && old->weight >= 0 && old->weight <= 1;
    }
    if (!sound)
        sage_entity_fail_with(self, SAGE_ERROR_INVALID,
                              "times and speeds must be finite, and weights from 0 to 1");
}

static float starting_time(sage_entity self, const char *name, float speed)
{
    const sage_clip *clip = sg_clip_named(sg_figure_of(self).model, name);
    return clip && speed < 0 ? clip->duration : 0;
}

static void spawned(sage_entity self, sage_animator_state *state)
{
    if (accept_clip(self, state->clip)) accept_numbers(self, state);
}

static void written(sage_entity self, sage_animator_state *state, const sage_animator_state *before)
{
    const bool same_clip = strcmp(state->clip, before->clip) == 0;
    if (same_clip || accept_clip(self, state->clip)) accept_numbers(self, state);
    const bool reversed = (state->speed < 0) != (before->speed < 0);
    if (!same_clip || state->time != before->time || !state->once || reversed) state->finished = false;
    // The old clip's time means nothing in a new one.
    if (!same_clip && state->time == before->time)
        state->time = starting_time(self, state->clip, state->speed);
}

static void fade(sage_animator_state *state, const sage_model *model, float dt)
{
    const float left = sage_maxf(state->fade_left - dt, 0);
    for (size_t i = 0; i < SAGE_COUNT(state->fading); i++) {
        sage_fading_clip *old = &state->fading[i];
        old->weight *= left / state->fade_left;
        old->time = sg_clip_time(sg_clip_named(model, old->clip), old->time + old->speed * dt, old->once);
        if (old->weight == 0) *old = (sage_fading_clip){0};
    }
    state->fade_left = left;
}

static void update(sage_entity self, sage_animator_state *state)
{
    const sage_model *model = sg_figure_of(self).model;
    const float dt = sage_sim_dt(self.sim);
    if (state->slowing) state->slowing--;
    if (state->fade_left > 0) fade(state, model, dt);
    const sage_clip *clip = sg_clip_named(model, state->clip);
    if (!clip || state->finished || state->speed == 0) return;
    state->time = sg_clip_time(clip, state->time + state->speed * dt, state->once);
    if (!state->once || state->time != (state->speed > 0 ? clip->duration : 0)) return;
    state->finished = true;
    sage_finished_clip finished;
    memcpy(finished.clip, state->clip, sizeof finished.clip);
    SAGE_EMIT(self, sage_animation_finished, finished);
}

// The current clip takes the place of the faintest one that is fading, and its weight too.
static void start_fading(sage_animator_state *state)
{
    const size_t faintest = state->fading[1].weight < state->fading[0].weight;
    sage_fading_clip *old = &state->fading[faintest];
    *old = (sage_fading_clip){.time = state->time,
                              .speed = state->finished ? 0 : state->speed,
                              .weight = 1 - state->fading[!faintest].weight,
                              .once = state->once};
    memcpy(old->clip, state->clip, sizeof old->clip);
}

static void play(sage_entity self, sage_animator_state *state, const sg_play *request, sage_none *result)
{
    (void)result;
    if (!isfinite(request->speed) || !isfinite(request->fade) || request->fade < 0) {
        sage_entity_fail_with(self, SAGE_ERROR_INVALID,
                              "speed and fade must be finite, and fade not negative");
        return;
    }
    const bool starts = request->restart || strcmp(request->clip, state->clip) != 0;
    const bool stops = !starts && request->speed == 0 && state->slowing >= SG_FADE_STEPS;
    const float speed = request->speed == 0 && !stops ? 1 : request->speed;
    if (starts) {
        if (!accept_clip(self, request->clip)) return;
        if (request->fade > 0)
            start_fading(state);
        else
            memset(state->fading, 0, sizeof state->fading);
        state->fade_left = request->fade;
        memcpy(state->clip, request->clip, sizeof state->clip);
        state->time = starting_time(self, state->clip, speed);
        state->finished = false;
    }
    // A finished clip goes on again if it now loops, or runs the other way.
    if (!request->once || (!stops && (speed < 0) != (state->speed < 0))) state->finished = false;
    // Each update takes one off, so the count gains one in each step that slows, and lapses in any other.
    const bool slows = stops || (!starts && sg_is_fading(state->speed, speed));
    state->slowing = (uint8_t)(slows ? sage_min(state->slowing + 2, SG_FADE_STEPS + 1) : 0);
    state->speed = speed;
    state->once = request->once;
}

SAGE_OPERATION(sg_animator_play, "play", sage_animator_state, sg_play, sage_none, play);
SAGE_BEHAVIOR_AS(sage_animator, "animator", sage_animator_state, SAGE_LIBRARY_, SAGE_NEEDS(&sage_node),
                 SAGE_DEFAULTS(.speed = 1), SAGE_ON_SPAWN(spawned), SAGE_ON_WRITE(written),
                 SAGE_ON_UPDATE(update), SAGE_OPERATIONS(&sg_animator_play));

sage_status sage_animator_play(sage_entity entity, const sage_play_desc *desc)
{
    sg_play request = {
        .speed = desc->speed, .fade = desc->fade, .once = desc->once, .restart = desc->restart};
    // A name that is too long is left unterminated, and the call refuses it.
    if (desc->clip) memcpy(request.clip, desc->clip, strnlen(desc->clip, sizeof request.clip));
    return SAGE_CALL(entity, NULL, sg_animator_play, request);
}
