// Snapshots of physics. One holds the registry, which lists what exists, and Jolt's own saved state.
#include "physics/state.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define FORMAT 2
#define JOINT_WORDS (sizeof(sg_seam_joint) / sizeof(uint32_t))
#define POSE_WORDS (sizeof(sage_transform) / sizeof(uint32_t))

typedef struct saved_physics {
    sage_allocator allocator;
    sg_registry registry; // but for its proxies
    sg_pages proxies, jolt;
    size_t points, indices; // scratch enough to make any of its shapes again
    bool untrusted;         // imported, or saved from damaged physics
} saved_physics;

static size_t count_proxies(const saved_physics *saved)
{
    return saved->proxies.size / sizeof(sg_proxy);
}

static const sg_proxy *proxy_at(const saved_physics *saved, size_t index)
{
    return sg_pages_at(&saved->proxies, index * sizeof(sg_proxy));
}

// ---- Hashing and comparing ----

static uint64_t hash_pairs(uint64_t hash, const sg_id_pairs *pairs, const sg_removal_index *removals,
                           uint64_t kind)
{
    for (size_t i = 0; i < pairs->count; i++)
        if (!sg_is_removed(removals, i))
            hash = sage_hash_u64(sage_hash_u64(sage_hash_u64(hash, kind), pairs->items[i].first),
                                 pairs->items[i].second);
    return hash;
}

// Poses and velocities are in the entities' state, and Jolt's bytes differ between targets.
uint64_t sg_physics_hash(void *user, uint64_t hash)
{
    const sg_physics *physics = user;
    hash = hash_pairs(hash, &physics->registry.overlaps, &physics->overlap_removals, 1);
    return hash_pairs(hash, &physics->registry.touches, &physics->touch_removals, 2);
}

static bool diff_pairs(const sg_id_pairs *before, const sg_id_pairs *after, const char *field,
                       sage_difference *difference)
{
    size_t at = 0;
    while (at < before->count && at < after->count &&
           !sg_id_pair_order(&before->items[at], &after->items[at]))
        at++;
    if (at == before->count && at == after->count) return false;
    const bool lost = at == after->count ||
                      (at < before->count && sg_id_pair_order(&before->items[at], &after->items[at]) < 0);
    const sg_id_pair pair = lost ? before->items[at] : after->items[at];
    difference->entity = pair.first;
    snprintf(difference->field, sizeof difference->field, "physics.%s", field);
    snprintf(lost ? difference->before : difference->after, SAGE_DIFFERENCE_TEXT_SIZE, "with %s %" PRIu64,
             pair.second >= SG_COLLIDER ? "collider" : "entity", pair.second & ~(SG_COLLIDER | SG_ADDRESSED));
    snprintf(lost ? difference->after : difference->before, SAGE_DIFFERENCE_TEXT_SIZE, "none");
    return true;
}

bool sg_physics_diff(const void *before, const void *after, sage_difference *difference)
{
    const sg_registry *first = &((const saved_physics *)before)->registry;
    const sg_registry *second = &((const saved_physics *)after)->registry;
    return diff_pairs(&first->overlaps, &second->overlaps, "overlap", difference) ||
           diff_pairs(&first->touches, &second->touches, "collision", difference);
}

// ---- Saving ----

static saved_physics *open_saved(const sg_physics *physics, void **object)
{
    saved_physics *saved = *object;
    if (!saved) {
        *object = saved = sage_allocate(&physics->allocator, 1, sizeof *saved);
        if (!saved) return NULL;
        saved->allocator = physics->allocator;
        saved->proxies = saved->jolt = sg_physics_pages(physics->allocator);
    }
    return saved;
}

void sg_physics_release(void *saved)
{
    saved_physics *kept = saved;
    const sage_allocator allocator = kept->allocator;
    sg_pages_free(&kept->proxies);
    sg_pages_free(&kept->jolt);
    sg_registry_free(&kept->registry, &allocator);
    sage_free(&allocator, kept);
}

static bool save_jolt(sg_physics *physics, sg_pages *pages)
{
    uint32_t count = 0;
    const sg_seam_span *spans = sg_seam_save_kept(physics->seam, &physics->jolt, &count);
    if (!spans) {
        physics->jolt_pages.unchanged.count = 0;
        return false;
    }
    for (const sg_seam_span *span = spans; span < spans + count; span++)
        for (size_t page = span->start / pages->page_size; page * pages->page_size < span->end; page++)
            sg_page_note_change(&physics->jolt_pages, page);
    return sg_pages_store(pages, &physics->jolt_pages, physics->jolt.data, physics->jolt.size);
}

