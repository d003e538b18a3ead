// Buffers and images, which may be in the GLB, in a data URI or in a file of their own.
#include "assets/gltf/loader.h"

#include <sage/internal/assets.h>

#include <string.h>
#include <strings.h>

static bool is_data_uri(const char *uri)
{
    return strncasecmp(uri, "data:", 5) == 0;
}

static const void *decode_data_uri(sg_gltf *loader, char *uri, const char *kind, size_t index, size_t *size)
{
    cgltf_decode_string(uri);
    const char *text = strstr(uri, ";base64,");
    void *bytes = NULL;
    cgltf_result result = cgltf_result_io_error;
    if (text) {
        text += strlen(";base64,");
        const size_t digits = strcspn(text, "=");
        *size = digits / 4 * 3 + digits % 4 * 3 / 4;
        const cgltf_options options = sg_gltf_options(loader);
        result = cgltf_load_buffer_base64(&options, *size, text, &bytes);
    }
    if (result == cgltf_result_success) return bytes;
    if (result == cgltf_result_out_of_memory)
        sg_gltf_fail(loader, SAGE_ERROR_MEMORY, "out of memory");
    else
        sg_gltf_fail(loader, SAGE_ERROR_CORRUPT, "%s %zu has a data URI that is not valid base64", kind,
                     index);
    return NULL;
}

static sg_gltf_link *add_link(sg_gltf *loader, const char *escaped, const char *kind, size_t index)
{
    char *uri = (char *)sg_gltf_name(loader, escaped, kind, index);
    if (!uri) return NULL;
    if (strstr(uri, "://")) {
        sg_gltf_fail(loader, SAGE_ERROR_UNSUPPORTED,
                     "%s %zu is at \"%s\", and only paths relative to the file are read", kind, index, uri);
        return NULL;
    }
    cgltf_decode_uri(uri);
    char path[SAGE_PATH_SIZE];
    sage_error cause;
    if (sg_path_resolve(loader->model->view.path, uri, path, &cause) != SAGE_OK) {
        sg_gltf_fail(loader, cause.status, "%s %zu: %s", kind, index, cause.message);
        return NULL;
    }
    char *kept = sg_gltf_keep(loader, strlen(path) + 1, 1);
    if (!kept) return NULL;
    sg_gltf_link *link = &loader->links[loader->link_count++];
    link->path = memcpy(kept, path, strlen(path) + 1);
    return link;
}

static bool fill_buffer(sg_gltf *loader, cgltf_buffer *buffer, const void *bytes, size_t size,
                        const char *where)
{
    if (size < buffer->size)
        return sg_gltf_fail(loader, SAGE_ERROR_CORRUPT,
                            "buffer %td (%s) is cut short: it has %zu of its %zu bytes",
                            buffer - loader->data->buffers, where, size, buffer->size);
    buffer->data = (void *)bytes;
    return true;
}

static bool fill_image(sg_gltf *loader, sage_image *image, const void *bytes, size_t size)
{
    uint8_t *copy = sg_gltf_keep(loader, size, 1);
    if (!copy) return false;
    image->bytes = memcpy(copy, bytes, size);
    image->size = size;
    return true;
}

static bool find_buffer(sg_gltf *loader, size_t index)
{
    const cgltf_data *data = loader->data;
    cgltf_buffer *buffer = &data->buffers[index];
    if (!buffer->uri || !buffer->uri[0]) {
        if (index == 0 && data->bin)
            return fill_buffer(loader, buffer, data->bin, data->bin_size, "in the GLB");
        return sg_gltf_fail(loader, SAGE_ERROR_CORRUPT,
                            "buffer %zu is missing: it has no uri and no GLB chunk", index);
    }
    if (is_data_uri(buffer->uri)) {
        size_t size = 0;
        const void *bytes = decode_data_uri(loader, buffer->uri, "buffer", index, &size);
        return bytes && fill_buffer(loader, buffer, bytes, size, "a data URI");
    }
    sg_gltf_link *link = add_link(loader, buffer->uri, "buffer", index);
    if (link) link->buffer = buffer;
    return link != NULL;
}

static bool find_image(sg_gltf *loader, size_t index)
{
    const cgltf_image *source = &loader->data->images[index];
    sage_image *image = loader->image_of[index] = &loader->images[loader->model->view.image_count++];
    image->name = sg_gltf_name(loader, source->name, "image", index);
    if (!image->name) return false;
    if (source->buffer_view) return true;
    if (!source->uri || !source->uri[0])
        return sg_gltf_fail(loader, SAGE_ERROR_CORRUPT,
                            "image %zu is missing: it has no uri and no bufferView", index);
    if (is_data_uri(source->uri)) {
        size_t size = 0;
        const void *bytes = decode_data_uri(loader, source->uri, "image", index, &size);
        return bytes && fill_image(loader, image, bytes, size);
    }
    sg_gltf_link *link = add_link(loader, source->uri, "image", index);
    if (!link) return false;
    link->image = image;
    image->name = link->path;
    return true;
}

bool sg_gltf_find_links(sg_gltf *loader)
{
    const cgltf_data *data = loader->data;
    for (size_t i = 0; i < data->buffers_count; i++)
        if (!find_buffer(loader, i)) return false;
    // An image that only an extension names may be in a format that we cannot read.
    for (size_t i = 0; i < data->textures_count; i++) {
        if (!data->textures[i].image) continue;
        const size_t image = (size_t)(data->textures[i].image - data->images);
        if (!loader->image_of[image] && !find_image(loader, image)) return false;
    }
    return true;
}

bool sg_gltf_take_link(sg_gltf *loader, const sg_gltf_link *link)
{
    const sage_file_read *read = &link->read.state;
    if (link->buffer) return fill_buffer(loader, link->buffer, read->bytes, read->size, link->path);
    return fill_image(loader, link->image, read->bytes, read->size);
}

bool sg_gltf_fail_link(sg_gltf *loader, const sg_gltf_link *link, const sage_error *cause)
{
    return sg_gltf_fail(loader, cause->status, "cannot read its %s \"%s\": %s",
                        link->buffer ? "buffer" : "texture", link->path, cause->message);
}

bool sg_gltf_finish_image(sg_gltf *loader, size_t index)
{
    sage_image *image = loader->image_of[index];
    if (!image) return true;
    const cgltf_buffer_view *view = loader->data->images[index].buffer_view;
    if (view && !fill_image(loader, image, (const uint8_t *)view->buffer->data + view->offset, view->size))
        return false;
    sage_error cause;
    return sg_image_measure(image, &cause) == SAGE_OK ||
           sg_gltf_fail(loader, cause.status, "texture \"%s\": %s", image->name, cause.message);
}
