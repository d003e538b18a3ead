// The systems in an exported snapshot. The list ends with an empty name.
//
//   name, u8 parts; for described state its field table and value; for a callback's bytes u32 size and bytes
//
// An extension's bytes are not here, but at the very end, where format 1 has them.
#include "snapshot/format.h"

enum { HAS_STATE = 1, HAS_BYTES = 2 };

static bool has_bytes(const sage_snapshot *snapshot, const sg_saved_system *system)
{
    return system->saved && system->declared != snapshot->extension;
}

// A game's own is listed even with no state, so that a game which lacks it refuses the snapshot.
static bool is_listed(const sage_snapshot *snapshot, const sg_saved_system *system)
{
    return system->state || has_bytes(snapshot, system) ||
           (!system->library && system->declared != snapshot->extension);
}

bool sg_stores_systems(const sage_snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->systems.count; i++)
        if (is_listed(snapshot, &snapshot->systems.items[i])) return true;
    return false;
}

sage_status sg_write_systems(const sage_snapshot *snapshot, sage_writer *writer, sage_error *error)
{
    for (size_t i = 0; i < snapshot->systems.count; i++) {
        const sg_saved_system *system = &snapshot->systems.items[i];
        if (!is_listed(snapshot, system)) continue;
        sage_write_string(writer, system->declared->name);
        sage_write_u8(writer,
                      (system->state ? HAS_STATE : 0) | (has_bytes(snapshot, system) ? HAS_BYTES : 0));
        if (system->state) {
            sg_table_write(writer, system->declared->state);
            sage_write_value(writer, system->declared->state, system->state);
        }
        if (!has_bytes(snapshot, system)) continue;
        const size_t start = writer->size;
        sage_write_u32(writer, 0);
        if (sg_system_write(system->declared, system->saved, writer, error)) return error->status;
        if (!writer->failed) sg_store_bits(writer->data + start, writer->size - start - 4, 4);
    }
    sage_write_string(writer, NULL);
    return SAGE_OK;
}

static sage_status mismatch(const char *name, const char *how, sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_MISMATCH,
                          "the snapshot is from another schema: the system \"%.80s\" %s", name, how);
}

// Only a library's systems, and the extension, may be missing from the list.
static sage_status pass_over(const sage_snapshot *draft, size_t from, size_t until, sage_error *error)
{
    for (; from < until; from++) {
        const sg_saved_system *system = &draft->systems.items[from];
        if (!system->library && system->declared != draft->extension)
            return mismatch(system->declared->name, "is new, or has moved in the table", error);
    }
    return SAGE_OK;
}

static sage_status read_state(sage_reader *reader, sg_mappings *mappings, const sg_saved_system *system,
                              sage_error *error)
{
    sage_reader table = sg_table_take(reader);
    if (reader->failed) return SAGE_OK;
    const sage_type *stored;
    const sage_status status =
        sg_table_map(mappings, &table, system->declared->state, system->library, &stored, error);
    if (status)
        return status == SAGE_ERROR_MEMORY ? status
                                           : mismatch(system->declared->name, "has other fields", error);
    sg_read_over(reader, stored, system->state);
    return SAGE_OK;
}

static sage_status read_system(sage_reader *reader, sg_mappings *mappings, const sg_builder *builder,
                               size_t index, sage_error *error)
{
    sg_saved_system *system = &builder->draft->systems.items[index];
    const uint8_t parts = sage_read_u8(reader);
    if (parts > (HAS_STATE | HAS_BYTES) ||
        (parts & HAS_BYTES && system->declared == builder->draft->extension))
        reader->failed = true;
    if (reader->failed) return SAGE_OK;
    const bool gained_state = system->state && !(parts & HAS_STATE);
    if ((parts & HAS_STATE && !system->state) || (gained_state && !system->library))
        return mismatch(system->declared->name, "has other fields", error);
    if (parts & HAS_STATE && read_state(reader, mappings, system, error)) return error->status;
    if (!(parts & HAS_BYTES)) return SAGE_OK;
    sage_reader bytes = {.size = sage_read_u32(reader)};
    bytes.data = sage_read_bytes(reader, bytes.size);
    // What another build kept means nothing to this one, which starts again from the entities' state.
    if (reader->failed || (builder->draft->unverified && system->declared->fingerprint)) return SAGE_OK;
    return sg_system_read(&builder->sim->systems.items[index], &bytes, &system->saved, error);
}

sage_status sg_read_systems(sage_reader *reader, sg_mappings *mappings, const sg_builder *builder,
                            sage_error *error)
{
    const sage_snapshot *draft = builder->draft;
    size_t next = 0;
    for (const char *name; reader && *(name = sage_read_string(reader));) {
        size_t index = next;
        while (index < draft->systems.count && strcmp(draft->systems.items[index].declared->name, name) != 0)
            index++;
        if (index == draft->systems.count)
            return mismatch(name, "is not in this game, or has moved in the table", error);
        if (pass_over(draft, next, index, error) || read_system(reader, mappings, builder, index, error))
            return error->status;
        next = index + 1;
    }
    if (reader && reader->failed)
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "the systems cannot be read");
    return pass_over(draft, next, draft->systems.count, error);
}
