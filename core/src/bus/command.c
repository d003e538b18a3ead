#include "bus/command.h"

#include "types/walk.h"

#include <string.h>

static const char senders[][sizeof "player-15"] = {
    "player-0",  "player-1",  "player-2",  "player-3",  "player-4",  "player-5",
    "player-6",  "player-7",  "player-8",  "player-9",  "player-10", "player-11",
    "player-12", "player-13", "player-14", "player-15", "server"};
_Static_assert(SAGE_COUNT(senders) == SG_SERVER + 1, "a name for each player, and the server's");

const char *sg_command_sender(uint32_t player)
{
    return senders[player];
}

// -1 for any other name.
static int sender_of(const sage_event *event)
{
    for (int i = 0; event->sender_name && i <= SG_SERVER; i++)
        if (strcmp(senders[i], event->sender_name) == 0) return i;
    return -1;
}

void sg_command_stamp(sage_event *event)
{
    if (sender_of(event) < 0) event->sender_name = senders[0];
}

int sage_event_player(const sage_event *event)
{
    if (event->type->action) return ((const sage_action_value *)event->payload)->player;
    const int sender = event->type->command ? sender_of(event) : -1;
    return sender == SG_SERVER ? -1 : sender;
}

static bool is_text(const uint8_t *at)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    while (*at) {
        uint32_t letter = *at++;
        if ((letter >= 0x80 && letter < 0xC0) || letter >= 0xF8) return false;
        const int more = (letter >= 0xC0) + (letter >= 0xE0) + (letter >= 0xF0);
        if (more) letter &= 0x3FU >> more;
        for (int i = 0; i < more; i++, at++) {
            if ((*at & 0xC0) != 0x80) return false;
            letter = letter << 6 | (*at & 0x3FU);
        }
        const bool control =
            (letter < ' ' && letter != '\n' && letter != '\t') || (letter >= 0x7F && letter < 0xA0);
        if (control || letter < least[more] || letter > 0x10FFFF || (letter >= 0xD800 && letter < 0xE000))
            return false;
    }
    return true;
}

typedef struct checking {
    const uint8_t *payload;
    sage_error *error;
} checking;

static bool check_leaf(void *user, const sg_leaf *leaf)
{
    const checking *job = user;
    const sage_kind kind = sg_leaf_kind(leaf);
    const char *fault = NULL;
    if (kind == SAGE_KIND_STRING) {
        if (!is_text(job->payload + leaf->offset)) fault = "is not UTF-8, or has a control character";
    } else if (kind == SAGE_KIND_ID) {
        if (sg_leaf_bits(leaf, job->payload) >> 53) fault = "is no entity's id";
    } else if (kind == SAGE_KIND_F32 || kind == SAGE_KIND_F64) {
        const uint64_t exponent = kind == SAGE_KIND_F32 ? UINT64_C(0xFF) << 23 : UINT64_C(0x7FF) << 52;
        if ((sg_leaf_bits(leaf, job->payload) & exponent) == exponent) fault = "is not finite";
    }
    if (!fault) return true;
    char path[2 * SAGE_NAME_SIZE];
    sg_leaf_path(leaf, path, sizeof path);
    sage_error_set(job->error, SAGE_ERROR_INVALID, "%s %s", *path ? path : "the value", fault);
    return false;
}

sage_status sg_command_check(const sage_event *event, sage_error *error)
{
    return sg_walk(event->type->payload, check_leaf, &(checking){event->payload, error}) ? SAGE_OK
                                                                                         : SAGE_ERROR_INVALID;
}
