// Which pages may open a WebSocket.
#include "access/parts.h"

typedef struct origin {
    sg_span scheme; // empty for any scheme, and then for any port unless one is given
    sg_span host;
    int port;        // or -1
    bool subdomains; // the host was "*.example.com", and is now ".example.com"
} origin;

static bool is_name(sg_span name)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.+";
    for (size_t i = 0; i < name.length; i++)
        if (!strchr(letters, name.text[i])) return false;
    return name.length > 0;
}

static bool read_origin(sg_span text, origin *found)
{
    *found = (origin){.scheme = {"", 0}};
    const char *colon = memchr(text.text, ':', text.length);
    const size_t start = colon ? (size_t)(colon - text.text) + 3 : 0;
    if (colon && start <= text.length && colon[1] == '/' && colon[2] == '/') {
        found->scheme = (sg_span){text.text, start - 3};
        text = (sg_span){text.text + start, text.length - start};
        if (!is_name(found->scheme)) return false;
    }
    // As copied from an address bar.
    if (sg_span_ends_with(text, sg_span_of("/"))) text.length--;
    found->subdomains = text.length > 2 && text.text[0] == '*' && text.text[1] == '.';
    if (found->subdomains) text = (sg_span){text.text + 1, text.length - 1};
    if (!sg_span_split_port(text, &found->host, &found->port)) return false;
    if (found->port < 0 && sg_span_equal(found->scheme, sg_span_of("http"))) found->port = 80;
    if (found->port < 0 && sg_span_equal(found->scheme, sg_span_of("https"))) found->port = 443;
    return *found->host.text == '[' || is_name(found->host);
}

static bool is_same_host(sg_span a, sg_span b)
{
    sg_ip first, second;
    if (sg_ip_parse(a.text, a.length, &first) && sg_ip_parse(b.text, b.length, &second))
        return memcmp(&first, &second, sizeof first) == 0;
    return sg_span_equal(a, b);
}

static bool matches(const origin *listed, const origin *page)
{
    if (listed->scheme.length && !sg_span_equal(listed->scheme, page->scheme)) return false;
    if ((listed->scheme.length || listed->port >= 0) && listed->port != page->port) return false;
    return listed->subdomains ? sg_span_ends_with(page->host, listed->host)
                              : is_same_host(page->host, listed->host);
}

sage_status sg_origins_check(const char *origins, sage_error *error)
{
    for (sg_span list = sg_span_of(origins), item; sg_span_pop_item(&list, &item);) {
        if (sg_span_equal(item, sg_span_of("*")) || read_origin(item, &(origin){0})) continue;
        return sage_error_set(
            error, SAGE_ERROR_INVALID,
            "\"%.*s\" is no origin, such as https://example.com or https://*.example.com:8443. "
            "An origin is ASCII, and has no path",
            (int)(item.length < 100 ? item.length : 100), item.text);
    }
    return SAGE_OK;
}

// Any site can point its own name at 127.0.0.1, so a browser on this machine proves nothing by its Host
// header. A proxy on this machine differs by a header that no page can set.
static bool is_own_host(const origin *page, const sg_upgrade_request *request)
{
    sg_span host;
    if (sg_ip_is_loopback(&request->peer) && !request->forwarded_for) return false;
    return sg_span_split_port(sg_span_of(request->host), &host, &(int){0}) && is_same_host(page->host, host);
}

bool sg_origin_is_allowed(const char *origins, const sg_upgrade_request *request)
{
    // Every browser sends one. Any other program could send what it likes.
    if (!request->origin) return true;
    const sg_span text = sg_span_of(request->origin);
    origin page, listed;
    const bool named = read_origin(text, &page) && page.scheme.length && !page.subdomains;
    if (named && (sg_host_is_loopback(page.host.text, page.host.length) || is_own_host(&page, request)))
        return true;
    for (sg_span list = sg_span_of(origins), item; sg_span_pop_item(&list, &item);) {
        // The second is for "null", which files and sandboxed frames send.
        if (sg_span_equal(item, sg_span_of("*")) || sg_span_equal(item, text)) return true;
        if (named && read_origin(item, &listed) && matches(&listed, &page)) return true;
    }
    return false;
}
