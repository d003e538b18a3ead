#include "shelf.h"

#include <sage/internal/assets.h>
#include <sage/internal/model.h>

typedef struct bench {
    test_shelf shelf;
    test_heap heap;
    const sage_model *model;
    sage_error error;
} bench;

static int set_up(void **state)
{
    bench *b = *state = sage_allocate(NULL, 1, sizeof *b);
    test_shelf_cube(&b->shelf, "cube.bin");
    test_shelf_png(&b->shelf, "two.png");
    return 0;
}

static int tear_down(void **state)
{
    bench *b = *state;
    sage_model_release(b->model);
    assert_int_equal(b->heap.blocks, 0);
    test_shelf_free(&b->shelf);
    sage_free(NULL, b);
    return 0;
}

static const sage_model *try_load(bench *b, const char *path)
{
    sage_model_release(b->model);
    b->model = NULL;
    b->error = (sage_error){0};
    sage_assets *assets = sg_assets_create(
        &(sg_assets_desc){.files = test_shelf_files(&b->shelf), .allocator = test_heap_allocator(&b->heap)},
        &b->error);
    const sage_asset *asset = assets ? sage_assets_acquire(assets, path, SAGE_ASSET_MODEL, &b->error) : NULL;
    while (asset && sg_assets_update(assets)) {
    }
    if (asset) {
        b->model = sage_model_retain(sage_asset_model(asset));
        b->error = *sage_asset_error(asset);
    }
    sg_assets_destroy(assets);
    return b->model;
}

static const sage_model *load(bench *b, const char *path)
{
    try_load(b, path);
    assert_string_equal(b->error.message, "");
    return b->model;
}

#define LOAD(b, ...) (test_shelf_gltf(&(b)->shelf, "m.gltf", __VA_ARGS__), load(b, "m.gltf"))
#define REFUSED(b, status, part, ...)                        \
    do {                                                     \
        test_shelf_gltf(&(b)->shelf, "m.gltf", __VA_ARGS__); \
        assert_null(try_load(b, "m.gltf"));                  \
        assert_error(&(b)->error, status, part);             \
        assert_contains((b)->error.message, "m.gltf: ");     \
    } while (0)

// One view over all of "data.bin", for accessors to pick from.
#define DATA(bytes)                                                                                          \
    "'buffers':[{'uri':'data.bin','byteLength':" #bytes "}],'bufferViews':[{'buffer':0,'byteLength':" #bytes \
    "}],"
#define ACCESSOR(offset, component, count, type)                                              \
    "{'bufferView':0,'byteOffset':" #offset ",'componentType':" #component ",'count':" #count \
    ",'type':'" #type "'}"
#define TRIANGLE                                                           \
    "'bufferViews':[{'buffer':0,'byteLength':36}],'accessors':[" ACCESSOR( \
        0, 5126, 3, VEC3) "],"                                             \
                          "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],'nodes':[{'mesh':0}]"

static const float square[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0};

static void assert_triangle(const sage_model *model)
{
    assert_int_equal(model->triangle_count, 1);
    assert_xyz(model->meshes[0].surfaces[0].positions[1], 1, 0, 0);
    assert_xyz(model->bounds.max, 1, 1, 0);
}

static void buffers_come_from_a_file_the_glb_or_a_data_uri(void **state)
{
    bench *b = *state;
    test_shelf_put(&b->shelf, "data.bin", square, 36);
    assert_triangle(LOAD(b, "'buffers':[{'uri':'data.bin','byteLength':36}]," TRIANGLE));
    assert_triangle(LOAD(b, "'buffers':[{'uri':'data:application/octet-stream;base64,"
                            "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA','byteLength':36}]," TRIANGLE));
    test_shelf_gltf(&b->shelf, "m.glb", "'buffers':[{'byteLength':36}]," TRIANGLE);
    test_shelf_pack(&b->shelf, "m.glb", square, 36);
    assert_triangle(load(b, "m.glb"));
}

static void a_uri_is_unescaped_and_relative_to_a_folder_with_accents(void **state)
{
    bench *b = *state;
    test_shelf_put(&b->shelf, "données 100%/my mesh+1.bin", square, 36);
    test_shelf_gltf(&b->shelf, "données 100%/é.gltf", "'buffers':[{'uri':'%s','byteLength':36}]," TRIANGLE,
                    "my%20mesh+1.bin");
    assert_triangle(load(b, "données 100%/é.gltf"));
    assert_triangle(LOAD(b, "'buffers':[{'uri':'%s','byteLength':36}]," TRIANGLE,
                         "donn\\u00e9es%20100%25\\/my mesh+1.bin"));
}