sage_status sg_physics_save(void *user, void **saved, sage_error *error)
{
    sg_physics *physics = user;
    saved_physics *kept = open_saved(physics, saved);
    if (!kept) return sg_physics_no_memory(error);
    sg_physics_flush_removals(physics);
    const sg_registry *from = &physics->registry;
    sg_registry *to = &kept->registry;
    if (!SG_RESERVE_ZEROED(&kept->allocator, to->constraints, from->constraints.count) ||
        !SG_RESERVE_ZEROED(&kept->allocator, to->overlaps, from->overlaps.count) ||
        !SG_RESERVE_ZEROED(&kept->allocator, to->touches, from->touches.count) ||
        !save_jolt(physics, &kept->jolt) ||
        !sg_pages_store(&kept->proxies, &physics->proxy_pages, from->proxies.items,
                        from->proxies.count * sizeof(sg_proxy)))
        return sg_physics_no_memory(error);
    SG_ASSIGN(to->constraints, from->constraints);
    SG_ASSIGN(to->overlaps, from->overlaps);
    SG_ASSIGN(to->touches, from->touches);
    to->loaded = from->loaded;
    kept->untrusted = physics->damaged;
    kept->points = physics->most_points;
    kept->indices = physics->most_indices;
    return SAGE_OK;
}

size_t sg_physics_size(const void *saved)
{
    const saved_physics *kept = saved;
    const sg_registry *registry = &kept->registry;
    return sizeof *kept + sg_pages_memory(&kept->jolt) + sg_pages_memory(&kept->proxies) +
           registry->constraints.capacity * sizeof(sg_constraint) +
           (registry->overlaps.capacity + registry->touches.capacity) * sizeof(sg_id_pair);
}

// ---- Restoring ----

// Jolt reads its state in one piece.
static bool reserve_jolt(sg_physics *physics, size_t size)
{
    sage_writer *jolt = &physics->jolt;
    if (size > jolt->capacity) {
        uint8_t *data = sage_reallocate(&jolt->allocator, jolt->data, size, 1);
        if (!data) return false;
        jolt->data = data;
        jolt->capacity = size;
    }
    return true;
}

// In reserved room.
static bool restore_jolt(sg_physics *physics, const sg_pages *pages)
{
    sage_writer *jolt = &physics->jolt;
    sg_tracker_compare(&physics->jolt_pages, jolt->size, pages);
    for (size_t i = 0, at = 0; i < pages->list.count; i++, at += pages->page_size)
        if (!sg_page_is_unchanged(&physics->jolt_pages, i))
            sg_seam_edit_kept(physics->seam, jolt, at, sg_pages_at(pages, at), sg_page_length(pages, i));
    jolt->size = pages->size;
    jolt->failed = false;
    return sg_seam_restore_kept(physics->seam, jolt);
}

sage_status sg_physics_prepare_restore(void *user, const void *saved, sage_error *error)
{
    sg_physics *physics = user;
    const saved_physics *kept = saved;
    if (!kept) return SAGE_OK;
    const sg_registry *registry = &kept->registry;
    if (count_proxies(kept) > physics->settings.max_bodies)
        return sage_error_set(error, SAGE_ERROR_LIMIT,
                              "the snapshot needs max_bodies of %zu, and here it is %" PRIu32,
                              count_proxies(kept), physics->settings.max_bodies);
    const bool ready = reserve_jolt(physics, kept->jolt.size) &&
                       sg_seam_reserve(physics->seam, kept->jolt.size) &&
                       sg_joints_reserve(physics, registry->constraints.count) &&
                       sg_overlaps_reserve(physics, registry->overlaps.count) &&
                       sg_touches_reserve(physics, registry->touches.count) &&
                       SG_PHYSICS_RESERVE(physics, maker.points, kept->points) &&
                       SG_PHYSICS_RESERVE(physics, maker.indices, kept->indices);
    return ready ? SAGE_OK : sg_physics_no_memory(error);
}

static bool same_body(const sg_proxy *a, const sg_proxy *b)
{
    return a->entity == b->entity && a->sequence == b->sequence && a->settings == b->settings &&
           a->role == b->role;
}

