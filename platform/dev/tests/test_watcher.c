// The ways in which editors save, against a clock that the test moves.
#include "suite.h"
#include "watcher.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void put(const char *path, const char *mode, const char *text)
{
    FILE *file = fopen(path, mode);
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void note(void *trace, const char *path)
{
    test_trace_add(trace, "%s", path);
}

static void expect(sg_watcher *watcher, double now, const char *changed)
{
    test_trace trace = {0};
    sg_watcher_scan(watcher, now, note, &trace);
    assert_string_equal(trace.text, changed);
}

static void remove_all(const char *const *paths)
{
    for (; *paths; paths++) assert_int_equal(remove(*paths), 0);
}

TEST(a_change_is_reported_once_it_is_whole)
{
    put("level", "w", "one");
    sg_watcher watcher = {.folder = "."};
    expect(&watcher, 0, "");
    expect(&watcher, 1, "");

    put("level", "w", "");
    expect(&watcher, 2, "");
    expect(&watcher, 2.5, "");
    put("level", "a", "half");
    expect(&watcher, 2.6, "");
    put("level", "a", " and half");
    expect(&watcher, 2.7, "");
    expect(&watcher, 2.8, "level");
    expect(&watcher, 2.9, "");

    // The same size, and in the same instant.
    put(".level.new", "w", "HALF AND HALF");
    assert_int_equal(rename("level", "level~"), 0);
    expect(&watcher, 3, "");
    assert_int_equal(rename(".level.new", "level"), 0);
    expect(&watcher, 3.5, "");
    expect(&watcher, 3.6, "level");

    remove_all((const char *[]){"level", "level~", NULL});
    expect(&watcher, 4, "");
    expect(&watcher, 5.1, "level");
    sg_watcher_free(&watcher);
}

TEST(sources_are_found_in_new_folders_but_not_in_builds)
{
    sg_watcher watcher = {.folder = ".", .sources_only = true};
    expect(&watcher, 0, "");
    assert_true(mkdir("new folder", 0777) == 0 && mkdir("out", 0777) == 0);
    const char *const paths[] = {
        "new folder/a.c", "notes.txt", "out/CMakeCache.txt", "out/made.c", "new folder", "out", NULL};
    for (size_t i = 0; i < 4; i++) put(paths[i], "w", "text");
    expect(&watcher, 1, "");
    expect(&watcher, 2, "new folder/a.c");
    remove_all(paths);
    sg_watcher_free(&watcher);
}

int main(void)
{
    char folder[] = "watched-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0) return 1;
    const int failures = suite_run();
    return failures || chdir("..") != 0 || rmdir(folder) != 0;
}
