/* Every path is /TOKEN/NAME, where NAME is an asset or a route.  A route's options are the query's
 * parameters, and two more: `trace=b` is about the second trace, and `job=N` lets
 * /TOKEN/progress?of=N tell how far it is.  Closing the connection cancels it.
 */
#include "src/viewer/server.h"

#include <stdlib.h>
#ifndef _WIN32
#include <netinet/in.h>
#endif

#include "decode/base/bytes.h"
#include "decode/base/desktop.h"
#include "src/viewer/assets.h"
#include "src/viewer/http.h"

enum {
    SECRET_BYTES = 16,
    SECRET_LENGTH = 2 * SECRET_BYTES,
    ADDRESS_SIZE = 64,
    MOST_CONNECTIONS = 128,
    IDLE_SECONDS = 600,
    TICKET_SECONDS = 60,
    REQUEST_BYTES = 1 << 20, /* the user's SQL is in the address */
    DOWNLOAD_BLOCK = 1 << 16,
};

static const char *const guards[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'"},
    {"Cache-Control", "no-store"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
};

struct job {
    struct request request;
    const char *name; /* NULL if the page gave none */
    struct job *next;
    size_t sent; /* of the download's current `data` */
    error_report error;
};

struct server {
    const struct viewed *viewed;
    struct MHD_Daemon *daemon;
    char token[SECRET_LENGTH + 1], ticket[SECRET_LENGTH + 1];
    char address[ADDRESS_SIZE], invitation[ADDRESS_SIZE];
    _Atomic uint64_t ticket_expiry; /* by os_microseconds(); 0 if it is not valid */
    struct os_monitor *monitor;
    struct job *running;
};

/* Replies */

static struct MHD_Response *
with_header(struct MHD_Response *response, const char *name, const char *value)
{
    if (!response || http.add_response_header(response, name, value))
        return response;
    http.destroy_response(response);
    return NULL;
}

static struct MHD_Response *
with_number(struct MHD_Response *response, const char *name, uint64_t number)
{
    char text[24];

    snprintf(text, sizeof text, "%llu", (unsigned long long)number);
    return with_header(response, name, text);
}

static struct MHD_Response *
copy_of(struct text text)
{
    return http.create_response_from_buffer(text.length, (void *)text.start, MHD_RESPMEM_MUST_COPY);
}

static enum MHD_Result
reply(struct MHD_Connection *connection, unsigned status, const char *type,
      struct MHD_Response *response)
{
    response = with_header(response, "Content-Type", type);
    for (size_t i = 0; i < COUNT_OF(guards); i++)
        response = with_header(response, guards[i][0], guards[i][1]);
    if (!response)
        return MHD_NO;

    enum MHD_Result result = http.queue_response(connection, status, response);

    http.destroy_response(response);
    return result;
}

#define PLAIN_TEXT "text/plain; charset=utf-8"

static enum MHD_Result
refuse(struct MHD_Connection *connection, unsigned status, const char *reason)
{
    return reply(connection, status, PLAIN_TEXT, copy_of(text_of(reason)));
}

/* Jobs */

/* By this the page knows that a trace was decoded anew, and does not mix the two. */
static struct MHD_Response *
with_version(struct MHD_Response *response, const struct viewed *viewed)
{
    uint64_t version = 0;

    for (size_t i = 0; i < viewed->trace_count; i++) {
        error_report ignored;
        struct os_file *file = os_open(viewed->traces[i].path, &ignored);

        version += file ? os_version(file) : 0;
        os_close(file);
    }
    return with_number(response, "Pixlog-Version", version);
}

static void
free_job(void *own)
{
    struct job *job = own;

    request_release(&job->request);
    free(job);
}

static enum MHD_Result
take_parameter(void *own, enum MHD_ValueKind kind, const char *name, const char *value)
{
    struct job *job = own;
    struct request *request = &job->request;
    bool ok = true;

    (void)kind;
    value = value ? value : "";
    if (strcmp(name, "job") == 0)
        job->name = value;
    else if (strcmp(name, "trace") == 0)
        ok = (request->trace = strcmp(value, "b") == 0) < request->viewed->trace_count ||
             fail(&job->error, BAD_OPTION, "there is no second trace");
    else
        ok = arguments_add(&request->arguments, name, value, &job->error);
    return ok ? MHD_YES : MHD_NO;
}

static void
list_as_running(struct server *server, struct job *job, bool is_running)
{
    struct job **place = &server->running;

    os_monitor_enter(server->monitor);
    while (*place && *place != job)
        place = &(*place)->next;
    *place = is_running ? job : job->next;
    os_monitor_leave(server->monitor);
}

static enum MHD_Result
tell_progress(struct server *server, struct MHD_Connection *connection)
{
    const char *name = http.lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "of");
    char json[32] = "{\"fraction\": null}";

    os_monitor_enter(server->monitor);
    for (const struct job *job = server->running; job; job = job->next) {
        if (name && job->name && strcmp(job->name, name) == 0)
            snprintf(json, sizeof json, "{\"fraction\": %g}", job->request.progress / 1000.0);
    }
    os_monitor_leave(server->monitor);
    return reply(connection, MHD_HTTP_OK, "application/json",
                 with_version(copy_of(text_of(json)), server->viewed));
}

