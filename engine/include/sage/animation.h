// Playing a model's clips, and attaching entities to its bones. What plays, and how far it has got, is
// entity state, so it rolls back and replays with the rest.
#ifndef SAGE_ANIMATION_H
#define SAGE_ANIMATION_H

#include <sage/node.h>

SAGE_BEGIN_DECLS

// A clip that is fading out.
typedef struct sage_fading_clip {
    char clip[SAGE_NAME_SIZE]; // empty for the rest pose
    float time, speed;
    float weight; // zero if this place is free
    bool once;
} sage_fading_clip;

// "animator": poses the mesh of the entity's node with a clip from that mesh's file.
typedef struct sage_animator_state {
    char clip[SAGE_NAME_SIZE]; // empty for the rest pose
    float time;                // seconds into it
    float speed;               // zero holds it, and a negative one plays it backwards
    bool once;                 // stops at the end, where otherwise it loops
    bool finished;
    float fade_left; // seconds until this clip is all that shows
    sage_fading_clip fading[2];
    uint8_t slowing; // kept by sage_animator_play, to tell a speed that fades to zero from one left out
} sage_animator_state;
SAGE_API extern const sage_behavior sage_animator;

// "animation:finished", broadcast by the entity when a clip that plays once reaches its end.
typedef struct sage_finished_clip {
    char clip[SAGE_NAME_SIZE];
} sage_finished_clip;
typedef sage_finished_clip sage_animation_finished_payload;
SAGE_API extern const sage_event_type sage_animation_finished;

// What sage_animator_play takes.
typedef struct sage_play_desc {
    const char *clip; // NULL or "" for the rest pose
    float speed;      // zero means 1, unless the steps before have slowed this clip toward it
    float fade;       // seconds of cross-fade from what shows now
    bool once;
    bool restart; // without it, asking for the current clip only changes `speed` and `once`
} sage_play_desc;

// Plays a clip. Also the operation "play". Fails with NOT_FOUND for the entity, its animator or the clip, or
// INVALID.
SAGE_API sage_status sage_animator_play(sage_entity entity, const sage_play_desc *desc);

// Where a bone, or any other node of the entity's model, is in the world as the animator poses it now.
// Fails with NOT_FOUND.
SAGE_API sage_status sage_node_bone(sage_entity entity, const char *bone, sage_transform *transform);

// "socket": keeps the entity's node on a bone of its parent. It is placed after each step's updates.
typedef struct sage_socket_state {
    char bone[SAGE_NAME_SIZE]; // empty leaves the node alone
    sage_transform offset;     // inside the bone
} sage_socket_state;
SAGE_API extern const sage_behavior sage_socket;

// Attaches an entity that has a socket, and places it at once. Fails with NOT_FOUND for the socket or the
// bone, or as sage_node_attach does.
SAGE_API sage_status sage_socket_attach(sage_entity child, sage_entity parent, const char *bone);

SAGE_END_DECLS

#endif
