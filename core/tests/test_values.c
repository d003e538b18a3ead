// Field tables, bytes, errors, allocation and logging.
#include "arena.h"
#include "suite.h"

static const sage_type *const hunter_type = &sage_type_of_ArenaHunter;
static const ArenaHunter sample = {.fed = true,
                                   .energy = 0.1,
                                   .luck = -128,
                                   .score = -300,
                                   .debt = INT64_MIN,
                                   .jumps = 65535,
                                   .digest = UINT64_MAX,
                                   .unknown = -0.0F,
                                   .temper = ARENA_CALM,
                                   .prey = 77,
                                   .title = "devourer",
                                   .steer = {1, 2},
                                   .position = {3, 4.5F, 5},
                                   .color = {6, 7, 8, 9},
                                   .facing = {0, 0, 0, 1},
                                   .meals = {{1, 2}, {3, 4}, {5, 6}}};

TEST(a_path_leads_into_arrays_structs_and_vectors)
{
    sage_field field;
    assert_ok(sage_type_find(hunter_type, "meals[2].tick", &field, NULL));
    assert_true(field.offset == offsetof(ArenaHunter, meals[2].tick) && field.type->kind == SAGE_KIND_U32);
    assert_ok(sage_type_find(hunter_type, "meals", &field, NULL));
    assert_true(field.count == 3 && field.size == sizeof(ArenaMeal));
    assert_ok(sage_type_find(hunter_type, "prey", &field, NULL));
    assert_int_equal(field.type->kind, SAGE_KIND_ID);
    assert_ok(sage_type_find(hunter_type, "", &field, NULL));
    assert_true(field.type == hunter_type && field.size == sizeof sample);

    const char *const wrong[] = {"meals[3]",   "meals[-1]",  "meals[]",      "meals[4294967296]",
                                 "meals[1",    "meals.size", "fed[0]",       "fed.",
                                 "position.w", ".fed",       "meals[0]size", "fe"};
    sage_error error;
    for (size_t i = 0; i < SAGE_COUNT(wrong); i++)
        assert_status(sage_type_find(hunter_type, wrong[i], &field, &error), SAGE_ERROR_NOT_FOUND);
    assert_contains(error.message, "energy");
}

TEST(fields_are_written_as_text_for_people)
{
    const char *const cases[][2] = {{"fed", "true"},
                                    {"luck", "-128"},
                                    {"debt", "-9223372036854775808"},
                                    {"digest", "18446744073709551615"},
                                    {"energy", "0.1"},
                                    {"temper", "ARENA_CALM"},
                                    {"title", "devourer"},
                                    {"position", "4.5"},
                                    {"meals", "6"}};
    sage_field field;
    char text[200], tiny[4];
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        assert_ok(sage_type_find(hunter_type, cases[i][0], &field, NULL));
        sage_field_format(&field, &sample, text, sizeof text);
        assert_contains(text, cases[i][1]);
        sage_field_format(&field, &sample, tiny, sizeof tiny);
        assert_memory_equal(tiny, text, strlen(tiny));
    }
    assert_null(sage_type_enum_name(hunter_type->fields[8].type, 0));
}

TEST(a_bad_bool_enum_or_string_is_named)
{
    const char *const paths[] = {"fed", "temper", "title"};
    assert_ok(sage_value_check(hunter_type, &sample, NULL));
    for (size_t i = 0; i < SAGE_COUNT(paths); i++) {
        ArenaHunter hunter = sample;
        sage_field field;
        sage_error error;
        assert_ok(sage_type_find(hunter_type, paths[i], &field, NULL));
        memset((char *)&hunter + field.offset, 2, field.size);
        sage_value_check(hunter_type, &hunter, &error);
        assert_error(&error, SAGE_ERROR_INVALID, paths[i]);
    }
}

TEST(equality_hashes_and_bytes_agree_on_which_bytes_count)
{
    sage_writer original = {0};
    sage_write_value(&original, hunter_type, &sample);
    size_t counted = 0;
    for (size_t at = 1; at < sizeof sample; at++) {
        if (at - offsetof(ArenaHunter, temper) < sizeof sample.temper) continue; // it would be undeclared
        ArenaHunter changed;
        memcpy(&changed, &sample, sizeof sample);
        ((uint8_t *)&changed)[at] ^= 0x80;
        if (at == offsetof(ArenaHunter, title) + 8) changed.title[9] = '\0';
        sage_writer bytes = {0};
        sage_write_value(&bytes, hunter_type, &changed);
        const bool equal = sage_value_equal(hunter_type, &sample, &changed);
        assert_int_equal(
            sage_hash_value(1, hunter_type, &sample) == sage_hash_value(1, hunter_type, &changed), equal);
        assert_int_equal(bytes.size == original.size && !memcmp(bytes.data, original.data, bytes.size),
                         equal);
        counted += !equal;
        sage_writer_free(&bytes);
    }
    // Numbers, the id, the title with its terminator, vectors and meals.
    assert_int_equal(counted, 33 + 8 + 9 + 52 + 15);
    assert_true(sage_value_equal(&sage_type_of_double, &(double){NAN}, &(double){-NAN}));
    sage_writer_free(&original);
}

