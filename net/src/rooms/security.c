// The server's key and certificate, and its lists of origins and proxies.
#include "rooms/rooms.h"

#include <string.h>

static bool copy_list(const sage_allocator *allocator, const char *list, const char **copy)
{
    char *made = list ? sage_allocate(allocator, strlen(list) + 1, 1) : NULL;
    if (made) *copy = memcpy(made, list, strlen(list) + 1);
    return made || !list;
}

static void warn_of_weak_spots(const sage_rooms *rooms)
{
    const sage_rooms_desc *desc = &rooms->desc;
    if (X509_cmp_current_time(X509_get0_notAfter(rooms->credentials.certificate)) < 0) {
        sage_log(&desc->logger, SAGE_LOG_WARNING, SAGE_OK,
                 "the certificate in %s has expired, so clients that verify it will refuse this server",
                 desc->certificate);
    }
    if (!desc->certificate && !desc->trusted_proxies && desc->ports.websocket != SAGE_NO_PORT &&
        !sg_host_is_loopback(desc->address, strlen(desc->address))) {
        sage_log(
            &desc->logger, SAGE_LOG_WARNING, SAGE_OK,
            "WebSockets are not encrypted: give the server a certificate, or a trusted proxy that has one");
    }
}

sage_status sg_rooms_security_load(sage_rooms *rooms, sage_error *error)
{
    const sage_rooms_desc *desc = &rooms->desc;
    if (!copy_list(&desc->allocator, desc->origins, &rooms->access.origins) ||
        !copy_list(&desc->allocator, desc->trusted_proxies, &rooms->access.trusted_proxies))
        return sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for the server");
    if (sg_access_check(&rooms->access, error) ||
        sg_credentials_load(&rooms->credentials, desc->certificate, desc->private_key, error))
        return error->status;
    warn_of_weak_spots(rooms);
    return SAGE_OK;
}

void sg_rooms_security_free(sage_rooms *rooms)
{
    sg_credentials_free(&rooms->credentials);
    sage_free(&rooms->desc.allocator, (void *)rooms->access.origins);
    sage_free(&rooms->desc.allocator, (void *)rooms->access.trusted_proxies);
}

const char *sage_rooms_fingerprint(const sage_rooms *rooms)
{
    return rooms->credentials.fingerprint;
}
