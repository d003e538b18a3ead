#include "assets/model.h"

#include <sage/internal/draw_list.h>

#include <limits.h>
#include <string.h>
#include <xxhash.h>

static bool size_is_allowed(uint32_t width, uint32_t height, sage_error *error)
{
    if (width <= SAGE_MAX_PICTURE_SIZE && height <= SAGE_MAX_PICTURE_SIZE) return true;
    sage_error_set(error, SAGE_ERROR_LIMIT, "a picture is %u x %u, and a side can be at most %d pixels",
                   width, height, SAGE_MAX_PICTURE_SIZE);
    return false;
}

sage_picture *sage_picture_create(uint32_t width, uint32_t height, const uint8_t *rgba,
                                  const sage_allocator *allocator, sage_error *error)
{
    if (!rgba || !width || !height) {
        sage_error_set(error, SAGE_ERROR_INVALID, "a picture needs a width, a height and pixels");
        return NULL;
    }
    if (!size_is_allowed(width, height, error)) return NULL;
    const size_t size = (size_t)width * height * 4;
    sage_picture *picture = sage_reallocate(allocator, NULL, 1, sizeof *picture + size);
    if (!picture) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for a picture of %u x %u", width, height);
        return NULL;
    }
    *picture = (sage_picture){
        .width = width,
        .height = height,
        .rgba = memcpy(picture + 1, rgba, size),
        .hash = XXH3_64bits_withSeed(rgba, size, width),
        .allocator = allocator ? *allocator : (sage_allocator){0},
    };
    return picture;
}

sage_picture *sage_picture_create_decoded(const void *bytes, size_t size, const sage_allocator *allocator,
                                          sage_error *error)
{
    sage_image image = {.name = "picture", .bytes = bytes, .size = bytes && size <= INT_MAX ? size : 0};
    if (sg_image_measure(&image, error)) return NULL;
    uint8_t *rgba = sg_image_decode(&image, allocator, error);
    if (!rgba) return NULL;
    sage_picture *picture = sage_picture_create(image.width, image.height, rgba, allocator, error);
    sage_free(allocator, rgba);
    return picture;
}

sage_vec2 sage_picture_size(const sage_picture *picture)
{
    return (sage_vec2){(float)picture->width, (float)picture->height};
}

void sage_picture_destroy(sage_picture *picture)
{
    if (!picture) return;
    const sage_allocator allocator = picture->allocator;
    sage_free(&allocator, picture);
}
