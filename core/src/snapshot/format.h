// The exported form of a snapshot, inside the envelope of base/bytes.h:
//
//   manifest, level name, level hash, step rate, extension name, physics fingerprint (not in format 1)
//   tick, generator, slot count
//   entities in insertion order: id, class, chosen id, states, tag changes and disabled behaviors, timers
//   free ids in the order they are handed out
//   actions that are not idle, waiting events
//   a byte that says which of these follow: the data files' hashes, the systems, the extension's bytes
#ifndef SAGE_SNAPSHOT_FORMAT_H
#define SAGE_SNAPSHOT_FORMAT_H

#include "base/bytes.h"
#include "schema/manifest.h"
#include "snapshot/snapshot.h"

extern const sg_format sg_snapshot_format;

// Each list within an entity, and the lists of free ids and actions, end with a zero byte.
enum { SG_END_OF_LIST };
// The bits of the byte ahead of the optional parts.
enum { SG_HAS_EXTENSION = 1, SG_HAS_DIGESTS = 2, SG_HAS_SYSTEMS = 4 };
// The byte after a name in an entity's list of tag changes.
enum { SG_TAG_REMOVED, SG_TAG_ADDED, SG_BEHAVIOR_DISABLED };

void sg_write_timer(sage_writer *writer, sage_timer timer);
// The event is NULL at the end of a list.
sage_timer sg_read_timer(sage_reader *reader, const sage_schema *schema);

bool sg_stores_systems(const sage_snapshot *snapshot);
sage_status sg_write_systems(const sage_snapshot *snapshot, sage_writer *writer, sage_error *error);
// `reader` is NULL if none were stored.
sage_status sg_read_systems(sage_reader *reader, sg_mappings *mappings, const sg_builder *builder,
                            sage_error *error);

// sage_snapshot_import, which logs nothing, and says why the snapshot is unverified if it is.
sage_status sg_snapshot_import(sage_snapshot *snapshot, sage_sim *sim, const void *bytes, size_t size,
                               sg_caveat *caveat, sage_error *error);

#endif
