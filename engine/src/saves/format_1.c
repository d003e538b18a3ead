// A format 1 save has only an id for each placement. A living entity is recognized by its saved state. Of a
// destroyed one nothing is left but its place in the order, and nothing says which fields play changed.
#include "saves/merge.h"
#include "saves/saves.h"
#include "util/text.h"

#include <string.h>

bool sg_is_level_file_class(const char *name)
{
    static const char *const names[] = {"LevelNode", "LevelBody", "LevelCompound", "LevelTrigger", NULL};
    return sg_tags_have(names, name);
}

// Describes either version by what such a save can show. `label` is that of a glTF object with a mesh.
static void describe(sg_identity *identity, const char *label, const char *name, const sage_node_state *node)
{
    if (label) name = label;
    sg_text_copy(identity->path, SAGE_NAME_SIZE, sg_name_is_made_up(name) ? "" : name);
    sg_text_copy(identity->mesh, sizeof identity->mesh, label ? "" : node->mesh);
    const sage_vec3 from_above = {node->position.x, 0, node->position.z};
    identity->place = sg_hash_by_name(&sage_type_of_sage_vec3, &node->position);
    identity->traits = sg_hash_by_name(&sage_type_of_sage_vec3, &from_above);
}

static void describe_level(const sg_save_merge *merge, sg_identities *view)
{
    size_t count;
    const sage_placement *placements = sage_scene_entities(merge->world->scene, &count);
    for (size_t i = 0; i < count; i++) {
        const sg_entity_record *record = &merge->world->start.entities.items[i].record;
        const sage_named_state *named = sg_record_state(record, &sage_named);
        const sage_node_state *node = sg_record_state(record, &sage_node);
        view->items[i] = merge->after.items[i];
        describe(&view->items[i], *view->items[i].mesh ? placements[i].label : NULL, named ? named->name : "",
                 node ? node : &(sage_node_state){0});
    }
}

typedef struct label_search {
    size_t cursor; // after the latest hit
    size_t budget; // of tries beyond the nearby ones, since a removed object would cost a try of every label
    char name[SAGE_MESH_KEY_SIZE];
} label_search;

static bool is_mesh_of(const char *mesh, const char *label, size_t index)
{
    char key[SAGE_MESH_KEY_SIZE];
    sg_placement_mesh_key(label, index, key);
    return strcmp(key, mesh) == 0;
}

