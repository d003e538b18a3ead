// Snapshots of physics: the ledger, which says what exists, and Jolt's own state, which does not.
#include "physics/state.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define FORMAT 2
#define JOINT_WORDS (sizeof(sg_seam_joint) / sizeof(uint32_t))
#define POSE_WORDS (sizeof(sage_transform) / sizeof(uint32_t))

typedef struct saved_physics {
    sage_allocator allocator;
    sg_ledger ledger;
    sage_writer jolt;
    size_t points, indices; // scratch enough to make any of its shapes again
    bool untrusted;         // imported, or saved from damaged physics
} saved_physics;

// ---- Hashing and comparing ----

static uint64_t hash_pairs(uint64_t hash, const sg_pairs *pairs, const sg_ties *ties, uint64_t kind)
{
    for (size_t i = 0; i < pairs->count; i++)
        if (!sg_tie_is_cut(ties, i))
            hash = sage_hash_u64(sage_hash_u64(sage_hash_u64(hash, kind), pairs->items[i].first),
                                 pairs->items[i].second);
    return hash;
}

// Poses and velocities are in the entities' state, and Jolt's bytes differ between targets.
uint64_t sg_physics_hash(void *user, uint64_t hash)
{
    const sg_physics *physics = user;
    hash = hash_pairs(hash, &physics->ledger.overlaps, &physics->overlap_ties, 1);
    return hash_pairs(hash, &physics->ledger.touches, &physics->touch_ties, 2);
}

static bool diff_pairs(const sg_pairs *before, const sg_pairs *after, const char *field,
                       sage_difference *difference)
{
    size_t at = 0;
    while (at < before->count && at < after->count && !sg_pair_order(&before->items[at], &after->items[at]))
        at++;
    if (at == before->count && at == after->count) return false;
    const bool lost = at == after->count ||
                      (at < before->count && sg_pair_order(&before->items[at], &after->items[at]) < 0);
    const sg_pair pair = lost ? before->items[at] : after->items[at];
    difference->entity = pair.first;
    snprintf(difference->field, sizeof difference->field, "physics.%s", field);
    snprintf(lost ? difference->before : difference->after, SAGE_DIFFERENCE_TEXT_SIZE, "with %s %" PRIu64,
             pair.second >= SG_COLLIDER ? "collider" : "entity", pair.second & ~(SG_COLLIDER | SG_ADDRESSED));
    snprintf(lost ? difference->after : difference->before, SAGE_DIFFERENCE_TEXT_SIZE, "none");
    return true;
}

bool sg_physics_diff(const void *before, const void *after, sage_difference *difference)
{
    const sg_ledger *first = &((const saved_physics *)before)->ledger;
    const sg_ledger *second = &((const saved_physics *)after)->ledger;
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
        saved->allocator = saved->jolt.allocator = physics->allocator;
    }
    return saved;
}

void sg_physics_release(void *saved)
{
    saved_physics *kept = saved;
    const sage_allocator allocator = kept->allocator;
    sage_writer_free(&kept->jolt);
    sg_ledger_free(&kept->ledger, &allocator);
    sage_free(&allocator, kept);
}

sage_status sg_physics_save(void *user, void **saved, sage_error *error)
{
    sg_physics *physics = user;
    saved_physics *kept = open_saved(physics, saved);
    if (!kept) return sg_physics_no_memory(error);
    sg_physics_sweep(physics);
    const sg_ledger *from = &physics->ledger;
    sg_ledger *to = &kept->ledger;
    if (!SG_RESERVE_ZEROED(&kept->allocator, to->slots, from->slots.count) ||
        !SG_RESERVE_ZEROED(&kept->allocator, to->links, from->links.count) ||
        !SG_RESERVE_ZEROED(&kept->allocator, to->overlaps, from->overlaps.count) ||
        !SG_RESERVE_ZEROED(&kept->allocator, to->touches, from->touches.count) ||
        !sg_seam_save(physics->seam, &kept->jolt))
        return sg_physics_no_memory(error);
    SG_ASSIGN(to->slots, from->slots);
    SG_ASSIGN(to->links, from->links);
    SG_ASSIGN(to->overlaps, from->overlaps);
    SG_ASSIGN(to->touches, from->touches);
    to->loaded = from->loaded;
    kept->untrusted = physics->damaged;
    kept->points = physics->most_points;
    kept->indices = physics->most_indices;
    physics->saved_size = kept->jolt.size + to->slots.count * sizeof *to->slots.items +
                          to->links.count * sizeof *to->links.items +
                          (to->overlaps.count + to->touches.count) * sizeof(sg_pair);
    return SAGE_OK;
}

size_t sg_physics_saved_size(const sg_physics *physics)
{
    return physics->saved_size;
}

// ---- Restoring ----