static void a_byte_order_mark_is_skipped(void **state)
{
    bench *b = *state;
    test_shelf_text(&b->shelf, "m.gltf",
                    "\xEF\xBB\xBF{\"asset\":{\"version\":\"2.0\"},\r\n\"nodes\":[{}]}\r\n");
    assert_int_equal(load(b, "m.gltf")->node_count, 1);
}

static void indices_of_every_width_read_alike(void **state)
{
    bench *b = *state;
    struct {
        float points[12];
        uint32_t wide[3];
        uint16_t middle[3];
        uint8_t narrow[6];
    } data = {.wide = {3, 2, 1}, .middle = {3, 2, 1}, .narrow = {3, 2, 1}};
    memcpy(data.points, square, sizeof square);
    test_shelf_put(&b->shelf, "data.bin", &data, sizeof data);
    for (int accessor = 1; accessor <= 3; accessor++) {
        const sage_model *model = LOAD(
            b,
            DATA(72) "'accessors':[" ACCESSOR(0, 5126, 4, VEC3) "," ACCESSOR(
                48, 5125, 3,
                SCALAR) "," ACCESSOR(60, 5123, 3,
                                     SCALAR) "," ACCESSOR(66, 5121, 3,
                                                          SCALAR) "],"
                                                                  "'meshes':[{'primitives':[{'attributes':{'"
                                                                  "POSITION':0,'NORMAL':0},'indices':%d}]}]",
            accessor);
        assert_int_equal(model->meshes[0].surfaces[0].index_count, 3);
        assert_memory_equal(model->meshes[0].surfaces[0].indices, data.wide, sizeof data.wide);
    }
}

static void strips_and_fans_become_triangles_that_face_one_way(void **state)
{
    bench *b = *state;
    test_shelf_put(&b->shelf, "data.bin", square, sizeof square);
    const sage_model *model =
        LOAD(b, DATA(48) "'accessors':[" ACCESSOR(0, 5126, 4,
                                                  VEC3) "],'meshes':[{'primitives':["
                                                        "{'attributes':{'POSITION':0,'NORMAL':0},'mode':5},{'"
                                                        "attributes':{'POSITION':0,'NORMAL':0},'mode':6},"
                                                        "{'attributes':{'POSITION':0},'mode':5}]}]");
    const sg_surface *surfaces = model->meshes[0].surfaces;
    assert_int_equal(model->meshes[0].triangle_count, 6);
    assert_memory_equal(surfaces[0].indices, ((uint32_t[]){0, 1, 2, 1, 3, 2}), 24);
    assert_memory_equal(surfaces[1].indices, ((uint32_t[]){0, 1, 2, 0, 2, 3}), 24);
    assert_int_equal(surfaces[2].vertex_count, 6);
    for (size_t i = 0; i < 6; i++) assert_xyz(surfaces[2].normals[i], 0, 0, 1);
}

static void sparse_values_replace_interleaved_ones_and_zeros(void **state)
{
    bench *b = *state;
    const struct {
        float interleaved[12], values[6];
        uint8_t places[2], indices[2];
    } data = {{1, 1, 1, 9, 2, 2, 2, 9, 3, 3, 3, 9}, {5, 5, 5, 7, 7, 7}, {0, 2}, {2, 1}};
    test_shelf_put(&b->shelf, "data.bin", &data, sizeof data);
    const sage_model *model =
        LOAD(b, "'buffers':[{'uri':'data.bin','byteLength':76}],"
                "'bufferViews':[{'buffer':0,'byteLength':48,'byteStride':16},{'buffer':0,'byteLength':76}],'"
                "accessors':["
                "{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3','sparse':{'count':2,"
                "'indices':{'bufferView':1,'byteOffset':72,'componentType':5121},'values':{'bufferView':1,'"
                "byteOffset':48}}},"
                "{'componentType':5121,'count':3,'type':'SCALAR','sparse':{'count':2,"
                "'indices':{'bufferView':1,'byteOffset':72,'componentType':5121},'values':{'bufferView':1,'"
                "byteOffset':74}}}],"
                "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':0},'indices':1}]}]");
    const sg_surface *surface = model->meshes[0].surfaces;
    assert_memory_equal(surface->positions, ((float[]){5, 5, 5, 2, 2, 2, 7, 7, 7}), 36);
    assert_memory_equal(surface->indices, ((uint32_t[]){2, 0, 1}), 12);
}