/* A failure breaks the download off, so that part of it does not pass for all. */
static ssize_t
read_download(void *own, uint64_t offset, char *bytes, size_t size)
{
    struct job *job = own;
    const struct sink *data = &job->request.data;

    (void)offset;
    if (job->sent == data->bytes.count) {
        job->sent = 0;
        if (!request_continue(&job->request, &job->error))
            return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    size = min_size(size, data->bytes.count - job->sent);
    memcpy(bytes, data->bytes.items + job->sent, size);
    job->sent += size;
    return size ? (ssize_t)size : MHD_CONTENT_READER_END_OF_STREAM;
}

static enum MHD_Result
send_failure(struct MHD_Connection *connection, struct job *job)
{
    struct MHD_Response *response =
        with_version(copy_of(text_of(job->error.message)), job->request.viewed);

    if (job->request.mistake >= 0)
        response = with_number(response, "Pixlog-Offset", (size_t)job->request.mistake);
    free_job(job);
    return reply(connection, MHD_HTTP_BAD_REQUEST, PLAIN_TEXT, response);
}

/* The response takes over the job. */
static enum MHD_Result
send_answer(struct MHD_Connection *connection, struct job *job, size_t array_bytes)
{
    const struct sink *data = &job->request.data;
    const struct viewed *viewed = job->request.viewed;
    bool is_download = job->request.rows;
    struct MHD_Response *response =
        is_download ? http.create_response_from_callback(MHD_SIZE_UNKNOWN, DOWNLOAD_BLOCK,
                                                         read_download, job, free_job)
                    : http.create_response_from_buffer_with_free_callback_cls(
                          data->bytes.count, data->bytes.items, free_job, job);

    if (!response)
        free_job(job);
    if (is_download)
        return reply(connection, MHD_HTTP_OK, "text/csv; charset=utf-8",
                     with_header(response, "Content-Disposition", "attachment; filename=rows.csv"));
    return reply(connection, MHD_HTTP_OK,
                 array_bytes ? "application/octet-stream" : "application/json",
                 with_number(with_version(response, viewed), "Pixlog-Data-Bytes", array_bytes));
}

static enum MHD_Result
run_job(struct server *server, struct MHD_Connection *connection, const struct route *route)
{
    struct job *job = calloc(1, sizeof *job);
    size_t array_bytes = 0;

    if (!job)
        return MHD_NO;
    job->request.viewed = server->viewed;
    job->request.arguments.command = &route->form;
    job->request.mistake = -1;
    job->request.socket =
        (intptr_t)http.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)
            ->connect_fd;
    http.get_connection_values(connection, MHD_GET_ARGUMENT_KIND, take_parameter, job);
    list_as_running(server, job, true);

    bool ok = !job->error.cause && request_answer(&job->request, route, &array_bytes, &job->error);

    list_as_running(server, job, false);
    return ok ? send_answer(connection, job, array_bytes) : send_failure(connection, job);
}

/* Who may ask */

/* Another site can make its own name lead to 127.0.0.1, but its requests then bear that name.  The
 * port may be any, as through a tunnel. */
static bool
names_this_machine(const char *host)
{
    struct text name = {host, host ? strcspn(host, ":") : 0}, port = text_of(host);
    uint64_t number;

    return (text_is(name, "127.0.0.1") || text_is(name, "localhost")) &&
           (name.length == port.length ||
            text_to_number(text_after(port, name.length + 1), UINT16_MAX, &number));
}

/* What follows "/SECRET", or NULL.  The time that it takes tells nothing of the secret. */
static const char *
after_secret(const char *path, const char *secret)
{
    unsigned difference = 0;

    if (strlen(path) <= SECRET_LENGTH || *path++ != '/')
        return NULL;
    for (size_t i = 0; i < SECRET_LENGTH; i++)
        difference |= (unsigned char)path[i] ^ (unsigned char)secret[i];
    return difference ? NULL : path + SECRET_LENGTH;
}

