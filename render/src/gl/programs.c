// Shaders are compiled on first use, once for each set of features.
#include "gpu.h"

#include <string.h>
#include <xxhash.h>

// The build embeds shaders/.
extern const char sg_glsl_common[], sg_glsl_mesh_vertex[], sg_glsl_lighting[], sg_glsl_mesh_fragment[],
    sg_glsl_screen_vertex[], sg_glsl_sky[], sg_glsl_occlusion[], sg_glsl_bloom[], sg_glsl_composite[],
    sg_glsl_outline[], sg_glsl_filter[], sg_glsl_line_vertex[], sg_glsl_line_fragment[],
    sg_glsl_quad_vertex[], sg_glsl_quad_fragment[], sg_glsl_scatter_vertex[], sg_glsl_scatter_fragment[];

static const struct {
    const char *name, *vertex, *library, *fragment;
} shaders[] = {
    [SG_SHADER_MESH] = {"mesh", sg_glsl_mesh_vertex, sg_glsl_lighting, sg_glsl_mesh_fragment},
    [SG_SHADER_SKY] = {"sky", sg_glsl_screen_vertex, "", sg_glsl_sky},
    [SG_SHADER_OCCLUSION] = {"occlusion", sg_glsl_screen_vertex, "", sg_glsl_occlusion},
    [SG_SHADER_BLOOM] = {"bloom", sg_glsl_screen_vertex, "", sg_glsl_bloom},
    [SG_SHADER_COMPOSITE] = {"composite", sg_glsl_screen_vertex, "", sg_glsl_composite},
    [SG_SHADER_OUTLINE] = {"outline", sg_glsl_screen_vertex, "", sg_glsl_outline},
    [SG_SHADER_FILTER] = {"filter", sg_glsl_screen_vertex, "", sg_glsl_filter},
    [SG_SHADER_LINE] = {"line", sg_glsl_line_vertex, "", sg_glsl_line_fragment},
    [SG_SHADER_QUAD] = {"HUD", sg_glsl_quad_vertex, "", sg_glsl_quad_fragment},
    [SG_SHADER_SCATTER] = {"scatter", sg_glsl_scatter_vertex, "", sg_glsl_scatter_fragment},
};

static const struct {
    const char *name;
    GLint unit;
} samplers[] = {
    {"base_color_map", SG_MAP_BASE_COLOR},
    {"metallic_roughness_map", SG_MAP_METALLIC_ROUGHNESS},
    {"normal_map", SG_MAP_NORMAL},
    {"occlusion_map", SG_MAP_OCCLUSION},
    {"emissive_map", SG_MAP_EMISSIVE},
    {"source", SG_UNIT_SOURCE},
    {"bloom", SG_UNIT_BLOOM},
    {"occlusion", SG_UNIT_OCCLUSION},
    {"outlines", SG_UNIT_OUTLINES},
    {"glyphs", SG_UNIT_GLYPHS},
    {"shadow_maps", SG_UNIT_SHADOWS},
    {"poses", SG_UNIT_POSES},
    {"morphs", SG_UNIT_MORPHS},
    {"scene_depth", SG_UNIT_DEPTH},
    {"instance_table", SG_UNIT_INSTANCES},
};

#define FEATURE_DEFINE(name) "#define " #name "\n",
static const char *const feature_defines[] = {SG_FEATURES(FEATURE_DEFINE)};

typedef struct compile_log {
    char text[SAGE_MESSAGE_SIZE];
} compile_log;

static bool attach(GLuint program, GLenum stage, uint32_t features, const char *library, const char *body,
                   const char *game, compile_log *log)
{
    const char *parts[SG_FEATURE_COUNT + 6] = {"#version 300 es\n"};
    GLsizei count = 1;
    for (int i = 0; i < SG_FEATURE_COUNT; i++)
        if (features >> i & 1) parts[count++] = feature_defines[i];
    parts[count++] = sg_glsl_common;
    parts[count++] = library;
    parts[count++] = body;
    if (game) {
        parts[count++] = "#line 1\n"; // so that messages count the game's own lines
        parts[count++] = game;
    }
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, count, parts, NULL);
    glCompileShader(shader);
    GLint compiled = GL_FALSE;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled)
        glAttachShader(program, shader);
    else
        glGetShaderInfoLog(shader, sizeof log->text, NULL, log->text);
    glDeleteShader(shader);
    return compiled;
}

