#include "access/parts.h"

static bool is_separator(char letter)
{
    return letter == ',' || letter == ' ' || (letter >= '\t' && letter <= '\r');
}

bool sg_span_pop_item(sg_span *list, sg_span *item)
{
    while (list->length && is_separator(list->text[list->length - 1])) list->length--;
    const size_t end = list->length;
    while (list->length && !is_separator(list->text[list->length - 1])) list->length--;
    *item = (sg_span){list->text + list->length, end - list->length};
    return item->length > 0;
}

// tolower follows the locale.
static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool sg_span_ends_with(sg_span span, sg_span end)
{
    if (span.length < end.length) return false;
    for (size_t i = 0; i < end.length; i++)
        if (lower(span.text[span.length - end.length + i]) != lower(end.text[i])) return false;
    return true;
}

bool sg_span_equal(sg_span a, sg_span b)
{
    return a.length == b.length && sg_span_ends_with(a, b);
}

int sg_span_number(sg_span span, int max)
{
    int number = 0;
    for (size_t i = 0; i < span.length; i++) {
        if (span.text[i] < '0' || span.text[i] > '9') return -1;
        number = number * 10 + (span.text[i] - '0');
        if (number > max) return -1;
    }
    return span.length ? number : -1;
}

bool sg_span_split_port(sg_span authority, sg_span *host, int *port)
{
    const bool bracketed = authority.length && *authority.text == '[';
    const char *end = memchr(authority.text, bracketed ? ']' : ':', authority.length);
    *host = (sg_span){authority.text, end ? (size_t)(end - authority.text) + bracketed : authority.length};
    *port = -1;
    if (!host->length || (bracketed && !sg_ip_parse(host->text, host->length, &(sg_ip){0}))) return false;
    if (host->length == authority.length) return true;
    const char *colon = authority.text + host->length;
    *port = sg_span_number((sg_span){colon + 1, authority.length - host->length - 1}, UINT16_MAX);
    return *colon == ':' && *port >= 0;
}