static bool is_in_unchanged_page(const sg_physics *physics, size_t index)
{
    return sg_page_is_unchanged(&physics->proxy_pages, index / SG_PAGE_PROXIES);
}

// Frees each proxy that the snapshot does not have as it is. The last goes first, because Jolt searches its
// free ids from the latest freed, and proxies are filled again from the first.
static void clear_proxies(sg_physics *physics, const saved_physics *saved)
{
    sg_proxy *proxies = physics->registry.proxies.items;
    const size_t count = count_proxies(saved);
    sg_tracker_compare(&physics->proxy_pages, physics->registry.proxies.count * sizeof(sg_proxy),
                       &saved->proxies);
    for (size_t i = physics->registry.proxies.count; i--;) {
        if (is_in_unchanged_page(physics, i))
            i -= i % SG_PAGE_PROXIES;
        else if (proxies[i].entity && (i >= count || !same_body(&proxies[i], proxy_at(saved, i))))
            sg_proxy_clear(physics, &proxies[i]);
    }
    for (size_t i = physics->registry.proxies.count; i < count; i++) proxies[i] = (sg_proxy){0};
    physics->registry.proxies.count = count;
}

static sage_status mismatched(sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_CORRUPT, "the snapshot's physics does not match its entities");
}

static bool has_owner(sage_sim *sim, const sg_proxy *proxy)
{
    const sage_behavior *behavior = proxy->role == SG_CHARACTER ? &sage_character : &sage_body;
    return sage_entity_is_enabled(sage_sim_entity(sim, proxy->entity),
                                  proxy->role == SG_TRIGGER ? &sage_trigger : behavior);
}

static sage_status restore_saved(sg_physics *physics, sage_sim *sim, const saved_physics *saved,
                                 sage_error *error)
{
    const sg_registry *from = &saved->registry;
    sg_registry *to = &physics->registry;
    if (saved->untrusted) physics->proxy_pages.unchanged.count = 0; // so that each is checked
    clear_proxies(physics, saved);
    for (size_t i = 0; i < to->proxies.count; i++) {
        if (is_in_unchanged_page(physics, i)) {
            i += SG_PAGE_PROXIES - 1;
            continue;
        }
        sg_proxy *proxy = &to->proxies.items[i];
        const sg_proxy *wanted = proxy_at(saved, i);
        if (saved->untrusted && wanted->entity && !has_owner(sim, wanted)) return mismatched(error);
        if (wanted->entity && !proxy->entity) {
            const sage_status status = sg_proxy_restore(physics, sim, proxy, wanted, error);
            if (status != SAGE_OK) return status;
            continue;
        }
        const uint32_t shape = proxy->shape;
        sg_proxy_touch(physics, proxy);
        *proxy = *wanted;
        proxy->shape = shape;
    }
    for (size_t i = 0; i < from->constraints.count; i++)
        if (!sg_joint_is_valid(physics, &from->constraints.items[i].joint)) return mismatched(error);
    sg_joints_assign(physics, &from->constraints);
    sg_overlaps_assign(physics, &from->overlaps);
    sg_touches_assign(physics, &from->touches);
    to->loaded = from->loaded;
    if (!reserve_jolt(physics, saved->jolt.size)) return sg_physics_no_memory(error);
    return restore_jolt(physics, &saved->jolt) ? SAGE_OK : mismatched(error);
}

static sage_status load_all(sg_physics *physics, sage_sim *sim, const sage_behavior *behavior,
                            sage_error *error)
{
    SAGE_EACH (entity, sim, .behavior = behavior) {
        if (!sage_entity_is_enabled(entity, behavior)) continue;
        sage_error cause;
        const sage_status status = sg_proxy_add(physics, entity, behavior == &sage_trigger, &cause);
        if (status == SAGE_OK) continue;
        char name[SAGE_DIFFERENCE_TEXT_SIZE];
        sage_entity_describe(entity, name, sizeof name);
        return sage_error_set(error, status, "%s: %s", name, cause.message);
    }
    return SAGE_OK;
}

