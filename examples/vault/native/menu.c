// The pause menu. It has an input context of its own, so nothing pressed here reaches the game.
#include "ui.h"

#include <stdio.h>
#include <string.h>

enum { MAX_ROWS = 24, WIDTH = 440 };

// A row does one of three things.
typedef struct {
    char label[48], value[48];
    void (*accept)(sage_engine *engine);
    const char *channel; // left and right set its volume
    bool rebinds;
    size_t binding;
} Row;

static void resume(sage_engine *engine)
{
    sage_engine_resume(engine);
}

static void turn_page(sage_engine *engine)
{
    Ui *ui = sage_engine_user(engine);
    ui->menu = (Menu){.rebinding = !ui->menu.rebinding};
}

static void quit(sage_engine *engine)
{
    sage_engine_stop(engine);
}

static void reset_controls(sage_engine *engine)
{
    sage_input_reset_bindings(sage_engine_input(engine));
    keep_bindings(engine);
}

static void change_volume(sage_engine *engine, const char *channel, float tenths)
{
    const float now = roundf(sage_audio_volume(sage_engine_audio(engine), channel) * 10);
    set_volume(engine, channel, sage_clampf(now + tenths, 0, 10) / 10);
    const sage_sound_desc sample = {"sounds/crystal.wav", channel, .while_paused = true};
    sage_audio_play(sage_engine_audio(engine), &sample);
}

// An action that had the chosen control gets the old one in exchange.
void finish_rebinding(void *user, const sage_event *event)
{
    Ui *ui = user;
    sage_input *input = sage_engine_input(ui->engine);
    const sage_capture *capture = SAGE_PAYLOAD(event, sage_input_captured);
    if (!capture->control[0]) return;

    char old[SAGE_CONTROL_SIZE];
    snprintf(old, sizeof old, "%s", sage_input_binding_at(input, capture->binding)->control);
    size_t other = 0;
    if (sage_input_conflicts(input, capture->binding, capture->control, &other, 1) &&
        sage_input_rebind(input, other, old) == SAGE_OK) {
        const char *label = sage_input_binding_at(input, other)->action->action->label;
        notify(ui, "%s is now on %s", label, sage_input_label(input, old).text);
    }
    if (sage_input_rebind(input, capture->binding, capture->control) != SAGE_OK)
        notify(ui, "%s", sage_input_error(input)->message);
    keep_bindings(ui->engine);
}

static size_t list_options(Row *rows)
{
    size_t count = 0;
    rows[count++] = (Row){"Resume", .accept = resume};
    rows[count++] = (Row){"Restart level", .accept = restart};
    rows[count++] = (Row){"Quick save", .accept = quick_save};
    rows[count++] = (Row){"Quick load", .accept = quick_load};
    rows[count++] = (Row){"Music", .channel = "music"};
    rows[count++] = (Row){"Effects", .channel = "effects"};
    rows[count++] = (Row){"Controls", .accept = turn_page};
    rows[count++] = (Row){"Quit", .accept = quit};
    return count;
}

// The game's bindings on the device in the player's hands.
static size_t list_controls(const sage_input *input, Row *rows)
{
    static const char *const ways[] = {[SAGE_DIRECTION_RIGHT] = " right",
                                       [SAGE_DIRECTION_LEFT] = " left",
                                       [SAGE_DIRECTION_UP] = " forward",
                                       [SAGE_DIRECTION_DOWN] = " back"};
    size_t count = 0;
    const sage_binding *binding = NULL;
    for (size_t i = 0; count < MAX_ROWS - 2 && (binding = sage_input_binding_at(input, i)); i++) {
        const sage_device_kind device = sage_control_device(binding->control);
        if (!binding->context || strcmp(binding->context, "play") != 0) continue;
        if (device != sage_input_device(input, 0) || binding->action == &look_action) continue;

        const sage_action *action = binding->action->action;
        const bool one_way = action->kind == SAGE_ACTION_TWO_AXIS && device == SAGE_DEVICE_KEYBOARD;
        Row *row = &rows[count++];
        *row = (Row){.rebinds = true, .binding = i};
        snprintf(row->label, sizeof row->label, "%s%s", action->label,
                 one_way ? ways[binding->direction] : "");
        snprintf(row->value, sizeof row->value, "%s", sage_input_label(input, binding->control).text);
    }
    rows[count++] = (Row){"Reset to defaults", .accept = reset_controls};
    rows[count++] = (Row){"Back", .accept = turn_page};
    return count;
}

