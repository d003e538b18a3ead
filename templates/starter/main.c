// The desktop program: the game in src/, under a HUD. The browser's HUD is in web/src/.
#include "game.h"

#include <sage/desktop.h>

static void draw_banner(sage_canvas *canvas, const char *text)
{
    const sage_vec2 size = sage_canvas_size(canvas);
    const sage_text_style style = {.size = 48, .align = SAGE_ALIGN_CENTER, .shadow = true};
    sage_draw_text(canvas, size.x / 2, size.y / 4, &style, text);
}

static void draw_hud(sage_engine *engine, void *user, const sage_frame *frame)
{
    game_app.frame(engine, user, frame);
    sage_sim *sim = sage_engine_sim(engine);
    if (!sim) return;
    const sage_entity player = sage_sim_find_id(sim, "player");
    const Score *now = SAGE_GET(player, score);
    if (!now) return;

    sage_canvas *canvas = sage_engine_canvas(engine);
    const sage_text_style large = {.size = 26, .shadow = true}, small = {.size = 16, .shadow = true};
    sage_draw_textf(canvas, 24, 18, &large, "Coins %d / %d", now->coins, now->total);
    sage_draw_textf(canvas, 24, 54, &small, "%.1f s", now->seconds);
    sage_draw_text(canvas, 24, sage_canvas_size(canvas).y - 40, &small,
                   "WASD moves, Space jumps, Enter starts again");
    if (now->won) draw_banner(canvas, "You win!");
}

// What the program prints when it ends.
static void report(sage_engine *engine, void *user, sage_report *out)
{
    (void)user;
    sage_sim *sim = sage_engine_sim(engine);
    const Score *last = sim ? SAGE_GET(sage_sim_find_id(sim, "player"), score) : NULL;
    if (last) sage_report_int(out, "coins", last->coins);
}

int main(int argc, char **argv)
{
    sage_app app = game_app;
    app.frame = draw_hud;
    return sage_desktop_main(&(sage_program){.app = &app, .report = report}, argc, argv);
}
