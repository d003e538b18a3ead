// `sage new`: copies the installed starter game into a folder, under that folder's name.
#include "tool.h"

#include <dirent.h>
#include <errno.h>
#include <fts.h>
#include <getopt.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "usage: sage new [--typescript] DIR\n\n"
    "Writes a small game into DIR, which must be new, or empty but for .git.\n"
    "The folder's name is the game's title.\n\n"
    "  --typescript  a game in TypeScript, which needs only Node.js, and not one in C\n";

static const char next_in_c[] = "  make run    plays it on the desktop\n"
                                "  make dev    does that, and shows each edit as you save it\n"
                                "  make web    serves it to a browser\n"
                                "  make test   tests it\n"
                                "  make dist   bundles it for players\n";
static const char next_in_typescript[] =
    "  npm install      fetches the tools\n"
    "  npm run dev      serves it to a browser, and shows each edit as you save it\n"
    "  npm test         tests it\n"
    "  npm run build    bundles it for players\n"
    "  npm run server   hosts its online matches\n";

// Each of these in a path trips up CMake, Ninja, Emscripten, npm or Vite.
static const char unbuildable[] = "\"\\;#?|*:$[]<>%";

typedef struct job {
    char prefix[PATH_MAX], template[PATH_MAX], folder[PATH_MAX];
    bool typescript;
    tool_names names;
    json_t *made; // every path created so far, to take back after a failure
    sage_error error;
} job;

static bool fail_on(job *work, const char *doing, const char *path)
{
    sage_error_set(&work->error, SAGE_ERROR_IO, "cannot %s %s: %s", doing, path, strerror(errno));
    return false;
}

static void note(job *work, const char *path)
{
    tool_append(work->made, json_string_nocheck(path));
}

static bool join(job *work, char path[PATH_MAX], const char *folder, const char *rest)
{
    if (snprintf(path, PATH_MAX, "%s%s", folder, rest) < PATH_MAX) return true;
    errno = ENAMETOOLONG;
    return fail_on(work, "use", folder);
}

static bool find_template(job *work)
{
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program)) return fail_on(work, "find", "this program");
    if (!join(work, work->prefix, dirname(dirname(program)), "") ||
        !join(work, work->template, work->prefix,
              work->typescript ? "/share/sage/typescript" : "/share/sage/starter"))
        return false;
    if (access(work->template, R_OK) == 0) return true;
    sage_error_set(
        &work->error, SAGE_ERROR_NOT_FOUND,
        "a game needs an installed SAGE, and there is no %s; use the sage that `make install` gives",
        work->template);
    return false;
}

// With its parents.
static bool make_folder(job *work, const char *given)
{
    char path[PATH_MAX];
    if (!join(work, path, given, "/")) return false;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) == 0)
            note(work, path);
        else if (errno != EEXIST)
            return fail_on(work, "make the folder", path);
        *slash = '/';
    }
    return realpath(given, work->folder) || fail_on(work, "open the folder", given);
}

static bool is_content(const char *name)
{
    return strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && strcmp(name, ".git") != 0;
}

static bool check_empty(job *work)
{
    DIR *folder = opendir(work->folder);
    if (!folder) return fail_on(work, "open the folder", work->folder);
    const struct dirent *entry;
    do entry = readdir(folder);
    while (entry && !is_content(entry->d_name));
    if (entry)
        sage_error_set(&work->error, SAGE_ERROR_EXISTS, "%s is not empty: it holds \"%s\"", work->folder,
                       entry->d_name);
    closedir(folder);
    return !entry;
}

static bool choose_names(job *work)
{
    const char *bad = strpbrk(work->folder, unbuildable);
    if (!bad) return tool_names_make(&work->names, strrchr(work->folder, '/') + 1, &work->error) == SAGE_OK;
    sage_error_set(&work->error, SAGE_ERROR_INVALID,
                   "the build tools cannot work in a path with '%c' in it: %s", *bad, work->folder);
    return false;
}

static bool copy_bytes(FILE *in, FILE *out)
{
    char chunk[BUFSIZ];
    while (!feof(in) && !ferror(in) && !ferror(out)) fwrite(chunk, 1, fread(chunk, 1, sizeof chunk, in), out);
    return !ferror(in);
}

static bool copy_text(job *work, FILE *in, FILE *out, const char *path)
{
    char *text = NULL;
    size_t capacity = 0;
    const bool read = getdelim(&text, &capacity, '\0', in) >= 0;
    if (read) tool_names_write(&work->names, path, text, out);
    free(text);
    return read;
}

