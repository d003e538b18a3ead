// usage: soak ticks|levels SAMPLES EACH
// Plays in a window, and after every EACH ticks or changes of level prints what the process holds, as a line
// of JSON. web/soak.test.ts judges the lines, and web/page/page.ts does the same in a browser.
#include <sage/desktop.h>
#include <sage/internal/desktop.h>
#include <sage/internal/render.h>
#include <sage/sage.h>

#include <AL/al.h>
#include <GLES3/gl3.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS_A_FRAME = 900, REWIND_STEPS = 50, STEPS_A_LEVEL = 60 };

extern const sage_app soak_app;

typedef struct run {
    void *screen;
    sage_engine *engine;
    uint64_t throws, rewound, levels, voices;
} run;

static void require(bool good, const sage_error *error)
{
    if (good) return;
    fprintf(stderr, "soak: %s\n", error->message);
    exit(EXIT_FAILURE);
}

static void frame(run *self, int steps)
{
    sg_desktop_screen.poll(self->screen, sage_engine_input(self->engine));
    require(!sage_engine_frame(self->engine, steps / 60.0), sage_engine_error(self->engine));
    sg_desktop_screen.present(self->screen);
    self->voices += sage_audio_get_stats(sage_engine_audio(self->engine)).voices;
}

static uint64_t tick(const run *self)
{
    return sage_sim_tick(sage_engine_sim(self->engine));
}

static void play(run *self, int steps, int back)
{
    frame(self, steps + back);
    const uint64_t before = tick(self);
    sage_engine_set_rewinding(self->engine, true);
    frame(self, back);
    sage_engine_set_rewinding(self->engine, false);
    self->rewound += before - tick(self);
}

static void change_level(run *self)
{
    const char *name = self->levels % 2 ? "yard.yaml" : "room.yaml";
    require(!sage_engine_change_level(self->engine, name, NULL), sage_engine_error(self->engine));
    while (sage_engine_is_loading(self->engine, NULL)) frame(self, 0);
    self->levels += strcmp(sage_engine_level(self->engine), name) == 0;
    play(self, STEPS_A_LEVEL, 5);
}

static void count_throw(void *user, const sage_event *event)
{
    (void)event;
    ((run *)user)->throws++;
}

// Both libraries hand out small names, so asking about each of those finds every object.
static void print_sample(const run *self)
{
    glFinish();
    unsigned gl = 0, al = 0;
    for (GLuint name = 1; name < 1 << 17; name++)
        gl +=
            (unsigned)(glIsBuffer(name) + glIsTexture(name) + glIsVertexArray(name) + glIsFramebuffer(name) +
                       glIsRenderbuffer(name) + glIsSampler(name) + glIsProgram(name) + glIsShader(name));
    for (ALuint name = 1; name < 1 << 14; name++) al += (unsigned)(alIsBuffer(name) + alIsSource(name));
    const struct mallinfo2 heap = mallinfo2();
    printf("{\"done\": {\"tick\": %" PRIu64 ", \"levels\": %" PRIu64 ", \"throws\": %" PRIu64
           ", \"rewound\": %" PRIu64 ", \"voices\": %" PRIu64 "}, "
           "\"held\": {\"heap\": %zu, \"glObjects\": %u, \"audioObjects\": %u}}\n",
           tick(self), self->levels, self->throws, self->rewound, self->voices, heap.uordblks + heap.hblkhd,
           gl, al);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: soak ticks|levels SAMPLES EACH\n", stderr);
        return SAGE_EXIT_USAGE;
    }
    const bool levels = strcmp(argv[1], "levels") == 0;
    const uint64_t samples = strtoull(argv[2], NULL, 10), each = strtoull(argv[3], NULL, 10);

    sage_error error;
    sage_platform platform = {0};
    const sg_screen_desc window = {.title = "Soak", .width = 64, .height = 36, .quality = SG_QUALITY_LOW};
    run self = {.screen = sg_desktop_screen.open(&window, &platform, &error)};
    require(self.screen, &error);
    self.engine = sage_engine_create(&soak_app, &platform, &error);
    require(self.engine, &error);
    sage_bus_on(sage_engine_bus(self.engine), "soak:thrown", count_throw, &self);
    require(!sage_engine_start(self.engine), sage_engine_error(self.engine));
    while (sage_engine_is_loading(self.engine, NULL)) frame(&self, 0);

    for (uint64_t sample = 1; sample <= samples; sample++) {
        while (levels && self.levels < sample * each) change_level(&self);
        while (!levels && tick(&self) < sample * each) play(&self, STEPS_A_FRAME, REWIND_STEPS);
        print_sample(&self);
    }
    sage_engine_destroy(self.engine);
    sg_desktop_screen.close(self.screen);
    return SAGE_EXIT_OK;
}
