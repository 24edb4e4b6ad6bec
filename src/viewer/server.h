/* Serves the page and its questions to this machine, and only to those who know the address. */
#ifndef PIXLOG_VIEWER_SERVER_H
#define PIXLOG_VIEWER_SERVER_H

#include "src/viewer/request.h"

struct server;

/* With port 0, it takes a free one.  It answers on threads of its own.  NULL on failure. */
struct server *server_start(const struct viewed *viewed, uint16_t port, error_report *error);

/* Waits for the requests that are running. */
void server_stop(struct server *server);

const char *server_address(const struct server *server);

/* Another address, for a browser's command line, which other users can read.  It works once, within
 * a minute, and only until the page is opened in another way. */
const char *server_invite(struct server *server);

#endif
