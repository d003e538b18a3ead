// A title stays text in each language of the starter game. test_new.sh covers the rest of `sage new`.
#include "testing.h"
#include "tool.h"

static void assert_written(const char *path, const char *expected)
{
    tool_names names;
    assert_int_equal(tool_names_make(&names, "<b>\"starter\\?\?/", NULL), SAGE_OK);
    char text[128] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    assert_non_null(out);
    tool_names_write(&names, path, "starter: Starter Game", out);
    fclose(out);
    assert_string_equal(text, expected);
}

static void a_title_is_escaped_for_c(void **state)
{
    (void)state;
    assert_written("game.c", "b-starter: <b>\\\"starter\\\\\\?\\?/");
}

static void a_title_is_escaped_for_html(void **state)
{
    (void)state;
    assert_written("index.html", "b-starter: &#60;b&#62;&#34;starter&#92;?\?/");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_title_is_escaped_for_c),
        cmocka_unit_test(a_title_is_escaped_for_html),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
