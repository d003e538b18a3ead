#include <sage/internal/choices.h>

#include <stdio.h>
#include <string.h>

// Longer names are compared by their starts.
enum { MAX_COMPARED = 96 };

static int folded(char letter)
{
    if (letter == ' ' || letter == '-') return '_';
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

// Levenshtein's distance, blind to case. A letter that was only left out costs least, so that "Run" is nearer
// to "Running" than to "Idle".
static size_t distance_between(const char *typed, const char *name)
{
    const size_t length = least(strlen(name), MAX_COMPARED);
    size_t row[MAX_COMPARED + 1];
    for (size_t j = 0; j <= length; j++) row[j] = j;
    for (size_t i = 0; i < MAX_COMPARED && typed[i]; i++) {
        size_t diagonal = row[0];
        row[0] += 3;
        for (size_t j = 1; j <= length; j++) {
            const size_t replaced = diagonal + (folded(typed[i]) == folded(name[j - 1]) ? 0 : 3);
            diagonal = row[j];
            row[j] = least(replaced, least(row[j] + 3, row[j - 1] + 1));
        }
    }
    return row[length];
}

void sg_choices_add(sg_choices *choices, const char *name)
{
    if (!name || !*name) return;
    const size_t distance = distance_between(choices->typed ? choices->typed : "", name);
    if (!choices->count++ || distance < choices->distance) {
        choices->nearest = name;
        choices->distance = distance;
    }
    choices->too_many |= strlen(choices->text) + strlen(", ") + strlen(name) >= sizeof choices->text;
    if (!choices->too_many) sg_text_list(choices->text, sizeof choices->text, name);
}

const char *sg_choices_text(sg_choices *choices)
{
    if (choices->too_many)
        (void)snprintf(choices->text, sizeof choices->text, "%.200s (the nearest) and %zu other%s",
                       choices->nearest, choices->count - 1, choices->count == 2 ? "" : "s");
    return choices->count ? choices->text : "none";
}
