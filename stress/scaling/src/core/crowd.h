// The game that the core's checks play.
#ifndef SCALING_CROWD_H
#define SCALING_CROWD_H

#include "scaling.h"

#include <sage/core.h>

typedef struct Unit {
    int32_t updates, pings;
    sage_id neighbour;
    int32_t plan;
} Unit;

// What a Walker does in its update, or a Drifter in its batch.
enum { PLAN_REST, PLAN_EMIT, PLAN_LEAVE, PLAN_READ_NEIGHBOUR, PLAN_DESPAWN_FIRST_DRIFTER, PLAN_FAIL };

// Walker and Runner have an ordinary update, and Drifter and Floater a batch. All have the tag "unit" and
// count pings. A Citizen has a name, and a Domino despawns its neighbour as it goes.
SAGE_DECLARE_BEHAVIOR(walk, Unit);
SAGE_DECLARE_BEHAVIOR(drift, Unit);
SAGE_DECLARE_EVENT(ping, sage_none);
SAGE_DECLARE_EVENT(report, sage_none);
extern const sage_game crowd_game;

typedef struct Crowd {
    sage_sim *sim;
    sage_bus *bus;
    size_t n;
    sage_entity *members; // in insertion order
    uint32_t *shuffled;   // indices of members
} Crowd;

// With room for n members, and none spawned. With a bus, the simulation can be attached to it.
Crowd crowd_empty(size_t n, sage_bus *shared);
// Members take the four moving classes in turn. The neighbour of each is the one before.
void crowd_spawn(Crowd *crowd, int32_t plan);
Crowd crowd_create(size_t n, int32_t plan);
// The same, where each also has a tag of its own and a timer.
Crowd crowd_with_extras(size_t n);
void crowd_destroy(Crowd *crowd);

size_t crowd_count(const Crowd *crowd, sage_query query);

typedef struct Name {
    char text[32];
} Name;
// A different name for each number.
Name crowd_name(size_t number);

#endif
