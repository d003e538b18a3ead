// What is drawn over the game while it is played.
#include "ui.h"

void draw_bar(sage_canvas *canvas, sage_rect rect, float share, uint32_t color)
{
    fill(canvas, rect, sage_rgba(PAPER, 0.15F), rect.height / 2);
    rect.width *= share;
    if (share > 0) fill(canvas, rect, sage_rgb(color), rect.height / 2);
}

static void draw_vitals(sage_canvas *canvas, const Shield *cover, const Health *life)
{
    fill(canvas, (sage_rect){20, 20, 250, 58}, sage_rgba(INK, 0.6F), 12);
    print(canvas, 34, 38, 13, MIST, SAGE_ALIGN_START, "SHIELD");
    draw_bar(canvas, (sage_rect){98, 33, 158, 10}, (float)cover->charge / (float)cover->max, TEAL);
    print(canvas, 34, 60, 13, MIST, SAGE_ALIGN_START, "HEALTH");
    draw_bar(canvas, (sage_rect){98, 55, 158, 10}, (float)life->hp / (float)life->max, CORAL);
}

static void draw_crystals(sage_canvas *canvas, int32_t found, int32_t left)
{
    const float width = 28 * (float)(found + left) + 20;
    const float x = sage_canvas_size(canvas).x - 20 - width;
    fill(canvas, (sage_rect){x, 20, width, 44}, sage_rgba(INK, 0.6F), 12);
    for (int32_t i = 0; i < found + left; i++) {
        const sage_shape_style gem = {sage_rgb(TEAL), 2, .border = i < found ? 0 : 1.5F,
                                      .angle = SAGE_PI_F / 4};
        sage_draw_rect(canvas, (sage_rect){x + 16 + 28 * (float)i, 34, 16, 16}, &gem);
    }
}

// Prompts name the controls of whichever device the player last touched.
static void draw_prompts(sage_canvas *canvas, const sage_input *input, const sage_event_type *const *actions,
                         size_t count, float y)
{
    const sage_text_style style = {.size = 15};
    for (int pass = 0, x = 0; pass < 2; pass++) { // the first only measures
        for (const sage_event_type *const *action = actions; action < actions + count; action++) {
            const sage_label key = sage_input_prompt(input, 0, *action);
            const char *label = (*action)->action->label;
            const float left = (float)x;
            const float cap = sage_canvas_measure_text(canvas, &style, key.text).x + 16;
            x += (int)(cap + sage_canvas_measure_text(canvas, &style, label).x) + 32;
            if (pass == 0) continue;
            fill(canvas, (sage_rect){left, y - 13, cap, 26}, sage_rgba(INK, 0.7F), 6);
            print(canvas, left + 8, y, style.size, GOLD, SAGE_ALIGN_START, key.text);
            print(canvas, left + cap + 8, y, style.size, PAPER, SAGE_ALIGN_START, label);
        }
        x = ((int)sage_canvas_size(canvas).x - x + 24) / 2;
    }
}

static void draw_banner(sage_canvas *canvas, const char *title, uint32_t color)
{
    const sage_vec2 size = sage_canvas_size(canvas);
    fill(canvas, (sage_rect){0, size.y / 4 - 52, size.x, 128}, sage_rgba(INK, 0.7F), 0);
    print(canvas, size.x / 2, size.y / 4 - 8, 44, color, SAGE_ALIGN_CENTER, title);
}

static void draw_loading(sage_canvas *canvas, float progress)
{
    const sage_vec2 size = sage_canvas_size(canvas);
    fill(canvas, (sage_rect){0, 0, size.x, size.y}, sage_rgb(INK), 0);
    print(canvas, size.x / 2, size.y / 2 - 30, 56, PAPER, SAGE_ALIGN_CENTER, "V A U L T");
    draw_bar(canvas, (sage_rect){size.x / 2 - 140, size.y / 2 + 24, 280, 8}, progress, TEAL);
}

// Tints the whole picture: teal while time runs back, and red just after a hit.
static void draw_tint(Ui *ui, int32_t vitality, float elapsed)
{
    sage_canvas *canvas = sage_engine_canvas(ui->engine);
    const sage_vec2 size = sage_canvas_size(canvas);
    const sage_rect all = {0, 0, size.x, size.y};
    const bool rewinding = sage_engine_is_rewinding(ui->engine);
    ui->flash = vitality < ui->vitality && !rewinding ? 1 : sage_maxf(0, ui->flash - 3 * elapsed);
    ui->vitality = vitality;
    if (ui->flash > 0) fill(canvas, all, sage_rgba(CORAL, 0.35F * ui->flash), 0);
    if (!rewinding) return;
    fill(canvas, all, sage_rgba(TEAL, 0.15F), 0);
    print(canvas, size.x / 2, 96, 26, TEAL, SAGE_ALIGN_CENTER, "Rewinding");
    const float left = sage_engine_rewind_left(ui->engine) / vault_app.rewind_seconds;
    draw_bar(canvas, (sage_rect){size.x / 2 - 100, 120, 200, 6}, left, TEAL);
}

void draw_hud(Ui *ui, const sage_frame *frame)
{
    static const char *const goals[] = {
        [WEIGH_PLATE] = "Push the crate onto the plate",
        [FIND_CRYSTALS] = "Gather every crystal",
        [REACH_EXIT] = "Step through the portal",
    };
    static const sage_event_type *const in_play[] = {&move_action, &jump_action, &rewind_action,
                                                     &pause_action};
    static const sage_event_type *const at_end[] = {&restart_action, &rewind_action};

    sage_canvas *canvas = sage_engine_canvas(ui->engine);
    sage_sim *sim = sage_engine_sim(ui->engine);
    float progress = 0;
    if (sage_engine_is_loading(ui->engine, &progress) || !sim) {
        draw_loading(canvas, progress);
        return;
    }
    const sage_entity player = find_player(sim);
    if (!player.id) return;
    const Shield *cover = SAGE_GET(player, shield);
    const Health *life = SAGE_GET(player, health);
    const Quest *task = SAGE_GET(player, quest);
    draw_tint(ui, cover->charge + life->hp, (float)frame->elapsed);
    draw_vitals(canvas, cover, life);
    draw_crystals(canvas, SAGE_GET(player, satchel)->crystals, task->crystals_left);

    const sage_input *input = sage_engine_input(ui->engine);
    if (sage_input_is_context_on(input, "menu") || sage_engine_is_rewinding(ui->engine)) return;
    const sage_vec2 size = sage_canvas_size(canvas);
    if (is_playing(player)) {
        print(canvas, size.x / 2, size.x < 900 ? 100 : 42, 20, PAPER, SAGE_ALIGN_CENTER, goals[task->goal]);
        draw_prompts(canvas, input, in_play, SAGE_COUNT(in_play), size.y - 32);
    } else {
        const bool won = SAGE_GET(player, fate)->state == WON;
        draw_banner(canvas, won ? "You escaped the vault" : "The vault keeps you", won ? TEAL : CORAL);
        draw_prompts(canvas, input, at_end, SAGE_COUNT(at_end), size.y / 4 + 46);
    }
}