sage_status sg_physics_prepare_restore(void *user, const void *saved, sage_error *error)
{
    sg_physics *physics = user;
    const saved_physics *kept = saved;
    if (!kept) return SAGE_OK;
    const sg_ledger *ledger = &kept->ledger;
    if (ledger->slots.count > physics->settings.max_bodies)
        return sage_error_set(error, SAGE_ERROR_LIMIT,
                              "the snapshot needs max_bodies of %zu, and here it is %" PRIu32,
                              ledger->slots.count, physics->settings.max_bodies);
    const bool ready = sg_seam_reserve(physics->seam, &kept->jolt) &&
                       sg_joints_reserve(physics, ledger->links.count) &&
                       sg_overlaps_reserve(physics, ledger->overlaps.count) &&
                       sg_touches_reserve(physics, ledger->touches.count) &&
                       SG_PHYSICS_RESERVE(physics, points, kept->points) &&
                       SG_PHYSICS_RESERVE(physics, indices, kept->indices);
    return ready ? SAGE_OK : sg_physics_no_memory(error);
}

static bool same_body(const sg_slot *a, const sg_slot *b)
{
    return a->entity == b->entity && a->sequence == b->sequence && a->settings == b->settings &&
           a->role == b->role;
}

// Frees each slot that the snapshot does not have as it is. The last goes first, because Jolt searches its
// free ids from the latest freed, and slots are filled again from the first.
static void clear_slots(sg_physics *physics, const sg_ledger *saved)
{
    sg_slot *slots = physics->ledger.slots.items;
    for (size_t i = physics->ledger.slots.count; i--;)
        if (slots[i].entity && (i >= saved->slots.count || !same_body(&slots[i], &saved->slots.items[i])))
            sg_slot_clear(physics, &slots[i]);
    for (size_t i = physics->ledger.slots.count; i < saved->slots.count; i++) slots[i] = (sg_slot){0};
    physics->ledger.slots.count = saved->slots.count;
}

static sage_status mismatched(sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_CORRUPT, "the snapshot's physics does not match its entities");
}

static bool has_owner(sage_sim *sim, const sg_slot *slot)
{
    const sage_behavior *behavior = slot->role == SG_CHARACTER ? &sage_character : &sage_body;
    return sage_entity_is_enabled(sage_sim_entity(sim, slot->entity),
                                  slot->role == SG_TRIGGER ? &sage_trigger : behavior);
}

static sage_status restore_saved(sg_physics *physics, sage_sim *sim, const saved_physics *saved,
                                 sage_error *error)
{
    const sg_ledger *from = &saved->ledger;
    sg_ledger *to = &physics->ledger;
    clear_slots(physics, from);
    for (size_t i = 0; i < from->slots.count; i++) {
        sg_slot *slot = &to->slots.items[i];
        const sg_slot *wanted = &from->slots.items[i];
        if (wanted->entity && !has_owner(sim, wanted)) return mismatched(error);
        if (wanted->entity && !slot->entity) {
            const sage_status status = sg_slot_revive(physics, sim, slot, wanted, error);
            if (status != SAGE_OK) return status;
            continue;
        }
        const uint32_t shape = slot->shape;
        *slot = *wanted;
        slot->shape = shape;
    }
    for (size_t i = 0; i < from->links.count; i++)
        if (!sg_joint_is_sound(physics, &from->links.items[i].joint)) return mismatched(error);
    sg_joints_assign(physics, &from->links);
    sg_overlaps_assign(physics, &from->overlaps);
    sg_touches_assign(physics, &from->touches);
    to->loaded = from->loaded;
    return sg_seam_restore(physics->seam, &saved->jolt) ? SAGE_OK : mismatched(error);
}

