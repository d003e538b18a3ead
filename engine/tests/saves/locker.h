// A game with every kind of field, and a storage in memory, for the tests in this folder.
#ifndef SAVES_LOCKER_H
#define SAVES_LOCKER_H

#include "world/fixture.h"

typedef enum { MOOD_CALM, MOOD_ANGRY } Mood;
SAGE_ENUM(Mood, MOOD_CALM, MOOD_ANGRY);

typedef struct {
    int16_t count;
    sage_id owner;
} Pocket;
SAGE_STRUCT(Pocket, count, SAGE_ID(owner));

typedef struct {
    bool flag;
    int8_t tiny;
    int64_t wide;
    uint64_t huge;
    float single;
    double precise;
    Mood mood;
    char text[16];
    Pocket pockets[2];
    sage_vec4 color;
} Kit;
SAGE_STRUCT(Kit, flag, tiny, wide, huge, single, precise, SAGE_TYPED(mood, Mood), text,
            SAGE_ARRAY_OF(pockets, Pocket), color);

static void kit_update(sage_entity self, Kit *state)
{
    if (sage_entity_has_tag(self, "confused")) state->mood = (Mood)7;
}
SAGE_BEHAVIOR(kit, Kit, SAGE_ON_UPDATE(kit_update));
SAGE_CLASS(Bag, SAGE_BEHAVIORS(&kit));
SAGE_GAME(locker_game, SAGE_CLASSES(&Bag), SAGE_INCLUDES(&small_game));
SAGE_GAME(heavy_game, SAGE_INCLUDES(&locker_game, &solid_game));

typedef struct locker_item {
    char name[SAGE_STORAGE_NAME_SIZE];
    sage_writer bytes;
} locker_item;

typedef struct locker {
    sage_storage table;
    locker_item items[16];
    int64_t clock;
    int changes;
    int delay, polls; // a change takes `delay` polls
    bool full;
} locker;

static inline locker_item *locker_find(locker *s, const char *name)
{
    for (size_t i = 0; i < SAGE_COUNT(s->items); i++) {
        if (strcmp(s->items[i].name, name) == 0) return &s->items[i];
    }
    return NULL;
}

static inline void locker_put(locker *s, const char *name, const void *bytes, size_t size)
{
    locker_item *item = locker_find(s, name) ? locker_find(s, name) : locker_find(s, "");
    sage_writer_free(&item->bytes);
    *item = (locker_item){0};
    if (!bytes) return;
    snprintf(item->name, sizeof item->name, "%s", name);
    if (size) sage_write_bytes(&item->bytes, bytes, size);
}

static inline sage_status locker_read(void *user, const char *name, size_t limit, sage_writer *into,
                                      sage_error *error)
{
    const locker_item *item = locker_find(user, name);
    if (!item) return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "no such item");
    const size_t size = item->bytes.size < limit ? item->bytes.size : limit;
    if (size) sage_write_bytes(into, item->bytes.data, size);
    return SAGE_OK;
}

static inline sage_status locker_list(void *user, void (*visit)(void *, const char *), void *context,
                                      sage_error *error)
{
    (void)error;
    const locker *s = user;
    for (size_t i = 0; i < SAGE_COUNT(s->items); i++) {
        if (*s->items[i].name) visit(context, s->items[i].name);
    }
    return SAGE_OK;
}

static inline sage_status locker_poll(void *user, uint32_t ticket, bool *done, sage_error *error)
{
    (void)ticket;
    locker *s = user;
    *done = ++s->polls >= s->delay;
    return *done && s->full ? sage_error_set(error, SAGE_ERROR_LIMIT, "the quota is full") : SAGE_OK;
}

static inline sage_status locker_change(void *user, const sage_storage_change *change, uint32_t *ticket,
                                        sage_error *error)
{
    locker *s = user;
    s->changes++;
    s->polls = 0;
    if (s->delay) *ticket = (uint32_t)s->changes;
    if (s->full) return s->delay ? SAGE_OK : sage_error_set(error, SAGE_ERROR_IO, "the disk is full");
    const locker_item *old = change->bytes ? locker_find(s, change->name) : NULL;
    if (change->previous)
        locker_put(s, change->previous, old ? old->bytes.data : NULL, old ? old->bytes.size : 0);
    locker_put(s, change->name, change->bytes, change->size);
    return SAGE_OK;
}

static inline int64_t locker_now(void *user)
{
    return ++((locker *)user)->clock;
}

static inline void locker_free(locker *s)
{
    for (size_t i = 0; i < SAGE_COUNT(s->items); i++) sage_writer_free(&s->items[i].bytes);
}

