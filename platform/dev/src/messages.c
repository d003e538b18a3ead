// What went wrong with an edit, in the terminal and over the game.
#include "dev.h"

#include <sage/internal/command_line.h>

#include <stdarg.h>
#include <stdio.h>

#define NOTICE_SECONDS 10
#define MARGIN 12.0F

void sg_dev_complain(sg_dev *dev, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(dev->problem, sizeof dev->problem, format, arguments);
    va_end(arguments);
    fprintf(stderr, "dev: %s\n", dev->problem);
}

void sg_dev_log(void *user, sage_log_level level, sage_status status, const char *message)
{
    sg_dev *dev = user;
    // The run that follows a trial says the same again.
    if (dev->run && dev->run->trial) return;
    sage_logger own = dev->run ? dev->run->app.logger : (sage_logger){0};
    own.level = SAGE_LOG_DEBUG;
    sage_log(&own, level, status, "%s", message);
    if (level != SAGE_LOG_ERROR) return;
    snprintf(dev->notice, sizeof dev->notice, "%s", message);
    dev->notice_until = sg_steady_seconds() + NOTICE_SECONDS;
}

// Draws a band that ends at `bottom`, and returns where it starts.
static float draw_band(sage_canvas *canvas, float bottom, uint32_t color, const char *text)
{
    if (!*text) return bottom;
    const float width = sage_canvas_size(canvas).x;
    const sage_text_style style = {.size = 15, .wrap = width - 2 * MARGIN};
    const float height = sage_canvas_measure_text(canvas, &style, text).y + MARGIN;
    sage_draw_rect(canvas, (sage_rect){0, bottom - height, width, height},
                   &(sage_shape_style){.color = sage_rgba(color, 0.9F)});
    sage_draw_text(canvas, MARGIN, bottom - height + MARGIN / 2, &style, text);
    return bottom - height;
}

void sg_dev_draw_messages(const sg_dev *dev, sage_canvas *canvas)
{
    const uint32_t red = 0x7A1420, grey = 0x20242C;
    sage_draw_clip(canvas, NULL);
    float bottom = sage_canvas_size(canvas).y;
    bottom = draw_band(canvas, bottom, red, dev->builder.problem);
    bottom = draw_band(canvas, bottom, red, dev->problem);
    bottom = draw_band(canvas, bottom, red, dev->file_problem);
    if (sg_steady_seconds() < dev->notice_until) bottom = draw_band(canvas, bottom, red, dev->notice);
    if (dev->builder.process) draw_band(canvas, bottom, grey, "Building\xE2\x80\xA6");
}
