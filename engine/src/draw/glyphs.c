#include "glyphs.h"

#include <string.h>
#include <xxhash.h>

#define SLOTS 16384
#define MAX_GLYPHS (SLOTS / 4 * 3)
#define SIDE SG_GLYPH_ATLAS_SIZE

static uint32_t big_endian(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

// stb_truetype takes no length, so a cut-off file must be caught before it reads one.
static bool tables_fit(const uint8_t *bytes, size_t size, size_t start)
{
    enum { HEADER = 12, RECORD = 16 };
    if (start > size - HEADER) return false;
    const size_t count = big_endian(bytes + start + 4) >> 16;
    if (count * RECORD > size - HEADER - start) return false;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *record = bytes + start + HEADER + i * RECORD;
        if ((uint64_t)big_endian(record + 8) + big_endian(record + 12) > size) return false;
    }
    return true;
}

sage_status sg_font_open(sage_font *font, const void *bytes, size_t size, sage_error *error)
{
    const int start = size >= 16 ? stbtt_GetFontOffsetForIndex(bytes, 0) : -1;
    if (start < 0) return sage_error_set(error, SAGE_ERROR_CORRUPT, "not a TrueType or OpenType font");
    stbtt_fontinfo info = {0};
    if (!tables_fit(bytes, size, (size_t)start) || !stbtt_InitFont(&info, bytes, start))
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "the font is cut short or lacks a table it needs");
    font->info = info;
    font->hash = XXH3_64bits(bytes, size);
    return SAGE_OK;
}

sage_font *sage_font_create(const void *bytes, size_t size, const sage_allocator *allocator,
                            sage_error *error)
{
    if (!bytes || size > INT32_MAX) {
        sage_error_set(error, SAGE_ERROR_INVALID, "a font needs the bytes of a file under 2 GB");
        return NULL;
    }
    sage_font *font = sage_allocate(allocator, 1, sizeof *font + size);
    if (!font) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for a font of %zu bytes", size);
        return NULL;
    }
    if (allocator) font->allocator = *allocator;
    if (sg_font_open(font, memcpy(font + 1, bytes, size), size, error) == SAGE_OK) return font;
    sage_font_destroy(font);
    return NULL;
}

void sage_font_destroy(sage_font *font)
{
    if (!font) return;
    const sage_allocator allocator = font->allocator;
    sage_free(&allocator, font);
}

// Packs a glyph into the atlas, with an empty pixel all round so that filtering sees no neighbour.
static bool pack(sg_glyphs *glyphs, sg_glyph *glyph, uint32_t width, uint32_t height)
{
    if (glyphs->shelf_x + width + 2 > SIDE) {
        glyphs->shelf_x = 0;
        glyphs->shelf_y = glyphs->rows;
    }
    const uint32_t bottom = glyphs->shelf_y + height + 2;
    if (width + 2 > SIDE || bottom > SIDE || glyphs->count == MAX_GLYPHS) return false;
    glyph->x = (uint16_t)(glyphs->shelf_x + 1);
    glyph->y = (uint16_t)(glyphs->shelf_y + 1);
    glyph->width = (uint16_t)width;
    glyph->height = (uint16_t)height;
    glyphs->shelf_x += width + 1;
    if (bottom > glyphs->rows) glyphs->rows = bottom;
    glyphs->count++;
    return true;
}

const sg_glyph *sg_glyphs_get(sg_glyphs *glyphs, const sage_allocator *allocator, const sage_font *font,
                              int index, uint32_t pixels, sage_error *error)
{
    if (!glyphs->slots) glyphs->slots = sage_allocate(allocator, SLOTS, sizeof *glyphs->slots);
    if (!glyphs->pixels) glyphs->pixels = sage_allocate(allocator, SIDE, SIDE);
    if (!glyphs->slots || !glyphs->pixels) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for the glyph atlas");
        return NULL;
    }
    const uint32_t name[] = {(uint32_t)index, pixels};
    const uint64_t key = XXH3_64bits_withSeed(name, sizeof name, font->hash) | 1ULL << 63;
    size_t slot = key % SLOTS;
    while (glyphs->slots[slot].key && glyphs->slots[slot].key != key) slot = (slot + 1) % SLOTS;
    sg_glyph *glyph = &glyphs->slots[slot];
    if (glyph->key) return glyph;

    const float scale = stbtt_ScaleForMappingEmToPixels(&font->info, (float)pixels);
    int left = 0, top = 0, right = 0, bottom = 0;
    stbtt_GetGlyphBitmapBox(&font->info, index, scale, scale, &left, &top, &right, &bottom);
    if (!pack(glyphs, glyph, (uint32_t)(right - left), (uint32_t)(bottom - top))) {
        sage_error_set(error, SAGE_ERROR_LIMIT,
                       "this frame's glyphs do not fit in %d x %d pixels; use fewer or smaller text sizes",
                       SIDE, SIDE);
        return NULL;
    }
    glyph->key = key;
    glyph->left = (int16_t)left;
    glyph->top = (int16_t)top;
    stbtt_MakeGlyphBitmap(&font->info, glyphs->pixels + (size_t)glyph->y * SIDE + glyph->x, glyph->width,
                          glyph->height, SIDE, scale, scale, index);
    glyphs->hash = XXH3_64bits_withSeed(&key, sizeof key, glyphs->hash);
    return glyph;
}

void sg_glyphs_make_room(sg_glyphs *glyphs)
{
    if (glyphs->rows < SIDE / 4 * 3 && glyphs->count < MAX_GLYPHS / 4 * 3) return;
    memset(glyphs->slots, 0, SLOTS * sizeof *glyphs->slots);
    memset(glyphs->pixels, 0, (size_t)glyphs->rows * SIDE);
    *glyphs = (sg_glyphs){.slots = glyphs->slots, .pixels = glyphs->pixels};
}

void sg_glyphs_free(sg_glyphs *glyphs, const sage_allocator *allocator)
{
    sage_free(allocator, glyphs->slots);
    sage_free(allocator, glyphs->pixels);
}