static sage_status load_all(sg_physics *physics, sage_sim *sim, const sage_behavior *behavior,
                            sage_error *error)
{
    SAGE_EACH (entity, sim, .behavior = behavior) {
        if (!sage_entity_is_enabled(entity, behavior)) continue;
        sage_error cause;
        const sage_status status = sg_slot_add(physics, entity, behavior == &sage_trigger, &cause);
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
    const sg_ledger empty = {.loaded = true};
    sg_joints_assign(physics, &empty.links);
    clear_slots(physics, &empty);
    sg_overlaps_assign(physics, &empty.overlaps);
    sg_touches_assign(physics, &empty.touches);
    physics->ledger.loaded = true;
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
    sg_physics_sweep(physics);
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

static void write_slot(sage_writer *writer, const sg_slot *slot)
{
    sage_write_varint(writer, slot->entity);
    sage_write_u8(writer, slot->sequence);
    if (!slot->entity) return;
    sage_write_u64(writer, slot->settings);
    write_words(writer, &slot->pose, POSE_WORDS);
    sage_write_varint(writer, slot->teleports);
    sage_write_u8(writer, slot->role);
    sage_write_u8(writer, slot->flags);
    if (slot->role != SG_TRIGGER) return;
    write_words(writer, &slot->tested.position, 3);
    sage_write_varint(writer, slot->tested.teleports);
    const bool travels = !sg_same_vector(slot->tested.travel, (sage_vec3){0});
    sage_write_u8(writer, (slot->tested.done ? TESTED : 0) | (travels ? TRAVELS : 0));
    if (travels) write_words(writer, &slot->tested.travel, 3);
}

static void read_slot(sage_reader *reader, sg_slot *slot)
{
    *slot = (sg_slot){.entity = sage_read_varint(reader)};
    slot->sequence = sage_read_u8(reader);
    if (!slot->entity) return;
    slot->settings = sage_read_u64(reader);
    read_words(reader, &slot->pose, POSE_WORDS);
    slot->teleports = (uint16_t)sage_read_varint(reader);
    slot->role = sage_read_u8(reader);
    slot->flags = sage_read_u8(reader);
    if (slot->role == SG_TRIGGER) {
        read_words(reader, &slot->tested.position, 3);
        slot->tested.teleports = (uint16_t)sage_read_varint(reader);
        const uint8_t flags = sage_read_u8(reader);
        slot->tested.done = flags & TESTED;
        if (flags & TRAVELS) read_words(reader, &slot->tested.travel, 3);
    }
    if (slot->role > SG_TRIGGER || !sage_transform_is_finite(&slot->pose) ||
        sg_check_vector("", slot->tested.position, NULL) != SAGE_OK ||
        !sage_vec3_is_finite(slot->tested.travel))
        reader->failed = true;
}

static void write_pairs(sage_writer *writer, const sg_pairs *pairs)
{
    sage_write_varint(writer, pairs->count);
    for (size_t i = 0; i < pairs->count; i++) {
        sage_write_varint(writer, pairs->items[i].first);
        sage_write_varint(writer, pairs->items[i].second);
    }
}

// This and read_ledger return false if there is no memory.
static bool read_pairs(sage_reader *reader, const sage_allocator *allocator, sg_pairs *pairs)
{
    const size_t count = sage_read_count(reader);
    if (!SG_RESERVE_ZEROED(allocator, *pairs, count)) return false;
    for (pairs->count = 0; pairs->count < count; pairs->count++) {
        sg_pair *pair = &pairs->items[pairs->count];
        pair->first = sage_read_varint(reader);
        pair->second = sage_read_varint(reader);
        if (pairs->count && sg_pair_order(pair - 1, pair) >= 0) reader->failed = true;
    }
    return true;
}

static bool read_ledger(sage_reader *reader, const sage_allocator *allocator, sg_ledger *ledger)
{
    ledger->loaded = sage_read_u8(reader) != 0;
    ledger->slots.count = ledger->links.count = 0;
    for (size_t left = sage_read_count(reader); left && !reader->failed; left--) {
        if (!SG_RESERVE_ZEROED(allocator, ledger->slots, ledger->slots.count + 1)) return false;
        read_slot(reader, &ledger->slots.items[ledger->slots.count++]);
    }
    for (size_t left = sage_read_count(reader); left && !reader->failed; left--) {
        if (!SG_RESERVE_ZEROED(allocator, ledger->links, ledger->links.count + 1)) return false;
        sg_link *link = &ledger->links.items[ledger->links.count++];
        link->entity = sage_read_varint(reader);
        read_words(reader, &link->joint, JOINT_WORDS);
        if (ledger->links.count > 1 && link[-1].entity >= link->entity) reader->failed = true;
    }
    return read_pairs(reader, allocator, &ledger->overlaps) &&
           read_pairs(reader, allocator, &ledger->touches);
}

sage_status sg_physics_write(const void *saved, sage_writer *writer, sage_error *error)
{
    const saved_physics *kept = saved;
    const sg_ledger *ledger = &kept->ledger;
    sage_write_u8(writer, FORMAT);
    sage_write_u8(writer, ledger->loaded);
    sage_write_varint(writer, ledger->slots.count);
    for (size_t i = 0; i < ledger->slots.count; i++) write_slot(writer, &ledger->slots.items[i]);
    sage_write_varint(writer, ledger->links.count);
    for (size_t i = 0; i < ledger->links.count; i++) {
        sage_write_varint(writer, ledger->links.items[i].entity);
        write_words(writer, &ledger->links.items[i].joint, JOINT_WORDS);
    }
    write_pairs(writer, &ledger->overlaps);
    write_pairs(writer, &ledger->touches);
    sage_write_u32(writer, (uint32_t)kept->jolt.size);
    sage_write_bytes(writer, kept->jolt.data, kept->jolt.size);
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
    if (!kept || !read_ledger(reader, &kept->allocator, &kept->ledger)) return sg_physics_no_memory(error);
    const uint32_t size = sage_read_u32(reader);
    const uint8_t *bytes = sage_read_bytes(reader, size);
    if (reader->failed || !sg_jolt_state_is_sound(physics, &kept->ledger, bytes, size))
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "the snapshot's physics is damaged");
    kept->untrusted = true;
    kept->jolt.size = 0;
    kept->jolt.failed = false;
    sage_write_bytes(&kept->jolt, bytes, size);
    return kept->jolt.failed ? sg_physics_no_memory(error) : SAGE_OK;
}
