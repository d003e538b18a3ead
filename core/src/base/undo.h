// A log of the bytes that copies overwrote. Exchanging a stretch of it with memory undoes those copies, and
// exchanging it again redoes them. It is a chain of blocks, which are reused.
#ifndef SAGE_BASE_UNDO_H
#define SAGE_BASE_UNDO_H

#include <sage/base.h>

#define SG_UNDO_BLOCK_SIZE 16384

typedef struct sg_undo_position {
    struct sg_undo_block *block; // NULL for the start of an empty log
    size_t offset;
} sg_undo_position;

// Memory at an offset from `*base`, which may be reallocated. Or at a fixed `address`.
typedef struct sg_undo_target {
    void *address;
    bool indirect; // `address` is that of the pointer
} sg_undo_target;

typedef struct sg_undo_note {
    uint32_t words[3];
} sg_undo_note;

typedef struct sg_undo {
    sage_allocator allocator;
    struct sg_undo_block *first, *last, *spare;
    size_t bytes; // of all blocks, spare ones included
    bool failed;  // something could not be logged, though it was copied
    // Called when a block is needed and none is spare, and again with `must` if there is no memory for one.
    void (*make_room)(struct sg_undo *log, bool must);
} sg_undo;

void sg_undo_free(sg_undo *log);
// Copies, and logs the bytes that were different. Returns whether any were. `log` may be NULL.
bool sg_undo_copy(sg_undo *log, sg_undo_target to, size_t offset, const void *from, size_t size);
void sg_undo_add_note(sg_undo *log, sg_undo_note note);

// Where the next record will go. It can fail, as logging can.
sg_undo_position sg_undo_begin(sg_undo *log);
sg_undo_position sg_undo_end(const sg_undo *log);
// No byte may have been logged twice in the stretch.
void sg_undo_exchange(sg_undo_position from, sg_undo_position to,
                      void (*visit)(void *user, sg_undo_note note), void *user);
// These two make spare blocks of what they drop.
void sg_undo_drop_before(sg_undo *log, sg_undo_position position);
void sg_undo_drop_from(sg_undo *log, sg_undo_position position);
// False if there is no spare block.
bool sg_undo_free_spare(sg_undo *log);

#endif
