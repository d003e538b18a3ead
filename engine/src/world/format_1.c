// Every struct of the engine that a format 1 snapshot or recording can hold, with the fields and defaults of
// release 1.0. This describes files that exist, so it never changes: a new field is simply not listed.
#include "world/format_1.h"

// clang-format off
#define DEFAULTS(...) ((const sg_format_1_default[]){__VA_ARGS__, {0}})
#define FLOAT(path, value) {path, &(const float){value}}
#define BITS(path, value) {path, &(const uint32_t){value}}
#define ON(path) {path, &(const bool){true}}
// clang-format on

static const sg_format_1_struct structs[] = {
    // Behaviors.
    {"sage_node_state",
     "position rotation scale tint outline glow hidden no_shadow teleports mesh:32 parent first_child "
     "next_sibling previous_sibling",
     DEFAULTS(FLOAT("rotation.w", 1), FLOAT("scale.x", 1), FLOAT("scale.y", 1), FLOAT("scale.z", 1),
              BITS("tint", 0xFFFFFFFF), FLOAT("glow", 1))},
    {"sage_animator_state", "clip:64 time speed once finished fade_left fading[2]",
     DEFAULTS(FLOAT("speed", 1))},
    {"sage_socket_state", "bone:64 offset",
     DEFAULTS(FLOAT("offset.rotation.w", 1), FLOAT("offset.scale.x", 1), FLOAT("offset.scale.y", 1),
              FLOAT("offset.scale.z", 1))},
    {"sage_sound_state",
     "path:256 channel:32 volume pitch min_distance max_distance fade priority playing loop stream",
     DEFAULTS(FLOAT("volume", 1), FLOAT("pitch", 1), ON("playing"), ON("loop"))},
    {"sage_compound_state", "count parts[64]", NULL},
    {"sage_body_state",
     "shape motion mass friction restitution linear_damping angular_damping gravity_scale layers mask "
     "continuous fixed_rotation never_sleeps report_collisions asleep velocity angular_velocity force torque",
     DEFAULTS(FLOAT("mass", 1), FLOAT("friction", 0.5F), FLOAT("linear_damping", 0.05F),
              FLOAT("angular_damping", 0.05F), FLOAT("gravity_scale", 1), BITS("layers", 1),
              BITS("mask", 0x7FFF))},
    {"sage_character_state",
     "radius height feet mass strength max_slope step_height gravity_scale layers mask report_collisions "
     "walk jump velocity drift grounded ground ground_normal",
     DEFAULTS(FLOAT("radius", 0.35F), FLOAT("height", 1.8F), FLOAT("mass", 70), FLOAT("strength", 500),
              FLOAT("max_slope", 0x1.becde6p-1F), FLOAT("step_height", 0.35F), FLOAT("gravity_scale", 1),
              BITS("layers", 1), BITS("mask", 0x7FFF))},
    {"sage_trigger_state", "name:64 shape mask count", DEFAULTS(BITS("mask", 0x7FFF))},
    {"sage_joint_state",
     "kind body other anchor axis other_anchor limited min max motor target strength friction collide "
     "position tied tied_anchor tied_rotation tied_length",
     DEFAULTS(FLOAT("axis.y", 1))},

    // Arguments of operations.
    {"sg_play", "clip:64 speed fade once restart", NULL},
    {"sage_push", "amount point", NULL},

    // Payloads.
    {"sage_replay_failure", "message:512", NULL},
    {"sage_level_news", "name:512 progress", NULL},
    {"sage_level_failure", "name:512 message:512", NULL},
    {"sage_level_request", "name:512 spawn_point:64", NULL},
    {"sage_asset_report", "path:256 progress message:512", NULL},
    {"sage_device_change", "device player", NULL},
    {"sage_gamepad_change", "gamepad player connected", NULL},
    {"sage_capture", "binding control:32 conflicts", NULL},
    {"sage_sound_request",
     "path:256 channel:32 volume pitch fade_in min_distance max_distance priority position positional "
     "follows stream tick",
     NULL},
    {"sage_save_news", "slot:64 message:512 status warnings", NULL},
    {"sage_trigger_overlap", "trigger other name:64", NULL},
    {"sage_collision", "entity other collider point normal speed", NULL},
    {"sage_finished_clip", "clip:64", NULL},

    // What those are made of, and what a game's own structs may hold.
    {"sage_transform", "position rotation scale", NULL},
    {"sage_shape", "kind size center rotation geometry", NULL},
    {"sage_fading_clip", "clip:64 time speed weight once", NULL},
    {"sage_lens", "fov_y ortho_height near_plane far_plane", NULL},
    {"sage_rig", "kind target:64 offset yaw pitch distance lag clearance turn_with_target lens held:64",
     NULL},
    {"sage_light", "kind position direction color intensity range inner_angle outer_angle", NULL},
    {"sage_sun", "direction color intensity", NULL},
    {"sage_sky", "zenith horizon ground intensity clouds stars", NULL},
    {"sage_fog", "density start height height_falloff color", NULL},
    {"sage_environment", "sun sky fog ambient shadow_distance", NULL},
    {"sage_post_processing",
     "antialiasing tone_mapping exposure bloom bloom_threshold ambient_occlusion occlusion_radius saturation "
     "vignette outline_width",
     NULL},
    {"sage_look", "environment post_processing", NULL},
    {0},
};

static const sg_format_1_subscription subscriptions[] = {
    {"sage:contact:begin", "collision:begin"},
    {"sage:contact:end", "collision:end"},
    {"sage:contact:*", "collision:*"},
    {"sage:overlap:begin", "trigger:enter"},
    {"sage:overlap:end", "trigger:exit"},
    {"sage:overlap:*", "trigger:*"},
    {0},
};

const sg_format_1 sg_engine_format_1 = {structs, subscriptions, "world"};
