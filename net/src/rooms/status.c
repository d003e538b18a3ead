// Health and metrics.
#include "rooms/rooms.h"

bool sage_rooms_is_healthy(sage_rooms *rooms)
{
    const double oldest = sg_steady_seconds() - rooms->desc.timeout_seconds;
    bool healthy = !atomic_load(&rooms->stopping);
    pthread_mutex_lock(&rooms->lock);
    for (uint32_t i = 0; i < rooms->desc.threads; i++) healthy &= rooms->workers[i].last_pass >= oldest;
    pthread_mutex_unlock(&rooms->lock);
    return healthy;
}

static sg_room_metrics measure_room(const void *user, size_t index)
{
    const sg_room *room = ((const sage_rooms *)user)->list[index];
    return (sg_room_metrics){room->listed ? room->name : NULL, room->stats.players, room->tick};
}

sage_status sage_rooms_export_metrics(sage_rooms *rooms, sage_writer *writer, sage_error *error)
{
    pthread_mutex_lock(&rooms->lock);
    const sg_metrics metrics = {.totals = rooms->totals,
                                .threads = rooms->desc.threads,
                                .udp_connections = rooms->connections_by_listener[SG_LISTENER_UDP],
                                .websocket_connections =
                                    rooms->connections_by_listener[SG_LISTENER_WEBSOCKET],
                                .draining = atomic_load(&rooms->draining),
                                .room_count = rooms->room_count,
                                .room = measure_room,
                                .user = rooms};
    sg_metrics_write(&metrics, writer);
    pthread_mutex_unlock(&rooms->lock);
    return writer->failed ? sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the metrics")
                          : SAGE_OK;
}