// The name of the object that a placement's own mesh was made of, or NULL. A long name is in the key only as
// a hash, so the entity's name is tried, and then the level's labels.
static const char *label_of(const sg_save_merge *merge, const char *mesh, const char *name, size_t index,
                            label_search *search)
{
    enum { NEARBY = 32 };
    const char *mark = strrchr(mesh, '#'), *cut = strrchr(mesh, '~');
    sg_text_copy(search->name, mark ? (size_t)(mark - mesh) + 1 : 1, mesh);
    if (mark && is_mesh_of(mesh, search->name, index)) return search->name;
    if (cut && is_mesh_of(mesh, name, index)) return name;
    size_t count;
    const sage_placement *placements = sage_scene_entities(merge->world->scene, &count);
    for (size_t tried = 0; cut && tried < count && (tried < NEARBY || search->budget); tried++) {
        const size_t at = (search->cursor + tried) % count;
        const char *label = placements[at].label;
        search->budget -= tried >= NEARBY;
        if (!label || strncmp(label, mesh, (size_t)(cut - mesh)) != 0 || !is_mesh_of(mesh, label, index))
            continue;
        search->cursor = at + 1;
        return label;
    }
    return NULL;
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void describe_save(sg_save_merge *merge, sg_identities *view)
{
    label_search search = {.budget = 1000000};
    size_t at, index;
    const json_t *json;
    json_array_foreach (json_object_get(merge->save->root, "entities"), at, json) {
        if (!sg_table_get(&merge->before_by_id, sg_id_key(sg_save_id(json_object_get(json, "id"))), &index))
            continue;
        const json_t *state = json_object_get(json, "state"), *saved = json_object_get(state, sage_node.name);
        sage_node_state node = {0};
        const sage_field position = sg_whole_field(&sage_type_of_sage_vec3);
        if (json_object_get(saved, "position"))
            sg_value_from_json(&position, &node.position, json_object_get(saved, "position"), "",
                               &(sg_json_reading){0});
        sg_text_copy(node.mesh, sizeof node.mesh, text_at(saved, "mesh"));
        const char *name = text_at(json_object_get(state, sage_named.name), "name");
        const char *label = label_of(merge, node.mesh, name, index, &search);
        sg_identity *identity = &view->items[index];
        sg_text_copy(identity->class_name, sizeof identity->class_name, text_at(json, "class"));
        sg_text_copy(identity->chosen_id, sizeof identity->chosen_id, text_at(json, "chosen_id"));
        describe(identity, label, name, &node);
        if (label) memcpy(merge->before.items[index].mesh, node.mesh, sizeof node.mesh);
    }
}

// One that has no name, or that play could have renamed, is taken for the one as far from its neighbour.
static void pair_by_distance(const sg_save_merge *merge, sg_identities *before, sg_identities *after)
{
    for (size_t i = 0, expected = 0; i < before->count; i++, expected++) {
        const sg_identity *old = &before->items[i];
        const bool vague = !sg_identity_name(old) ||
                           !(sg_is_level_file_class(old->class_name) || *merge->before.items[i].mesh);
        if (before->partners[i]) {
            expected = before->partners[i] - 1;
        } else if (vague && expected < after->count && !after->partners[expected] &&
                   strcmp(old->class_name, after->items[expected].class_name) == 0) {
            sg_identities_pair(before, i, after, expected);
        }
    }
}

// How likely it is that a placement which the save does not show was there, and has been destroyed.
typedef enum likelihood { SCENERY, OF_THE_GAME, ONE_OF_MANY, HAS_ARRIVED } likelihood;

typedef struct guess {
    sg_identities *before, *after;
    likelihood *likelihoods;
    sg_table classes, chosen_ids; // that the save has
} guess;

static bool rate(const sg_save_merge *merge, guess *work)
{
    size_t index;
    const json_t *json;
    json_array_foreach (json_object_get(merge->save->root, "entities"), index, json) {
        if (!sg_table_put(&work->classes, merge->allocator, sage_hash_string(0, text_at(json, "class")), 0) ||
            !sg_table_put(&work->chosen_ids, merge->allocator,
                          sage_hash_string(0, text_at(json, "chosen_id")), 0))
            return false;
    }
    for (size_t i = 0; i < work->after->count; i++) {
        const sg_identity *identity = &work->after->items[i];
        const bool many = sg_table_get(&work->classes, sage_hash_string(0, identity->class_name), &index);
        work->likelihoods[i] = sg_is_level_file_class(identity->class_name) ? SCENERY
                               : many                                       ? ONE_OF_MANY
                                                                            : OF_THE_GAME;
        if (*identity->chosen_id &&
            sg_table_get(&work->chosen_ids, sage_hash_string(0, identity->chosen_id), &index))
            work->likelihoods[i] = HAS_ARRIVED;
    }
    return true;
}

typedef struct range {
    size_t first, end;
} range;

// Pairs the destroyed of one range with the likeliest unpaired of the other.
static void fill(const guess *work, range old, range fresh, likelihood least)
{
    for (int wanted = HAS_ARRIVED; wanted >= (int)least; wanted--) {
        for (size_t i = fresh.first; i < fresh.end; i++) {
            if (work->after->partners[i] || (int)work->likelihoods[i] != wanted) continue;
            while (old.first < old.end &&
                   (work->before->partners[old.first] || *work->before->items[old.first].class_name))
                old.first++;
            if (old.first == old.end) return;
            sg_identities_pair(work->before, old.first, work->after, i);
        }
    }
}

static range unpaired_from(const sg_identities *list, size_t first)
{
    range run = {first, first};
    while (run.end < list->count && !list->partners[run.end]) run.end++;
    return run;
}

// The destroyed are looked for after the neighbour that they followed, and then anywhere.
static void pair_destroyed(const guess *work)
{
    const sg_identities *before = work->before, *after = work->after;
    bool reordered = false;
    for (size_t first = 0, fresh = 0;;) {
        const range old = unpaired_from(before, first);
        fill(work, old, unpaired_from(after, fresh), SCENERY);
        if (old.end == before->count) break;
        reordered |= before->partners[old.end] < fresh;
        fresh = before->partners[old.end];
        first = old.end + 1;
    }
    fill(work, (range){0, before->count}, (range){0, after->count}, reordered ? SCENERY : ONE_OF_MANY);
}

static bool pair_views(sg_save_merge *merge, sg_identities *before, sg_identities *after)
{
    static const unsigned sure[] = {SG_BY_CHOSEN_ID,
                                    SG_BY_NAME | SG_BY_CLASS | SG_BY_PLACE,
                                    SG_BY_NAME | SG_BY_CLASS | SG_BY_TRAITS,
                                    SG_BY_NAME | SG_BY_CLASS,
                                    SG_BY_NAME,
                                    SG_BY_CLASS | SG_BY_PLACE,
                                    SG_BY_NO_NAME | SG_BY_CLASS | SG_BY_TRAITS,
                                    0};
    static const unsigned likely[] = {SG_BY_NO_NAME | SG_BY_CLASS | SG_BY_MESH, 0};
    if (!sg_identities_pair_by(before, after, sure, merge->allocator)) return false;
    pair_by_distance(merge, before, after);
    guess work = {.before = before, .after = after};
    work.likelihoods =
        sg_arena_allocate(&merge->arena, merge->allocator, after->count + 1, sizeof(likelihood));
    const bool good = work.likelihoods && sg_identities_pair_by(before, after, likely, merge->allocator) &&
                      rate(merge, &work);
    if (good) pair_destroyed(&work);
    sg_table_free(&work.classes, merge->allocator);
    sg_table_free(&work.chosen_ids, merge->allocator);
    return good;
}

bool sg_save_merge_pair_format_1(sg_save_merge *merge)
{
    sg_save_warn(
        merge->engine, merge->save,
        "the level has changed, and a format 1 save does not say what play changed, so most entities "
        "keep their saved state");
    sg_identities before, after;
    if (!sg_identities_create(&before, merge->before.count, &merge->arena, merge->allocator) ||
        !sg_identities_create(&after, merge->world->placed_count, &merge->arena, merge->allocator))
        return false;
    // The two views share the real lists' pairs.
    before.partners = merge->before.partners;
    after.partners = merge->after.partners;
    describe_level(merge, &after);
    describe_save(merge, &before);
    // Release 1.0 forgot every placement's id once it had loaded a save into a changed level. Any placement
    // may then be among the saved entities, so none is added.
    if (before.count && !merge->before_by_id.count) {
        for (size_t i = 0; i < after.count; i++) sg_identities_pair(&before, 0, &after, i);
        return true;
    }
    return pair_views(merge, &before, &after);
}
