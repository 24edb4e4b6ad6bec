/* libmicrohttpd's functions.  A shared copy is loaded only for the viewer, since it brings a TLS
 * library that would double the time that every command takes to start. */
#ifndef PIXLOG_VIEWER_HTTP_H
#define PIXLOG_VIEWER_HTTP_H

#include <microhttpd.h>

#include "decode/base/error.h"

#define HTTP_FUNCTIONS(FUNCTION)                                                                   \
    FUNCTION(add_response_header)                                                                  \
    FUNCTION(create_response_from_buffer)                                                          \
    FUNCTION(create_response_from_buffer_with_free_callback_cls)                                   \
    FUNCTION(create_response_from_callback)                                                        \
    FUNCTION(destroy_response)                                                                     \
    FUNCTION(get_connection_info)                                                                  \
    FUNCTION(get_connection_values)                                                                \
    FUNCTION(get_daemon_info)                                                                      \
    FUNCTION(lookup_connection_value)                                                              \
    FUNCTION(queue_response)                                                                       \
    FUNCTION(start_daemon)                                                                         \
    FUNCTION(stop_daemon)

#define HTTP_POINTER(name) __typeof__(MHD_##name) *name;

extern struct http {
    HTTP_FUNCTIONS(HTTP_POINTER)
} http;

/* Fills `http`. */
bool http_load(error_report *error);

#endif