static void normalized_colours_and_a_second_uv_set_are_unpacked(void **state)
{
    bench *b = *state;
    struct {
        float points[9];
        uint8_t colors[10];
        int16_t uvs[7];
    } data = {.colors = {255, 0, 51}, .uvs = {-32768, 32767}};
    memcpy(data.points, square, sizeof data.points);
    test_shelf_put(&b->shelf, "data.bin", &data, sizeof data);
    const sg_surface *surface =
        LOAD(b,
             DATA(60) "'accessors':[" ACCESSOR(
                 0, 5126, 3,
                 VEC3) ","
                       "{'bufferView':0,'byteOffset':36,'componentType':5121,'normalized':true,'count':3,'"
                       "type':'VEC3'},"
                       "{'bufferView':0,'byteOffset':46,'componentType':5122,'normalized':true,'count':3,'"
                       "type':'VEC2'}],"
                       "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'COLOR_0':1,'TEXCOORD_1':2}}]}]")
            ->meshes[0]
            .surfaces;
    assert_memory_equal(surface->colors, ((float[]){1, 0, 0.2F, 1}), 16);
    assert_memory_equal(surface->uvs[1], ((float[]){-1, 1}), 8);
    assert_null(surface->uvs[0]);
}

static void points_lines_and_optional_extensions_are_warnings(void **state)
{
    bench *b = *state;
    test_shelf_put(&b->shelf, "data.bin", square, sizeof square);
    const sage_model *model =
        LOAD(b, DATA(48) "'extensionsUsed':['EXT_mesh_gpu_instancing','KHR_materials_unlit'],"
                         "'accessors':[" ACCESSOR(
                             0, 5126, 3, VEC3) "],'meshes':[{'name':'Wire','primitives':["
                                               "{'attributes':{'POSITION':0},'mode':0},{'attributes':{'"
                                               "POSITION':0},'mode':1},{'attributes':{'POSITION':0}}]}],"
                                               "'nodes':[{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing' : "
                                               "{'attributes':{'TRANSLATION':0}}}}]");
    assert_int_equal(model->triangle_count, 1);
    assert_int_equal(model->warning_count, 2);
    assert_contains(model->warnings[0], "EXT_mesh_gpu_instancing");
    assert_contains(model->warnings[1], "mesh \"Wire\" has points or lines");
}

static void a_clip_whose_name_is_too_long_to_play_is_a_warning(void **state)
{
    char name[SAGE_NAME_SIZE + 1] = {0};
    memset(name, 'x', SAGE_NAME_SIZE);
    const sage_model *model =
        LOAD((bench *)*state, "'nodes':[{}],'animations':[{'name':'%s'},{'name':'%s'}]", name + 1, name);
    assert_int_equal(model->warning_count, 1);
    assert_contains(model->warnings[0], "cannot be played: the limit for its name is 63 bytes");
}

static void a_required_extension_that_is_lacking_is_refused_by_name(void **state)
{
    REFUSED((bench *)*state, SAGE_ERROR_UNSUPPORTED, "KHR_draco_mesh_compression",
            "'extensionsRequired':['KHR_texture_transform','KHR_draco_mesh_compression']");
}

#define FULL_MATERIAL                                                                                        \
    "'images':[{'uri':'unused.ktx2'},{'uri':'two.png'}],'samplers':[{'wrapS':33071,'wrapT':33648,'"          \
    "magFilter':9728,'minFilter':9729}],"                                                                    \
    "'textures':[{'source':1,'sampler':0}],'materials':[{'name':'Paint','alphaMode':'MASK','alphaCutoff':0." \
    "25,"                                                                                                    \
    "'doubleSided':true,'emissiveFactor':[1,0.5,0],'normalTexture':{'index':0,'scale':2,'texCoord':1},"      \
    "'pbrMetallicRoughness':{'metallicFactor':0.5,'baseColorTexture':{'index':0,'extensions':{'KHR_texture_" \
    "transform':"                                                                                            \
    "{'offset':[0.5,0.25],'rotation':1.57079633,'scale':[2,3]}}}},"                                          \
    "'extensions':{'KHR_materials_emissive_strength':{'emissiveStrength':4},'KHR_materials_unlit':{}}}]"