// Starts afresh from the entities' state, with nothing left of what went before.
static sage_status restore_loaded(sg_physics *physics, sage_sim *sim, sage_error *error)
{
    const sg_registry empty = {.loaded = true};
    sg_joints_assign(physics, &empty.constraints);
    clear_proxies(physics, &(saved_physics){0});
    sg_overlaps_assign(physics, &empty.overlaps);
    sg_touches_assign(physics, &empty.touches);
    physics->registry.loaded = true;
    if (!sg_seam_restore(physics->seam, &physics->empty)) return mismatched(error);

    sage_status status = sg_joints_check(sim, error);
    const sage_behavior *const behaviors[] = {&sage_body, &sage_character, &sage_trigger};
    for (size_t i = 0; i < SAGE_COUNT(behaviors) && status == SAGE_OK; i++)
        status = load_all(physics, sim, behaviors[i], error);
    if (status != SAGE_OK) return status;
    return sg_triggers_load(physics, sim) ? SAGE_OK : sg_physics_no_memory(error);
}

sage_status sg_physics_restore(void *user, sage_sim *sim, const void *saved, sage_error *error)
{
    sg_physics *physics = user;
    sg_physics_flush_removals(physics);
    const saved_physics *kept = saved;
    const sage_status status =
        kept ? restore_saved(physics, sim, kept, error) : restore_loaded(physics, sim, error);
    if (status != SAGE_OK) return status;
    SG_VALIDATE_PHYSICS_TABLES(physics);
#ifdef SAGE_VALIDATE
    physics->damaged = kept && kept->untrusted && sg_physics_validate(physics, sim);
#endif
    if (!physics->damaged) SG_VALIDATE_PHYSICS(physics, sim);
    return SAGE_OK;
}

// ---- Bytes ----

static void write_words(sage_writer *writer, const void *record, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t word = 0;
        memcpy(&word, (const uint8_t *)record + i * sizeof word, sizeof word);
        sage_write_u32(writer, word);
    }
}

static void read_words(sage_reader *reader, void *record, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t word = sage_read_u32(reader);
        memcpy((uint8_t *)record + i * sizeof word, &word, sizeof word);
    }
}

// A trigger's flags in a file.
enum { TESTED = 1, TRAVELS = 2 };

static void write_proxy(sage_writer *writer, const sg_proxy *proxy)
{
    sage_write_varint(writer, proxy->entity);
    sage_write_u8(writer, proxy->sequence);
    if (!proxy->entity) return;
    sage_write_u64(writer, proxy->settings);
    write_words(writer, &proxy->pose, POSE_WORDS);
    sage_write_varint(writer, proxy->teleports);
    sage_write_u8(writer, proxy->role);
    sage_write_u8(writer, proxy->flags);
    if (proxy->role != SG_TRIGGER) return;
    write_words(writer, &proxy->tested.position, 3);
    sage_write_varint(writer, proxy->tested.teleports);
    const bool travels = !sg_same_vector(proxy->tested.travel, (sage_vec3){0});
    sage_write_u8(writer, (proxy->tested.done ? TESTED : 0) | (travels ? TRAVELS : 0));
    if (travels) write_words(writer, &proxy->tested.travel, 3);
}

static void read_proxy(sage_reader *reader, sg_proxy *proxy)
{
    *proxy = (sg_proxy){.entity = sage_read_varint(reader)};
    proxy->sequence = sage_read_u8(reader);
    if (!proxy->entity) return;
    proxy->settings = sage_read_u64(reader);
    read_words(reader, &proxy->pose, POSE_WORDS);
    proxy->teleports = (uint16_t)sage_read_varint(reader);
    proxy->role = sage_read_u8(reader);
    proxy->flags = sage_read_u8(reader);
    if (proxy->role == SG_TRIGGER) {
        read_words(reader, &proxy->tested.position, 3);
        proxy->tested.teleports = (uint16_t)sage_read_varint(reader);
        const uint8_t flags = sage_read_u8(reader);
        proxy->tested.done = flags & TESTED;
        if (flags & TRAVELS) read_words(reader, &proxy->tested.travel, 3);
    }
    if (proxy->role > SG_TRIGGER || !sage_transform_is_finite(&proxy->pose) ||
        sg_check_vector("", proxy->tested.position, NULL) != SAGE_OK ||
        !sage_vec3_is_finite(proxy->tested.travel))
        reader->failed = true;
}

static void write_pairs(sage_writer *writer, const sg_id_pairs *pairs)
{
    sage_write_varint(writer, pairs->count);
    for (size_t i = 0; i < pairs->count; i++) {
        sage_write_varint(writer, pairs->items[i].first);
        sage_write_varint(writer, pairs->items[i].second);
    }
}

