// A small game of its own: a camera that flies, and a character that walks.
#include "tool.h"

#include <sage/desktop.h>
#include <sage/typed.h>

#include <stdlib.h>
#include <string.h>

#define EYE_HEIGHT 1.65F
#define WALK_SPEED 4.0F
#define JUMP_SPEED 5.0F
#define HURRY 3.0F
#define TURN_SPEED 2.0F
#define RADIANS_A_PIXEL 0.003F

SAGE_ACTION(move, "move", .kind = SAGE_ACTION_TWO_AXIS);
SAGE_ACTION(turn, "turn", .kind = SAGE_ACTION_TWO_AXIS);
SAGE_ACTION(look, "look", .kind = SAGE_ACTION_TWO_AXIS, .min = -10000, .max = 10000);
SAGE_ACTION(rise, "rise", .kind = SAGE_ACTION_ANALOG);
SAGE_ACTION(drag, "drag");
SAGE_ACTION(hurry, "hurry");
SAGE_ACTION(jump, "jump");
SAGE_ACTION(switch_mode, "mode");
SAGE_ACTION(outline, "outline");
SAGE_ACTION(reload, "reload");
SAGE_ACTION(quit, "quit");
SAGE_CLASS(ViewerWalker, SAGE_BEHAVIORS(&sage_node, &sage_character));
SAGE_CLASS(ViewerFigure, SAGE_BEHAVIORS(&sage_node, &sage_animator),
           SAGE_START(SAGE_WITH(sage_node, mesh, "figure")));
SAGE_GAME(viewer_game, SAGE_CLASSES(&ViewerWalker, &ViewerFigure),
          SAGE_EVENTS(&move, &turn, &look, &rise, &drag, &hurry, &jump, &switch_mode, &outline, &reload,
                      &quit));

static const sage_binding bindings[] = {{&move, "KeyW", .direction = SAGE_DIRECTION_UP},
                                        {&move, "KeyS", .direction = SAGE_DIRECTION_DOWN},
                                        {&move, "KeyA", .direction = SAGE_DIRECTION_LEFT},
                                        {&move, "KeyD", .direction = SAGE_DIRECTION_RIGHT},
                                        {&turn, "ArrowUp", .direction = SAGE_DIRECTION_UP},
                                        {&turn, "ArrowDown", .direction = SAGE_DIRECTION_DOWN},
                                        {&turn, "ArrowLeft", .direction = SAGE_DIRECTION_LEFT},
                                        {&turn, "ArrowRight", .direction = SAGE_DIRECTION_RIGHT},
                                        {&rise, "KeyE", .direction = SAGE_DIRECTION_RIGHT},
                                        {&rise, "KeyQ", .direction = SAGE_DIRECTION_LEFT},
                                        {.action = &look, .control = "MouseMove"},
                                        {.action = &drag, .control = "MouseLeft"},
                                        {.action = &drag, .control = "MouseRight"},
                                        {.action = &hurry, .control = "ShiftLeft"},
                                        {.action = &jump, .control = "Space"},
                                        {.action = &switch_mode, .control = "Tab"},
                                        {.action = &outline, .control = "KeyC"},
                                        {.action = &reload, .control = "KeyR"},
                                        {.action = &quit, .control = "Escape"},
                                        {0}};

typedef struct viewer {
    const char *path;
    const char *clip, *time; // as given, or NULL
    bool still;              // a screenshot, which gets no help text
    bool start_walking, outlines;
    bool steered; // until then the level's own camera is used
    sage_vec3 eye;
    float yaw, pitch, fly_speed;
    sage_lens lens;
    sage_error trouble; // with the latest reload
} viewer;

static sage_entity walker_of(sage_engine *engine)
{
    return sage_sim_first(sage_engine_sim(engine), (sage_query){.class_name = ViewerWalker.name});
}

static sage_status read_animator(const viewer *self, sage_animator_state *animator, sage_error *error)
{
    *animator = (sage_animator_state){.speed = self->time ? 0 : 1, .once = self->time != NULL};
    if (!*self->clip || strlen(self->clip) >= sizeof animator->clip)
        return sage_error_set(error, SAGE_ERROR_INVALID, "--clip takes a name of 1 to %zu bytes",
                              sizeof animator->clip - 1);
    memcpy(animator->clip, self->clip, strlen(self->clip));
    if (!self->time) return SAGE_OK;
    char *end;
    animator->time = strtof(self->time, &end);
    if (end != self->time && !*end && isfinite(animator->time) && animator->time >= 0) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_INVALID, "--time takes seconds, such as 0.5, not \"%s\"",
                          self->time);
}