static void a_material_keeps_its_maps_samplers_and_extensions(void **state)
{
    bench *b = *state;
    const sage_model *model = LOAD(b, FULL_MATERIAL);
    const sg_material *material = model->materials;
    assert_true(material->alpha_mode == SG_ALPHA_MASK && material->alpha_cutoff == 0.25F);
    assert_true(material->double_sided && material->unlit && material->metallic == 0.5F &&
                material->normal_scale == 2);
    assert_xyz(material->emissive, 4, 2, 0);
    assert_int_equal(material->maps[SG_MAP_NORMAL].uv_set, 1);
    assert_null(material->maps[SG_MAP_OCCLUSION].image);
    const sg_texture *map = &material->maps[SG_MAP_BASE_COLOR];
    const sg_sampler sampler = {SG_WRAP_CLAMP, SG_WRAP_MIRROR, SG_FILTER_NEAREST, SG_FILTER_LINEAR,
                                SG_MIPMAP_NONE};
    assert_memory_equal(&map->sampler, &sampler, sizeof sampler);
    assert_xyz(map->uv_u, 0, 3, 0.5F);
    assert_xyz(map->uv_v, -2, 0, 0.25F);

    assert_int_equal(model->image_count, 1);
    assert_true(map->image->width == 2 && map->image->height == 1);
    uint8_t *pixels = sg_image_decode(map->image, NULL, NULL);
    assert_memory_equal(pixels, "\xFF\0\0\xFF\0\xFF\0\xFF", 8);
    sage_free(NULL, pixels);
    sage_image cut = *map->image;
    cut.size -= 24;
    assert_null(sg_image_decode(&cut, NULL, &b->error));
    assert_error(&b->error, SAGE_ERROR_CORRUPT, "two.png");
}

static void specular_glossiness_becomes_metal_and_roughness(void **state)
{
    const sg_material *materials =
        LOAD((bench *)*state, "'extensionsRequired':['KHR_materials_pbrSpecularGlossiness'],'materials':["
                              "{'extensions':{'KHR_materials_pbrSpecularGlossiness':{'diffuseFactor':[0,0,0,"
                              "1],'specularFactor':[1,0.8,0.3],'glossinessFactor':0.75}}},"
                              "{'extensions':{'KHR_materials_pbrSpecularGlossiness':{'diffuseFactor':[0.5,0,"
                              "0,1],'specularFactor':[0.03,0.03,0.03]}}}]")
            ->materials;
    assert_true(materials[0].metallic > 0.99F && materials[0].roughness == 0.25F &&
                materials[0].base_color.y > 0.79F);
    assert_true(materials[1].metallic == 0 && materials[1].base_color.x == 0.5F);
}

static void the_default_scene_comes_first_in_depth_first_order(void **state)
{
    const sage_model *model = LOAD(
        (bench *)*state, TEST_CUBE
        ",'scene':1,'scenes':[{'nodes':[0]},{'nodes':[2,3]}],'nodes':["
        "{'name':'Elsewhere','mesh':0},{'name':'Caf\\u00e9 "
        "\\ud83d\\ude00','mesh':0,'translation':[1,0,0],'extras':{'a':[1]}},"
        "{'children':[1],'matrix':[-2,0,0,0, 0,2,0,0, 0,0,2,0, 0,5,0,1],'extras':'{'},{'mesh':0,'camera':0,"
        "'extensions':{'KHR_lights_punctual':{'light':0}}}],'cameras':[{'type':'perspective','perspective':{'"
        "yfov':0.5,'znear':1}}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot','intensity':7,'spot':{'outerConeAngle'"
        ":0.5}}]}}");
    const sage_model_node *nodes = model->nodes;
    assert_true(model->node_count == 4 && model->scene_node_count == 3 && model->triangle_count == 24);
    assert_string_equal(nodes[0].name, "node 2");
    assert_true(nodes[0].descendant_count == 1 && nodes[1].parent == 0 && nodes[2].parent == SAGE_NO_INDEX);
    assert_xyz(nodes[0].local.scale, -2, 2, 2);
    assert_xyz(sage_mat4_point(&nodes[1].world, (sage_vec3){0}), -2, 5, 0);
    assert_xyz(model->bounds.max, 0.5F, 6, 1);
    assert_null(nodes[0].extras);
    assert_string_equal(nodes[1].extras, "{\"a\":[1]}");
    assert_true(nodes[2].camera->fov == 0.5F && nodes[2].light->kind == SAGE_LIGHT_SPOT &&
                nodes[2].light->intensity == 7);
    assert_int_equal(sage_model_find_node(model, "Café \xF0\x9F\x98\x80"), 1);
    assert_int_equal(sage_model_find_node(model, "Elsewhere"), 3);
    assert_int_equal(sage_model_find_node(model, "Nowhere"), SAGE_NO_INDEX);
}