// This and read_registry return false if there is no memory.
static bool read_pairs(sage_reader *reader, const sage_allocator *allocator, sg_id_pairs *pairs)
{
    const size_t count = sage_read_count(reader);
    if (!SG_RESERVE_ZEROED(allocator, *pairs, count)) return false;
    for (pairs->count = 0; pairs->count < count; pairs->count++) {
        sg_id_pair *pair = &pairs->items[pairs->count];
        pair->first = sage_read_varint(reader);
        pair->second = sage_read_varint(reader);
        if (pairs->count && sg_id_pair_order(pair - 1, pair) >= 0) reader->failed = true;
    }
    return true;
}

static bool read_registry(sage_reader *reader, const sage_allocator *allocator, sg_registry *registry)
{
    registry->loaded = sage_read_u8(reader) != 0;
    registry->proxies.count = registry->constraints.count = 0;
    for (size_t left = sage_read_count(reader); left && !reader->failed; left--) {
        if (!SG_RESERVE_ZEROED(allocator, registry->proxies, registry->proxies.count + 1)) return false;
        read_proxy(reader, &registry->proxies.items[registry->proxies.count++]);
    }
    for (size_t left = sage_read_count(reader); left && !reader->failed; left--) {
        if (!SG_RESERVE_ZEROED(allocator, registry->constraints, registry->constraints.count + 1))
            return false;
        sg_constraint *constraint = &registry->constraints.items[registry->constraints.count++];
        constraint->entity = sage_read_varint(reader);
        read_words(reader, &constraint->joint, JOINT_WORDS);
        if (registry->constraints.count > 1 && constraint[-1].entity >= constraint->entity)
            reader->failed = true;
    }
    return read_pairs(reader, allocator, &registry->overlaps) &&
           read_pairs(reader, allocator, &registry->touches);
}

sage_status sg_physics_write(const void *saved, sage_writer *writer, sage_error *error)
{
    const saved_physics *kept = saved;
    const sg_registry *registry = &kept->registry;
    sage_write_u8(writer, FORMAT);
    sage_write_u8(writer, registry->loaded);
    sage_write_varint(writer, count_proxies(kept));
    for (size_t i = 0; i < count_proxies(kept); i++) write_proxy(writer, proxy_at(kept, i));
    sage_write_varint(writer, registry->constraints.count);
    for (size_t i = 0; i < registry->constraints.count; i++) {
        sage_write_varint(writer, registry->constraints.items[i].entity);
        write_words(writer, &registry->constraints.items[i].joint, JOINT_WORDS);
    }
    write_pairs(writer, &registry->overlaps);
    write_pairs(writer, &registry->touches);
    sage_write_u32(writer, (uint32_t)kept->jolt.size);
    const sg_pages *jolt = &kept->jolt;
    for (size_t i = 0; i < jolt->list.count; i++)
        sage_write_bytes(writer, sg_pages_at(jolt, i * jolt->page_size), sg_page_length(jolt, i));
    return writer->failed ? sg_physics_no_memory(error) : SAGE_OK;
}

sage_status sg_physics_read(void *user, sage_reader *reader, void **saved, sage_error *error)
{
    sg_physics *physics = user;
    const unsigned format = sage_read_u8(reader);
    if (format != FORMAT && !reader->failed)
        return sage_error_set(error, SAGE_ERROR_MISMATCH,
                              "the snapshot's physics is in format %u, and this build reads %d", format,
                              FORMAT);
    saved_physics *kept = open_saved(physics, saved);
    if (!kept || !read_registry(reader, &kept->allocator, &kept->registry))
        return sg_physics_no_memory(error);
    const uint32_t size = sage_read_u32(reader);
    const uint8_t *bytes = sage_read_bytes(reader, size);
    if (reader->failed || !sg_jolt_state_is_valid(physics, &kept->registry, bytes, size))
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "the snapshot's physics is damaged");
    kept->untrusted = true;
    const bool stored = sg_pages_store(&kept->jolt, NULL, bytes, size) &&
                        sg_pages_store(&kept->proxies, NULL, kept->registry.proxies.items,
                                       kept->registry.proxies.count * sizeof(sg_proxy));
    SG_FREE(&kept->allocator, kept->registry.proxies);
    return stored ? SAGE_OK : sg_physics_no_memory(error);
}