TEST(bytes_are_little_endian_and_read_back_until_they_run_out)
{
    sage_writer writer = {0};
    sage_write_u32(&writer, 0x01020304);
    sage_write_varint(&writer, 300);
    sage_write_string(&writer, NULL);
    sage_write_f32(&writer, -NAN);
    assert_memory_equal(writer.data, "\x04\x03\x02\x01\xAC\x02\x00\x00\x00\xC0\x7F", 11);
    sage_write_u64(&writer, 0x8000000000000001);
    sage_write_varint(&writer, UINT64_MAX);
    sage_write_value(&writer, hunter_type, &sample);
    for (size_t size = 0; size <= writer.size; size++) {
        sage_reader reader = {.data = writer.data, .size = size};
        ArenaHunter hunter = {0};
        bool same = sage_read_u32(&reader) == 0x01020304;
        same &= sage_read_varint(&reader) == 300;
        same &= !*sage_read_string(&reader);
        same &= isnan(sage_read_f32(&reader)) != 0;
        same &= sage_read_u64(&reader) == 0x8000000000000001;
        same &= sage_read_varint(&reader) == UINT64_MAX;
        sage_read_value(&reader, hunter_type, &hunter);
        assert_int_equal(reader.failed, size < writer.size);
        if (!reader.failed) assert_true(same && sage_value_equal(hunter_type, &hunter, &sample));
    }
    sage_writer_free(&writer);
}

static sage_reader reader_of(const char *bytes, size_t size)
{
    return (sage_reader){.data = (const uint8_t *)bytes, .size = size};
}

TEST(a_reader_fails_on_what_makes_no_sense_and_stays_failed)
{
    sage_reader reader = reader_of("\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x7F\x01", 11);
    assert_int_equal(sage_read_varint(&reader), 0);
    assert_true(reader.failed && sage_read_u8(&reader) == 0);
    reader = reader_of("\x03xy", 3);
    assert_true(sage_read_count(&reader) == 0 && reader.failed);
    reader = reader_of("open", 4);
    assert_true(!*sage_read_string(&reader) && reader.failed);
    reader = reader_of("xy", 2);
    assert_true(sage_read_u8(&reader) && !sage_read_bytes(&reader, UINT64_MAX) && reader.failed);
    reader = reader_of("\x02", 1);
    sage_read_value(&reader, &sage_type_of_bool, &(bool){false});
    assert_true(reader.failed);
}

TEST(a_writer_stays_failed_once_memory_runs_out)
{
    test_heap heap = {.fail_at = 1};
    sage_writer writer = {.allocator = test_heap_allocator(&heap)};
    sage_write_u8(&writer, 1);
    sage_write_u8(&writer, 2);
    assert_true(writer.failed && writer.size == 0);
    sage_writer_free(&writer);
}

TEST(hashes_tell_apart_lengths_and_boundaries)
{
    const uint8_t zeros[17] = {0};
    for (size_t size = 0; size < 17; size++)
        assert_int_not_equal(sage_hash_bytes(0, zeros, size), sage_hash_bytes(0, zeros, size + 1));
    assert_int_not_equal(sage_hash_string(sage_hash_string(0, "ab"), "c"),
                         sage_hash_string(sage_hash_string(0, "a"), "bc"));
    assert_int_not_equal(sage_hash_u64(sage_hash_u64(0, 1), 2), sage_hash_u64(sage_hash_u64(0, 2), 1));
}

TEST(allocation_zeroes_refuses_overflow_and_keeps_a_block_that_cannot_grow)
{
    test_heap heap = {.fill = 0xAA};
    const sage_allocator allocator = test_heap_allocator(&heap);
    assert_null(sage_allocate(&allocator, SIZE_MAX / 2 + 2, 2));
    void *empty = sage_allocate(&allocator, 0, 4);
    uint32_t *block = sage_allocate(&allocator, 2, 4);
    assert_true(empty && block[0] == 0 && block[1] == 0);
    test_heap_fail_in(&heap, 1);
    assert_null(sage_reallocate(&allocator, block, 100, 4));
    assert_int_equal(heap.blocks, 2);
    sage_free(&allocator, block);
    sage_free(&allocator, empty);
    sage_free(&allocator, NULL);
    assert_int_equal(heap.blocks, 0);
}

TEST(an_error_can_wrap_its_own_message_and_is_cut_to_fit)
{
    sage_error error;
    assert_status(sage_error_set(NULL, SAGE_ERROR_IO, "unheard"), SAGE_ERROR_IO);
    sage_error_set(&error, SAGE_ERROR_IO, "inner");
    sage_error_set(&error, SAGE_ERROR_CORRUPT, "outer: %s", error.message);
    assert_error(&error, SAGE_ERROR_CORRUPT, "outer: inner");
    sage_error_set(&error, SAGE_ERROR_IO, "%600s", "");
    assert_int_equal(strlen(error.message), SAGE_MESSAGE_SIZE - 1);
    for (sage_status a = SAGE_OK; a <= SAGE_ERROR_UNSUPPORTED; a++)
        for (sage_status b = SAGE_OK; b < a; b++)
            assert_string_not_equal(sage_status_name(a), sage_status_name(b));
}

TEST(a_logger_writes_from_its_level_up_and_by_default_from_warnings)
{
    const size_t expected[] = {[SAGE_LOG_DEFAULT] = 2, [SAGE_LOG_DEBUG] = 4, [SAGE_LOG_INFO] = 3,
                               [SAGE_LOG_WARNING] = 2, [SAGE_LOG_ERROR] = 1, [SAGE_LOG_NONE] = 0};
    for (sage_log_level threshold = SAGE_LOG_DEFAULT; threshold <= SAGE_LOG_NONE; threshold++) {
        test_log log = {0};
        sage_logger logger = test_log_logger(&log);
        logger.level = threshold;
        for (sage_log_level level = SAGE_LOG_DEBUG; level <= SAGE_LOG_ERROR; level++)
            sage_log(&logger, level, SAGE_ERROR_IO, "%s", "100%s");
        assert_int_equal(log.lines, expected[threshold]);
        if (log.lines) assert_true(log.status == SAGE_ERROR_IO && !strcmp(log.last, "100%s"));
    }
}

int main(void)
{
    return suite_run();
}
