// What the parts of the glTF loader share. Their functions return false or NULL after keeping a failure, or
// to pause: the stage then runs again in the next advance, and goes on from where it was.
#ifndef SG_GLTF_LOADER_H
#define SG_GLTF_LOADER_H

#include "assets/gltf/gltf.h"
#include "assets/model.h"

#include <cgltf.h>
#include <setjmp.h>

enum { SG_GLTF_MOST_WARNINGS = 50 };

// A file that the model names: a buffer or an image.
typedef struct sg_gltf_link {
    const char *path;
    cgltf_buffer *buffer;
    sage_image *image;
    sg_read read;
} sg_gltf_link;

typedef struct sg_gltf_json sg_gltf_json;

struct sg_gltf {
    sg_file_source *source;
    sg_model *model;
    sg_arena scratch; // cgltf's memory, and the tables below
    sage_error error;

    size_t stage, cursor; // the next item of the stage
    size_t work;          // roughly, the numbers unpacked in this advance
    size_t allowance;     // of work
    bool paused;
    float part; // of the item that paused
    float progress;

    sg_read file;
    struct XXH3_state_s *hasher;
    size_t hashed; // of the file being hashed
    const char *json;
    char *own_json; // the same, if it has had to be copied
    size_t json_size;
    const void *binary; // a GLB's
    size_t binary_size;
    sg_gltf_json *slices;
    size_t run_count;
    size_t searched, checked; // bytes of it
    cgltf_data *data;
    bool parsing;
    jmp_buf escape; // out of cgltf, while it is
    sg_gltf_link *links;
    size_t link_count;

    // The model's own arrays, while they can still be written.
    sage_model_node *nodes;
    sage_mesh *meshes;
    sg_material *materials; // the last is the default
    sage_image *images;
    sg_skin *skins;
    sage_clip *clips;
    const char **warnings;

    struct sg_surface_job *job; // of the mesh being built
    // The accessor being read, if that has paused.
    void *unpacking;
    size_t unpacked_count;

    // By index in the file.
    const float **unpacked;  // accessors already read
    sage_image **image_of;   // NULL for an image that no texture uses
    uint32_t *node_of;       // where a node went
    uint32_t *joints_needed; // by a mesh; zero unless all its surfaces have joints
    uint32_t *file_order;    // the reverse of node_of
};

bool sg_gltf_fail(sg_gltf *loader, sage_status status, const char *format, ...) SAGE_PRINTF(3);
// Pauses an item that is `part` done. Always returns false.
bool sg_gltf_pause(sg_gltf *loader, float part);
// Gives the next share of `count` things, of which `*done` are. False at the end, or having paused. A share
// is whole triangles.
bool sg_gltf_next_range(sg_gltf *loader, size_t *done, size_t count, size_t *from, size_t *to);
bool sg_gltf_warn(sg_gltf *loader, const char *format, ...) SAGE_PRINTF(2);
// Zeroed memory that lasts as long as the model, or as the loader.
void *sg_gltf_keep(sg_gltf *loader, size_t count, size_t size);
void *sg_gltf_scratch(sg_gltf *loader, size_t count, size_t size);
// The same but not zeroed, for what is then filled a range at a time.
void *sg_gltf_keep_unset(sg_gltf *loader, size_t count, size_t size);
void *sg_gltf_scratch_unset(sg_gltf *loader, size_t count, size_t size);
// Unescapes a string of the file. With none, gives "`kind` `index`".
const char *sg_gltf_name(sg_gltf *loader, const char *escaped, const char *kind, size_t index);
bool sg_gltf_read_extras(sg_gltf *loader, cgltf_extras extras, const char **json);
bool sg_gltf_all_finite(const float *numbers, size_t count);
cgltf_options sg_gltf_options(sg_gltf *loader);

// json.c: turns `json` into `data`, by these in order.
bool sg_gltf_find_lists(sg_gltf *loader);
bool sg_gltf_parse_root(sg_gltf *loader);
bool sg_gltf_parse_run(sg_gltf *loader, size_t index);
bool sg_gltf_link_items(sg_gltf *loader);

// parse.c
bool sg_gltf_find_json(sg_gltf *loader);
bool sg_gltf_hide_gpu_instancing(sg_gltf *loader);
bool sg_gltf_check_asset(sg_gltf *loader);
bool sg_gltf_check_extensions(sg_gltf *loader);
bool sg_gltf_check_version(sg_gltf *loader, const char *version);
// diagnose.c: finds out why cgltf refused the JSON, since it does not say. Always returns false.
bool sg_gltf_diagnose(sg_gltf *loader);
// Refuses indices that cgltf takes for absent (-1, a string) or for another number (null, 1.5, 2^32).
bool sg_gltf_check_indices(sg_gltf *loader);

// links.c: buffers and images, from wherever they are.
bool sg_gltf_find_links(sg_gltf *loader);
bool sg_gltf_take_link(sg_gltf *loader, const sg_gltf_link *link);
bool sg_gltf_finish_image(sg_gltf *loader, size_t index);
bool sg_gltf_fail_link(sg_gltf *loader, const sg_gltf_link *link, const sage_error *cause);

// accessors.c. `use` says what the accessor is for, in messages. They pause only while a mesh is built.
bool sg_gltf_check_views(sg_gltf *loader);
const float *sg_gltf_floats(sg_gltf *loader, const cgltf_accessor *accessor, cgltf_type type,
                            const char *use);
uint32_t *sg_gltf_integers(sg_gltf *loader, const cgltf_accessor *accessor, const char *use);

// Each of these builds one item.
bool sg_gltf_build_material(sg_gltf *loader, size_t index);
bool sg_gltf_build_mesh(sg_gltf *loader, size_t index);
bool sg_gltf_order_nodes(sg_gltf *loader);
bool sg_gltf_build_skin(sg_gltf *loader, size_t index);
bool sg_gltf_build_node(sg_gltf *loader, size_t index);
bool sg_gltf_build_clip(sg_gltf *loader, size_t index);

#endif
