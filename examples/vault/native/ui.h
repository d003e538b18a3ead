// The desktop's HUD and pause menu. They only read the simulation, so a browser build
// leaves this folder out and draws its own.
#ifndef VAULT_UI_H
#define VAULT_UI_H

#include "vault.h"

enum {
    INK = 0x14122B,
    PAPER = 0xFFF4E2,
    TEAL = 0x4FF0E0,
    CORAL = 0xFF6B5A,
    GOLD = 0xFFC857,
    MIST = 0xB9B4D9
};

typedef struct {
    bool rebinding; // on the page of controls
    size_t row;     // the chosen one
} Menu;

typedef struct {
    Restart restart; // the game's own state
    sage_engine *engine;
    Menu menu;
    int32_t vitality; // shield and health in the last frame, to notice a hit
    float flash;      // fades from 1 after one
    char notice[SAGE_MESSAGE_SIZE];
    float notice_seconds;
} Ui;

// vault_app, with a Ui as its state.
sage_app vault_with_ui(void);
// Shows a line for a few seconds.
void notify(Ui *ui, const char *format, ...) SAGE_PRINTF(2);

void draw_hud(Ui *ui, const sage_frame *frame);
void draw_bar(sage_canvas *canvas, sage_rect rect, float share, uint32_t color);
void draw_menu(Ui *ui);
// Bus callbacks, whose `user` is the Ui.
void steer_menu(void *user, const sage_event *event);
void finish_rebinding(void *user, const sage_event *event);

static inline void fill(sage_canvas *canvas, sage_rect rect, sage_color color, float radius)
{
    sage_draw_rect(canvas, rect, &(sage_shape_style){.color = color, .radius = radius});
}

// Text that is centred on `y`.
static inline void print(sage_canvas *canvas, float x, float y, float size, uint32_t color, sage_align align,
                         const char *text)
{
    const sage_text_style style = {size, sage_rgb(color), align, .vertical = SAGE_ALIGN_CENTER,
                                   .shadow = true};
    sage_draw_text(canvas, x, y, &style, text);
}

#endif
