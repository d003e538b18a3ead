// Matches a level's placements with those of its earlier version.
#include "world/identity.h"

#include <sage/bytes.h>

typedef struct pass {
    sg_identities *before, *after;
    unsigned rule;
    const sage_allocator *allocator;
    sg_table first; // by key: the first free one of `after`, plus one
    size_t *next;   // for each of `after`, the next with its key, plus one
    sg_table shared;
    sg_table likes; // by path and traits: a paired one of `before` plus one, or zero if its like went
                    // different ways
} pass;

void sg_identities_pair(sg_identities *before, size_t old_index, sg_identities *after, size_t new_index)
{
    before->partners[old_index] = new_index + 1;
    after->partners[new_index] = old_index + 1;
}

static uint64_t kind_of(const sg_identity *identity)
{
    return sage_hash_string(identity->traits, identity->path);
}

static uint64_t new_traits(const pass *work, size_t old_index)
{
    return work->after->items[work->before->partners[old_index] - 1].traits;
}

static bool find_likes(pass *work)
{
    for (size_t i = 0; i < work->before->count; i++) {
        const uint64_t key = kind_of(&work->before->items[i]);
        size_t like;
        if (!work->before->partners[i]) continue;
        if (!sg_table_get(&work->likes, key, &like)) like = i + 1;
        if (like && new_traits(work, like - 1) != new_traits(work, i)) like = 0;
        if (!sg_table_put(&work->likes, work->allocator, key, like)) return false;
    }
    return true;
}

// False if the rule does not apply to it.
static bool key_of(const pass *work, const sg_identities *list, size_t index, uint64_t *key)
{
    const sg_identity *identity = &list->items[index];
    const unsigned rule = work->rule;
    const char *name = sg_identity_name(identity);
    if (!*identity->class_name || !identity->owner != !(rule & SG_BY_OWNER) ||
        (rule & SG_BY_CHOSEN_ID && !*identity->chosen_id) || (rule & SG_BY_NAME && !name) ||
        (rule & SG_BY_NO_NAME && name))
        return false;
    uint64_t traits = identity->traits;
    if (rule & SG_AS_ITS_LIKE && list == work->before) {
        size_t like;
        if (!sg_table_get(&work->likes, kind_of(identity), &like) || !like) return false;
        traits = new_traits(work, like - 1);
    }
    *key = 0;
    if (identity->owner) *key = list == work->after ? identity->owner : list->partners[identity->owner - 1];
    if (rule & SG_BY_CHOSEN_ID) *key = sage_hash_string(*key, identity->chosen_id);
    if (rule & SG_BY_PATH) *key = sage_hash_string(*key, identity->path);
    if (rule & SG_BY_NAME) *key = sage_hash_string(*key, name);
    if (rule & SG_BY_CLASS) *key = sage_hash_string(*key, identity->class_name);
    if (rule & SG_BY_PLACE) *key = sage_hash_u64(*key, identity->place);
    if (rule & SG_BY_TRAITS) *key = sage_hash_u64(*key, traits);
    if (rule & SG_BY_MESH) *key = sage_hash_string(*key, identity->mesh);
    return true;
}

// Notes the keys that several of the list have.
static bool find_shared(pass *work, const sg_identities *list)
{
    sg_table seen = {0};
    bool good = true;
    for (size_t i = 0; good && i < list->count; i++) {
        uint64_t key;
        size_t unused;
        if (!key_of(work, list, i, &key)) continue;
        good =
            sg_table_put(sg_table_get(&seen, key, &unused) ? &work->shared : &seen, work->allocator, key, 0);
    }
    sg_table_free(&seen, work->allocator);
    return good;
}

static bool run_pass(pass *work)
{
    sg_identities *before = work->before, *after = work->after;
    if (work->rule & SG_IF_UNIQUE && !(find_shared(work, before) && find_shared(work, after))) return false;
    if (work->rule & SG_AS_ITS_LIKE && !find_likes(work)) return false;
    uint64_t key;
    size_t found;
    for (size_t i = after->count; i-- > 0;) {
        if (after->partners[i] || !key_of(work, after, i, &key) || sg_table_get(&work->shared, key, &found))
            continue;
        work->next[i] = sg_table_get(&work->first, key, &found) ? found : 0;
        if (!sg_table_put(&work->first, work->allocator, key, i + 1)) return false;
    }
    for (size_t i = 0; i < before->count; i++) {
        if (before->partners[i] || !key_of(work, before, i, &key) ||
            !sg_table_get(&work->first, key, &found) || !found)
            continue;
        sg_identities_pair(before, i, after, found - 1);
        if (!sg_table_put(&work->first, work->allocator, key, work->next[found - 1])) return false;
    }
    return true;
}

bool sg_identities_pair_by(sg_identities *before, sg_identities *after, const unsigned *rules,
                           const sage_allocator *allocator)
{
    size_t *next = sage_allocate(allocator, after->count, sizeof *next);
    bool good = next != NULL;
    for (; good && *rules; rules++) {
        pass work = {.before = before, .after = after, .rule = *rules, .allocator = allocator, .next = next};
        good = run_pass(&work);
        sg_table_free(&work.first, allocator);
        sg_table_free(&work.shared, allocator);
        sg_table_free(&work.likes, allocator);
    }
    sage_free(allocator, next);
    return good;
}

bool sg_identities_pair_all(sg_identities *before, sg_identities *after, const sage_allocator *allocator)
{
    // The strictest rules come first, so that a looser one only sees what was edited.
    static const unsigned rules[] = {
        SG_BY_CHOSEN_ID,
        SG_BY_PATH | SG_BY_PLACE | SG_BY_TRAITS,
        SG_BY_PATH | SG_BY_PLACE,
        SG_BY_PATH | SG_BY_TRAITS,
        SG_BY_PATH | SG_BY_NAME,
        SG_BY_NAME | SG_BY_CLASS | SG_BY_PLACE,
        SG_BY_NAME | SG_BY_CLASS,                 // under another parent
        SG_BY_CLASS | SG_BY_PLACE | SG_BY_TRAITS, // renamed
        SG_BY_NO_NAME | SG_BY_CLASS | SG_BY_PLACE,
        SG_BY_PATH | SG_BY_TRAITS | SG_AS_ITS_LIKE, // moved, while what they all share was edited
        SG_BY_PATH | SG_IF_UNIQUE,
        SG_BY_CLASS | SG_BY_TRAITS | SG_IF_UNIQUE, // renamed and moved
        SG_BY_OWNER | SG_BY_CHOSEN_ID,
        SG_BY_OWNER | SG_BY_CLASS,
        0,
    };
    return sg_identities_pair_by(before, after, rules, allocator);
}