static void put_rig(bench *b)
{
    const struct {
        float points[9], weights[12], times[3];
        uint8_t joints[12];
    } data = {{0, 0, 0, 1, 0, 0, 0, 1, 0}, {3, 1, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}, {0, 1, 2.5F}, {0, 1, 200}};
    test_shelf_put(&b->shelf, "data.bin", &data, sizeof data);
}
// It takes the skin's joints, and the accessor of the keys' times.
#define RIG                                                                                                  \
    DATA(108)                                                                                                \
    "'accessors':[" ACCESSOR(0, 5126, 3, VEC3) "," ACCESSOR(36, 5126, 3, VEC4) "," ACCESSOR(                 \
        84, 5126, 3,                                                                                         \
        SCALAR) "," ACCESSOR(96, 5121, 3,                                                                    \
                             VEC4) "," ACCESSOR(36, 5126, 3,                                                 \
                                                SCALAR) "," ACCESSOR(84, 5126, 2,                            \
                                                                     SCALAR) "],"                            \
                                                                             "'meshes':[{'weights':[0.5],'"  \
                                                                             "extras':{'targetNames':['"     \
                                                                             "Smile']},'primitives':[{'"     \
                                                                             "attributes':{'POSITION':0,'"   \
                                                                             "WEIGHTS_0':1,"                 \
                                                                             "'JOINTS_0':3},'targets':[{'"   \
                                                                             "POSITION':0}]}]}],'skins':[{'" \
                                                                             "joints':%s}],'nodes':[{},{'"   \
                                                                             "children':[0]},{'mesh':0,'"    \
                                                                             "skin':0}],"                    \
                                                                             "'animations':[{'name':'Wave'," \
                                                                             "'samplers':[{'input':%d,'"     \
                                                                             "output':0,'interpolation':'"   \
                                                                             "STEP'},{'input':2,'output':2}" \
                                                                             "],"                            \
                                                                             "'channels':[{'sampler':0,'"    \
                                                                             "target':{'node':0,'path':'"    \
                                                                             "translation'}},{'sampler':1,'" \
                                                                             "target':{'node':2,'path':'"    \
                                                                             "weights'}},"                   \
                                                                             "{'sampler':0,'target':{'path'" \
                                                                             ":'pointer'}}]}]"

static void skins_morphs_and_clips_follow_the_new_order_of_nodes(void **state)
{
    bench *b = *state;
    put_rig(b);
    const sage_model *model = LOAD(b, RIG, "[0,1]", 2);
    const sage_model_node *node = &model->nodes[2];
    const sg_surface *surface = node->mesh->surfaces;
    assert_memory_equal(node->skin->joints, ((uint32_t[]){1, 0}), 8);
    assert_true(node->skin->inverse_binds[1].m[15] == 1);
    assert_memory_equal(surface->joints, ((uint16_t[]){0, 1, 0, 0}), 8);
    assert_memory_equal(surface->weights, ((float[]){0.75F, 0.25F, 0, 0}), 16);
    assert_xyz(surface->morphs[0].positions[2], 0, 1, 0);
    assert_true(node->morph_weights[0] == 0.5F);
    assert_string_equal(node->mesh->morph_names[0], "Smile");

    const sage_clip *clip = &model->clips[sage_model_find_clip(model, "Wave")];
    assert_true(clip->duration == 2.5F && clip->channel_count == 2);
    assert_true(clip->channels[0].node == 1 && clip->channels[0].interpolation == SG_INTERPOLATION_STEP);
    assert_true(clip->channels[1].target == SG_TRACK_WEIGHTS && clip->channels[1].width == 1);

    REFUSED(b, SAGE_ERROR_CORRUPT, "joint 1 is out of range", RIG, "[0]", 2);
    REFUSED(b, SAGE_ERROR_CORRUPT, "clip \"Wave\" go back in time", RIG, "[0,1]", 4);
    REFUSED(b, SAGE_ERROR_CORRUPT, "2 times but 3 values", RIG, "[0,1]", 5);
}

