#include "walker.h"

#include <sage/file_storage.h>
#include <sage/level.h>

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// The three calls below stand in for the C library's, to list them and to fail or die at the nth.
static struct {
    bool watching, dies;
    int left;
    size_t most; // bytes that one write takes
    test_trace calls;
} faults;

static bool strikes(const char *call)
{
    if (!faults.watching) return false;
    test_trace_add(&faults.calls, "%s", call);
    if (!faults.left || --faults.left) return false;
    if (faults.dies) raise(SIGKILL);
    errno = ENOSPC;
    return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
ssize_t write(int file, const void *bytes, size_t size)
{
    if (faults.watching && faults.most && size > faults.most) size = faults.most;
    return strikes("write") ? -1 : syscall(SYS_write, file, bytes, size);
}

int fsync(int file)
{
    return strikes("sync") ? -1 : (int)syscall(SYS_fsync, file);
}

int renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    return strikes("rename") ? -1 : (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, 0);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int clear(void **state)
{
    (void)state;
    memset(&faults, 0, sizeof faults);
    nftw("data", remove_one, 8, FTW_DEPTH | FTW_PHYS);
    return 0;
}

static void hear(void *user, const sage_event *event)
{
    *(sage_save_news *)user = *(const sage_save_news *)event->payload;
}

typedef enum errand { SAVE, LOAD, LOAD_PREVIOUS, DELETE } errand;

// One whole run of a game. A save is made at `*tick`, and a load sets it.
static sage_save_news play(errand what, const char *slot, uint64_t *tick)
{
    sage_storage *storage = sage_file_storage_create("data/walker", NULL, NULL, NULL);
    sage_app app = walker_app;
    app.logger = TEST_QUIET;
    sage_engine *engine = sage_engine_create(&app, &(sage_platform){.storage = storage}, NULL);
    sage_save_news news = {.status = SAGE_ERROR_REFUSED};
    sage_bus_on(sage_engine_bus(engine), "save:*", hear, &news);
    assert_ok(sage_engine_start(engine));
    while (sage_engine_is_loading(engine, NULL)) assert_ok(sage_engine_frame(engine, 0));
    while (what == SAVE && sage_sim_tick(sage_engine_sim(engine)) < *tick)
        assert_ok(sage_sim_step(sage_engine_sim(engine)));
    if (what == SAVE) assert_ok(sage_engine_save(engine, slot, NULL));
    if (what == LOAD) assert_ok(sage_engine_load_save(engine, slot));
    if (what == LOAD_PREVIOUS) assert_ok(sage_engine_load_previous_save(engine, slot));
    if (what == DELETE) assert_ok(sage_engine_delete_save(engine, slot));
    faults.watching = true;
    for (int i = 0; i < 2; i++) assert_ok(sage_engine_frame(engine, 0));
    faults.watching = false;
    *tick = sage_sim_tick(sage_engine_sim(engine));
    sage_engine_destroy(engine);
    sage_file_storage_destroy(storage);
    return news;
}

static sage_save_news save_at(uint64_t tick)
{
    return play(SAVE, "quick", &tick);
}

static uint64_t loaded_tick(errand what)
{
    uint64_t tick = 0;
    assert_string_equal(play(what, "quick", &tick).message, "");
    return tick;
}

static void each_file_is_synced_before_its_rename_and_the_folder_after(void **state)
{
    (void)state;
    assert_ok(save_at(1).status);
    assert_trace(&faults.calls, "sync sync write sync rename sync"); // two new folders come first
    assert_ok(save_at(2).status);
    assert_trace(&faults.calls, "write sync write sync rename rename sync");
    assert_int_equal(loaded_tick(LOAD), 2);
    assert_int_equal(loaded_tick(LOAD_PREVIOUS), 1);
    assert_ok(play(DELETE, "quick", &(uint64_t){0}).status);
    assert_trace(&faults.calls, "sync");
    assert_int_equal(rmdir("data/walker"), 0);
}

// Returns false once the save gets through untouched.
static bool save_is_struck(bool dies)
{
    faults.dies = dies;
    if (!dies) {
        const sage_save_news news = save_at(3);
        if (faults.left) return false;
        assert_status(news.status, SAGE_ERROR_IO);
        assert_contains(news.message, strerror(ENOSPC));
        assert_int_equal(access("data/walker/.new", F_OK) + access("data/walker/.previous", F_OK), -2);
        return true;
    }
    const pid_t child = fork();
    if (!child) _exit((int)save_at(3).status);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL : WEXITSTATUS(status) == 0);
    return WIFSIGNALED(status);
}

