// The crosshair and the HUD. They only read the world.
#include "sandbox.h"

static void draw_crosshair(sage_canvas *canvas, sage_vec2 at, float gap)
{
    const sage_vec2 arms[] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    for (size_t i = 0; i < SAGE_COUNT(arms); i++) {
        const sage_vec2 from = {at.x + arms[i].x * gap, at.y + arms[i].y * gap};
        const sage_vec2 to = {from.x + arms[i].x * 7, from.y + arms[i].y * 7};
        sage_draw_line(canvas, from, to, 4, sage_rgba(0x000000, 0.35F));
        sage_draw_line(canvas, from, to, 2, sage_rgb(0xFFFFFF));
    }
}

// A labelled row of dots, the first `lit` of them in colour.
static void draw_tally(sage_canvas *canvas, float y, const char *label, size_t lit, size_t all,
                       uint32_t color)
{
    sage_draw_text(canvas, 34, y, &(sage_text_style){.size = 15, .vertical = SAGE_ALIGN_CENTER}, label);
    for (size_t i = 0; i < all; i++)
        sage_draw_circle(canvas, (sage_vec2){112 + 13 * (float)i, y}, 4.5F,
                         i < lit ? sage_rgb(color) : sage_rgba(0xFFFFFF, 0.25F));
}

void draw_hud(sage_engine *engine, sage_entity player)
{
    sage_canvas *canvas = sage_engine_canvas(engine);
    const sage_vec2 size = sage_canvas_size(canvas), middle = {size.x / 2, size.y / 2};
    draw_crosshair(canvas, middle, 5 + (float)sage_entity_ticks_left(player, &reloaded) / 2);

    const size_t targets = sage_sim_find(player.sim, (sage_query){.class_name = "Target"}, NULL, 0);
    const size_t down = sage_sim_find(player.sim, (sage_query){.tag = "down"}, NULL, 0);
    const size_t balls = sage_sim_find(player.sim, (sage_query){.class_name = "Ball"}, NULL, 0);
    sage_draw_rect(canvas, (sage_rect){20, 20, 306, 66},
                   &(sage_shape_style){.color = sage_rgba(0x101828, 0.65F), .radius = 10});
    draw_tally(canvas, 41, "Targets", down, targets, GREEN >> 8);
    draw_tally(canvas, 65, "Pool", BALL_COUNT - balls, BALL_COUNT, 0xFF9A4D);

    const sage_text_style banner = {.size = 40, .align = SAGE_ALIGN_CENTER, .shadow = true};
    const sage_text_style hint = {
        .size = 16, .align = SAGE_ALIGN_CENTER, .wrap = size.x - 40, .shadow = true};
    if (down == targets)
        sage_draw_textf(canvas, middle.x, size.y / 4, &banner, "All down in %d shots",
                        SAGE_GET(player, gun)->shots);
    sage_draw_text(canvas, middle.x, size.y - 40, &hint,
                   sage_input_is_pointer_locked(sage_engine_input(engine))
                       ? "WASD moves, Space jumps, Enter starts again, Escape frees the mouse"
                       : "Click to play. Knock over every red target; the switch opens the gate");
}