static bool link_program(GLuint program, compile_log *log)
{
    glLinkProgram(program);
    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) glGetProgramInfoLog(program, sizeof log->text, NULL, log->text);
    return linked;
}

static void bind_block(GLuint program, const char *name, sg_block_binding binding)
{
    const GLuint index = glGetUniformBlockIndex(program, name);
    if (index != GL_INVALID_INDEX) glUniformBlockBinding(program, index, binding);
}

static sg_program build(sg_shader_kind kind, uint32_t features, const sage_shader *game, compile_log *log)
{
    const char *vertex = game && kind == SG_SHADER_MESH ? game->vertex : NULL;
    const char *fragment = game ? game->fragment : NULL;
    features |= SG_WITH_IF(vertex, GAME_VERTEX) | SG_WITH_IF(fragment, GAME_FRAGMENT);
    const GLuint name = glCreateProgram();
    if (!attach(name, GL_VERTEX_SHADER, features, "", shaders[kind].vertex, vertex, log) ||
        !attach(name, GL_FRAGMENT_SHADER, features, shaders[kind].library, shaders[kind].fragment, fragment,
                log) ||
        !link_program(name, log)) {
        glDeleteProgram(name);
        return (sg_program){0};
    }
    glUseProgram(name);
    for (size_t i = 0; i < SAGE_COUNT(samplers); i++)
        glUniform1i(glGetUniformLocation(name, samplers[i].name), samplers[i].unit);
    bind_block(name, "Frame", SG_BINDING_FRAME);
    bind_block(name, "Lights", SG_BINDING_LIGHTS);
    return (sg_program){
        .name = name,
        .view_projection = glGetUniformLocation(name, "view_projection"),
        .parameters = glGetUniformLocation(name, "parameters"),
        .material = glGetUniformLocation(name, "material"),
        .morph_counts = glGetUniformLocation(name, "morph_counts"),
    };
}

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return text ? XXH3_64bits_withSeed(text, strlen(text), seed) : seed + 1;
}

uint64_t sg_shader_hash(const sage_shader *shader)
{
    return hash_text(shader->fragment, hash_text(shader->vertex, 0));
}

sg_program sg_gpu_program(sg_gpu *gpu, sg_shader_kind kind, uint32_t features, const sage_shader *game,
                          uint64_t game_hash)
{
    sg_resource resource = {.kind = game ? SG_RESOURCE_GAME_PROGRAM : SG_RESOURCE_PROGRAM,
                            .key = sg_key_add(game_hash, (uint64_t)kind << 32 | features)};
    const sg_resource *found = sg_resource_find(gpu, resource.kind, resource.key);
    if (found) return found->program;
    sg_resource bad = {.kind = SG_RESOURCE_BAD_SHADER, .key = sg_key_add(game_hash, kind)};
    if (game && sg_resource_find(gpu, bad.kind, bad.key)) return (sg_program){0};

    compile_log log = {""};
    resource.program = build(kind, features, game, &log);
    if (resource.program.name) {
        sg_resource_add(gpu, &resource);
    } else if (game) {
        sage_log(&gpu->desc->logger, SAGE_LOG_ERROR, SAGE_ERROR_INVALID,
                 "shader '%s' does not compile, and is left out: %s", game->name ? game->name : "unnamed",
                 log.text);
        sg_resource_add(gpu, &bad);
    } else {
        sage_error_set(sg_gpu_failure(gpu), SAGE_ERROR_UNSUPPORTED,
                       "this GL driver cannot compile the %s shader: %s", shaders[kind].name, log.text);
    }
    return resource.program;
}