static void an_index_out_of_range_is_named(void **state)
{
    bench *b = *state;
    REFUSED(b, SAGE_ERROR_CORRUPT, "nodes[1].mesh is 3, which is out of range: there are 1 meshes",
            TEST_CUBE ",'nodes':[{},{'mesh':3}]");
    REFUSED(b, SAGE_ERROR_CORRUPT, "nodes[0].mesh is -1, which", TEST_CUBE ",'nodes':[{'mesh' : -1}]");
    REFUSED(b, SAGE_ERROR_CORRUPT, "nodes[0].mesh is 4294967296", TEST_CUBE ",'nodes':[{'mesh':4294967296}]");
    REFUSED(b, SAGE_ERROR_CORRUPT, "nodes[0].mesh must be a whole", TEST_CUBE ",'nodes':[{'mesh':null}]");
    REFUSED(b, SAGE_ERROR_CORRUPT, "nodes[0].mesh must be a whole", TEST_CUBE ",'nodes':[{'mesh':0.5}]");
    REFUSED(b, SAGE_ERROR_CORRUPT, "nodes[0].scale must be a list of 3", "'nodes':[{'scale':[1,'2',3]}]");
    REFUSED(b, SAGE_ERROR_CORRUPT, "nodes[0].children[0] is 9", "'nodes':[{'children':[9]}]");
    REFUSED(b, SAGE_ERROR_CORRUPT, "meshes[0].primitives[0].attributes.POSITION is 0",
            "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}]");
    REFUSED(b, SAGE_ERROR_CORRUPT, "nodes[0].scale must be a list of 3", "'nodes':[{'scale':[1,2]}]");
    test_shelf_find(&b->shelf, "cube.bin")->bytes[100] = 8;
    REFUSED(b, SAGE_ERROR_CORRUPT, "index 4 is 8, which is out of range: there are 8 vertices", TEST_CUBE);
}

static void a_missing_property_or_one_of_the_wrong_type_is_named(void **state)
{
    bench *b = *state;
    REFUSED(b, SAGE_ERROR_CORRUPT, "nodes[1].name must be a string", "'nodes':[{},{'name':7}]");
    REFUSED(b, SAGE_ERROR_CORRUPT, "meshes[0].primitives[0] must be an object",
            "'meshes':[{'primitives':[0]}]");
    REFUSED(b, SAGE_ERROR_CORRUPT, "scenes must be a list", "'scenes':{}");
    REFUSED(b, SAGE_ERROR_CORRUPT, "bufferViews[0] has no \"buffer\"", "'samplers':[{}],'bufferViews':[{}]");
}

static void data_past_its_buffer_or_not_finite_is_refused(void **state)
{
    bench *b = *state;
    test_shelf_put(&b->shelf, "data.bin", (const float[]){0, 0, 0, 0, 0, 0, 0, 0, 0, NAN}, 40);
#define MESH_OF(accessor)                                                                           \
    DATA(40)                                                                                        \
    "'accessors':[" accessor "],'meshes':[{'name':'M','primitives':[{'attributes':{'POSITION':0}}]" \
    "}]"
    REFUSED(b, SAGE_ERROR_CORRUPT, "accessor 0 (POSITION of mesh \"M\") is out of range",
            MESH_OF(ACCESSOR(8, 5126, 3, VEC3)));
    REFUSED(b, SAGE_ERROR_CORRUPT, "is out of range", MESH_OF(ACCESSOR(0, 5126, 2000000000, VEC3)));
    REFUSED(b, SAGE_ERROR_CORRUPT, "is out of range", MESH_OF(ACCESSOR(-4, 5126, 3, VEC3)));
    REFUSED(b, SAGE_ERROR_CORRUPT, "NaN or infinite", MESH_OF(ACCESSOR(4, 5126, 3, VEC3)));
    REFUSED(b, SAGE_ERROR_CORRUPT, "wrong type", MESH_OF(ACCESSOR(0, 5126, 3, VEC2)));
    REFUSED(b, SAGE_ERROR_LIMIT, "2 GiB", MESH_OF("{'componentType':5126,'count':2000000000,'type':'VEC3'}"));
    REFUSED(b, SAGE_ERROR_CORRUPT, "bufferView 0 is out of range",
            "'buffers':[{'uri':'data.bin','byteLength':40}],'bufferViews':[{'buffer':0,'byteOffset':8,'"
            "byteLength':36}]");
    REFUSED(b, SAGE_ERROR_CORRUPT, "buffer 0 (data.bin) is cut short: it has 40 of its 44 bytes",
            DATA(44) "'nodes':[]");
    REFUSED(b, SAGE_ERROR_CORRUPT, "node \"Far\" has a transform that is not finite",
            "'nodes':[{'name':'Far','scale':[1e39,1,1]}]");
}

static void a_node_cycle_is_refused_wherever_it_is(void **state)
{
    bench *b = *state;
    REFUSED(b, SAGE_ERROR_CORRUPT, "node \"Loop\" is its own ancestor",
            "'nodes':[{},{'name':'Loop','children':[1,0]}]");
    REFUSED(b, SAGE_ERROR_CORRUPT, "cycle",
            "'scenes':[{'nodes':[0]}],'nodes':[{'children':[1]},{'children':[0]}]");
    REFUSED(b, SAGE_ERROR_CORRUPT, "nodes[1] is a child of both",
            "'nodes':[{'children':[1]},{'children':[2]},{'children':[1]}]");
}

