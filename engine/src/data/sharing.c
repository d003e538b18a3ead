// A game's struct is usually a global, which every engine of the process fills. Its defaults are what it held
// before the first did.
#include "data/data.h"

#include <stdatomic.h>
#include <string.h>

static sg_data_file *files;
static atomic_flag locked = ATOMIC_FLAG_INIT;

static void lock(void)
{
    while (atomic_flag_test_and_set(&locked)) continue;
}

static bool shares(const sg_data_file *a, const sg_data_file *b)
{
    return a != b && a->desc.value == b->desc.value && a->desc.type == b->desc.type;
}

static const sg_data_file *find_other(const sg_data_file *file)
{
    const sg_data_file *other = files;
    while (other && !shares(file, other)) other = other->next;
    return other;
}

// Equal values are not written, since another thread may be reading them.
static void assign(const sg_data_file *file, const void *values)
{
    if (!sage_value_equal(file->desc.type, file->desc.value, values))
        memcpy(file->desc.value, values, file->desc.type->size);
}

void sg_data_claim(sg_data_file *file)
{
    lock();
    const sg_data_file *other = find_other(file);
    memcpy(file->defaults, other ? other->defaults : file->desc.value, file->desc.type->size);
    file->next = files;
    files = file;
    atomic_flag_clear(&locked);
}

void sg_data_release(sg_data_file *file)
{
    lock();
    sg_data_file **link = &files;
    while (*link && *link != file) link = &(*link)->next;
    if (*link) {
        *link = file->next;
        if (!find_other(file)) assign(file, file->defaults);
    }
    atomic_flag_clear(&locked);
}

bool sg_data_is_contested(const sg_data_file *file)
{
    lock();
    const sg_data_file *other = files;
    while (other && !(shares(file, other) && other->filled && !other->desc.cosmetic)) other = other->next;
    const bool contested = other && !sage_value_equal(file->desc.type, file->desc.value, file->parsed);
    atomic_flag_clear(&locked);
    return contested;
}

void sg_data_fill(sg_data_file *file)
{
    lock();
    assign(file, file->parsed);
    file->filled = true;
    atomic_flag_clear(&locked);
}
