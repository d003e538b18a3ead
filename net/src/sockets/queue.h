// Messages from one producer to one consumer. Across threads, lock around `push` and `refill` only.
#ifndef SG_NET_QUEUE_H
#define SG_NET_QUEUE_H

#include <sage/bytes.h>
#include <sage/transport.h>

// Bytes that may wait. More are dropped, as a transport is allowed to.
#define SG_MESSAGE_QUEUE_SIZE (128 * 1024)

typedef struct sg_message_queue {
    sage_writer filling, draining;
    size_t position;
} sg_message_queue;

sg_message_queue sg_message_queue_make(sage_allocator allocator);
void sg_message_queue_free(sg_message_queue *queue);
void sg_message_queue_push(sg_message_queue *queue, const void *bytes, size_t size);
// Once all is popped, hands the consumer what was pushed since. False if there is nothing to pop.
bool sg_message_queue_refill(sg_message_queue *queue);
// The bytes last until the next refill.
bool sg_message_queue_pop(sg_message_queue *queue, const void **bytes, size_t *size);

#endif