static void nesting_is_limited(void **state)
{
    bench *b = *state;
    char chain[SAGE_MAX_MODEL_DEPTH * 24] = "";
    size_t length = 0;
    for (int i = 1; i < SAGE_MAX_MODEL_DEPTH; i++)
        length += (size_t)snprintf(chain + length, sizeof chain - length, "{'children':[%d]},", i);
    assert_int_equal(LOAD(b, "'nodes':[%s{}]", chain)->nodes[0].descendant_count, SAGE_MAX_MODEL_DEPTH - 1);
    REFUSED(b, SAGE_ERROR_LIMIT, "nested deeper", "'nodes':[%s{'children':[%d]},{}]", chain,
            SAGE_MAX_MODEL_DEPTH);
}

static void a_missing_buffer_or_texture_is_named(void **state)
{
    bench *b = *state;
    REFUSED(b, SAGE_ERROR_NOT_FOUND, "buffer \"data.bin\": no such file", DATA(4) "'nodes':[]");
    REFUSED(b, SAGE_ERROR_NOT_FOUND, "texture \"art/wood.png\": no such file",
            "'images':[{'uri':'art/wood.png'}],'textures':[{'source':0}]");
    REFUSED(b, SAGE_ERROR_UNSUPPORTED, "\"cube.bin\": it is not a PNG or JPEG",
            "'images':[{'uri':'cube.bin'}],'textures':[{'source':0}]");
    REFUSED(b, SAGE_ERROR_CORRUPT, "base64", "'buffers':[{'uri':'data:;base64,AA!A','byteLength':3}]");
    REFUSED(b, SAGE_ERROR_UNSUPPORTED, "only paths relative",
            "'buffers':[{'uri':'file:///a.bin','byteLength':3}]");
}

static void a_file_that_is_no_gltf_says_what_it_is(void **state)
{
    bench *b = *state;
    const char *const cases[][2] = {{"", "empty"},
                                    {"BLENDER-v304", ".blend"},
                                    {"version https://git-lfs.example/spec/v1", "Git LFS"},
                                    {"{\"asset\": {\n\"version\": 2.0.1", "line 2"},
                                    {"{\"name\": \"a package\"}", "not glTF"},
                                    {"{\"asset\":{\"version\":\"1.0\"}}", "glTF 1"}};
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        test_shelf_text(&b->shelf, "m.gltf", cases[i][0]);
        assert_null(try_load(b, "m.gltf"));
        assert_contains(b->error.message, cases[i][1]);
    }
}

static void every_truncation_of_a_glb_is_refused(void **state)
{
    bench *b = *state;
    test_shelf_gltf(&b->shelf, "whole.glb", "'buffers':[{'byteLength':36}]," TRIANGLE);
    test_shelf_pack(&b->shelf, "whole.glb", square, 36);
    const struct test_shelf_file *whole = test_shelf_find(&b->shelf, "whole.glb");
    for (size_t size = 4; size < whole->size; size++) {
        test_shelf_put(&b->shelf, "m.glb", whole->bytes, size);
        assert_null(try_load(b, "m.glb"));
        assert_error(&b->error, SAGE_ERROR_CORRUPT, "m.glb: the file is cut short");
    }
}

static void damaged_text_loads_or_fails_cleanly(void **state)
{
    bench *b = *state;
    put_rig(b);
    test_shelf_gltf(&b->shelf, "whole.gltf", RIG "," FULL_MATERIAL, "[0,1]", 2);
    const struct test_shelf_file *whole = test_shelf_find(&b->shelf, "whole.gltf");
    static const char letters[] = "0123459-e.,:\"[]{} ";
    size_t loaded = 0, rounds = 3000;
    uint32_t seed = 1;
    for (size_t round = 0; round < rounds; round++) {
        test_shelf_put(&b->shelf, "m.gltf", whole->bytes, whole->size);
        for (size_t hit = 0; hit <= round % 3; hit++) {
            seed = seed * 1664525U + 1013904223U;
            test_shelf_find(&b->shelf, "m.gltf")->bytes[(seed >> 16) % whole->size] =
                letters[(seed >> 8 & 0xFF) % (sizeof letters - 1)];
        }
        if (try_load(b, "m.gltf"))
            loaded++;
        else
            assert_contains(b->error.message, "m.gltf: ");
    }
    assert_in_range(loaded, rounds / 50, rounds - rounds / 4);
}

