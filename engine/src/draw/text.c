#include "canvas.h"

#include <stdarg.h>
#include <stdio.h>

#define DEFAULT_SIZE 16
#define SPACES_IN_TAB 4
#define REPLACEMENT_CHARACTER 0xFFFD

// The build embeds SAGE_DEFAULT_FONT.
extern const char sg_default_font[];
extern const size_t sg_default_font_size;

// A style with its defaults filled in, and its font's measures in logical pixels.
typedef struct typeface {
    sage_text_style style;
    const stbtt_fontinfo *info;
    float scale, ascent, line_height;
} typeface;

typedef struct line {
    const char *start, *end;
    const char *next; // the following line, or NULL
    float width;
} line;

// Where a line has got to.
typedef struct pen {
    int glyph;
    float glyph_x, x;
} pen;

static int next_character(const char **text)
{
    static const int smallest[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t lead = (uint8_t)(*text)[0];
    ++*text;
    if (lead < 0x80) return lead;
    if (lead < 0xC0 || lead >= 0xF8) return REPLACEMENT_CHARACTER;
    const int following = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
    int character = lead & 0x3F >> following;
    for (int i = 0; i < following; i++, ++*text) {
        if ((**text & 0xC0) != 0x80) return REPLACEMENT_CHARACTER;
        character = character << 6 | (**text & 0x3F);
    }
    const bool surrogate = character >= 0xD800 && character <= 0xDFFF;
    return character < smallest[following] || character > 0x10FFFF || surrogate ? REPLACEMENT_CHARACTER
                                                                                : character;
}

static bool open_typeface(sage_canvas *canvas, const sage_text_style *given, typeface *face)
{
    sage_text_style style = given ? *given : (sage_text_style){0};
    if (style.size == 0) style.size = DEFAULT_SIZE;
    if (!(style.size > 0 && style.size * canvas->pixel_ratio <= SAGE_MAX_TEXT_SIZE)) {
        sage_error_set(sg_canvas_failure(canvas), SAGE_ERROR_LIMIT,
                       "a text size is %g device pixels, and must be above 0 and at most %d",
                       (double)(style.size * canvas->pixel_ratio), SAGE_MAX_TEXT_SIZE);
        return false;
    }
    if (!style.font) {
        sage_font *font = &canvas->built_in_font;
        if (!font->info.data &&
            sg_font_open(font, sg_default_font, sg_default_font_size, sg_canvas_failure(canvas)) != SAGE_OK)
            return false;
        style.font = font;
    }
    style.color = sg_color_or_white(style.color);
    const stbtt_fontinfo *info = &style.font->info;
    const float scale = stbtt_ScaleForMappingEmToPixels(info, style.size);
    int ascent = 0, descent = 0, gap = 0;
    stbtt_GetFontVMetrics(info, &ascent, &descent, &gap);
    *face = (typeface){style, info, scale, ((float)ascent + (float)gap / 2) * scale,
                       (float)(ascent - descent + gap) * scale};
    return true;
}

// Moves past one character. False if it draws nothing.
static bool advance(const typeface *face, pen *at, int character)
{
    if (character == '\r' || character == 0xFEFF) return false;
    const bool blank = character == ' ' || character == '\t';
    const int glyph = stbtt_FindGlyphIndex(face->info, blank ? ' ' : character);
    if (at->glyph) at->x += (float)stbtt_GetGlyphKernAdvance(face->info, at->glyph, glyph) * face->scale;
    int width = 0;
    stbtt_GetGlyphHMetrics(face->info, glyph, &width, NULL);
    at->glyph = glyph;
    at->glyph_x = at->x;
    at->x += (float)(character == '\t' ? SPACES_IN_TAB * width : width) * face->scale;
    return !blank;
}

// A line ends at a newline, else at the last space that fits, else inside a word too long for any line.
static line next_line(const typeface *face, const char *start)
{
    line at_space = {0};
    pen at = {0};
    for (const char *text = start;;) {
        const line here = {start, text, text, at.x};
        const int character = next_character(&text);
        if (character == '\0' || character == '\n')
            return (line){start, here.end, character ? text : NULL, at.x};
        if (character == ' ') {
            if (at_space.next != here.end) at_space = here;
            at_space.next = text;
        }
        const bool visible = advance(face, &at, character);
        if (visible && face->style.wrap > 0 && at.x > face->style.wrap && here.end != start)
            return at_space.next && at_space.end != start ? at_space : here;
    }
}

static sage_vec2 measure(const typeface *face, const char *text)
{
    sage_vec2 size = {0, 0};
    while (text) {
        const line measured = next_line(face, text);
        size.x = sage_maxf(size.x, measured.width);
        size.y += face->line_height;
        text = measured.next;
    }
    return size;
}

sage_vec2 sage_canvas_measure_text(sage_canvas *canvas, const sage_text_style *style, const char *text)
{
    typeface face;
    return text && open_typeface(canvas, style, &face) ? measure(&face, text) : (sage_vec2){0, 0};
}

// `x` and `baseline` are in device pixels. Glyphs land on whole ones, which keeps them sharp.
static void draw_glyph(sage_canvas *canvas, const typeface *face, int index, float x, float baseline,
                       sage_color color)
{
    const uint32_t pixels = (uint32_t)lroundf(sage_maxf(face->style.size * canvas->pixel_ratio, 1));
    sg_glyphs *glyphs = &canvas->glyphs;
    const sg_glyph *glyph =
        sg_glyphs_get(glyphs, &canvas->allocator, face->style.font, index, pixels, sg_canvas_failure(canvas));
    if (!glyph) return;
    canvas->list.atlas = glyphs->pixels;
    canvas->list.atlas_rows = glyphs->rows;
    canvas->list.atlas_hash = glyphs->hash;

    const float texel = 1.0F / SG_GLYPH_ATLAS_SIZE;
    const sage_vec2 half = {(float)glyph->width / 2, (float)glyph->height / 2};
    const sg_quad quad = {
        .center = {roundf(x) + (float)glyph->left + half.x, roundf(baseline) + (float)glyph->top + half.y},
        .half_size = half,
        .uv_min = {(float)glyph->x * texel, (float)glyph->y * texel},
        .uv_max = {(float)(glyph->x + glyph->width) * texel, (float)(glyph->y + glyph->height) * texel},
        .fill = SG_QUAD_GLYPH,
        .color = color,
    };
    sg_canvas_add_quad(canvas, &quad, NULL);
}

static float share(sage_align align)
{
    return align == SAGE_ALIGN_CENTER ? 0.5F : align == SAGE_ALIGN_END ? 1.0F : 0.0F;
}

static void draw_lines(sage_canvas *canvas, const typeface *face, float x, float top, const char *text,
                       sage_color color)
{
    const float ratio = canvas->pixel_ratio;
    while (text) {
        const line drawn = next_line(face, text);
        const float left = x - drawn.width * share(face->style.align);
        pen at = {0};
        while (text < drawn.end)
            if (advance(face, &at, next_character(&text)))
                draw_glyph(canvas, face, at.glyph, (left + at.glyph_x) * ratio, (top + face->ascent) * ratio,
                           color);
        top += face->line_height;
        text = drawn.next;
    }
}

void sage_draw_text(sage_canvas *canvas, float x, float y, const sage_text_style *style, const char *text)
{
    typeface face;
    if (!text || !open_typeface(canvas, style, &face)) return;
    if (face.style.vertical != SAGE_ALIGN_START) y -= measure(&face, text).y * share(face.style.vertical);
    if (face.style.shadow) {
        const float ratio = canvas->pixel_ratio;
        const float offset = ceilf(face.style.size * ratio / 24) / ratio;
        const sage_color dark = {0, 0, 0, (uint8_t)(face.style.color.a * 3 / 4)};
        draw_lines(canvas, &face, x + offset, y + offset, text, dark);
    }
    draw_lines(canvas, &face, x, y, text, face.style.color);
}

void sage_draw_textf(sage_canvas *canvas, float x, float y, const sage_text_style *style, const char *format,
                     ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0) return;
    char *text = sg_canvas_reserve(canvas, canvas->text, &canvas->text_capacity, (uint32_t)length + 1, 1);
    if (!text) return;
    canvas->text = text;
    va_start(arguments, format);
    vsnprintf(text, canvas->text_capacity, format, arguments);
    va_end(arguments);
    sage_draw_text(canvas, x, y, style, text);
}
