#include "engine/stage.h"

#include <sage/internal/engine.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GRID_WIDTH = 64 };

static SAGE_CLASS(Prop, SAGE_BEHAVIORS(&sage_node), SAGE_START(SAGE_WITH(sage_node, mesh, "box")));
static SAGE_CLASS(Bullet, SAGE_BEHAVIORS(&sage_node), SAGE_START(SAGE_WITH(sage_node, mesh, "sphere")),
                  .pool = {.prewarm = 64});
static SAGE_CLASS(Crate, SAGE_BEHAVIORS(&sage_node, &sage_body),
                  SAGE_START(SAGE_WITH(sage_body, report_collisions, true)));

static sage_reply hear_own(sage_entity self, sage_none *state, const sage_event *event)
{
    (void)state;
    sage_entity_add_tag(self, event->type == &sage_contact_begin ? "landed" : "overlapped");
    return SAGE_PASS;
}

SAGE_BEHAVIOR(ears, sage_none, SAGE_ON_EVENT(hear_own, "sage:contact:begin", "sage:overlap:begin"));
static SAGE_CLASS(Listener, SAGE_BEHAVIORS(&sage_node, &sage_body, &ears));
static SAGE_CLASS(Link, SAGE_BEHAVIORS(&sage_node, &sage_body, &sage_joint));
static SAGE_CLASS(Zone, SAGE_BEHAVIORS(&sage_node, &sage_trigger));
static SAGE_CLASS(Walker, SAGE_BEHAVIORS(&sage_node, &sage_character));
static SAGE_CLASS(Speaker, SAGE_BEHAVIORS(&sage_node, &sage_sound),
                  SAGE_START(SAGE_WITH(sage_sound, path, "hum.wav")));
static SAGE_CLASS(Dancer, SAGE_BEHAVIORS(&sage_node, &sage_animator),
                  SAGE_START(SAGE_WITH(sage_node, mesh, "figure")));
static SAGE_GAME(stage_game,
                 SAGE_CLASSES(&Bullet, &Prop, &Crate, &Listener, &Link, &Zone, &Walker, &Speaker, &Dancer));

static void *open_file(void *user, const char *path)
{
    Stage *stage = user;
    return strstr(path, "level.yaml") ? &stage->yaml : &stage->gltf;
}

static sage_status poll_file(void *user, void *request, sage_file_read *read, sage_error *error)
{
    (void)user, (void)error;
    const sage_writer *file = request;
    *read = (sage_file_read){.done = true, .bytes = file->data, .size = file->size};
    return SAGE_OK;
}

static void close_file(void *user, void *request)
{
    (void)user, (void)request;
}

// It decodes nothing and has no voices, so the engine's own bookkeeping is all that is timed.
static void *load_clip(void *user, const void *bytes, size_t size, bool stream, sage_error *error)
{
    (void)bytes, (void)size, (void)stream, (void)error;
    static char clip;
    return user ? user : &clip;
}

static const sage_audio_service silence = {.load = load_clip, .unload = close_file};

Stage *stage_create(size_t n)
{
    Stage *stage = calloc(1, sizeof *stage);
    SCALING_REQUIRE(stage != NULL);
    stage->n = n;
    stage->members = calloc(n, sizeof *stage->members);
    stage->shuffled = scaling_shuffled(n);
    stage->files = (sage_files){open_file, poll_file, close_file, stage};
    stage->platform = (sage_platform){.files = &stage->files, .audio = &silence};
    const sage_app app = {.game = &stage_game, .logger.level = SAGE_LOG_NONE};
    stage->engine = sage_engine_create(&app, &stage->platform, NULL);
    SCALING_REQUIRE(stage->members && stage->engine && !sage_engine_start(stage->engine));
    stage_write(&stage->yaml, "physics: {max_bodies: %zu, max_contacts: %zu}\n", 2 * n + 2, 2 * n + 2);
    return stage;
}

Stage *stage_create_empty(size_t n)
{
    Stage *stage = stage_create(n);
    stage_write(&stage->yaml,
                "entities: [{mesh: box, collider: box, position: [0, -1, 0], scale: [4000, 2, 4000]}]\n");
    stage_enter(stage);
    return stage;
}

void stage_destroy(Stage *stage)
{
    sage_engine_destroy(stage->engine);
    sage_writer_free(&stage->yaml);
    sage_writer_free(&stage->gltf);
    free(stage->members);
    free(stage->shuffled);
    free(stage);
}

void stage_write(sage_writer *file, const char *format, ...)
{
    char text[1024];
    va_list values;
    va_start(values, format);
    const int length = vsnprintf(text, sizeof text, format, values);
    va_end(values);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    SCALING_REQUIRE(length < (int)sizeof text);
    sage_write_bytes(file, text, (size_t)length);
}

void stage_begin_gltf(Stage *stage)
{
    stage_write(&stage->gltf,
                "{'asset':{'version':'2.0'},'buffers':[{'byteLength':48,'uri':'data:;base64,"
                "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/'}],"
                "'bufferViews':[{'buffer':0,'byteLength':48}],"
                "'accessors':[{'bufferView':0,'componentType':5126,'count':4,'type':'VEC3'},"
                "{'bufferView':0,'byteOffset':8,'componentType':5126,'count':2,'type':'SCALAR'},"
                "{'bufferView':0,'componentType':5126,'count':2,'type':'VEC3'}],"
                "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'mode':5}]}],");
}

static void require_frame(Stage *stage, double seconds)
{
    const sage_status status = sage_engine_frame(stage->engine, seconds);
    scaling_require(!status, sage_engine_error(stage->engine)->message, __FILE__, __LINE__);
}

void stage_enter(Stage *stage)
{
    SCALING_REQUIRE(!sage_engine_change_level(stage->engine, "level.yaml", NULL));
    do require_frame(stage, 0);
    while (sage_engine_is_loading(stage->engine, NULL));
    stage->sim = sage_engine_sim(stage->engine);
    scaling_require(stage->sim != NULL, sage_engine_error(stage->engine)->message, __FILE__, __LINE__);
}

void stage_frame(Stage *stage)
{
    require_frame(stage, 1.001 / 60);
    SCALING_REQUIRE(sg_engine_view(stage->engine) != NULL);
}

sage_vec3 stage_place(size_t index)
{
    const size_t row = index / GRID_WIDTH;
    return (sage_vec3){3 * (float)(index % GRID_WIDTH), 0.5F, 3 * (float)row};
}

void stage_spawn(Stage *stage, const char *class_name)
{
    for (size_t i = 0; i < stage->n; i++) {
        const sage_vec3 place = stage_place(i);
        stage->members[i] = SAGE_SPAWN(stage->sim, class_name, SAGE_WITH(sage_node, position, place));
        SCALING_REQUIRE(stage->members[i].id);
    }
}

void stage_despawn_shuffled(Stage *stage)
{
    for (size_t i = 0; i < stage->n; i++)
        SCALING_REQUIRE(!sage_entity_despawn(stage->members[stage->shuffled[i]]));
}
