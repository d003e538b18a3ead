// Subscribers other than entities, which are registered by being alive.
#include "bus/bus.h"

#include <inttypes.h>
#include <stdio.h>

sg_subscriber_ref sg_subscriber_named(const sage_bus *bus, const char *id)
{
    const sage_bus *homes[] = {bus, bus->attached};
    for (size_t i = 0; i < SAGE_COUNT(homes) && homes[i]; i++) {
        const uint32_t name = sg_names_find(&homes[i]->ids, 0, id);
        if (!name) continue;
        const uint32_t index = sg_name_at(&homes[i]->ids, name)->value;
        return (sg_subscriber_ref){homes[i], homes[i]->subscribers.items[index].listener.token};
    }
    return (sg_subscriber_ref){0};
}

const char *sg_receiver_id(const sage_bus *bus)
{
    const sage_bus *home = bus->receiving.home;
    if (!home) return NULL;
    const sg_subscriber *subscriber = sg_subscriber_of(home, bus->receiving.token);
    return subscriber ? sg_name_at(&home->ids, subscriber->name)->text : home->torn_down_id;
}

void sg_listeners_prune(const sage_bus *home, sg_listeners *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->members.count; i++)
        if (sg_subscriber_of(home, list->members.items[i].token))
            list->members.items[kept++] = list->members.items[i];
    list->members.count = kept;
    list->pruned_at = home->teardowns;
}

static sg_listeners *list_at(const sage_bus *home, size_t event, int phase)
{
    return &home->listeners[event * SG_PHASES + (size_t)phase];
}

// The list that these subscriptions join for one event type, or NULL.
static sg_listeners *list_for(const sage_bus *home, size_t event, const char *const *subscriptions)
{
    const int phase = sg_subscriptions_match(subscriptions, home->schema->events.items[event].declared->name);
    return phase == SG_PHASES ? NULL : list_at(home, event, phase);
}

static bool reserve_subscriber(sage_bus *home, const char *const *subscriptions)
{
    const size_t events = home->schema->events.count;
    if (!home->listeners)
        home->listeners = sage_allocate(&home->allocator, events * SG_PHASES, sizeof(sg_listeners));
    if (!home->listeners) return false;
    for (size_t event = 0; event < events; event++) {
        sg_listeners *list = list_for(home, event, subscriptions);
        if (!list || list->members.count < list->members.capacity) continue;
        const sg_event_info *delivering = home->active->delivering;
        if (!delivering || delivering->index != event) sg_listeners_prune(home, list);
        if (!SG_RESERVE(&home->allocator, list->members, 2 * list->members.count + 1)) return false;
    }
    return SG_RESERVE_MORE(&home->allocator, home->subscribers, 1) &&
           sg_names_reserve(&home->ids, &home->allocator, 1);
}

static bool is_taken(const sage_bus *home, const char *id)
{
    return sg_subscriber_named(home->active, id).home ||
           (home->sim && sg_store_find_chosen(home->entities.store, id));
}

static sage_status check_subscriber(sage_bus *home, const char *id, const char *const *subscriptions,
                                    const sg_subscriber *subscriber)
{
    if (!subscriber->listener.callback)
        return sg_bus_raise(home, SAGE_ERROR_INVALID, "a subscriber needs a callback");
    if (sg_name_check(id, "a subscriber's id", &home->error)) return sg_bus_raised(home);
    if (is_taken(home, id))
        return sg_bus_raise(home, SAGE_ERROR_EXISTS, "the id \"%s\" is already registered", id);
    for (size_t i = 0; subscriptions && subscriptions[i]; i++)
        if (sg_subscription_check(home->schema, subscriptions[i], &home->error)) return sg_bus_raised(home);
    return SAGE_OK;
}

