// The decisions about one request for a WebSocket.
#include "access/parts.h"

sage_status sg_access_check(const sg_access *access, sage_error *error)
{
    const sage_status status = sg_origins_check(access->origins, error);
    return status ? status : sg_proxies_check(access->trusted_proxies, error);
}

sage_status sg_upgrade_read(const sg_access *access, const sg_upgrade_request *request, sg_upgrade *upgrade,
                            sage_error *error)
{
    *upgrade = (sg_upgrade){.client = sg_forwarded_client(access, request),
                            .proxied = sg_access_trusts(access, &request->peer)};
    upgrade->has_room = request->path && sg_room_from_path(request->path, upgrade->room);
    if (sg_origin_is_allowed(access->origins, request)) return SAGE_OK;
    // It goes into a log.
    char shown[128] = "";
    for (size_t i = 0; i < sizeof shown - 1 && request->origin[i]; i++)
        shown[i] = (char)(request->origin[i] > ' ' && request->origin[i] <= '~' ? request->origin[i] : '?');
    return sage_error_set(error, SAGE_ERROR_REFUSED, "a page from %s is not among the server's origins",
                          shown);
}

sage_status sg_upgrade_check_room(const sg_upgrade *upgrade, const char *room, sage_error *error)
{
    if (upgrade->has_room && strcmp(upgrade->room, room) == 0) return SAGE_OK;
    char path[SG_ROOM_PATH_SIZE];
    sg_room_path(room, path);
    return sage_error_set(error, SAGE_ERROR_INVALID, "for this room, the WebSocket's path must end in %s",
                          path);
}
