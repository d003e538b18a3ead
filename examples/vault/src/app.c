// The game's table, and what it does each frame outside the simulation.
#include "vault.h"

SAGE_GAME(vault, SAGE_CLASSES(&Player, &Crystal, &Crate, &Plate, &Door, &Lift, &Bridge, &Drone, &Exit),
          SAGE_EVENTS(&damage, &shield_recharge, &drone_recharged, &crystal_collected, &plate_changed,
                      &escaped),
          SAGE_INCLUDES(&vault_actions));

static const sage_level_config levels[] =
    SAGE_LIST({.name = "courtyard", .path = "courtyard.yaml", .class_name = "vault"},
              {.name = "spire", .path = "spire.yaml", .class_name = "vault"});

// A lost game is not saved, since that would replace a save worth going back to.
void quick_save(sage_engine *engine)
{
    if (is_playing(find_player(sage_engine_sim(engine)))) sage_engine_save(engine, "quick", NULL);
}

void quick_load(sage_engine *engine)
{
    sage_engine_load_save(engine, "quick");
    sage_engine_resume(engine);
}

// The "menu" context is on while the player has the game paused.
static void pause_on_request(sage_engine *engine, sage_input *input)
{
    const bool in_menu = sage_input_is_context_on(input, "menu");
    if (sage_input_action(input, 0, &pause_action).pressed) {
        if (in_menu) {
            sage_engine_resume(engine);
        } else {
            sage_engine_pause(engine);
            sage_input_switch_context(input, "menu", true);
        }
    }
    if (in_menu && !sage_engine_is_paused(engine)) sage_input_switch_context(input, "menu", false);
}

static void run_frame(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)user;
    sage_sim *sim = sage_engine_sim(engine);
    if (!sim) return;
    sage_input *input = sage_engine_input(engine);
    follow_player(engine, frame);
    draw_glow(engine);
    pause_on_request(engine, input);
    if (sage_engine_tape(engine).mode == SAGE_TAPE_REPLAYING) return;

    const bool playing = is_playing(find_player(sim));
    sage_input_lock_pointer(input, playing && !sage_engine_is_paused(engine));
    sage_engine_set_rewinding(engine, sage_input_action(input, 0, &rewind_action).down);
    if (!playing && sage_input_action(input, 0, &restart_action).pressed) restart(engine);
    if (sage_input_action(input, 0, &save_action).pressed) quick_save(engine);
    if (sage_input_action(input, 0, &load_action).pressed) quick_load(engine);
}

static sage_status set_up(sage_engine *engine, void *user, sage_error *error)
{
    (void)user;
    (void)error;
    load_settings(engine);
    const sage_sound_desc music = {"sounds/music.wav", "music", .fade_in = 2, .while_paused = true};
    sage_audio_play_music(sage_engine_audio(engine), &music);
    return listen_for_restart(engine);
}

const sage_app vault_app = {
    .name = "Vault",
    .game = &vault,
    .levels = levels,
    SAGE_LEVEL_CLASSES(&vault_level),
    .first_level = "courtyard",
    .state_size = sizeof(Restart),
    .controls = {.bindings = vault_bindings, .contexts = vault_contexts},
    .setup = set_up,
    .frame = run_frame,
    .rewind_seconds = 10,
};