static sage_status load(sage_engine *engine, viewer *self, sage_error *error)
{
    tool_level level = {0};
    sage_status status = tool_level_read(&level, self->path, sage_bus_schema(sage_engine_bus(engine)), error);
    if (status == SAGE_OK && self->clip) {
        sage_animator_state animator;
        status = read_animator(self, &animator, error);
        if (status == SAGE_OK) status = tool_level_animate(&level, ViewerFigure.name, &animator, error);
    }
    if (status == SAGE_OK &&
        (status = sage_engine_rebuild_simulation(engine, level.scene, level.meshes)) != SAGE_OK)
        sage_error_set(error, status, "%s: %s", self->path, sage_engine_error(engine)->message);
    if (status == SAGE_OK) {
        tool_level_print_warnings(&level, "view");
        const sage_model *model = sg_level_file_model(level.file);
        const bool sized = model && !sage_bounds_is_empty(model->bounds);
        self->fly_speed =
            sized ? sage_clampf(sage_vec3_distance(model->bounds.min, model->bounds.max) / 6, 0.1F, 50) : 5;
    }
    tool_level_close(&level);
    return status;
}

static const sage_spawn_point *find_start(sage_engine *engine, const char *name)
{
    const sage_scene *scene = sage_world_scene(sage_engine_sim(engine));
    size_t count = 0;
    const sage_spawn_point *points = sage_scene_spawn_points(scene, &count);
    const sage_spawn_point *named = sage_scene_find_spawn_point(scene, name);
    return named || !count ? named : points;
}

static void face(viewer *self, sage_quat rotation)
{
    const sage_vec3 back = sage_quat_rotate(rotation, (sage_vec3){0, 0, 1});
    self->yaw = atan2f(back.x, back.z);
    self->pitch = -asinf(sage_clampf(back.y, -1, 1));
}

static void start_walking(sage_engine *engine, const viewer *self)
{
    SAGE_SPAWN(sage_engine_sim(engine), ViewerWalker.name,
               SAGE_WITH(sage_node, position, {self->eye.x, self->eye.y - EYE_HEIGHT, self->eye.z}));
}

static sage_status setup(sage_engine *engine, void *user, sage_error *error)
{
    viewer *self = user;
    if (self->time && !self->clip) return sage_error_set(error, SAGE_ERROR_INVALID, "--time needs --clip");
    if (load(engine, self, error) != SAGE_OK) return error->status;
    sage_rig rig = sage_engine_rig(engine);
    const sage_spawn_point *start = find_start(engine, rig.target[0] ? rig.target : "player");
    if (self->start_walking) {
        self->steered = true;
        self->eye =
            sage_vec3_add(start ? start->transform.position : (sage_vec3){0}, (sage_vec3){0, EYE_HEIGHT, 0});
        if (start) face(self, start->transform.rotation);
        start_walking(engine, self);
    } else if (rig.kind != SAGE_RIG_SCENE && rig.target[0] && start) {
        // With no game there is nobody to follow, so the camera looks at where they would appear.
        rig.offset = sage_vec3_add(rig.offset, start->transform.position);
        rig.target[0] = '\0';
        sage_engine_set_rig(engine, &rig);
    }
    return SAGE_OK;
}

static void take_over_camera(sage_engine *engine, viewer *self)
{
    const sage_camera camera = sage_engine_camera(engine);
    self->steered = true;
    self->eye = camera.position;
    self->lens = (sage_lens){.near_plane = sage_minf(camera.lens.near_plane, 0.1F),
                             .far_plane = sage_maxf(camera.lens.far_plane, 1000)};
    face(self, camera.rotation);
}

static sage_action_state action(const sage_engine *engine, const sage_event_type *which)
{
    return sage_input_action(sage_engine_input(engine), 0, which);
}

static void steer(sage_engine *engine, viewer *self, float elapsed)
{
    const float dragged = action(engine, &drag).down ? RADIANS_A_PIXEL : 0;
    const sage_action_state keys = action(engine, &turn), mouse = action(engine, &look),
                            walk = action(engine, &move);
    self->yaw -= keys.x * TURN_SPEED * elapsed + mouse.x * dragged;
    self->pitch = sage_clampf(self->pitch + keys.y * TURN_SPEED * elapsed + mouse.y * dragged, -1.55F, 1.55F);

    const sage_entity walker = walker_of(engine);
    const float pace = action(engine, &hurry).down ? HURRY : 1;
    const sage_quat heading = sage_quat_from_euler(self->yaw, walker.id ? 0 : self->pitch, 0);
    sage_vec3 way = sage_quat_rotate(heading, (sage_vec3){walk.x, 0, -walk.y});
    if (walker.id) {
        sage_character_walk(walker, sage_vec3_scale(way, WALK_SPEED * pace));
        if (action(engine, &jump).pressed) sage_character_jump(walker, JUMP_SPEED);
        self->eye = sage_vec3_add(sage_engine_drawn_transform(engine, walker).position,
                                  (sage_vec3){0, EYE_HEIGHT, 0});
    } else {
        way.y += action(engine, &rise).x;
        self->eye = sage_vec3_add(self->eye, sage_vec3_scale(way, self->fly_speed * pace * elapsed));
    }
    sage_engine_set_rig(engine, &(sage_rig){.kind = SAGE_RIG_FIXED,
                                            .offset = self->eye,
                                            .yaw = self->yaw,
                                            .pitch = self->pitch,
                                            .lens = self->lens});
}

