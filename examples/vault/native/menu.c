// The pause menu. It has an input context of its own, so nothing pressed here reaches the game.
#include "ui.h"

#include <stdio.h>
#include <string.h>

enum { MAX_ROWS = 24, ROW_HEIGHT = 34, WIDTH = 440 };

typedef struct Row Row;
struct Row {
    char label[48], value[48];
    void (*accept)(Ui *ui, const Row *row);
    size_t binding;
};

static void resume(Ui *ui, const Row *row)
{
    (void)row;
    sage_engine_resume(ui->engine);
}

static void start_again(Ui *ui, const Row *row)
{
    (void)row;
    restart(ui->engine);
}

static void turn_page(Ui *ui, const Row *row)
{
    (void)row;
    ui->menu.rebinding = !ui->menu.rebinding;
    ui->menu.row = 0;
}

static void quit(Ui *ui, const Row *row)
{
    (void)row;
    sage_engine_stop(ui->engine);
}

static void ask_for_control(Ui *ui, const Row *row)
{
    sage_input_capture(sage_engine_input(ui->engine), row->binding);
}

static void reset_controls(Ui *ui, const Row *row)
{
    (void)row;
    sage_input_reset_bindings(sage_engine_input(ui->engine));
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
}

static size_t list_options(Row *rows)
{
    size_t count = 0;
    rows[count++] = (Row){"Resume", .accept = resume};
    rows[count++] = (Row){"Restart level", .accept = start_again};
    rows[count++] = (Row){"Controls", .accept = turn_page};
    rows[count++] = (Row){"Quit", .accept = quit};
    return count;
}

// The game's bindings on the device in the player's hands.
static size_t list_controls(const sage_input *input, Row *rows)
{
    static const char *const ways[] = {
        [SAGE_RIGHT] = " right", [SAGE_LEFT] = " left", [SAGE_UP] = " forward", [SAGE_DOWN] = " back"};
    size_t count = 0;
    const sage_binding *binding = NULL;
    for (size_t i = 0; count < MAX_ROWS - 2 && (binding = sage_input_binding_at(input, i)); i++) {
        const sage_device_kind device = sage_control_device(binding->control);
        if (!binding->context || strcmp(binding->context, "play") != 0) continue;
        if (device != sage_input_device(input, 0) || binding->action == &look_action) continue;

        const sage_action *action = binding->action->action;
        const bool one_way = action->kind == SAGE_ACTION_TWO_AXIS && device == SAGE_DEVICE_KEYBOARD;
        Row *row = &rows[count++];
        *row = (Row){.accept = ask_for_control, .binding = i};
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
    const float height = (float)count * ROW_HEIGHT + 100;
    const float left = (size.x - WIDTH) / 2;
    const float top = (size.y - height) / 2;
    fill(canvas, (sage_rect){0, 0, size.x, size.y}, sage_rgba(INK, 0.45F), 0);
    fill(canvas, (sage_rect){left, top, WIDTH, height}, sage_rgba(INK, 0.9F), 16);
    print(canvas, size.x / 2, top + 40, 28, PAPER, SAGE_ALIGN_CENTER,
          ui->menu.rebinding ? "Controls" : "Paused");

    for (size_t i = 0; i < count; i++) {
        const float y = top + 80 + (float)i * ROW_HEIGHT;
        const bool chosen = i == ui->menu.row;
        const bool asking = chosen && sage_input_is_capturing(sage_engine_input(ui->engine));
        if (chosen) fill(canvas, (sage_rect){left + 16, y, WIDTH - 32, ROW_HEIGHT}, sage_rgba(TEAL, 0.2F), 8);
        print(canvas, left + 32, y + ROW_HEIGHT / 2.0F, 18, chosen ? PAPER : MIST, SAGE_ALIGN_START,
              rows[i].label);
        print(canvas, left + WIDTH - 32, y + ROW_HEIGHT / 2.0F, 18, GOLD, SAGE_ALIGN_END,
              asking ? "Press a control" : rows[i].value);
    }
}

static size_t list_rows(const Ui *ui, Row *rows)
{
    return ui->menu.rebinding ? list_controls(sage_engine_input(ui->engine), rows) : list_options(rows);
}

void draw_menu(Ui *ui)
{
    if (!sage_input_is_on(sage_engine_input(ui->engine), "menu")) {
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
    if (!value->down || !sage_input_is_on(sage_engine_input(ui->engine), "menu")) return;

    Row rows[MAX_ROWS];
    const size_t count = list_rows(ui, rows);
    size_t chosen = ui->menu.row;
    if (event->type == &menu_down_action) chosen++;
    if (event->type == &menu_up_action) chosen += count - 1;
    ui->menu.row = chosen % count;

    const Row *row = &rows[ui->menu.row];
    if (event->type == &menu_accept_action && row->accept) row->accept(ui, row);
}
