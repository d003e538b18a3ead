// Cuts a large mesh into pieces that Jolt builds quickly. The pieces depend on the mesh alone, and not on how
// the work is spread over calls.
#ifndef SG_PHYSICS_MESH_SPLIT_H
#define SG_PHYSICS_MESH_SPLIT_H

#include "util/containers.h"

#include <sage/bounds.h>
#include <sage/physics.h>

// A level's mesh is cut if it has more triangles than the first, into pieces of at most the second. They
// decide the order of contacts, so changing either raises the revision.
enum { SG_WHOLE_MESH_TRIANGLES = 20000, SG_PIECE_TRIANGLES = 4096 };

typedef struct sg_patch {
    SG_ARRAY(uint32_t) triangles;
    sage_bounds centers; // of its triangles
    double sum[3];       // of those
    double share;        // of the mesh
} sg_patch;

// Start from all zero but the first two.
typedef struct sg_mesh_split {
    sage_allocator allocator;
    const sage_geometry *mesh;
    SG_ARRAY(sg_patch) waiting; // the last is being cut
    sg_patch sides[2];
    size_t cursor;
    int way; // of cutting, that is being tried
    bool begun;
    double finished; // the share of the mesh that has been given as pieces

    uint32_t *point_of; // for each of the mesh's points: its index in the latest piece that had it
    SG_ARRAY(uint32_t) sources;
    SG_ARRAY(sage_vec3) points;
    SG_ARRAY(uint32_t) indices;
} sg_mesh_split;

static inline bool sg_mesh_split_is_done(const sg_mesh_split *split)
{
    return split->begun && !split->waiting.count;
}
// Does a little, and adds that to `work`. If it has made a piece, that lasts until the next call; otherwise
// `piece` has no indices. False if out of memory.
bool sg_mesh_split_advance(sg_mesh_split *split, sage_geometry *piece, size_t *work);
void sg_mesh_split_free(sg_mesh_split *split);

#endif