static sage_token add_subscriber(sage_bus *home, const char *id, const char *const *subscriptions,
                                 sg_subscriber subscriber)
{
    if (check_subscriber(home, id, subscriptions, &subscriber)) return (sage_token){0};
    home->active->comings_and_goings++; // even if it fails, lists may move
    if (!reserve_subscriber(home, subscriptions)) {
        sg_bus_raise(home, SAGE_ERROR_MEMORY, "out of memory while registering \"%s\"", id);
        return (sage_token){0};
    }
    uint32_t index = home->first_free - 1;
    if (home->first_free) {
        home->first_free = home->subscribers.items[index].next_free;
        subscriber.generation = home->subscribers.items[index].generation + 1;
    } else {
        index = (uint32_t)home->subscribers.count++;
    }
    subscriber.sequence = home->active->next_sequence++;
    subscriber.entity_key = home->sim ? sg_first_key(home->entities.store->next_serial) : 0;
    subscriber.name = sg_names_use(&home->ids, 0, id);
    sg_name_at(&home->ids, subscriber.name)->value = index;
    subscriber.listener.token = (uint64_t)subscriber.generation << 32 | index;
    home->subscribers.items[index] = subscriber;

    for (size_t event = 0; event < home->schema->events.count; event++) {
        sg_listeners *list = list_for(home, event, subscriptions);
        if (list) SG_PUSH(list->members) = subscriber.listener;
    }
    return (sage_token){home, subscriber.listener.token};
}

static void call_receiver(void *user, const sage_event *event)
{
    const sage_bus *home = user;
    const sg_subscriber *subscriber = sg_subscriber_of(home, home->active->receiving.token);
    subscriber->receive(subscriber->user, event);
}

sage_token sage_bus_register(sage_bus *bus, const sage_subscriber *subscriber)
{
    const sg_listener listener = {subscriber->receive ? call_receiver : NULL, bus, 0};
    return add_subscriber(bus, subscriber->id, subscriber->subscriptions,
                          (sg_subscriber){listener, subscriber->receive, .user = subscriber->user});
}

sage_token sage_bus_on(sage_bus *bus, const char *subscription,
                       void (*callback)(void *user, const sage_event *event), void *user)
{
    char id[SAGE_NAME_SIZE];
    uint64_t number = bus->minted;
    do {
        (void)snprintf(id, sizeof id, "%s%ssubscriber-%" PRIu64, bus->is_own ? bus->entities.name : "",
                       bus->is_own ? "-" : "", ++number);
    } while (is_taken(bus, id));
    const char *const subscriptions[] = {subscription ? subscription : "", NULL};
    const sage_token token =
        add_subscriber(bus, id, subscriptions, (sg_subscriber){.listener = {callback, user, 0}});
    if (token.bus) bus->minted = number;
    return token;
}

void sage_token_teardown(sage_token token)
{
    sage_bus *home = token.bus;
    sg_subscriber *subscriber = home ? sg_subscriber_of(home, token.number) : NULL;
    if (!subscriber) return;
    if (home->active->receiving.token == token.number)
        memcpy(home->torn_down_id, sg_name_at(&home->ids, subscriber->name)->text, sizeof home->torn_down_id);
    sg_names_drop(&home->ids, subscriber->name);
    subscriber->name = 0;
    home->teardowns++;
    home->active->comings_and_goings++;
    if (subscriber->generation == UINT32_MAX) return; // reusing it would revive old tokens
    subscriber->next_free = home->first_free;
    home->first_free = (uint32_t)token.number + 1;
}

const char *sage_token_id(sage_token token)
{
    const sg_subscriber *subscriber = token.bus ? sg_subscriber_of(token.bus, token.number) : NULL;
    return subscriber ? sg_name_at(&token.bus->ids, subscriber->name)->text : NULL;
}

void sg_subscribers_free(sage_bus *bus)
{
    for (size_t i = 0; bus->listeners && i < bus->schema->events.count * SG_PHASES; i++)
        sage_free(&bus->allocator, bus->listeners[i].members.items);
    sage_free(&bus->allocator, bus->listeners);
    sage_free(&bus->allocator, bus->subscribers.items);
    sg_names_free(&bus->ids, &bus->allocator);
}
