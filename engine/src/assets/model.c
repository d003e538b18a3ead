#include "assets/model.h"

#include <sage/bytes.h>

#include <stb_image.h>
#include <string.h>

sg_model *sg_model_create(const char *path, const sage_allocator *allocator)
{
    sg_model *model = sage_allocate(allocator, 1, sizeof *model);
    if (!model) return NULL;
    atomic_init(&model->references, 1);
    if (allocator) model->allocator = *allocator;
    model->view.path = sg_arena_text(&model->arena, &model->allocator, path);
    if (model->view.path) return model;
    sage_model_release(&model->view);
    return NULL;
}

const sage_model *sage_model_retain(const sage_model *model)
{
    if (model) atomic_fetch_add(&((sg_model *)model)->references, 1);
    return model;
}

void sage_model_release(const sage_model *model)
{
    sg_model *whole = (sg_model *)model;
    if (!whole || atomic_fetch_sub(&whole->references, 1) != 1) return;
    const sage_allocator allocator = whole->allocator;
    sg_arena_free(&whole->arena, &allocator);
    sage_free(&allocator, whole);
}

// The slot that holds the name, or the empty one where it belongs.
static uint32_t *name_slot(const sg_model *model, const char *name)
{
    for (uint64_t probe = sage_hash_string(0, name);; probe++) {
        uint32_t *slot = &model->name_slots[probe & (model->name_slot_count - 1)];
        if (*slot == SAGE_NO_INDEX || strcmp(model->view.nodes[*slot].name, name) == 0) return slot;
    }
}

bool sg_model_begin_index(sg_model *model)
{
    sage_model *view = &model->view;
    model->name_slot_count = 2;
    while (model->name_slot_count < 2 * (size_t)view->node_count) model->name_slot_count *= 2;
    model->name_slots =
        sg_arena_allocate(&model->arena, &model->allocator, model->name_slot_count, sizeof(uint32_t));
    if (!model->name_slots) return false;
    memset(model->name_slots, 0xFF, model->name_slot_count * sizeof(uint32_t));

    view->bounds = sage_bounds_empty();
    return true;
}

void sg_model_index_node(sg_model *model, uint32_t index)
{
    sage_model *view = &model->view;
    const sage_model_node *node = &view->nodes[index];
    uint32_t *slot = name_slot(model, node->name);
    if (*slot == SAGE_NO_INDEX) *slot = index;
    if (!node->mesh || index >= view->scene_node_count) return;
    view->triangle_count += node->mesh->triangle_count;
    view->bounds = sage_bounds_union(view->bounds, sage_bounds_transform(node->mesh->bounds, &node->world));
}

bool sg_model_finish(sg_model *model)
{
    if (!sg_model_begin_index(model)) return false;
    for (uint32_t i = 0; i < model->view.node_count; i++) sg_model_index_node(model, i);
    return true;
}

uint32_t sage_model_find_node(const sage_model *model, const char *name)
{
    return *name_slot((const sg_model *)model, name);
}

uint32_t sage_model_find_clip(const sage_model *model, const char *name)
{
    for (uint32_t i = 0; i < model->clip_count; i++)
        if (strcmp(model->clips[i].name, name) == 0) return i;
    return SAGE_NO_INDEX;
}

sg_material sg_material_default(void)
{
    sg_material material = {.name = "",
                            .base_color = {0.8F, 0.8F, 0.8F, 1},
                            .roughness = 0.5F,
                            .normal_scale = 1,
                            .occlusion_strength = 1,
                            .alpha_cutoff = 0.5F};
    for (size_t i = 0; i < SG_MAP_COUNT; i++)
        material.maps[i] = (sg_texture){.uv_u = {1, 0, 0}, .uv_v = {0, 1, 0}};
    return material;
}

static bool starts_with(const sage_image *image, const char *signature)
{
    return image->size >= strlen(signature) && memcmp(image->bytes, signature, strlen(signature)) == 0;
}

// A PNG's width is at byte 16, and its height at 20.
static uint32_t png_side(const sage_image *image, size_t at)
{
    if (image->size < 24 || !starts_with(image, "\x89PNG\r\n\x1A\n")) return 0;
    const uint8_t *bytes = (const uint8_t *)image->bytes + at;
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

sage_status sg_image_measure(sage_image *image, sage_error *error)
{
    if (!starts_with(image, "\x89PNG") && !starts_with(image, "\xFF\xD8"))
        return sage_error_set(error, SAGE_ERROR_UNSUPPORTED, "it is not a PNG or JPEG image");
    int w = 0, h = 0;
    const bool read = stbi_info_from_memory(image->bytes, (int)image->size, &w, &h, NULL);
    // stb gives up on a PNG of more than a gigabyte, and does not say why.
    const uint32_t width = read ? (uint32_t)w : png_side(image, 16);
    const uint32_t height = read ? (uint32_t)h : png_side(image, 20);
    if (width > SAGE_MAX_IMAGE_SIZE || height > SAGE_MAX_IMAGE_SIZE)
        return sage_error_set(error, SAGE_ERROR_LIMIT,
                              "the image is %u x %u pixels, and the limit is %d a side", width, height,
                              SAGE_MAX_IMAGE_SIZE);
    if (!read) return sage_error_set(error, SAGE_ERROR_CORRUPT, "the image's header is damaged");
    image->width = width;
    image->height = height;
    return SAGE_OK;
}

uint8_t *sg_image_decode(const sage_image *image, const sage_allocator *allocator, sage_error *error)
{
    int width = 0, height = 0;
    uint8_t *decoded = stbi_load_from_memory(image->bytes, (int)image->size, &width, &height, NULL, 4);
    if (!decoded || (uint32_t)width != image->width || (uint32_t)height != image->height) {
        sage_error_set(error, SAGE_ERROR_CORRUPT, "the image \"%s\" is damaged: %s", image->name,
                       decoded ? "it is not the size stated" : stbi_failure_reason());
        stbi_image_free(decoded);
        return NULL;
    }
    const size_t size = (size_t)image->width * image->height * 4;
    uint8_t *pixels = sage_reallocate(allocator, NULL, size, 1);
    if (pixels)
        memcpy(pixels, decoded, size);
    else
        sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the image \"%s\"", image->name);
    stbi_image_free(decoded);
    return pixels;
}
