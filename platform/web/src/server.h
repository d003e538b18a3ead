// Where C meets @sage-c/runtime/server, which calls the lobby directly. No page links this.
#ifndef SG_WEB_SERVER_H
#define SG_WEB_SERVER_H

#include "web.h"

#include <sage/internal/match_server.h>

// sg_match_server_create, with this instance's app and files. An instance has one server.
sg_match_server *sg_web_create_server(const sg_web_options *options, const sg_match_server_desc *settings,
                                      sage_error *error);

// As sg_web_record_names and sg_web_record_numbers, for the structs that only the server names.
const char *sg_web_server_record_names(void);
const int32_t *sg_web_server_record_numbers(void);

#endif