static enum MHD_Result
lead_to_page(const struct server *server, struct MHD_Connection *connection)
{
    char path[ADDRESS_SIZE];

    snprintf(path, sizeof path, "/%s/", server->token);
    return reply(connection, MHD_HTTP_SEE_OTHER, PLAIN_TEXT,
                 with_header(copy_of(text_of("")), "Location", path));
}

static enum MHD_Result
serve(struct server *server, struct MHD_Connection *connection, const char *name)
{
    const struct route *route = route_find(name);
    const char *text = asset_text(*name ? name : "index.html");

    if (route)
        return run_job(server, connection, route);
    if (text)
        return reply(connection, MHD_HTTP_OK, asset_media_type(name), copy_of(text_of(text)));
    if (strcmp(name, "progress") == 0)
        return tell_progress(server, connection);
    return refuse(connection, MHD_HTTP_NOT_FOUND, "There is no such page.\n");
}

static enum MHD_Result
handle(void *own, struct MHD_Connection *connection, const char *path, const char *method,
       const char *version, const char *body, size_t *body_size, void **state)
{
    struct server *server = own;
    const char *rest = after_secret(path, server->token);

    (void)version, (void)body;
    if (!names_this_machine(http.lookup_connection_value(connection, MHD_HEADER_KIND, "Host")))
        return refuse(connection, MHD_HTTP_FORBIDDEN, "pixlog answers only to 127.0.0.1.\n");
    if (!rest && after_secret(path, server->ticket) &&
        os_microseconds() < atomic_exchange(&server->ticket_expiry, 0))
        return lead_to_page(server, connection);
    if (!rest || (*rest && *rest != '/'))
        return refuse(connection, MHD_HTTP_FORBIDDEN,
                      "Open the whole address that `pixlog view` printed.\n");
    server->ticket_expiry = 0;
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0)
        return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "pixlog only takes GET.\n");
    /* A reply to the first call, which has only the headers, would close the connection. */
    if (!*state || *body_size) {
        *state = server;
        *body_size = 0;
        return MHD_YES;
    }
    return *rest ? serve(server, connection, rest + 1) : lead_to_page(server, connection);
}

static bool
make_secret(char secret[SECRET_LENGTH + 1], error_report *error)
{
    uint8_t bytes[SECRET_BYTES];
    bool ok = desktop_random(bytes, sizeof bytes, error);

    for (size_t i = 0; ok && i < sizeof bytes; i++)
        snprintf(secret + 2 * i, 3, "%02x", bytes[i]);
    return ok;
}

static bool
start_listening(struct server *server, uint16_t port, error_report *error)
{
    static const char form[] = "http://127.0.0.1:%u/%s/";
    const struct sockaddr_in loopback = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};

    server->daemon = http.start_daemon(
        MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, port, NULL,
        NULL, handle, server, MHD_OPTION_SOCK_ADDR, &loopback, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)REQUEST_BYTES, MHD_OPTION_END);
    if (!server->daemon)
        return fail(error, SYSTEM, "cannot listen on 127.0.0.1:%u%s", port,
                    port ? "; the port is taken or reserved. Without --port, any free one will do"
                         : "");
    port = http.get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
    snprintf(server->address, ADDRESS_SIZE, form, port, server->token);
    snprintf(server->invitation, ADDRESS_SIZE, form, port, server->ticket);
    return true;
}

struct server *
server_start(const struct viewed *viewed, uint16_t port, error_report *error)
{
    struct server *server = calloc(1, sizeof *server);

    if (!server) {
        (void)fail_memory(error);
        return NULL;
    }
    server->viewed = viewed;
    if (((server->monitor = os_monitor_create()) || fail_memory(error)) && http_load(error) &&
        make_secret(server->token, error) && make_secret(server->ticket, error) &&
        start_listening(server, port, error))
        return server;
    server_stop(server);
    return NULL;
}

void
server_stop(struct server *server)
{
    if (!server)
        return;
    if (server->daemon)
        http.stop_daemon(server->daemon);
    os_monitor_destroy(server->monitor);
    free(server);
}

const char *
server_address(const struct server *server)
{
    return server->address;
}

const char *
server_invite(struct server *server)
{
    server->ticket_expiry = os_microseconds() + (uint64_t)TICKET_SECONDS * 1000000;
    return server->invitation;
}