static void draw_volume(void *canvas, const tool_volume *volume)
{
    const sage_bounds bounds = volume->bounds;
    sage_draw_box_3d(canvas, sage_vec3_lerp(bounds.min, bounds.max, 0.5F),
                     sage_vec3_scale(sage_vec3_sub(bounds.max, bounds.min), 0.5F), sage_quat_identity(),
                     sage_rgb(volume->trigger ? 0xFFD166
                              : volume->body  ? 0x4CC9F0
                                              : 0x80ED99));
}

static void draw_help(sage_engine *engine, const viewer *self)
{
    sage_canvas *canvas = sage_engine_canvas(engine);
    const sage_vec2 size = sage_canvas_size(canvas);
    const sage_input *input = sage_engine_input(engine);
    const bool walking = walker_of(engine).id;
    sage_draw_textf(canvas, 12, size.y - 10,
                    &(sage_text_style){.vertical = SAGE_ALIGN_END, .wrap = size.x - 24, .shadow = true},
                    "%s move    %s %s    drag or arrows look    Shift hurry\nTab %s    C collider bounds   "
                    " R reload    Esc quit",
                    sage_input_prompt(input, 0, &move).text,
                    sage_input_prompt(input, 0, walking ? &jump : &rise).text,
                    walking ? "jump" : "up and down", walking ? "fly" : "walk");
    if (self->trouble.status != SAGE_OK)
        sage_draw_text(canvas, 12, 10,
                       &(sage_text_style){.color = sage_rgb(0xFF8080), .wrap = size.x - 24, .shadow = true},
                       self->trouble.message);
}

static void frame(sage_engine *engine, void *user, const sage_frame *time)
{
    viewer *self = user;
    if (!self->steered && !self->still) take_over_camera(engine, self);
    const bool was_walking = walker_of(engine).id;
    if (action(engine, &reload).pressed) {
        self->trouble = (sage_error){0};
        if (load(engine, self, &self->trouble) == SAGE_OK && was_walking) start_walking(engine, self);
    }
    if (action(engine, &switch_mode).pressed) {
        if (was_walking)
            sage_entity_despawn(walker_of(engine));
        else
            start_walking(engine, self);
    }
    if (action(engine, &outline).pressed) self->outlines = !self->outlines;
    if (self->steered) steer(engine, self, (float)sage_min(time->elapsed, 0.25));
    if (self->outlines) tool_visit_volumes(sage_engine_sim(engine), draw_volume, sage_engine_canvas(engine));
    if (!self->still) draw_help(engine, self);
    if (action(engine, &quit).pressed) sage_engine_stop(engine);
}

static void report(sage_engine *engine, void *user, sage_report *outcome)
{
    (void)user;
    sage_report_vec3(outcome, "camera", sage_engine_camera(engine).position);
    sage_report_bool(outcome, "walking", walker_of(engine).id);
}

int tool_view(int argc, char **argv)
{
    viewer self = {0};
    bool wants_help = false;
    for (int i = 1; i < argc; i++) {
        self.still = self.still || strncmp(argv[i], "--screenshot", strlen("--screenshot")) == 0;
        wants_help = wants_help || strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0;
    }
    // The level is the first argument or the last, and the host reads the rest.
    if (argc > 1 && argv[1][0] != '-') {
        self.path = (++argv)[0];
        argc--;
    } else if (argc > 1 && argv[argc - 1][0] != '-') {
        self.path = argv[--argc];
    } else if (!wants_help) {
        return tool_wrong_call("view", "give one LEVEL: a .yaml, .glb or .gltf file");
    }
    const sage_app app = {.name = "sage view",
                          .game = &viewer_game,
                          .controls = {.bindings = bindings},
                          .user = &self,
                          .setup = setup,
                          .frame = frame};
    const sage_flag flags[] = {
        {.name = "walk", .help = "start on foot at a spawn point", .given = &self.start_walking},
        {.name = "colliders", .help = "draw the bounds of colliders and triggers", .given = &self.outlines},
        {.name = "clip",
         .help = "show the model alone, playing this clip",
         .value = &self.clip,
         .value_name = "NAME"},
        {.name = "time", .help = "hold the clip at this time", .value = &self.time, .value_name = "SECONDS"},
        {0}};
    return sage_desktop_main(
        &(sage_program){.app = &app,
                        .name = "sage view",
                        .flags = flags,
                        .report = report,
                        .summary = "Give a LEVEL first: a .yaml, .glb or .gltf file to walk or fly through."},
        argc, argv);
}
