// Fonts, and the atlas that their glyphs are drawn into on first use.
#ifndef SG_GLYPHS_H
#define SG_GLYPHS_H

#include <sage/internal/draw_list.h>

#include <stb_truetype.h>

struct sage_font {
    stbtt_fontinfo info;
    uint64_t hash;
    sage_allocator allocator;
};

typedef struct sg_glyph {
    uint64_t key; // zero in a free slot
    uint16_t x, y, width, height;
    int16_t left, top; // from the pen to the bitmap's corner
} sg_glyph;

typedef struct sg_glyphs {
    sg_glyph *slots;
    uint8_t *pixels;
    uint32_t count;
    uint32_t shelf_x, shelf_y, rows; // where the next glyph goes, and the rows in use
    uint64_t hash;
} sg_glyphs;

// Borrows `bytes`.
sage_status sg_font_open(sage_font *font, const void *bytes, size_t size, sage_error *error);

// The font's glyph `index` with an em of `pixels`, or NULL if it cannot be added.
const sg_glyph *sg_glyphs_get(sg_glyphs *glyphs, const sage_allocator *allocator, const sage_font *font,
                              int index, uint32_t pixels, sage_error *error);
// Empties an atlas that is nearly full. For between frames, when no quad points into it.
void sg_glyphs_make_room(sg_glyphs *glyphs);
void sg_glyphs_free(sg_glyphs *glyphs, const sage_allocator *allocator);

#endif
