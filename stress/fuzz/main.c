// usage: sage-fuzz --targets
//        sage-fuzz --target=NAME [--seeds=FOLDER] [libFuzzer's arguments]
// --seeds first writes the target's starting inputs there, and fails if the target refuses one.
#include "fuzz.h"

#include <sage/internal/array.h>

#include <inttypes.h>

enum { MEMORY_CAP = 256 << 20 };

// libFuzzer's entry points carry no pointer of ours.
static const fuzz_target *target;
static const char *seed_folder;
static bool trying_seeds;
static SG_ARRAY(sage_writer) seeds;
static test_heap heap = {.fill = 0xA5, .max_bytes = MEMORY_CAP};

sage_allocator fuzz_allocator(void)
{
    return test_heap_allocator(&heap);
}

void fuzz_seed(sage_writer *bytes)
{
    char path[SAGE_PATH_SIZE];
    snprintf(path, sizeof path, "%s/seed-%016" PRIx64, seed_folder,
             sage_hash_bytes(0, bytes->data, bytes->size));
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes->data, 1, bytes->size, file), bytes->size);
    assert_int_equal(fclose(file), 0);
    assert_true(SG_RESERVE_MORE(NULL, seeds, 1));
    SG_PUSH(seeds) = *bytes;
}

void fuzz_refused(const sage_error *cause)
{
    if (trying_seeds) fail_msg("a seed of %s is refused: %s", target->name, cause->message);
}

static void sow(void)
{
    target->seed();
    trying_seeds = true;
    for (size_t i = 0; i < seeds.count; i++) {
        target->run(seeds.items[i].data, seeds.items[i].size);
        sage_writer_free(&seeds.items[i]);
    }
    trying_seeds = false;
    sage_free(NULL, seeds.items);
}

sage_writer fuzz_read(const char *path)
{
    char whole[SAGE_PATH_SIZE], block[4096];
    snprintf(whole, sizeof whole, "%s/%s", SAGE_SOURCE_DIR, path);
    FILE *file = fopen(whole, "rb");
    assert_non_null(file);
    sage_writer bytes = {0};
    for (size_t size; (size = fread(block, 1, sizeof block, file));) sage_write_bytes(&bytes, block, size);
    fclose(file);
    return bytes;
}

static const char *option(char **arguments, const char *start)
{
    for (; *arguments; arguments++)
        if (strncmp(*arguments, start, strlen(start)) == 0) return *arguments + strlen(start);
    return NULL;
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count;
    const fuzz_target *const lists[] = {fuzz_core_targets, fuzz_engine_targets, fuzz_format_targets,
                                        fuzz_network_targets, fuzz_socket_targets};
    const char *name = option(*arguments, "--target="), *listing = option(*arguments, "--targets");
    for (size_t i = 0; i < SAGE_COUNT(lists); i++) {
        for (const fuzz_target *each = lists[i]; each->name; each++) {
            if (listing) puts(each->name);
            if (name && strcmp(each->name, name) == 0) target = each;
        }
    }
    if (listing) exit(0);
    if (!target) {
        fputs("sage-fuzz: give --target=NAME, with a name that --targets lists\n", stderr);
        exit(2);
    }
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    seed_folder = option(*arguments, "--seeds=");
    if (seed_folder) sow();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    target->run(bytes, size);
    assert_int_equal(heap.blocks, 0);
    return 0;
}
