// Brings a save's entities into a level that has been edited since. A save says which fields play changed, by
// listing what they started as. Those stay, and the rest are taken from the start of the level as it is now.
#ifndef SG_SAVE_MERGE_H
#define SG_SAVE_MERGE_H

#include "saves/changes.h"
#include "saves/rerun.h"
#include "saves/systems.h"
#include "world/carried.h"
#include "world/identity.h"

typedef struct sg_saved_entity {
    sg_entity_record record; // with every state of its class, in the merge's arena
    const json_t *json;      // NULL for offspring that the level has gained
    size_t start;            // its index in the level's start plus one, or zero
    bool removed;            // from the level
    bool despawns;           // it is removed, once restored. Of any other removed one only the node was read

    const sg_entity_record *fresh; // what it follows, or NULL
    json_t *kept;                  // has the fields that stay as saved, by behavior; owned
    bool falls;                    // it was saved as a dynamic body or a character
    bool moved;                    // by the level
    bool reparented;               // by the level; it is a root until the new placements are in
} sg_saved_entity;

typedef struct sg_save_merge {
    sage_engine *engine;
    sg_world *world;
    const sage_allocator *allocator;
    sg_save *save;
    sg_arena arena;
    bool edited; // otherwise the save loads exactly as it is

    sg_carried *carried; // or NULL
    sg_rerun rerun;
    sg_identities before, after;
    sg_table before_by_id;
    sage_id *placed; // what becomes of the world's list
    bool *pending;   // for each of `after`: it is yet to be spawned

    SG_ARRAY(sg_saved_entity) entities;
    sg_table by_id, by_chosen_id;
    SG_ARRAY(sage_id) free_ids;
    SG_ARRAY(sage_event) events; // that wait, with their payloads and names in the arena
    sg_saved_systems systems;
    SG_ARRAY(char) scratch;
} sg_save_merge;

// ---- merge.c ----

// Pairs the save's placements with the level's.
sage_status sg_save_merge_begin(sg_save_merge *merge, sage_error *error);
// Says what an entity of the save is to the level, given its id. Returns the class to read it as.
const char *sg_save_merge_classify(const sg_save_merge *merge, sg_saved_entity *entity);
// Once the entities and free ids have been read. False if out of memory, as are all the bools below.
bool sg_save_merge_entities(sg_save_merge *merge);
void sg_save_merge_end(sg_save_merge *merge, bool loaded);
// NULL if there is none.
sg_saved_entity *sg_save_merge_find(const sg_save_merge *merge, sage_id id);
// The entity that stands for one of the level's start, or zero.
sage_id sg_save_merge_id_of(const sg_save_merge *merge, size_t start);

// ---- follow.c ----

// A field that play did not change, with the value that the level gives it.
typedef struct sg_followed {
    const sage_behavior *behavior;
    size_t offset, size;
    void *value;
    bool has_id;
} sg_followed;
typedef bool sg_follower(void *user, const sg_followed *field);

// Calls `follow` for each such field except a node's transform and hierarchy links, until it returns false.
bool sg_save_merge_each_followed(sg_save_merge *merge, const sg_saved_entity *entity, sg_follower *follow,
                                 void *user);
bool sg_save_merge_choose_kept(sg_save_merge *merge, sg_saved_entity *entity);
bool sg_save_merge_follow(sg_save_merge *merge, sg_saved_entity *entity);
// The same for the described state of a system, if it has any.
bool sg_save_merge_follow_system(sg_save_merge *merge, const sage_system *system, void *state);
// Whether a field stays as saved.
bool sg_save_merge_keeps(const sg_saved_entity *entity, const sage_behavior *behavior, const char *field);

// ---- extras.c ----

bool sg_save_merge_extras(sg_save_merge *merge, sg_saved_entity *entity);

// ---- poses.c ----

// Takes nodes from parents that are no longer theirs, before any field follows the level.
void sg_save_merge_detach(sg_save_merge *merge);
// Gives a node the level's transform, where play has not changed it.
void sg_save_merge_move(sg_save_merge *merge, sg_saved_entity *entity);
// Once all are moved: wakes a body, and unties a joint whose body the level moved.
void sg_save_merge_settle_physics(sg_save_merge *merge, sg_saved_entity *entity);
// In the restored world: puts a `reparented` node under its new parent.
sage_status sg_save_merge_attach(const sg_save_merge *merge, const sg_saved_entity *entity,
                                 sage_error *error);

// ---- references.c ----

// Points the saved ids, mesh names and geometry keys at what the level has now.
bool sg_save_merge_references(sg_save_merge *merge);

// ---- additions.c ----

// In the restored world: despawns the removed placements, and spawns the new ones.
sage_status sg_save_merge_add(sg_save_merge *merge, sage_error *error);

// ---- format_1.c: saves that hold only the id of each placement ----

bool sg_save_merge_pair_format_1(sg_save_merge *merge);
// Whether it is a class that level files give to objects with none.
bool sg_is_level_file_class(const char *name);

// ---- format_1_fields.c ----

// Takes out of `kept` what such a save shows to be the level's.
bool sg_save_merge_relax_format_1(sg_save_merge *merge, sg_saved_entity *entity);

#endif
