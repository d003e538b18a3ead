// A real window on an X server of its own, worked by xdotool.
#include "desk.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static pid_t start(const char *command)
{
    char line[256];
    snprintf(line, sizeof line, "%s", command);
    char *argv[24] = {line};
    size_t count = 0;
    for (char *word = strtok(line, " "); word; word = strtok(NULL, " ")) argv[count++] = word;
    pid_t pid = 0;
    assert_int_equal(posix_spawnp(&pid, line, NULL, NULL, argv, environ), 0);
    return pid;
}

static void run(const char *command)
{
    int status = -1;
    waitpid(start(command), &status, 0);
    assert_int_equal(status, 0);
}

static pid_t server;

static int start_server(void **state)
{
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    char text[128];
    snprintf(text, sizeof text, "Xvfb -displayfd %d -screen 0 640x480x24 -nolisten tcp -noreset", ends[1]);
    server = start(text);
    close(ends[1]);
    FILE *answer = fdopen(ends[0], "r");
    char display[16] = ":";
    assert_non_null(fgets(display + 1, sizeof display - 1, answer));
    fclose(answer);
    display[strcspn(display, "\n")] = '\0';
    setenv("DISPLAY", display, 1);
    setenv("SDL_VIDEODRIVER", "x11", 1);
    return 0;
}

static int stop_server(void **state)
{
    (void)state;
    if (server <= 0) return 0;
    kill(server, SIGTERM);
    waitpid(server, NULL, 0);
    return 0;
}

static void open_focused(desk *d)
{
    desk_open(d, false);
    run("xdotool search --sync --name ^walker$ windowfocus --sync mousemove --window %1 20 30");
    desk_await(d, SDL_GetKeyboardFocus() && sage_engine_sim(d->engine));
}

static void keys_move_and_lost_focus_lets_go(void **state)
{
    (void)state;
    desk d;
    open_focused(&d);
    run("xdotool keydown d keydown space");
    desk_await(&d, desk_action(&d, 0, jump).down);
    assert_true(sage_sim_action(sage_engine_sim(d.engine), 0, &walker_move).x == 1);

    SDL_Window *other = SDL_CreateWindow("other", 0, 0, 20, 20, 0);
    run("xdotool search --sync --name ^other$ windowfocus --sync");
    desk_await(&d, desk_action(&d, 0, jump).released);
    assert_false(sage_sim_action(sage_engine_sim(d.engine), 0, &walker_move).down);
    run("xdotool keyup d keyup space");
    SDL_DestroyWindow(other);
    desk_close(&d);
}

static void the_mouse_points_clicks_and_locks(void **state)
{
    (void)state;
    desk d;
    open_focused(&d);
    run("xdotool mousemove_relative 10 10");
    desk_await(&d, sage_input_pointer(d.input).x == 30 && sage_input_pointer(d.input).y == 40);
    run("xdotool click 3");
    desk_await(&d, desk_action(&d, 0, jump).pressed);

    sage_input_lock_pointer(d.input, true);
    desk_await(&d, sage_input_is_pointer_locked(d.input));
    run("xdotool mousemove_relative -- 400 -300");
    desk_await(&d, desk_action(&d, 0, look).x > 200 && desk_action(&d, 0, look).y > 150);
    sage_input_lock_pointer(d.input, false);
    desk_await(&d, !sage_input_is_pointer_locked(d.input));
    desk_close(&d);
}

static bool typed(const desk *d, const char *text)
{
    size_t count = 0;
    const sage_device_event *events = sage_input_events(d->input, &count);
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind == SAGE_INPUT_TEXT && strcmp(events[i].text, text) == 0) return true;
    }
    return false;
}

static void on_azerty_the_key_in_ws_place_goes_forward_and_reads_z(void **state)
{
    (void)state;
    // The server gives xdotool's keyboard the layout only if that keyboard has been used.
    run("xdotool key shift");
    run("setxkbmap fr");
    desk d;
    open_focused(&d);
    run("xdotool keydown z");
    desk_await(&d, desk_action(&d, 0, move).y == 1);
    run("xdotool keyup z");
    desk_await(&d, !desk_action(&d, 0, move).down);
    assert_string_equal(sage_input_label(d.input, "KeyW").text, "Z");
    assert_string_equal(sage_input_label(d.input, "Space").text, "Space");

    sage_input_set_typing(d.input, true);
    run("xdotool key z");
    desk_await(&d, typed(&d, "z"));
    assert_false(desk_action(&d, 0, move).pressed);
    desk_close(&d);
    run("setxkbmap us");
}

static void the_host_draws_in_a_window_and_takes_no_fallback(void **state)
{
    (void)state;
    const walker_run result = walker_main(
        &sg_desktop_screen, "--mute --frames 3 --size 64x48 --json --fallback-screenshot unused.png");
    assert_int_equal(result.code, 0);
    assert_contains(result.out, "\"ticks\"");
    assert_int_not_equal(access("unused.png", F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_move_and_lost_focus_lets_go),
        cmocka_unit_test(the_mouse_points_clicks_and_locks),
        cmocka_unit_test(on_azerty_the_key_in_ws_place_goes_forward_and_reads_z),
        cmocka_unit_test(the_host_draws_in_a_window_and_takes_no_fallback),
    };
    return cmocka_run_group_tests(tests, start_server, stop_server);
}
