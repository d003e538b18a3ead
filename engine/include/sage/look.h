// How a level is lit and finished: sun, sky, fog, lights and post-processing. Colours here are linear, as
// in glTF and Blender. None of it affects the simulation.
#ifndef SAGE_LOOK_H
#define SAGE_LOOK_H

#include <sage/types.h>

SAGE_BEGIN_DECLS

// glTF's lux and candela, divided by this, are a sage_light's intensity. It is Blender's factor.
#define SAGE_LUMENS_PER_WATT 683.0F

// The shape of what a light reaches.
typedef enum sage_light_kind { SAGE_LIGHT_POINT, SAGE_LIGHT_SPOT, SAGE_LIGHT_DIRECTIONAL } sage_light_kind;

// A light in world space. The first directional one is the sun, and casts the shadows.
typedef struct sage_light {
    sage_light_kind kind;
    sage_vec3 position;
    sage_vec3 direction; // the way it shines; zero is straight down
    sage_vec3 color;     // zero is white
    float intensity;     // 3 is daylight; a point or spot light gives this much at one metre
    float range;         // where it has faded to nothing; zero is where it becomes too dim to see
    float inner_angle;   // a spot's full strength, in radians from its axis
    float outer_angle;   // a spot's edge; zero is a quarter of pi
} sage_light;

// The sun of a level that has no directional light.
typedef struct sage_sun {
    sage_vec3 direction; // the way it shines
    sage_vec3 color;
    float intensity; // zero for no sun
} sage_sun;

// A gradient that is the background, the ambient light and what surfaces reflect.
typedef struct sage_sky {
    sage_vec3 zenith, horizon, ground;
    float intensity;
    float clouds; // the share of the sky they cover, 0 to 1
    float stars;  // their brightness
} sage_sky;

// Far things, and the sky near the horizon, fade into it.
typedef struct sage_fog {
    float density;        // per metre; zero for no fog
    float start;          // metres from the camera that stay clear
    float height;         // the Y at which the density is as given
    float height_falloff; // how fast it thins above that, per metre; zero for even fog
    sage_vec3 color;      // zero for the horizon's colour
} sage_fog;

// The light and air of a level.
typedef struct sage_environment {
    sage_sun sun;
    sage_sky sky;
    sage_fog fog;
    float ambient;         // scales the light that the sky casts
    float shadow_distance; // metres from the camera; zero for no shadows
} sage_environment;

// How light too bright for the screen is brought into its range.
typedef enum sage_tone_mapping {
    SAGE_TONE_NEUTRAL, // keeps material colours, and rolls off only highlights
    SAGE_TONE_FILMIC,  // more contrast, and bright colours burn to white
    SAGE_TONE_NONE,    // clips, like Blender's Standard view
} sage_tone_mapping;

// How edges are smoothed.
typedef enum sage_antialiasing {
    SAGE_ANTIALIASING_MSAA, // FXAA where the renderer's quality is below high
    SAGE_ANTIALIASING_FXAA,
    SAGE_ANTIALIASING_NONE,
} sage_antialiasing;

// What is done to the picture once the scene is drawn.
typedef struct sage_post_processing {
    sage_antialiasing antialiasing;
    sage_tone_mapping tone_mapping;
    float exposure;          // multiplies the light
    float bloom;             // strength; zero for none
    float bloom_threshold;   // brightness above which things glow
    float ambient_occlusion; // strength; zero for none
    float occlusion_radius;  // metres
    float saturation;        // 1 leaves colours alone
    float vignette;          // darkens the corners, 0 to 1
    float outline_width;     // pixels
} sage_post_processing;

// Zero is meaningful in most fields, so start from sage_look_default and change what you need.
typedef struct sage_look {
    sage_environment environment;
    sage_post_processing post_processing;
} sage_look;

// An afternoon sun, a blue sky, shadows and light bloom.
SAGE_API sage_look sage_look_default(void);
// Fails, naming the field, if a number is not finite or is negative where that makes no sense.
SAGE_API sage_status sage_look_check(const sage_look *look, sage_error *error);

// Field tables, for reading these from files.
SAGE_API extern const sage_type sage_type_of_sage_light, sage_type_of_sage_light_kind,
    sage_type_of_sage_environment, sage_type_of_sage_post_processing, sage_type_of_sage_look;

SAGE_END_DECLS

#endif