static void draw_rows(Ui *ui, const Row *rows, size_t count)
{
    sage_canvas *canvas = sage_engine_canvas(ui->engine);
    const sage_vec2 size = sage_canvas_size(canvas);
    const float pitch = sage_clampf((size.y - 120) / (float)count, 16, 34);
    const float height = (float)count * pitch + 100;
    const float left = (size.x - WIDTH) / 2;
    const float top = (size.y - height) / 2;
    fill(canvas, (sage_rect){0, 0, size.x, size.y}, sage_rgba(INK, 0.45F), 0);
    fill(canvas, (sage_rect){left, top, WIDTH, height}, sage_rgba(INK, 0.9F), 16);
    print(canvas, size.x / 2, top + 40, 28, PAPER, SAGE_ALIGN_CENTER,
          ui->menu.rebinding ? "Controls" : "Paused");

    for (size_t i = 0; i < count; i++) {
        const float y = top + 80 + (float)i * pitch;
        const bool chosen = i == ui->menu.row;
        const bool asking = chosen && sage_input_is_capturing(sage_engine_input(ui->engine));
        if (chosen) fill(canvas, (sage_rect){left + 16, y, WIDTH - 32, pitch}, sage_rgba(TEAL, 0.2F), 8);
        print(canvas, left + 32, y + pitch / 2, 18, chosen ? PAPER : MIST, SAGE_ALIGN_START, rows[i].label);
        print(canvas, left + WIDTH - 32, y + pitch / 2, 18, GOLD, SAGE_ALIGN_END,
              asking ? "Press a control" : rows[i].value);
        if (rows[i].channel) {
            const float volume = sage_audio_volume(sage_engine_audio(ui->engine), rows[i].channel);
            draw_bar(canvas, (sage_rect){left + WIDTH - 192, y + pitch / 2 - 4, 160, 8}, sage_minf(volume, 1),
                     GOLD);
        }
    }
}

static size_t list_rows(const Ui *ui, Row *rows)
{
    return ui->menu.rebinding ? list_controls(sage_engine_input(ui->engine), rows) : list_options(rows);
}

void draw_menu(Ui *ui)
{
    if (!sage_input_is_context_on(sage_engine_input(ui->engine), "menu")) {
        ui->menu = (Menu){0};
        return;
    }
    Row rows[MAX_ROWS];
    draw_rows(ui, rows, list_rows(ui, rows));
}

// Events, unlike a look at the actions each frame, keep every press and their order.
void steer_menu(void *user, const sage_event *event)
{
    Ui *ui = user;
    const sage_action_value *value = event->payload;
    if (!value->down || !sage_input_is_context_on(sage_engine_input(ui->engine), "menu")) return;

    Row rows[MAX_ROWS];
    const size_t count = list_rows(ui, rows);
    size_t chosen = ui->menu.row;
    if (event->type == &menu_down_action) chosen++;
    if (event->type == &menu_up_action) chosen += count - 1;
    ui->menu.row = chosen % count;

    const Row *row = &rows[ui->menu.row];
    if (row->channel && event->type == &menu_left_action) change_volume(ui->engine, row->channel, -1);
    if (row->channel && event->type == &menu_right_action) change_volume(ui->engine, row->channel, 1);
    if (event->type != &menu_accept_action) return;
    if (row->rebinds) sage_input_capture(sage_engine_input(ui->engine), row->binding);
    if (row->accept) row->accept(ui->engine);
}