static void each_failed_allocation_is_an_error_with_nothing_leaked(void **state)
{
    bench *b = *state;
    put_rig(b);
    test_shelf_gltf(&b->shelf, "m.gltf", RIG "," FULL_MATERIAL, "[0,1]", 2);
    size_t nth = 1;
    for (;; nth++) {
        test_heap_fail_in(&b->heap, nth);
        if (try_load(b, "m.gltf")) break;
        assert_error(&b->error, SAGE_ERROR_MEMORY, "memory");
        assert_int_equal(b->heap.blocks, 0);
    }
    assert_int_equal(b->heap.failures, nth - 1);
    assert_true(nth > 8);
}

static void the_hash_covers_linked_files_and_not_their_timing(void **state)
{
    bench *b = *state;
    const uint64_t hash = LOAD(b, TEST_CUBE "," FULL_MATERIAL)->hash;
    b->shelf.delay = 3;
    assert_true(load(b, "m.gltf")->hash == hash);
    test_shelf_find(&b->shelf, "cube.bin")->bytes[0] = 1;
    assert_true(load(b, "m.gltf")->hash != hash);
}

static void primitives_are_closed_face_outward_and_have_their_volume(void **state)
{
    bench *b = *state;
    const struct {
        const char *name;
        float volume, top;
    } cases[] = {{"box", 1, 0.5F},        {"sphere", 0.5236F, 0.5F},
                 {"capsule", 1.309F, 1},  {"cylinder", 0.7854F, 0.5F},
                 {"cone", 0.2618F, 0.5F}, {"plane", 0, 0}};
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        const sg_surface *surface = load(b, cases[i].name)->meshes[0].surfaces;
        float volume = 0;
        for (const uint32_t *corner = surface->indices; corner < surface->indices + surface->index_count;
             corner += 3) {
            const sage_vec3 p = surface->positions[corner[0]], q = surface->positions[corner[1]],
                            r = surface->positions[corner[2]];
            const sage_vec3 facing =
                sage_vec3_normalize(sage_vec3_cross(sage_vec3_sub(q, p), sage_vec3_sub(r, p)));
            assert_true(sage_vec3_dot(facing, surface->normals[corner[0]]) > 0.95F);
            volume += sage_vec3_dot(p, sage_vec3_cross(q, r)) / 6;
        }
        assert_true(fabsf(volume - cases[i].volume) <= 0.02F * cases[i].volume + 1e-6F);
        assert_xyz(b->model->bounds.max, 0.5F, cases[i].top, 0.5F);
    }
    assert_null(sg_model_create_primitive("torus", NULL, &b->error));
    assert_error(&b->error, SAGE_ERROR_NOT_FOUND, "torus");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(buffers_come_from_a_file_the_glb_or_a_data_uri),
        TEST(a_uri_is_unescaped_and_relative_to_a_folder_with_accents),
        TEST(a_byte_order_mark_is_skipped),
        TEST(indices_of_every_width_read_alike),
        TEST(strips_and_fans_become_triangles_that_face_one_way),
        TEST(sparse_values_replace_interleaved_ones_and_zeros),
        TEST(normalized_colours_and_a_second_uv_set_are_unpacked),
        TEST(points_lines_and_optional_extensions_are_warnings),
        TEST(a_clip_whose_name_is_too_long_to_play_is_a_warning),
        TEST(a_required_extension_that_is_lacking_is_refused_by_name),
        TEST(a_material_keeps_its_maps_samplers_and_extensions),
        TEST(specular_glossiness_becomes_metal_and_roughness),
        TEST(the_default_scene_comes_first_in_depth_first_order),
        TEST(skins_morphs_and_clips_follow_the_new_order_of_nodes),
        TEST(an_index_out_of_range_is_named),
        TEST(a_missing_property_or_one_of_the_wrong_type_is_named),
        TEST(data_past_its_buffer_or_not_finite_is_refused),
        TEST(a_node_cycle_is_refused_wherever_it_is),
        TEST(nesting_is_limited),
        TEST(a_missing_buffer_or_texture_is_named),
        TEST(a_file_that_is_no_gltf_says_what_it_is),
        TEST(every_truncation_of_a_glb_is_refused),
        TEST(damaged_text_loads_or_fails_cleanly),
        TEST(each_failed_allocation_is_an_error_with_nothing_leaked),
        TEST(the_hash_covers_linked_files_and_not_their_timing),
        TEST(primitives_are_closed_face_outward_and_have_their_volume),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
