// Joins a match over a WebSocket that the runtime holds.
#include "web.h"

sage_transport sg_web_transport(void *socket)
{
    return (sage_transport){sg_js_socket_send, sg_js_socket_receive, sg_js_socket_close, socket};
}

sage_status sg_web_connect(sage_engine *engine, const sg_web_join *join, void *socket)
{
    const bool redials = join->reconnect_seconds != 0 && join->identity;
    const sage_connect_desc desc = {.client = {.transport = sg_web_transport(socket),
                                               .room = join->room,
                                               .token = join->token,
                                               .name = join->name,
                                               .identity = join->identity,
                                               .input_delay = join->input_delay,
                                               .max_prediction = join->max_prediction,
                                               .timeout_seconds = join->timeout_seconds,
                                               .on_confirmed = sg_js_confirmed,
                                               .dial = redials ? sg_js_dial : NULL,
                                               .reconnect_seconds = join->reconnect_seconds,
                                               .shared_identity = join->shared_identity,
                                               .level = join->level,
                                               .options = join->options,
                                               .correction_ticks = join->correction_ticks},
                                    .smoothing_seconds = join->smoothing_seconds,
                                    .snap_distance = join->snap_distance};
    return sage_engine_connect(engine, &desc);
}

sage_status sg_web_reconnect(sage_client *client, void *socket)
{
    return sage_client_reconnect(client, sg_web_transport(socket));
}
