#include "base/names.h"

#include <stdio.h>

static uint32_t hash_name(uint32_t kind, const char *text)
{
    uint32_t hash = 2166136261U ^ kind;
    for (; *text; text++) hash = (hash ^ (uint8_t)*text) * 16777619U;
    return hash ^ hash >> 15;
}

static size_t bucket_of(const sg_names *names, uint32_t hash)
{
    return hash & (names->buckets.count - 1);
}

static uint32_t *edit_bucket(sg_names *names, uint32_t hash)
{
    sg_write_map_mark(names->bucket_writes, bucket_of(names, hash));
    return &names->buckets.items[bucket_of(names, hash)];
}

static sg_name *edit_name(sg_names *names, uint32_t number)
{
    sg_write_map_mark(names->entry_writes, number - 1);
    return sg_name_at(names, number);
}

uint32_t sg_names_find(const sg_names *names, uint32_t kind, const char *text)
{
    if (!names->entries.count) return 0;
    const uint32_t hash = hash_name(kind, text);
    for (uint32_t number = names->buckets.items[bucket_of(names, hash)]; number;) {
        const sg_name *name = sg_name_at(names, number);
        if (name->hash == hash && name->kind == kind && strcmp(name->text, text) == 0) return number;
        number = name->next;
    }
    return 0;
}

static void link_name(sg_names *names, uint32_t number)
{
    sg_name *name = edit_name(names, number);
    uint32_t *bucket = edit_bucket(names, name->hash);
    name->next = *bucket;
    *bucket = number;
}

bool sg_names_reserve(sg_names *names, const sage_allocator *allocator, size_t more)
{
    if (!SG_RESERVE_MORE(allocator, names->entries, more)) return false;
    size_t buckets = names->buckets.count ? names->buckets.count : 8;
    while (buckets < names->entries.count + more) buckets *= 2;
    if (buckets == names->buckets.count) return true;
    if (!SG_RESERVE(allocator, names->buckets, buckets)) return false;
    names->buckets.count = buckets;
    memset(names->buckets.items, 0, buckets * sizeof(uint32_t));
    sg_write_map_mark_range(names->bucket_writes, 0, buckets);
    for (uint32_t number = 1; number <= names->entries.count; number++)
        if (sg_name_at(names, number)->uses) link_name(names, number);
    return true;
}

uint32_t sg_names_use(sg_names *names, uint32_t kind, const char *text)
{
    uint32_t number = sg_names_find(names, kind, text);
    if (number) {
        edit_name(names, number)->uses++;
        return number;
    }
    number = names->first_free;
    if (number)
        names->first_free = sg_name_at(names, number)->next;
    else
        number = (uint32_t)++names->entries.count;
    sg_name fresh = {.kind = kind, .hash = hash_name(kind, text), .uses = 1};
    memcpy(fresh.text, text, strlen(text) + 1);
    *sg_name_at(names, number) = fresh;
    link_name(names, number);
    return number;
}

void sg_names_drop(sg_names *names, uint32_t number)
{
    sg_name *name = edit_name(names, number);
    if (--name->uses) return;
    uint32_t *link = edit_bucket(names, name->hash);
    while (*link != number) link = &edit_name(names, *link)->next;
    *link = name->next;
    name->next = names->first_free;
    names->first_free = number;
}

void sg_names_free(sg_names *names, const sage_allocator *allocator)
{
    sage_free(allocator, names->entries.items);
    sage_free(allocator, names->buckets.items);
}

sage_status sg_name_check(const char *text, const char *what, sage_error *error)
{
    if (!text || !*text) return sage_error_set(error, SAGE_ERROR_INVALID, "%s cannot be empty", what);
    if (strlen(text) < SAGE_NAME_SIZE) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_LIMIT, "%s has at most %d bytes, and \"%.70s\" is longer", what,
                          SAGE_NAME_SIZE - 1, text);
}

void sg_text_list(char *list, size_t size, const char *item)
{
    const size_t used = strlen(list);
    (void)snprintf(list + used, size - used, "%s%s", used ? ", " : "", item);
}

bool sg_name_is_reserved(const char *name)
{
    return name && (strncmp(name, "sage_", 5) == 0 || strncmp(name, "sage:", 5) == 0);
}

sage_status sg_name_check_unreserved(const char *name, sage_error *error)
{
    if (!sg_name_is_reserved(name)) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_INVALID,
                          "\"%s\" starts with \"%.5s\", which is kept for the engine", name, name);
}
