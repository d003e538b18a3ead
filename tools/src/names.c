// The names of a new game, and how they are written into its files.
#include "tool.h"

#include <ctype.h>
#include <iconv.h>
#include <limits.h>
#include <locale.h>
#include <string.h>

// What the template calls itself.
static const char template_title[] = "Starter Game", template_target[] = "starter";

// CMake, Ninja, the maths library or the build folder's own entries have these names already.
static const char *const taken_targets[] = {"all",        "assets",  "clean",     "dist", "games",
                                            "help",       "install", "package",   "sage", "test",
                                            "preinstall", "tests",   "generated", "m"};

enum { MOST_TARGET_LENGTH = 40 };

// "Café" becomes "Cafe", and a letter with no Latin form "?". False if the text is not UTF-8.
static bool to_ascii(const char *text, char *ascii, size_t size)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    iconv_t converter = iconv_open("ASCII//TRANSLIT", "UTF-8");
    char *in = (char *)text;
    size_t left = strlen(text) + 1;
    const bool converted = iconv(converter, &in, &left, &ascii, &size) != (size_t)-1;
    iconv_close(converter);
    return converted;
}

sage_status tool_names_make(tool_names *names, const char *folder_name, sage_error *error)
{
    *names = (tool_names){.title = folder_name};
    char ascii[8 * NAME_MAX] = "";
    bool good = to_ascii(folder_name, ascii, sizeof ascii);
    for (const char *letter = folder_name; *letter; letter++) good &= !iscntrl((unsigned char)*letter);
    if (!good)
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "the folder's name is the game's title, so it must be one line of UTF-8");

    char *target = names->target;
    size_t length = 0;
    for (const char *letter = ascii; *letter && length < MOST_TARGET_LENGTH; letter++) {
        if (!isalnum((unsigned char)*letter)) continue;
        if (length && !isalnum((unsigned char)letter[-1])) target[length++] = '-';
        target[length++] = (char)tolower((unsigned char)*letter);
    }
    const char *suffix = length ? "" : "game";
    for (size_t i = 0; i < SAGE_COUNT(taken_targets); i++)
        if (strcmp(target, taken_targets[i]) == 0) suffix = "-game";
    snprintf(target + length, sizeof names->target - length, "%s", suffix);
    return SAGE_OK;
}

// The title stands only in C strings, HTML and Markdown. The last two share character references.
static void write_title(const char *title, bool in_c, FILE *out)
{
    for (const char *letter = title; *letter; letter++) {
        // Two question marks would start a trigraph.
        if (in_c && strchr("\"\\?", *letter))
            fprintf(out, "\\%c", *letter);
        else if (!in_c && strchr("&<>\"*_[]`\\#~%$", *letter))
            fprintf(out, "&#%d;", *letter);
        else
            fputc(*letter, out);
    }
}

void tool_names_write(const tool_names *names, const char *path, const char *text, FILE *out)
{
    const char *extension = strrchr(path, '.');
    while (*text) {
        if (strncmp(text, template_title, strlen(template_title)) == 0) {
            write_title(names->title, extension && strcmp(extension, ".c") == 0, out);
            text += strlen(template_title);
        } else if (strncmp(text, template_target, strlen(template_target)) == 0) {
            fputs(names->target, out);
            text += strlen(template_target);
        } else {
            fputc(*text++, out);
        }
    }
}