static void strike_each_call(bool dies)
{
    int nth = 0, olds = 0;
    for (bool struck = true; struck;) {
        clear(NULL);
        assert_ok(save_at(1).status);
        assert_ok(save_at(2).status);
        faults.most = 150;
        faults.left = ++nth;
        struck = save_is_struck(dies);
        faults.left = 0;
        const uint64_t latest = loaded_tick(LOAD);
        assert_in_range(latest, struck ? 2 : 3, 3);
        assert_in_range(loaded_tick(LOAD_PREVIOUS), latest - 1, 2);
        olds += latest == 2;

        assert_ok(save_at(4).status);
        assert_int_equal(loaded_tick(LOAD), 4);
        assert_int_equal(loaded_tick(LOAD_PREVIOUS), latest);
    }
    assert_true(nth > 9);
    assert_int_equal(olds, nth - 2); // only the folder's sync comes after the new save is in place
}

static void a_failure_at_any_write_sync_or_rename_leaves_a_whole_save(void **state)
{
    (void)state;
    strike_each_call(false);
}

static void a_kill_at_any_write_sync_or_rename_leaves_a_whole_save(void **state)
{
    (void)state;
    strike_each_call(true);
}

static void count_item(void *context, const char *name)
{
    test_trace_add(context, "%s", name);
}

static void no_name_reaches_outside_the_folder(void **state)
{
    (void)state;
    assert_ok(play(SAVE, "../out", &(uint64_t){1}).status);
    sage_storage *storage = sage_file_storage_create("data/walker", NULL, NULL, NULL);
    test_trace items = {0};
    uint32_t ticket;
    assert_ok(storage->list(storage->user, count_item, &items, NULL));
    assert_trace(&items, "%2E%2E%2Fout.save.json");
    assert_status(
        storage->change(storage->user, &(sage_storage_change){"../out", NULL, "x", 1}, &ticket, NULL),
        SAGE_ERROR_INVALID);
    assert_status(storage->read(storage->user, "a/../../out", 1, &(sage_writer){0}, NULL),
                  SAGE_ERROR_INVALID);
    sage_file_storage_destroy(storage);
}

static void a_folder_that_cannot_be_used_is_named(void **state)
{
    (void)state;
    assert_status(play(LOAD, "quick", &(uint64_t){0}).status, SAGE_ERROR_NOT_FOUND);
    assert_int_not_equal(access("data", F_OK), 0);
    fclose(fopen("data", "w"));
    const sage_save_news news = save_at(1);
    assert_status(news.status, SAGE_ERROR_IO);
    assert_contains(news.message, "Not a directory (making data/walker/)");
}

static void assert_folder(const char *game, const char *expected)
{
    sage_storage *storage = sage_file_storage_create(NULL, game, NULL, NULL);
    assert_string_equal(sage_file_storage_folder(storage), expected);
    sage_file_storage_destroy(storage);
}

static sage_status count_runs(sage_engine *engine, void *user, sage_error *error)
{
    (void)error;
    *(double *)user = sage_engine_setting_number(engine, "runs", 0) + 1;
    return sage_engine_set_setting_number(engine, "runs", *(double *)user);
}

static void a_host_keeps_its_data_in_the_users_folder_or_the_one_given(void **state)
{
    (void)state;
    setenv("HOME", "/home/ada", 1);
    setenv("XDG_DATA_HOME", "relative", 1);
    assert_folder("My Game", "/home/ada/.local/share/My Game");
    setenv("XDG_DATA_HOME", "/data", 1);
    assert_folder("../up", "/data/_._up");
    unsetenv("XDG_DATA_HOME");
    unsetenv("HOME");
    assert_folder("game", "");

    char home[PATH_MAX];
    assert_int_equal(mkdir("data", 0700), 0);
    setenv("HOME", realpath("data", home), 1);
    double runs = 0;
    sage_app app = walker_app;
    app.setup = count_runs;
    app.user = &runs;
    char *arguments[] = {"walker", "--frames=1", "--data=data/.local/share/walker"};
    assert_int_equal(sage_headless_main(&(sage_program){.app = &app}, 2, arguments), 0);
    unsetenv("HOME");
    assert_int_equal(sage_headless_main(&(sage_program){.app = &app}, 3, arguments), 0);
    assert_true(runs == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_file_is_synced_before_its_rename_and_the_folder_after, clear),
        cmocka_unit_test_setup(a_failure_at_any_write_sync_or_rename_leaves_a_whole_save, clear),
        cmocka_unit_test_setup(a_kill_at_any_write_sync_or_rename_leaves_a_whole_save, clear),
        cmocka_unit_test_setup(no_name_reaches_outside_the_folder, clear),
        cmocka_unit_test_setup(a_folder_that_cannot_be_used_is_named, clear),
        cmocka_unit_test_setup(a_host_keeps_its_data_in_the_users_folder_or_the_one_given, clear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
