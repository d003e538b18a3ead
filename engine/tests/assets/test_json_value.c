#include "shelf.h"
#include "util/json_value.h"
#include "util/text.h"

#include <sage/declare.h>

#include <float.h>

typedef enum Mood { MOOD_CALM, MOOD_VERY_ANGRY = 5 } Mood;
SAGE_ENUM(Mood, MOOD_CALM, MOOD_VERY_ANGRY);
typedef struct Slot {
    uint8_t count;
    char label[6];
} Slot;
SAGE_STRUCT(Slot, count, label);
typedef struct All {
    bool flag;
    int8_t small;
    int64_t wide;
    uint64_t huge;
    uint32_t tint;
    float single;
    double precise[4];
    Mood mood;
    sage_vec3 place;
    sage_quat turn;
    Slot slots[2];
} All;
SAGE_STRUCT(All, flag, small, wide, huge, tint, single, SAGE_ARRAY(precise), SAGE_TYPED(mood, Mood), place,
            turn, SAGE_ARRAY_OF(slots, Slot));

// Write ' for ".
static bool read_into(All *value, const char *text, sg_json_reading *reading)
{
    char quoted[512];
    sg_text_copy(quoted, sizeof quoted, text);
    for (char *letter = quoted; (letter = strchr(letter, '\''));) *letter = '"';
    json_t *json = json_loads(quoted, 0, NULL);
    assert_non_null(json);
    const sage_field whole = sg_whole_field(&sage_type_of_All);
    const bool good = sg_value_from_json(&whole, value, json, "all", reading);
    json_decref(json);
    return good;
}

static All typed(const char *text)
{
    All value = {0};
    sg_json_reading reading = {0};
    read_into(&value, text, &reading);
    assert_string_equal(reading.error.message, "");
    return value;
}

static void extreme_values_come_back_exactly(void **state)
{
    (void)state;
    const All value = {true,
                       INT8_MIN,
                       INT64_MIN,
                       UINT64_MAX,
                       UINT32_MAX,
                       FLT_MAX,
                       {NAN, -INFINITY, -0.0, DBL_TRUE_MIN},
                       MOOD_VERY_ANGRY,
                       {0.1F, FLT_TRUE_MIN, INFINITY},
                       {1, 2, 3, 4},
                       {{255, "é 1"}, {0, " 007"}}};
    const sage_field whole = sg_whole_field(&sage_type_of_All);
    json_t *json = sg_value_to_json(&whole, &value);
    char text[512] = {0};
    json_dumpb(json, text, sizeof text - 1, JSON_COMPACT);
    json_decref(json);
    assert_contains(text, "\"huge\":\"18446744073709551615\"");
    All back = {0};
    assert_true(read_into(&back, text, &(sg_json_reading){.allow_non_finite = true}));
    assert_true(sage_value_equal(&sage_type_of_All, &value, &back));
    assert_true(signbit(back.precise[2]));
}

static void values_read_as_people_type_them(void **state)
{
    (void)state;
    assert_true(typed("{'flag':' True '}").flag && typed("{'FLAG':1.0}").flag &&
                typed("{'flag':'yes'}").flag && typed("{'flag':'1'}").flag);
    assert_false(typed("{'flag':'OFF'}").flag || typed("{'flag':0}").flag);
    assert_true(typed("{'small':'-007'}").small == -7 && typed("{'small':3.0}").small == 3 &&
                typed("{'wide':'1e3'}").wide == 1000);
    assert_true(typed("{'single':'\\u00a0+.5 '}").single == 0.5F &&
                typed("{'single':'\\u22122'}").single == -2);
    assert_true(typed("{'single':'180 deg'}").single == SAGE_PI_F &&
                typed("{'single':'180\\u00b0'}").single == SAGE_PI_F);
    assert_true(typed("{'tint':'#FF8000'}").tint == 0xFF8000FF && typed("{'tint':'0x10'}").tint == 16);
    assert_true(typed("{'mood':'very angry'}").mood == MOOD_VERY_ANGRY &&
                typed("{'mood':'MOOD_VERY_ANGRY'}").mood == MOOD_VERY_ANGRY);
    assert_xyz(typed("{'place':'(1, 2, -3)'}").place, 1, 2, -3);
    assert_xyz(typed("{'place':{'y':'2'}}").place, 0, 2, 0);
    assert_xyz(typed("{'place':'#ff8000'}").place, 1, 0.21586F, 0);
    assert_xyz(sage_quat_rotate(typed("{'turn':{'yaw':'90deg'}}").turn, (sage_vec3){0, 0, -1}), -1, 0, 0);
    assert_string_equal(typed("{'slots':[{},{'label':12.0}]}").slots[1].label, "12");
}

static void a_bad_value_names_its_path_and_what_is_allowed(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"{'flag':2}", "all.flag is 2, but must be true, false, 1 or 0"},
        {"{'small':128}", "whole number from -128 to 127"},
        {"{'small':1.5}", "whole number"},
        {"{'huge':'18446744073709551616'}", "whole number"},
        {"{'tint':-1}", "from 0 to 4294967295"},
        {"{'single':'2,5'}", "no comma"},
        {"{'single':'3 kg'}", "is \"3 kg\", but must be a number"},
        {"{'single':true}", "must be a number"},
        {"{'single':1e39}", "finite"},
        {"{'single':'nan'}", "finite"},
        {"{'mood':'sad'}", "one of CALM, VERY_ANGRY"},
        {"{'place':[1,2]}", "a list of 3 numbers"},
        {"{'turn':[0,90,0]}", "yaw: 90 deg"},
        {"{'slots':[{},{'label':'too long'}]}",
         "all.slots[1].label is \"too long\", but must be text of at most 5 bytes"},
        {"{'slots':[{},{},{}]}", "at most 2"},
        {"{'slots':[{'colour':1}]}", "unknown key \"all.slots[0].colour\"; the keys there are count, label"},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        sg_json_reading reading = {0};
        assert_false(read_into(&(All){0}, cases[i][0], &reading));
        assert_contains(reading.error.message, cases[i][1]);
    }
}

static void note_dropped(void *trace, const char *path)
{
    test_trace_add(trace, "%s", path);
}

static void unknown_keys_can_be_dropped_and_missing_ones_keep_their_values(void **state)
{
    (void)state;
    test_trace trace = {0};
    All value = {.small = 4};
    assert_true(read_into(&value, "{'old':1,'flag':true}",
                          &(sg_json_reading){.dropped = note_dropped, .user = &trace}));
    assert_trace(&trace, "all.old");
    assert_true(value.flag && value.small == 4);
}

static void text_is_cut_between_characters_and_slips_are_recognised(void **state)
{
    (void)state;
    char cut[4];
    assert_false(sg_text_copy(cut, sizeof cut, "aaé"));
    assert_string_equal(cut, "aa");
    const char *const slips[] = {"colider", "colllider", "Collidor", "colldier", "colliders"};
    for (size_t i = 0; i < SAGE_COUNT(slips); i++) assert_true(sg_word_near(slips[i], "collider"));
    assert_false(sg_word_near("color", "collider") || sg_word_near("", "mass"));
}

#define TEST(name) cmocka_unit_test(name)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(extreme_values_come_back_exactly),
        TEST(values_read_as_people_type_them),
        TEST(a_bad_value_names_its_path_and_what_is_allowed),
        TEST(unknown_keys_can_be_dropped_and_missing_ones_keep_their_values),
        TEST(text_is_cut_between_characters_and_slips_are_recognised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
