// Cameras. They belong to the picture: moving one never changes the simulation.
#ifndef SAGE_CAMERA_H
#define SAGE_CAMERA_H

#include <sage/transform.h>

SAGE_BEGIN_DECLS

// What a camera sees of what is before it.
typedef struct sage_lens {
    float fov_y;                 // radians; zero is 1, about 57 degrees
    float ortho_height;          // metres; above zero makes the camera orthographic
    float near_plane, far_plane; // zero is 0.1 and 1000
} sage_lens;

// It looks along -Z, with Y up.
typedef struct sage_camera {
    sage_vec3 position;
    sage_quat rotation;
    sage_lens lens;
} sage_camera;

// Where a rig puts the camera.
typedef enum sage_rig_kind {
    SAGE_RIG_SCENE,        // the scene's camera called `target`, or its first, or a view of the whole scene
    SAGE_RIG_FIXED,        // at the pivot
    SAGE_RIG_FOLLOW,       // `distance` behind the pivot, and nearer when the level is in the way
    SAGE_RIG_FIRST_PERSON, // at the pivot, and the target is not drawn
    SAGE_RIG_ORBIT,        // `distance` behind the pivot, through walls
} sage_rig_kind;

// How the engine places its camera each frame.
typedef struct sage_rig {
    sage_rig_kind kind;
    char target[SAGE_NAME_SIZE]; // an entity's chosen id, tag, name or class, tried in that order
    sage_vec3 offset;            // the pivot: from the target, or from the origin if `target` is empty
    float yaw, pitch;            // radians; zero looks along -Z, and a negative pitch looks down
    float distance;              // zero is 5 metres
    float lag;                   // seconds the pivot takes to make up two thirds of a gap; zero is rigid
    float clearance;             // kept from walls; zero is 0.25 metres
    bool turn_with_target;       // adds the target's yaw
    sage_lens lens;
    // An entity, named as `target` is, that is drawn in the camera's hands: its node's own position and
    // rotation count from the camera, and its children follow. The simulation sees it where it was.
    char held[SAGE_NAME_SIZE];
} sage_rig;
SAGE_API extern const sage_type sage_type_of_sage_lens, sage_type_of_sage_rig_kind, sage_type_of_sage_rig;

// Fails with INVALID, naming the field, for a number that is not finite or out of range.
SAGE_API sage_status sage_rig_check(const sage_rig *rig, sage_error *error);

// The ray through a point of a screen of this size. (0, 0) is the top left corner. Its direction has
// length one, and it is as long as the lens sees.
SAGE_API sage_ray sage_camera_ray_at(const sage_camera *camera, sage_vec2 size, sage_vec2 point);
// Where a point of the world is on that screen. False if it is behind the camera.
SAGE_API bool sage_camera_project(const sage_camera *camera, sage_vec2 size, sage_vec3 world,
                                  sage_vec2 *point);

SAGE_END_DECLS

#endif
