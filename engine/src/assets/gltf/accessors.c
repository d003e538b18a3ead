// Reading accessors. cgltf's readers check no ranges, need aligned data and cannot read sparse indices.
#include "assets/gltf/loader.h"

#include <string.h>

bool sg_gltf_check_views(sg_gltf *loader)
{
    for (size_t i = 0; i < loader->data->buffer_views_count; i++) {
        const cgltf_buffer_view *view = &loader->data->buffer_views[i];
        if (view->offset > view->buffer->size || view->size > view->buffer->size - view->offset)
            return sg_gltf_fail(
                loader, SAGE_ERROR_CORRUPT,
                "bufferView %zu is out of range: it wants %zu bytes from byte %zu of a buffer of %zu", i,
                view->size, view->offset, view->buffer->size);
    }
    return true;
}

static size_t component_size(cgltf_component_type type)
{
    switch (type) {
    case cgltf_component_type_r_8:
    case cgltf_component_type_r_8u: return 1;
    case cgltf_component_type_r_16:
    case cgltf_component_type_r_16u: return 2;
    case cgltf_component_type_r_32u:
    case cgltf_component_type_r_32f: return 4;
    default: return 0;
    }
}

static bool is_unsigned(cgltf_component_type type)
{
    return type == cgltf_component_type_r_8u || type == cgltf_component_type_r_16u ||
           type == cgltf_component_type_r_32u;
}

static uint32_t read_unsigned(const uint8_t *bytes, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++) value |= (uint32_t)bytes[i] << (8 * i);
    return value;
}

static float read_float(const uint8_t *bytes, const cgltf_accessor *accessor)
{
    const uint32_t bits = read_unsigned(bytes, component_size(accessor->component_type));
    float value = (float)bits, largest = 1;
    switch (accessor->component_type) {
    case cgltf_component_type_r_8: value = (float)(int8_t)bits, largest = INT8_MAX; break;
    case cgltf_component_type_r_8u: largest = UINT8_MAX; break;
    case cgltf_component_type_r_16: value = (float)(int16_t)bits, largest = INT16_MAX; break;
    case cgltf_component_type_r_16u: largest = UINT16_MAX; break;
    default: break;
    }
    return accessor->normalized ? sage_maxf(value / largest, -1) : value;
}

// An accessor on its way into an array of floats or of uint32_t.
typedef struct unpacking {
    sg_gltf *loader;
    const cgltf_accessor *accessor;
    const char *use;
    size_t components, component_size;
    float *floats;
    uint32_t *integers;
} unpacking;

static bool refuse(const unpacking *job, const char *cause)
{
    return sg_gltf_fail(job->loader, SAGE_ERROR_CORRUPT, "accessor %td (%s) %s",
                        job->accessor - job->loader->data->accessors, job->use, cause);
}

static void unpack_element(const unpacking *job, size_t index, const uint8_t *bytes)
{
    const size_t first = index * job->components;
    if (job->floats && job->accessor->component_type == cgltf_component_type_r_32f) {
        memcpy(job->floats + first, bytes, job->components * sizeof(float));
        return;
    }
    for (size_t c = 0; c < job->components; c++, bytes += job->component_size) {
        if (job->floats)
            job->floats[first + c] = read_float(bytes, job->accessor);
        else
            job->integers[first + c] = read_unsigned(bytes, job->component_size);
    }
}

// The start of `count` items in a view, or NULL if they do not fit.
static const uint8_t *span(const cgltf_buffer_view *view, size_t offset, size_t count, size_t stride,
                           size_t size)
{
    if (stride == 0 || stride < size || offset > view->size || size > view->size - offset ||
        count - 1 > (view->size - offset - size) / stride)
        return NULL;
    return (const uint8_t *)view->buffer->data + view->offset + offset;
}

static bool unpack_sparse(const unpacking *job)
{
    const cgltf_accessor_sparse *sparse = &job->accessor->sparse;
    if (!is_unsigned(sparse->indices_component_type))
        return refuse(job, "has sparse indices that are not unsigned");
    const size_t index_size = component_size(sparse->indices_component_type);
    const size_t size = job->components * job->component_size;
    const uint8_t *indices =
        span(sparse->indices_buffer_view, sparse->indices_byte_offset, sparse->count, index_size, index_size);
    const uint8_t *values =
        span(sparse->values_buffer_view, sparse->values_byte_offset, sparse->count, size, size);
    if (!indices || !values || sparse->count > job->accessor->count)
        return refuse(job, "is out of range: its sparse data runs past its bufferView");
    for (size_t i = 0; i < sparse->count; i++) {
        const uint32_t index = read_unsigned(indices + i * index_size, index_size);
        if (index >= job->accessor->count) return refuse(job, "has a sparse index that is out of range");
        unpack_element(job, index, values + i * size);
    }
    return true;
}

static bool unpack(unpacking *job, cgltf_type type, bool as_floats)
{
    const cgltf_accessor *accessor = job->accessor;
    job->components = cgltf_num_components(type);
    job->component_size = component_size(accessor->component_type);
    if (accessor->type != type || !job->component_size ||
        (!as_floats && !is_unsigned(accessor->component_type)))
        return refuse(job, "has the wrong type or componentType");
    if (accessor->count == 0) return refuse(job, "is empty");
    const uint8_t *bytes = NULL;
    if (accessor->buffer_view) {
        bytes = span(accessor->buffer_view, accessor->offset, accessor->count, accessor->stride,
                     job->components * job->component_size);
        if (!bytes) return refuse(job, "is out of range: it runs past its bufferView");
    }
    sg_gltf *loader = job->loader;
    if (!loader->unpacking) {
        loader->unpacking = (bytes ? sg_gltf_keep_unset : sg_gltf_keep)(loader, accessor->count,
                                                                        job->components * sizeof(float));
        loader->unpacked_count = 0;
    }
    void *values = loader->unpacking;
    if (!values) return false;
    if (as_floats)
        job->floats = values;
    else
        job->integers = values;
    size_t from = 0, to = accessor->count;
    while (bytes && loader->unpacked_count < accessor->count) {
        if (!loader->job)
            loader->unpacked_count = to;
        else if (!sg_gltf_next_range(loader, &loader->unpacked_count, accessor->count, &from, &to))
            return false;
        for (size_t i = from; i < to; i++) unpack_element(job, i, bytes + i * accessor->stride);
        loader->work += 2 * (to - from) * (job->components - 1);
    }
    loader->unpacking = NULL;
    if (accessor->is_sparse && accessor->sparse.count && !unpack_sparse(job)) return false;
    return !as_floats || sg_gltf_all_finite(values, accessor->count * job->components) ||
           refuse(job, "holds a number that is NaN or infinite");
}

const float *sg_gltf_floats(sg_gltf *loader, const cgltf_accessor *accessor, cgltf_type type, const char *use)
{
    const float **known = &loader->unpacked[accessor - loader->data->accessors];
    if (*known && accessor->type == type) return *known;
    unpacking job = {.loader = loader, .accessor = accessor, .use = use};
    return unpack(&job, type, true) ? (*known = job.floats) : NULL;
}

uint32_t *sg_gltf_integers(sg_gltf *loader, const cgltf_accessor *accessor, const char *use)
{
    unpacking job = {.loader = loader, .accessor = accessor, .use = use};
    return unpack(&job, cgltf_type_scalar, false) ? job.integers : NULL;
}
