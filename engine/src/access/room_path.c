// A room's name as the end of a WebSocket's path.
#include "access/parts.h"

static const char prefix[] = "/rooms/", digits[] = "0123456789ABCDEF";

static bool stands_for_itself(unsigned char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || (byte >= '0' && byte <= '9') ||
           byte == '-' || byte == '_';
}

void sg_room_path(const char *room, char path[SG_ROOM_PATH_SIZE])
{
    memcpy(path, prefix, sizeof prefix);
    path += strlen(prefix);
    // The session refuses a longer name.
    for (size_t i = 0; room && i < SAGE_ROOM_NAME_SIZE && room[i]; i++) {
        const unsigned char byte = (unsigned char)room[i];
        if (stands_for_itself(byte)) {
            *path++ = room[i];
            continue;
        }
        *path++ = '~';
        *path++ = digits[byte >> 4];
        *path++ = digits[byte & 15];
    }
    *path = '\0';
}

bool sg_room_from_path(const char *path, char room[SAGE_ROOM_NAME_SIZE])
{
    const size_t end = strcspn(path, "?");
    size_t start = end;
    while (start && path[start - 1] != '/') start--;
    size_t length = 0;
    for (size_t at = start; at < end && length < SAGE_ROOM_NAME_SIZE - 1; at++) {
        const bool escaped = path[at] == '~' && at + 2 < end;
        const char *high = escaped ? strchr(digits, path[at + 1]) : NULL;
        const char *low = high ? strchr(digits, path[at + 2]) : NULL;
        room[length++] = (char)(low ? (high - digits) * 16 + (low - digits) : path[at]);
        if (low) at += 2;
    }
    room[length] = '\0';
    // Writing it again rules out every other spelling.
    char spelled[SG_ROOM_PATH_SIZE];
    sg_room_path(room, spelled);
    const size_t size = strlen(spelled);
    return size == end - start + strlen(prefix) && size <= end &&
           memcmp(path + end - size, spelled, size) == 0;
}
