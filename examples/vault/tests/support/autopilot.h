// Plays Vault as a person would: it looks at the world each frame, and works only keys or a gamepad.
#ifndef VAULT_AUTOPILOT_H
#define VAULT_AUTOPILOT_H

#include "vault.h"

typedef enum { KEYBOARD, GAMEPAD } Device;

typedef struct {
    sage_engine *engine;
    Device device;
    sage_platform platform;
    const char *trouble; // the first thing that went wrong, after which nothing more is tried
} Pilot;

// Makes and starts a headless engine, and waits for its level. Returns false with
// `trouble` set.
bool pilot_start(Pilot *pilot, const sage_app *app, Device device, sage_platform platform);
sage_entity pilot_player(const Pilot *pilot);
sage_entity pilot_find(const Pilot *pilot, const char *class_name);

// Runs frames of one step each.
void pilot_wait(Pilot *pilot, int frames);
void pilot_wait_for_level(Pilot *pilot, const char *name);
// Holds or releases the control that this device has for an action.
void pilot_hold(Pilot *pilot, const sage_event_type *action, bool down);
void pilot_tap(Pilot *pilot, const sage_event_type *action);
void pilot_walk_to(Pilot *pilot, float x, float z);
// Leaves the keys held, with the crate moving.
void pilot_start_pushing_crate(Pilot *pilot);

// The game in order. Each part starts where the last one ended.
void pilot_climb_for_crystals(Pilot *pilot);
void pilot_push_crate(Pilot *pilot);
void pilot_leave_courtyard(Pilot *pilot);
void pilot_ride_lift(Pilot *pilot);
void pilot_fall_and_rewind(Pilot *pilot);
void pilot_leave_spire(Pilot *pilot);
void pilot_win(Pilot *pilot);

#endif
