// JSON to and from text, whatever the locale.
#include "util/c_locale.h"
#include "util/json_value.h"

#include <errno.h>
#include <string.h>

json_t *sg_json_parse(const void *bytes, size_t size, size_t flags, sage_error *error)
{
    static const char mark[] = "\xEF\xBB\xBF"; // which Windows editors put first
    if (!size) {
        sage_error_set(error, SAGE_ERROR_CORRUPT, "it is empty");
        return NULL;
    }
    const size_t skipped = size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    json_error_t cause = {0};
    const locale_t before = sg_enter_c_locale(); // jansson copes only with a decimal point of one byte
    errno = 0;
    json_t *json =
        json_loadb((const char *)bytes + skipped, size - skipped, flags | JSON_REJECT_DUPLICATES, &cause);
    // jansson calls a string that it has no memory for an invalid token, which would blame a good save.
    const bool ran_out = errno == ENOMEM;
    sg_leave_c_locale(before);
    if (json) return json;
    if (ran_out) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory");
    } else {
        sage_error_set(error, SAGE_ERROR_CORRUPT,
                       "it is damaged, or is not JSON in UTF-8: line %d, column %d: %s", cause.line,
                       cause.column, cause.text);
    }
    return NULL;
}

static int append(const char *bytes, size_t size, void *user)
{
    sage_write_bytes(user, bytes, size);
    return 0;
}

void sg_json_append(sage_writer *writer, json_t *json)
{
    const locale_t before = sg_enter_c_locale();
    if (!json || json_dump_callback(json, append, writer, JSON_COMPACT | JSON_ENCODE_ANY) != 0)
        writer->failed = true;
    sg_leave_c_locale(before);
    json_decref(json);
}
