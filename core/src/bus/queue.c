#include "bus/queue.h"

#include "bus/command.h"

static size_t name_size(const char *name)
{
    return name ? strlen(name) + 1 : 0;
}

bool sg_queue_add(sg_queue *queue, const sage_allocator *allocator, const sg_event_info *info,
                  const sage_event *event, bool targeted, unsigned flags)
{
    const size_t sender_size = name_size(event->sender_name);
    const size_t target_size = event->target ? 0 : name_size(event->target_name);
    const size_t size = sg_record_size(info->size + sender_size + target_size);
    if (!SG_RESERVE_MORE(allocator, queue->bytes, size)) return false;
    if (sender_size) flags |= SG_NAMED_SENDER;
    if (targeted) flags |= target_size ? SG_TO_NAME : SG_TO_ID;

    sg_record *record = sg_record_at(queue, queue->bytes.count);
    *record =
        (sg_record){event->sender, event->target, (uint16_t)info->index, (uint16_t)flags, (uint32_t)size};
    char *body = (char *)(record + 1);
    sg_copy(body, event->payload, info->size);
    sg_copy(body + info->size, event->sender_name, sender_size);
    sg_copy(body + info->size + sender_size, event->target_name, target_size);
    queue->bytes.count += size;
    queue->count++;
    queue->outside_only += !(flags & SG_FOR_ENTITIES);
    return true;
}

void sg_queue_add_record(sg_queue *queue, const sg_record *record, unsigned flags)
{
    sg_record *copy = memmove(sg_record_at(queue, queue->bytes.count), record, record->size);
    copy->flags = (uint16_t)flags;
    queue->bytes.count += copy->size;
    queue->count++;
    queue->outside_only += !(flags & SG_FOR_ENTITIES);
}

void sg_queue_add_all(sg_queue *queue, const sg_queue *from)
{
    if (!from->count) return;
    memcpy(queue->bytes.items + queue->bytes.count, from->bytes.items, from->bytes.count);
    queue->bytes.count += from->bytes.count;
    queue->count += from->count;
    queue->outside_only += from->outside_only;
}

sage_event sg_record_event(const sage_schema *schema, const sg_record *record)
{
    const sg_event_info *info = &schema->events.items[record->type];
    sage_event event = {
        .type = info->declared, .payload = record + 1, .sender = record->sender, .target = record->target};
    const char *names = (const char *)(record + 1) + info->size;
    if (record->flags & SG_NAMED_SENDER) event.sender_name = names;
    if (record->flags & SG_TO_NAME) event.target_name = names + name_size(event.sender_name);
    return event;
}

static sage_status check_action(const sage_action *action, const sage_action_value *value, sage_error *error)
{
    const bool usual_range = action->min == 0 && action->max == 0;
    const float low = usual_range ? -1 : action->min;
    const float high = usual_range ? 1 : action->max;
    if (!(value->x >= low && value->x <= high && value->y >= low && value->y <= high))
        return sage_error_set(error, SAGE_ERROR_INVALID, "(%g, %g) is outside the action's range of %g to %g",
                              (double)value->x, (double)value->y, (double)low, (double)high);
    if (value->player >= SAGE_MAX_PLAYERS)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "players are numbered below %d", SAGE_MAX_PLAYERS);
    return SAGE_OK;
}

sage_status sg_event_check(const sg_event_info *info, const sage_event *event, sage_error *error)
{
    sage_status status = SAGE_OK;
    if (info->size && !event->payload) return sage_error_set(error, SAGE_ERROR_INVALID, "it needs a payload");
    if (info->needs_checking) status = sage_value_check(info->declared->payload, event->payload, error);
    if (!status && info->declared->action)
        status = check_action(info->declared->action, event->payload, error);
    if (!status && info->declared->command) status = sg_command_check(event, error);
    if (!status && event->sender_name) status = sg_name_check(event->sender_name, "a sender's name", error);
    if (!status && event->target_name) status = sg_name_check(event->target_name, "a target's name", error);
    return status;
}

void sg_event_write(sage_writer *writer, const sage_event *event, bool targeted)
{
    sage_write_string(writer, event->type->name);
    sage_write_varint(writer, event->sender);
    sage_write_string(writer, event->sender_name);
    sage_write_u8(writer, targeted);
    if (targeted) {
        sage_write_varint(writer, event->target);
        sage_write_string(writer, event->target ? NULL : event->target_name);
    }
    sage_write_value(writer, event->type->payload, event->payload);
}

static const char *read_optional_name(sage_reader *reader)
{
    const char *name = sage_read_string(reader);
    return *name ? name : NULL;
}

void sg_event_read(sage_reader *reader, const sage_schema *schema, const sg_mappings *mappings,
                   sg_stored_event *stored)
{
    stored->info = sg_schema_event_named(schema, sage_read_string(reader));
    if (!stored->info) {
        reader->failed = true;
        return;
    }
    sage_event *event = &stored->event;
    *event = (sage_event){.type = stored->info->declared, .payload = stored->payload};
    event->sender = sage_read_varint(reader);
    event->sender_name = read_optional_name(reader);
    stored->targeted = sage_read_u8(reader);
    if (stored->targeted) {
        event->target = sage_read_varint(reader);
        event->target_name = read_optional_name(reader);
    }
    sage_read_value(reader, sg_stored_type(mappings, &event->type->payload), stored->payload);
    if (sg_event_check(stored->info, event, NULL)) reader->failed = true;
}
