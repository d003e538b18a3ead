#include "sockets/queue.h"

sg_message_queue sg_message_queue_make(sage_allocator allocator)
{
    return (sg_message_queue){.filling.allocator = allocator, .draining.allocator = allocator};
}

void sg_message_queue_free(sg_message_queue *queue)
{
    sage_writer_free(&queue->filling);
    sage_writer_free(&queue->draining);
}

void sg_message_queue_push(sg_message_queue *queue, const void *bytes, size_t size)
{
    sage_writer *writer = &queue->filling;
    const size_t before = writer->size;
    if (before + size > SG_MESSAGE_QUEUE_SIZE) return;
    sage_write_varint(writer, size);
    sage_write_bytes(writer, bytes, size);
    if (writer->failed) writer->size = before;
    writer->failed = false;
}

bool sg_message_queue_refill(sg_message_queue *queue)
{
    if (queue->position < queue->draining.size) return true;
    const sage_writer spent = queue->draining;
    queue->draining = queue->filling;
    queue->filling = spent;
    queue->filling.size = queue->position = 0;
    return queue->draining.size > 0;
}

bool sg_message_queue_pop(sg_message_queue *queue, const void **bytes, size_t *size)
{
    if (queue->position == queue->draining.size) return false;
    sage_reader reader = {queue->draining.data, queue->draining.size, queue->position, false};
    *size = sage_read_count(&reader);
    *bytes = sage_read_bytes(&reader, *size);
    queue->position = reader.position;
    return true;
}
