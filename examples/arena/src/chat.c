// Chat. With the `player` behavior an entity hears only its own player's commands, so nobody speaks for
// another.
#include "arena.h"

#include <string.h>

SAGE_STRUCT(Words, text);
SAGE_STRUCT(ChatLine, color, name, text);
SAGE_COMMAND(chat_say, "chat:say", Words);
SAGE_EVENT(chat_said, "chat:said", ChatLine);

// The line carries the name, since its sender may be gone by the time that a client shows it.
static sage_reply speak(sage_entity self, sage_none *state, const sage_event *event)
{
    (void)state;
    const Words words = *SAGE_PAYLOAD(event, chat_say);
    ChatLine line = {.color = color_of(team_of(SAGE_GET(self, sage_player)->index))};
    memcpy(line.name, SAGE_GET(self, sage_named)->name, sizeof line.name - 1);
    memcpy(line.text, words.text, sizeof line.text);
    // A second line could pass for someone else's.
    for (char *at = line.text; (at = strpbrk(at, "\n\t"));) *at = ' ';
    SAGE_EMIT(self, chat_said, line);
    return SAGE_PASS;
}

SAGE_BEHAVIOR(speaker, sage_none, SAGE_ON_EVENT(speak, "chat:say"));