typedef struct player {
    fixture f;
    sage_save_news news; // the latest
    int answers;
} player;

static inline void hear_news(void *user, const sage_event *event)
{
    player *p = user;
    p->news = *(const sage_save_news *)event->payload;
    p->answers++;
    test_trace_add(&p->f.trace, "%s", event->type->name);
}

// Starts in the hall. `s` may be NULL.
static inline void open_game(player *p, locker *s, sage_app app)
{
    if (!app.game) app.game = &locker_game;
    if (!app.name) app.name = "locker";
    if (!app.levels) app.levels = rooms;
    if (!app.level_classes) app.level_classes = room_classes;
    app.first_level = "hall";
    if (s) s->table = (sage_storage){s, locker_read, locker_list, locker_change, locker_poll, locker_now};
    create_on(&p->f, app, &(sage_platform){.storage = s ? &s->table : NULL});
    assert_non_null(sage_bus_on(sage_engine_bus(p->f.engine), "save:*", hear_news, p).bus);
    assert_ok(sage_engine_start(p->f.engine));
    assert_ok(settle(&p->f));
}

// Runs frames with no step until every request has been answered, and gives the last answer's status.
static inline sage_status await(player *p)
{
    const int before = p->answers;
    for (int frames = 0; sage_engine_is_storage_busy(p->f.engine) || p->answers == before; frames++) {
        assert_true(frames < 100);
        sage_engine_frame(p->f.engine, 0);
    }
    sage_engine_frame(p->f.engine, 0);
    p->f.sim = sage_engine_sim(p->f.engine);
    return (sage_status)p->news.status;
}

// For free().
static inline char *export_text(player *p)
{
    sage_writer bytes = {0};
    assert_ok(sage_engine_export_save(p->f.engine, NULL, &bytes));
    char *text = strndup((const char *)bytes.data, bytes.size);
    sage_writer_free(&bytes);
    return text;
}

// For free().
static inline char *read_fixture(const char *name)
{
    enum { ROOM = 1 << 14 };
    char path[1024], *text = calloc(ROOM, 1);
    snprintf(path, sizeof path, "%s/engine/tests/saves/%s", getenv("SAGE_SOURCE"), name);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    assert_in_range(fread(text, 1, ROOM - 1, file), 1, ROOM - 2);
    fclose(file);
    return text;
}

static inline sage_status import_text(player *p, const char *text)
{
    assert_ok(sage_engine_import_save(p->f.engine, text, strlen(text)));
    return await(p);
}

// Imports `text` with the first `from` replaced.
static inline sage_status import_edited(player *p, const char *text, const char *from, const char *to)
{
    const char *at = strstr(text, from);
    if (!at) fail_msg("no %s in %s", from, text);
    static char edited[1 << 16];
    snprintf(edited, sizeof edited, "%.*s%s%s", (int)(at - text), text, to, at + strlen(from));
    return import_text(p, edited);
}

static inline sage_entity called(player *p, const char *id)
{
    return sage_sim_find_id(p->f.sim, id);
}

static inline uint64_t hash_of(player *p)
{
    return sage_sim_hash(p->f.sim);
}

// A world with some of everything that a save holds.
static inline void furnish(player *p)
{
    sage_sim *sim = p->f.sim;
    const sage_entity hero = called(p, "hero");
    assert_ok(sage_entity_despawn(SAGE_SPAWN(sim, "Plain")));
    const sage_entity hat = SAGE_SPAWN_AS(sim, "Thing", "hat", AT(0, 2, 0));
    assert_ok(sage_node_attach(hat, hero, SAGE_KEEP_LOCAL));
    SAGE_SPAWN_AS(sim, "Bag", "bag", SAGE_WITH(kit, huge, UINT64_MAX), SAGE_WITH(kit, wide, INT64_MIN),
                  SAGE_WITH(kit, single, -INFINITY), SAGE_WITH(kit, precise, 0.1),
                  SAGE_WITH(kit, mood, MOOD_ANGRY), SAGE_WITH(kit, text, "Zo\xC3\xAB \"Z\""),
                  SAGE_WITH(kit, pockets[1].owner, hat.id));
    SAGE_SPAWN(sim, "Plain", SAGE_WITH(sage_named, name, "Ada"));
    assert_ok(SAGE_SET(hero, motion, buddy, hat.id));
    assert_ok(sage_entity_add_tag(hero, "brave"));
    assert_ok(sage_entity_remove_tag(hero, "mover"));
    assert_ok(sage_entity_every(hero, 5, &bell));
    assert_ok(sage_entity_despawn(called(p, "guard")));
    sage_random_u32(sim);
    run(&p->f, 7);
}

#endif
