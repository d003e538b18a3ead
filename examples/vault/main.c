// Vault on the desktop: the game in src/, under the HUD and menu in native/.
#include "native/ui.h"

#include <sage/desktop.h>

static void report(sage_engine *engine, void *user, sage_report *out)
{
    (void)user;
    sage_sim *sim = sage_engine_sim(engine);
    if (!sim) return;
    const sage_entity player = find_player(sim);
    if (!player.id) return;
    sage_report_bool(out, "won", SAGE_GET(player, fate)->state == WON);
    sage_report_int(out, "crystals", SAGE_GET(player, satchel)->crystals);
    sage_report_vec3(out, "position", sage_node_position(player));
}

int main(int argc, char **argv)
{
    const sage_app app = vault_with_ui();
    const sage_program program = {
        .app = &app,
        .summary = "A physics puzzle: gather the crystals, open the way and get out.",
        .recording = "win.rec",
        .report = report,
    };
    return sage_desktop_main(&program, argc, argv);
}
