// Hashes of fields that stay the same when a struct gains others.
#include "types/mapping.h"

const sage_type *sg_stable_table(sg_mappings *cache, const sg_format_1_struct *structs, const sage_type *type)
{
    const sg_mapping *known = sg_mappings_find(cache, type);
    if (known) return known->type;
    sg_mapping made = {.key = type};
    const sage_status status = sg_format_1_map(cache, structs, type, &made.type, NULL);
    if (status == SAGE_ERROR_MEMORY) return NULL;
    if (status) made.type = type; // a game's struct that only shares its name with one of the engine's
    return sg_mappings_add(cache, made) ? made.type : NULL;
}

static uint32_t aligned(uint32_t offset, const sage_type *type)
{
    const uint32_t alignment = sg_type_alignment(type);
    return (offset + alignment - 1) / alignment * alignment;
}

static uint32_t old_size(const sage_field *field);

// Where a compiler put one of the fields of a struct that had only these. NULL stands for its end.
static uint32_t old_offset(const sage_type *old, const sage_field *wanted)
{
    uint32_t offset = 0;
    for (const sage_field *field = old->fields; field && field->name; field++) {
        offset = aligned(offset, field->type);
        if (field == wanted) return offset;
        offset += old_size(field) * (field->count ? field->count : 1);
    }
    return aligned(offset, old);
}

static uint32_t old_size(const sage_field *field)
{
    return field->type->fields ? old_offset(field->type, NULL) : field->size;
}

static uint64_t hash_path(uint64_t hash, const sg_leaf *leaf)
{
    char path[4 * SAGE_NAME_SIZE];
    sg_leaf_path(leaf, path, sizeof path);
    return sage_hash_string(hash, path);
}

typedef struct locating {
    uint64_t hash;
    uint32_t offset, end;
    bool by_name;
} locating;

static bool hash_first_inside(void *user, const sg_leaf *leaf)
{
    locating *job = user;
    if (leaf->offset < job->offset || leaf->offset >= job->end) return true;
    uint32_t offset = 0;
    for (const sg_leaf *at = leaf; at->parent; at = at->parent)
        offset += old_offset(at->parent->field->type, at->field) + at->index * old_size(at->field);
    job->hash = job->by_name ? hash_path(job->hash, leaf) : sage_hash_u64(job->hash, offset);
    return false;
}

uint64_t sg_stable_hash_offset(uint64_t hash, const sage_type *type, const sage_type *old, uint32_t offset,
                               uint32_t size)
{
    if (old == type) return sage_hash_u64(hash, offset);
    locating job = {hash, offset, offset + (size ? size : 1), false};
    job.by_name = sg_walk(old, hash_first_inside, &job);
    if (job.by_name) sg_walk(type, hash_first_inside, &job);
    return job.hash;
}

// The type that the leaf, or struct on the way to one, had in `old`. NULL if it is newer.
static const sage_type *old_type_of(const sage_type *old, const sg_leaf *leaf)
{
    if (!leaf->parent) return old;
    const sage_type *outer = old_type_of(old, leaf->parent);
    for (const sage_field *field = outer ? outer->fields : NULL; field && field->name; field++)
        if (field->offset == leaf->field->offset)
            return !leaf->index || leaf->index < field->count ? field->type : NULL;
    return NULL;
}

typedef struct hashing {
    uint64_t hash;
    const sage_type *old;
    const void *value;
} hashing;

static bool hash_if_newer(void *user, const sg_leaf *leaf)
{
    hashing *job = user;
    const bool set = sg_leaf_kind(leaf) == SAGE_KIND_STRING ? sg_leaf_length(leaf, job->value) != 0
                                                            : sg_leaf_bits(leaf, job->value) != 0;
    if (set && !old_type_of(job->old, leaf))
        job->hash = sg_leaf_hash(hash_path(job->hash, leaf), leaf, job->value);
    return true;
}

uint64_t sg_stable_hash_value(uint64_t hash, const sage_type *type, const sage_type *old, const void *value)
{
    hashing job = {sage_hash_value(hash, old, value), old, value};
    if (old != type) sg_walk(type, hash_if_newer, &job);
    return job.hash;
}
