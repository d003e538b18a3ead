// Jolt trusts the state that it restores, so imported bytes are first walked here. The layout is what
// the SaveState functions of Jolt 5.4 and 5.5 write.
#include "physics/state.h"

#include <math.h>

// A layout has a letter for each field:
//   n  a number within reason    v  three of them         p  a place, inside Jolt's broad phase
//   q  a unit quaternion         b  a bool                m  a byte from 0 to 2
//   e  an enum from 0 to 3       x  four bytes that Jolt only compares
#define GLOBALS "nv"
#define BODY "pq"
#define MOTION "vvvvxxxxxxxxxxxxxb"
#define BODY_PAIR "xxvv"
#define MANIFOLD_KEY "xxxx"
#define CONTACT_POINT "vvnnn"
#define CHARACTER "exxvvvpqvnb"
#define CHARACTER_CONTACT "xxxvvvvnnmbbbb"
#define STACKED_BODY "xx" // the adapter's own: see stacks.hpp

static const char *const joint_layouts[] = {[SG_SEAM_FIXED] = "bvv",
                                            [SG_SEAM_HINGE] = "bnnnvnenn",
                                            [SG_SEAM_SLIDER] = "bnnnvnenn",
                                            [SG_SEAM_DISTANCE] = "bnv"};

enum { EVERY_PART = 15, MOST_CONTACT_POINTS = 4 };
#define MOST_NUMBER 1e20F
#define MOST_PLACE 1e14F

static void require(sage_reader *reader, bool holds)
{
    if (!holds) reader->failed = true;
}

// Returns the sum of their squares.
static double read_numbers(sage_reader *reader, int count, float most)
{
    double squares = 0;
    while (count--) {
        const float number = sage_read_f32(reader);
        require(reader, fabsf(number) <= most);
        squares += (double)number * number;
    }
    return squares;
}

static void read_fields(sage_reader *reader, const char *layout)
{
    for (; *layout; layout++) {
        switch (*layout) {
        case 'n': read_numbers(reader, 1, MOST_NUMBER); break;
        case 'v': read_numbers(reader, 3, MOST_NUMBER); break;
        case 'p': read_numbers(reader, 3, MOST_PLACE); break;
        case 'q': require(reader, fabs(read_numbers(reader, 4, 2) - 1) < 0.01); break;
        case 'b': require(reader, sage_read_u8(reader) <= 1); break;
        case 'm': require(reader, sage_read_u8(reader) <= 2); break;
        case 'e': require(reader, sage_read_u32(reader) <= 3); break;
        default: sage_read_u32(reader); break;
        }
    }
}

static void read_list(sage_reader *reader, uint32_t count, const char *layout)
{
    for (; count && !reader->failed; count--) read_fields(reader, layout);
}

static void read_bodies(sage_reader *reader, const sg_registry *registry, uint32_t level_bodies)
{
    uint32_t left = sage_read_u32(reader);
    for (uint32_t i = 0; i < registry->proxies.count && !reader->failed; i++) {
        const sg_proxy *proxy = &registry->proxies.items[i];
        if (!proxy->entity || proxy->role == SG_TRIGGER) continue;
        const bool moves = proxy->role != SG_STATIC;
        require(reader, left-- > 0);
        require(reader, sage_read_u32(reader) ==
                            ((uint32_t)proxy->sequence << SG_SEAM_INDEX_BITS | (level_bodies + i)));
        require(reader, sage_read_u8(reader) <= moves); // whether it is awake
        read_fields(reader, moves ? BODY MOTION : BODY);
    }
    require(reader, left == 0);
}

static void read_contacts(sage_reader *reader)
{
    for (uint32_t pairs = sage_read_u32(reader); pairs && !reader->failed; pairs--) {
        read_fields(reader, BODY_PAIR);
        for (uint32_t manifolds = sage_read_u32(reader); manifolds && !reader->failed; manifolds--) {
            read_fields(reader, MANIFOLD_KEY);
            const uint32_t points = sage_read_u8(reader); // the low byte of two
            require(reader, sage_read_u8(reader) == 0 && points >= 1 && points <= MOST_CONTACT_POINTS);
            read_fields(reader, "v");
            read_list(reader, points, CONTACT_POINT);
        }
    }
    read_list(reader, sage_read_u32(reader), MANIFOLD_KEY); // those of continuous bodies
}

static void read_joints(sage_reader *reader, const sg_constraints *constraints)
{
    require(reader, sage_read_u32(reader) == constraints->count);
    for (uint32_t i = 0; i < constraints->count && !reader->failed; i++) {
        const uint32_t kind = constraints->items[i].joint.kind;
        require(reader, sage_read_u32(reader) == i && kind < SAGE_COUNT(joint_layouts));
        if (!reader->failed) read_fields(reader, joint_layouts[kind]);
    }
}

bool sg_jolt_state_is_valid(const sg_physics *physics, const sg_registry *registry, const uint8_t *bytes,
                            size_t size)
{
    sage_reader reader = {.data = bytes, .size = size};
    require(&reader, sage_read_u8(&reader) == EVERY_PART);
    read_fields(&reader, GLOBALS);
    read_bodies(&reader, registry, physics->level_bodies);
    read_contacts(&reader);
    read_joints(&reader, &registry->constraints);
    for (size_t i = 0; i < registry->proxies.count; i++) {
        if (!registry->proxies.items[i].entity || registry->proxies.items[i].role != SG_CHARACTER) continue;
        read_fields(&reader, CHARACTER);
        read_list(&reader, sage_read_u32(&reader), CHARACTER_CONTACT);
    }
    read_list(&reader, sage_read_u32(&reader), STACKED_BODY);
    return !reader.failed && reader.position == size;
}
