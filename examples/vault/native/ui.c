#include "ui.h"

#include <stdarg.h>
#include <stdio.h>

void notify(Ui *ui, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(ui->notice, sizeof ui->notice, format, arguments);
    va_end(arguments);
    ui->notice_seconds = 3;
}

static void draw(sage_engine *engine, void *user, const sage_frame *frame)
{
    Ui *ui = user;
    draw_hud(ui, frame);
    draw_menu(ui);

    sage_canvas *canvas = sage_engine_canvas(engine);
    const sage_vec2 size = sage_canvas_size(canvas);
    if (ui->notice_seconds > 0)
        print(canvas, size.x / 2, size.y - 72, 20, GOLD, SAGE_ALIGN_CENTER, ui->notice);
    ui->notice_seconds -= (float)frame->elapsed;
}

static void report_save(void *user, const sage_event *event)
{
    const sage_save_news *news = event->payload;
    if (event->type == &sage_save_written) notify(user, "Saved");
    if (event->type == &sage_save_loaded) notify(user, "Loaded");
    if (event->type == &sage_save_failed)
        notify(user, "%s", news->status == SAGE_ERROR_NOT_FOUND ? "Nothing is saved yet" : news->message);
}

static sage_status set_up(sage_engine *engine, void *user, sage_error *error)
{
    Ui *ui = user;
    ui->engine = engine;
    sage_bus *bus = sage_engine_bus(engine);
    const bool ready = sage_engine_on_frame(engine, draw, ui) &&
                       sage_bus_on(bus, "action:menu:*", steer_menu, ui).bus &&
                       sage_bus_on(bus, "save:*", report_save, ui).bus &&
                       sage_bus_on(bus, "input:captured", finish_rebinding, ui).bus;
    if (!ready) return sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for the HUD");
    return vault_app.setup(engine, user, error);
}

sage_app vault_with_ui(void)
{
    sage_app app = vault_app;
    app.state_size = sizeof(Ui);
    app.setup = set_up;
    return app;
}
