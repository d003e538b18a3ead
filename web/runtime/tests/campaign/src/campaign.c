#include "campaign.h"

#include <stdio.h>

#define SWORD_PRICE 30

typedef struct {
    int32_t gold, swords;
} Kit;
SAGE_STRUCT(Kit, gold, swords);
SAGE_STRUCT(Order, text);
SAGE_COMMAND(camp_say, "camp:say", Order);
SAGE_COMMAND(camp_buy, "camp:buy", sage_none);
SAGE_COMMAND(camp_travel, "camp:travel", Order);
SAGE_EVENT(camp_news, "camp:news", Order);
SAGE_ACTION(hike, "hike", .kind = SAGE_ACTION_ANALOG);

static void walk(sage_entity self, Kit *state)
{
    (void)state;
    sage_body_add_force(self, (sage_vec3){sage_entity_action(self, &hike).x * 20, 0, 0});
}

static sage_reply obey(sage_entity self, Kit *state, const sage_event *event)
{
    const Order *trip = SAGE_PAYLOAD(event, camp_travel);
    if (trip) sage_entity_change_level(self, trip->text, NULL);
    if (trip || state->gold < SWORD_PRICE) return SAGE_PASS;
    state->gold -= SWORD_PRICE;
    state->swords++;
    Order news = {0};
    snprintf(news.text, sizeof news.text, "%.31s has %d swords and %d gold", SAGE_GET(self, sage_named)->name,
             state->swords % 100, state->gold % 100);
    SAGE_EMIT(self, camp_news, news);
    return SAGE_PASS;
}

static sage_reply welcome(sage_entity self, sage_none *state, const sage_event *event)
{
    (void)state;
    const sage_session_join *join = SAGE_PAYLOAD(event, sage_session_joined);
    if (!join->returning)
        SAGE_SPAWN(self.sim, "Camper", SAGE_WITH(sage_player, index, join->player),
                   SAGE_WITH_TEXT(sage_named, name, join->name),
                   SAGE_WITH(sage_node, position, {0, 1, 2.0F * (float)join->player}));
    return SAGE_PASS;
}

SAGE_BEHAVIOR(kit, Kit, SAGE_DEFAULTS(.gold = 100), SAGE_ON_UPDATE(walk),
              SAGE_ON_EVENT(obey, "camp:buy", "camp:travel"));
SAGE_BEHAVIOR(warden, sage_none, SAGE_ON_EVENT(welcome, "session:joined"));
SAGE_CLASS(Camper, SAGE_BEHAVIORS(&sage_node, &sage_named, &sage_body, &sage_player, &kit),
           SAGE_TAGS(SAGE_PERSISTENT),
           SAGE_START(SAGE_WITH(sage_node, mesh, "box"), SAGE_WITH(sage_body, linear_damping, 3)));
SAGE_CLASS(Camp, SAGE_BEHAVIORS(&warden));
SAGE_GAME(campaign, SAGE_CLASSES(&Camper, &Camp),
          SAGE_EVENTS(&camp_say, &camp_buy, &camp_travel, &camp_news, &hike));

static const sage_level_config levels[] =
    SAGE_LIST({"town", .path = "town.yaml"}, {"cave", .path = "cave.yaml"}, {"peak", .path = "peak.yaml"});
static const sage_binding bindings[] = SAGE_LIST({.action = &hike, .control = "KeyD"});

const sage_app campaign_app = {
    .game = &campaign, .controls.bindings = bindings, .levels = levels, .first_level = "town"};
