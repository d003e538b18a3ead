// The desktop client. It takes orders on standard input, and prints the lines that page/main.ts logs.
#include "campaign.h"

#include <sage/desktop.h>
#include <sage/net.h>

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

static const char *server = "127.0.0.1";

static sage_status dial(void *user, sage_transport *transport, sage_error *error)
{
    (void)user;
    return sage_net_connect(server, NULL, transport, error);
}

static void print_hash(void *engine, uint64_t tick, uint64_t hash)
{
    printf("tick %s %" PRIu64 " %016" PRIx64 "\n", sage_engine_level(engine), tick, hash);
}

static void print_event(void *user, const sage_event *event)
{
    (void)user;
    const Order *said = SAGE_PAYLOAD(event, camp_say), *news = SAGE_PAYLOAD(event, camp_news);
    if (said) printf("heard %d: %s\n", sage_event_player(event), said->text);
    if (news) printf("heard %s\n", news->text);
    if (!said && !news) printf("%s\n", event->type->name);
}

static bool join(sage_engine *engine)
{
    const sage_client_desc desc = {
        .dial = dial, .room = "ours", .name = "Ada", .on_confirmed = print_hash, .user = engine};
    if (sage_engine_connect(engine, &(sage_connect_desc){.client = desc, .server = server})) return false;
    sage_bus *confirmed = sage_client_bus(sage_engine_client(engine), SAGE_CERTAINTY_CONFIRMED);
    const char *const sure[] = {"camp:say", "camp:news", "sage:connection:gap"};
    const char *const news[] = {"connection:*", "sage:connection:lost", "sage:command:refused"};
    for (size_t i = 0; i < SAGE_COUNT(sure); i++) sage_bus_on(confirmed, sure[i], print_event, NULL);
    for (size_t i = 0; i < SAGE_COUNT(news); i++)
        sage_bus_on(sage_engine_bus(engine), news[i], print_event, NULL);
    return !sage_input_feed_control(sage_engine_input(engine), "KeyD", 1);
}

static bool obey(sage_engine *engine, const char *line)
{
    sage_bus *bus = sage_engine_bus(engine);
    Order order = {0};
    if (sscanf(line, "say %63[^\n]", order.text) == 1) return !SAGE_POST(bus, "ui", camp_say, order);
    if (sscanf(line, "travel %63s", order.text) == 1) return !SAGE_POST(bus, "ui", camp_travel, order);
    if (strcmp(line, "buy\n") == 0) return !SAGE_POST(bus, "ui", camp_buy);
    return strcmp(line, "join\n") == 0 && join(engine);
}

static void take_orders(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)user;
    if (frame->number == 10) puts("ready");
    char line[128];
    while (poll(&(struct pollfd){.events = POLLIN}, 1, 0) > 0) {
        if (fgets(line, sizeof line, stdin) && obey(engine, line)) continue;
        sage_engine_stop(engine);
        break;
    }
    fflush(stdout);
}

int main(int argc, char **argv)
{
    // Or else poll would miss a line that is already in the buffer.
    setvbuf(stdin, NULL, _IONBF, 0);
    sage_app app = campaign_app;
    app.frame = take_orders;
    const sage_flag flags[] = SAGE_LIST({"server", "its address", .value = &server});
    return sage_desktop_main(&(sage_program){.app = &app, .flags = flags, .real_time = true}, argc, argv);
}
