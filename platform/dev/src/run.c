// One call of the game's main, with our own callbacks around the app's.
#include "dev.h"

#include <sage/internal/command_line.h>

#include <stdio.h>
#include <string.h>

// Seconds of a frame that go to reading a level again.
#define LOADING_SHARE 0.05
// A checkpoint is made this often, or less often if it would take more than a fiftieth of the time.
#define CHECKPOINT_SECONDS 1.0
#define CHECKPOINT_SPACING 50

// Keeps the last good handover if the world cannot be saved now.
static sage_status make_handover(sg_dev *dev, sage_error *error)
{
    sage_writer fresh = {0};
    const sage_status status = sg_reload_hand_over(dev->run->reload, true, &fresh, error);
    sage_writer_free(status ? &fresh : &dev->handover);
    if (!status) dev->handover = fresh;
    return status;
}

static void checkpoint(sg_dev *dev)
{
    const double begun = sg_steady_seconds();
    if (begun < dev->next_checkpoint) return;
    make_handover(dev, &(sage_error){0});
    dev->next_checkpoint =
        begun + fmax(CHECKPOINT_SECONDS, CHECKPOINT_SPACING * (sg_steady_seconds() - begun));
}

// Stops this run in favour of `version`, but only once a trial has shown that it can take over.
static void hand_over(sg_dev *dev, sage_engine *engine, unsigned version)
{
    sage_error error;
    const bool exact = make_handover(dev, &error) == SAGE_OK;
    sg_run trial = {.version = version, .trial = true};
    sg_dev_run(dev, &trial);
    if (trial.failure.status) {
        sg_dev_complain(dev, "the edit cannot take over: %s", trial.failure.message);
        return;
    }
    dev->problem[0] = '\0';
    fprintf(stderr, "dev: %s\n", version == dev->version ? "setting up again" : "the new code takes over");
    if (sage_engine_tape(engine).mode == SAGE_TAPE_RECORDING)
        fputs("dev: the recording starts again from this edit\n", stderr);
    if (!exact) sg_dev_complain(dev, "the world is as it was when it could last be saved: %s", error.message);
    dev->keys_are_stale = !exact;
    if (version != dev->version) dev->previous = dev->version;
    dev->version = version;
    dev->waiting = 0;
    dev->run->handed_over = true;
    sage_engine_stop(engine);
}

static void show_file_problem(sg_dev *dev)
{
    const char *problem = sg_reload_problem(dev->run->reload);
    if (*problem && strcmp(problem, dev->file_problem) != 0) fprintf(stderr, "dev: %s\n", problem);
    snprintf(dev->file_problem, sizeof dev->file_problem, "%s", problem);
}

static void on_frame(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)frame;
    sg_dev *dev = user;
    sg_dev_watch(dev, dev->run->reload);
    const double deadline = sg_steady_seconds() + LOADING_SHARE;
    sg_reload_state state = sg_reload_update(dev->run->reload);
    while (state == SG_RELOAD_LOADING && sg_steady_seconds() < deadline)
        state = sg_reload_update(dev->run->reload);
    if (state != SG_RELOAD_LOADING) show_file_problem(dev);
    if (state == SG_RELOAD_DONE && !*dev->file_problem)
        fputs("dev: the edited files are in the game\n", stderr);

    if (dev->waiting && dev->retry) {
        dev->retry = false;
        hand_over(dev, engine, dev->waiting);
    } else if (state == SG_RELOAD_RESTART) {
        hand_over(dev, engine, dev->version);
    } else {
        checkpoint(dev);
    }
    sg_dev_draw_messages(dev, sage_engine_canvas(engine));
}

static sage_status take_over(sg_dev *dev, sage_engine *engine, sage_error *error)
{
    sg_reload *reload = dev->run->reload;
    sg_reload_take_over(reload, dev->handover.data, dev->handover.size);
    sg_reload_state state;
    while ((state = sg_reload_update(reload)) == SG_RELOAD_LOADING) continue;
    if (state == SG_RELOAD_FAILED)
        return sage_error_set(error, SAGE_ERROR_INVALID, "%s", sg_reload_problem(reload));
    if (dev->keys_are_stale)
        sage_input_feed(sage_engine_input(engine), &(sage_device_event){.kind = SAGE_INPUT_FOCUS_LOST});
    return SAGE_OK;
}

static sage_status set_up(sage_engine *engine, void *user, sage_error *error)
{
    sg_dev *dev = &sg_the_dev;
    sg_run *run = dev->run;
    run->began = true;
    run->reload = sg_reload_create(engine);
    sage_status status = run->app.setup ? run->app.setup(engine, user, error) : SAGE_OK;
    if (!status && (!run->reload || !sage_engine_on_frame(engine, on_frame, dev)))
        status = sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory");
    if (!status && dev->handover.size) status = take_over(dev, engine, error);
    // New code that crashes at once then goes back to the world that it was given.
    dev->next_checkpoint = sg_steady_seconds() + CHECKPOINT_SECONDS;
    if (status)
        sage_error_set(&run->failure, status, "%s",
                       error->status ? error->message : sage_engine_error(engine)->message);
    return status;
}

static void tear_down(sage_engine *engine, void *user)
{
    sg_run *run = sg_the_dev.run;
    if (sage_engine_fault(engine) && !sage_engine_sim(engine)) run->failure = *sage_engine_fault(engine);
    sg_reload_destroy(run->reload);
    run->reload = NULL;
    if (run->app.teardown) run->app.teardown(engine, user);
}

int sg_dev_desktop_main(const sage_program *program, int argc, char **argv)
{
    sg_run *run = sg_the_dev.run;
    sage_app app = run->app = *program->app;
    app.setup = set_up;
    app.teardown = tear_down;
    app.logger = (sage_logger){sg_dev_log, &sg_the_dev, app.logger.level};
    sage_program wrapped = *program;
    wrapped.app = &app;
    if (run->trial) return sg_host_try(&wrapped, argc, argv, &run->failure) ? SAGE_EXIT_FAILED : SAGE_EXIT_OK;
    return sg_host_main(&wrapped, &sg_dev_screen, argc, argv);
}

static void call_main(void *user)
{
    sg_dev *dev = user;
    sg_run *run = dev->run;
    sg_function *game_main = sg_builder_load(&dev->builder, run->version, "sg_dev_game_main", &run->failure);
    if (game_main) run->exit_code = ((int (*)(int, char **))game_main)(dev->argc, dev->argv);
}

static void silence(void *reload)
{
    sg_reload_silence(reload);
}

void sg_dev_run(sg_dev *dev, sg_run *run)
{
    sg_run *outer = dev->run;
    dev->run = run;
    const unsigned load = dev->builder.loads + 1;
    const char *crash = sg_system_guard(call_main, dev);
    if (crash) {
        // Its engine stopped half way through something, so it is left as it is and never freed.
        run->crashed = true;
        char place[SAGE_MESSAGE_SIZE / 2];
        sg_builder_trace_crash(&dev->builder, load, place, sizeof place);
        sage_error_set(&run->failure, SAGE_ERROR_CALLBACK, "the game crashed%s (%s)", place, crash);
        if (run->reload) sg_system_guard(silence, run->reload);
    } else if (run->trial && !run->began && !run->failure.status) {
        sage_error_set(&run->failure, SAGE_ERROR_INVALID, "main returned %d before it started the game",
                       run->exit_code);
    }
    dev->run = outer;
}