static bool copy_file(job *work, const char *from, const char *to, bool is_text)
{
    FILE *in = fopen(from, "r");
    if (!in) return fail_on(work, "read", from);
    FILE *out = fopen(to, "wx");
    bool good = out || fail_on(work, "write", to);
    if (out) {
        note(work, to);
        good = (is_text ? copy_text(work, in, out, to) : copy_bytes(in, out)) || fail_on(work, "read", from);
        const bool written = !ferror(out);
        if (fclose(out) != 0 || !written) good = fail_on(work, "write", to);
    }
    fclose(in);
    return good;
}

static bool add_folder(job *work, const char *path)
{
    if (mkdir(path, 0777) != 0) return fail_on(work, "make the folder", path);
    note(work, path);
    return true;
}

// The template is all text.
static bool copy_entry(job *work, const FTSENT *entry)
{
    if (entry->fts_info == FTS_DP || (entry->fts_info == FTS_D && entry->fts_level == FTS_ROOTLEVEL))
        return true;
    char path[PATH_MAX];
    if (!join(work, path, work->folder, entry->fts_path + strlen(work->template))) return false;
    return entry->fts_info == FTS_D ? add_folder(work, path) : copy_file(work, entry->fts_path, path, true);
}

static bool copy_template(job *work)
{
    FTS *walk = fts_open((char *[]){work->template, NULL}, FTS_LOGICAL, NULL);
    if (!walk) return fail_on(work, "read", work->template);
    bool good = true;
    for (const FTSENT *entry; good && (entry = fts_read(walk));) good = copy_entry(work, entry);
    fts_close(walk);
    return good;
}

// A link keeps this machine's path out of the game's files.
static bool link_engine(job *work)
{
    char path[PATH_MAX];
    return join(work, path, work->folder, "/.sage") &&
           (symlink(work->prefix, path) == 0 || fail_on(work, "make the link", path));
}

// With copies of the engine's packages the game works on a system that has no SAGE.
static bool copy_packages(job *work)
{
    static const char *const files[] = {"/sage-c-core.tgz", "/sage-c-runtime.tgz", "/sage-c-vue.tgz"};
    char packages[PATH_MAX], vendor[PATH_MAX], from[PATH_MAX], to[PATH_MAX];
    bool good = join(work, packages, work->prefix, "/share/sage/npm") &&
                join(work, vendor, work->folder, "/vendor") && add_folder(work, vendor);
    if (good && access(packages, R_OK) != 0) {
        sage_error_set(&work->error, SAGE_ERROR_NOT_FOUND,
                       "SAGE was installed without its web parts: there is no %s", packages);
        return false;
    }
    for (size_t i = 0; good && i < SAGE_COUNT(files); i++)
        good = join(work, from, packages, files[i]) && join(work, to, vendor, files[i]) &&
               copy_file(work, from, to, false);
    return good;
}

static int write_game(const char *folder, bool typescript)
{
    // An interruption or a limit on file size waits until the folder is whole, or as it was.
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);

    job work = {.made = json_array(), .typescript = typescript};
    const bool written = find_template(&work) && make_folder(&work, folder) && check_empty(&work) &&
                         choose_names(&work) && copy_template(&work) &&
                         (typescript ? copy_packages(&work) : link_engine(&work));
    for (size_t i = json_array_size(work.made); !written && i > 0; i--)
        remove(json_string_value(json_array_get(work.made, i - 1)));
    json_decref(work.made);
    if (!written) return tool_fail("new", &work.error);
    printf("Wrote %s. In that folder:\n\n%s", work.folder, typescript ? next_in_typescript : next_in_c);
    return SAGE_EXIT_OK;
}

int tool_new(int argc, char **argv)
{
    static const struct option options[] = {
        {"help", no_argument, NULL, 'h'}, {"typescript", no_argument, NULL, 't'}, {0}};
    bool typescript = false;
    int option;
    while ((option = getopt_long(argc, argv, ":h", options, NULL)) == 't') typescript = true;
    if (option == 'h') return fputs(help, stdout) < 0 ? SAGE_EXIT_FAILED : SAGE_EXIT_OK;
    if (option != -1) return tool_refuse_option("new", argv[optind - 1]);
    if (optind != argc - 1 || !*argv[optind])
        return tool_wrong_call("new", "give one DIR, in quotes if its name has spaces");
    return write_game(argv[optind], typescript);
}
