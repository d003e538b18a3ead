// The score, the players' names and the state of the connection. In a browser, Vue draws these.
#include "hud.h"

static sage_text_style centered(float size, uint32_t color)
{
    return (sage_text_style){size, sage_rgb(color), SAGE_ALIGN_CENTER, SAGE_ALIGN_CENTER, .shadow = true};
}

static void draw_score(sage_canvas *canvas, float middle, const Referee *match)
{
    const sage_text_style big = centered(30, 0xFFFFFF);
    const sage_text_style clock = centered(22, 0xFFFFFF);
    const uint32_t seconds = (match->ticks_left + TICKS_A_SECOND - 1) / TICKS_A_SECOND;
    sage_draw_rect(canvas, (sage_rect){middle - 124, 12, 248, 56},
                   &(sage_shape_style){sage_rgba(0x0B1020, 0.85F), .radius = 14});
    for (Team team = RED; team <= BLUE; team++) {
        const float x = middle - forward_of(team) * 86;
        sage_draw_rect(canvas, (sage_rect){x - 32, 18, 64, 44},
                       &(sage_shape_style){sage_rgb(color_of(team)), .radius = 10});
        sage_draw_textf(canvas, x, 40, &big, "%d", team == RED ? match->red : match->blue);
    }
    sage_draw_textf(canvas, middle, 40, &clock, "%u:%02u", seconds / 60, seconds % 60);
}

static void draw_names(sage_engine *engine, sage_canvas *canvas)
{
    const sage_camera camera = sage_engine_camera(engine);
    const sage_text_style style = centered(14, 0xFFFFFF);
    SAGE_EACH (each, sage_engine_sim(engine), .class_name = "Player") {
        const sage_vec3 above =
            sage_vec3_add(sage_engine_drawn_transform(engine, each).position, (sage_vec3){0, 2, 0});
        sage_vec2 at;
        if (sage_camera_project(&camera, sage_canvas_size(canvas), above, &at))
            sage_draw_text(canvas, at.x, at.y, &style, SAGE_GET(each, sage_named)->name);
    }
}

static const char *headline(const sage_client_stats *stats, const Referee *match)
{
    if (stats->state == SAGE_CLIENT_CLOSED) return "Disconnected";
    if (stats->state != SAGE_CLIENT_PLAYING) return stats->reason ? "Reconnecting" : "Connecting";
    if (match->phase == WARM_UP) return "Waiting for an opponent";
    if (match->phase == CHEERING) return "Goal!";
    if (match->phase == PLAYING) return "";
    return match->red == match->blue ? "A draw" : match->red > match->blue ? "Red wins" : "Blue wins";
}

void draw_hud(sage_engine *engine)
{
    const Referee *match = find_referee(sage_engine_sim(engine));
    if (!match) return;
    const sage_client *client = sage_engine_client(engine);
    const sage_client_stats stats = sage_client_get_stats(client);
    sage_canvas *canvas = sage_engine_canvas(engine);
    const sage_vec2 size = sage_canvas_size(canvas);
    draw_names(engine, canvas);
    draw_score(canvas, size.x / 2, match);

    const sage_text_style large = centered(44, 0xFFFFFF);
    const sage_text_style small = centered(14, 0xC9D3F2);
    sage_draw_text(canvas, size.x / 2, size.y * 0.32F, &large, headline(&stats, match));
    if (stats.state != SAGE_CLIENT_PLAYING && stats.reason) {
        sage_draw_text(canvas, size.x / 2, size.y - 22, &small, sage_client_error(client)->message);
    } else {
        sage_draw_textf(canvas, size.x / 2, size.y - 22, &small,
                        "WASD moves, Space dashes, Enter chats   ·   ping %.0f ms   ·   %llu rollbacks",
                        stats.round_trip * 1000, (unsigned long long)stats.rollbacks);
    }
}
