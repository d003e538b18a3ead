#include <sage/declare.h>
#include <sage/look.h>

#include <stdio.h>
#include <string.h>

SAGE_ENUM(sage_light_kind, SAGE_CALLED(SAGE_LIGHT_POINT, "point"), SAGE_CALLED(SAGE_LIGHT_SPOT, "spot"),
          SAGE_CALLED(SAGE_LIGHT_DIRECTIONAL, "directional"));
SAGE_STRUCT(sage_light, SAGE_TYPED(kind, sage_light_kind), position, direction, color, intensity, range,
            inner_angle, outer_angle);

static SAGE_STRUCT(sage_sun, direction, color, intensity);
static SAGE_STRUCT(sage_sky, zenith, horizon, ground, intensity, clouds, stars);
static SAGE_STRUCT(sage_fog, density, start, height, height_falloff, color);
SAGE_STRUCT(sage_environment, SAGE_TYPED(sun, sage_sun), SAGE_TYPED(sky, sage_sky), SAGE_TYPED(fog, sage_fog),
            ambient, shadow_distance);

static SAGE_ENUM(sage_tone_mapping, SAGE_CALLED(SAGE_TONE_NEUTRAL, "neutral"),
                 SAGE_CALLED(SAGE_TONE_FILMIC, "filmic"), SAGE_CALLED(SAGE_TONE_NONE, "none"));
static SAGE_ENUM(sage_antialiasing, SAGE_CALLED(SAGE_ANTIALIASING_MSAA, "msaa"),
                 SAGE_CALLED(SAGE_ANTIALIASING_FXAA, "fxaa"), SAGE_CALLED(SAGE_ANTIALIASING_NONE, "none"));
SAGE_STRUCT(sage_post_processing, SAGE_TYPED(antialiasing, sage_antialiasing),
            SAGE_TYPED(tone_mapping, sage_tone_mapping), exposure, bloom, bloom_threshold, ambient_occlusion,
            occlusion_radius, saturation, vignette, outline_width);

SAGE_STRUCT(sage_look, SAGE_TYPED(environment, sage_environment),
            SAGE_TYPED(post_processing, sage_post_processing));

sage_look sage_look_default(void)
{
    const sage_environment environment = {
        .sun = {.direction = {-0.62F, -0.7F, -0.3F}, .color = {1.0F, 0.9F, 0.74F}, .intensity = 3},
        .sky = {.zenith = {0.17F, 0.34F, 0.7F},
                .horizon = {0.68F, 0.74F, 0.8F},
                .ground = {0.2F, 0.19F, 0.18F},
                .intensity = 1,
                .clouds = 0.35F},
        .ambient = 0.75F,
        .shadow_distance = 60,
    };
    const sage_post_processing post_processing = {
        .exposure = 1,
        .bloom = 0.5F,
        .bloom_threshold = 1.2F,
        .ambient_occlusion = 1,
        .occlusion_radius = 0.7F,
        .saturation = 1,
        .outline_width = 3,
    };
    return (sage_look){environment, post_processing};
}

static sage_status check_numbers(const sage_type *type, const char *value, const char *path, bool any_sign,
                                 sage_error *error)
{
    if (type->kind == SAGE_KIND_F32) {
        float number = 0;
        memcpy(&number, value, sizeof number);
        if (isfinite(number) && (any_sign || number >= 0)) return SAGE_OK;
        return sage_error_set(error, SAGE_ERROR_INVALID, "%s is %g, and must be a finite number%s", path,
                              (double)number, any_sign ? "" : ", zero or more");
    }
    for (const sage_field *field = type->fields; field && field->name; field++) {
        char inner[4 * SAGE_NAME_SIZE];
        snprintf(inner, sizeof inner, "%s%s%s", path, *path ? "." : "", field->name);
        const bool is_signed = strcmp(field->name, "direction") == 0 || strcmp(field->name, "height") == 0;
        const sage_status status =
            check_numbers(field->type, value + field->offset, inner, any_sign || is_signed, error);
        if (status != SAGE_OK) return status;
    }
    return SAGE_OK;
}

sage_status sage_look_check(const sage_look *look, sage_error *error)
{
    return check_numbers(&sage_type_of_sage_look, (const char *)look, "", false, error);
}
