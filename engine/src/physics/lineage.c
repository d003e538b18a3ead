// What a node inherits from its ancestors. A step takes nested proxies parents first, and remembers this for
// each ancestor, so that a proxy costs the same at any depth.
#include "math/compose.h"
#include "physics/state.h"

static const sage_node_state *node_of(sage_sim *sim, sage_id id)
{
    return sage_entity_get(sage_sim_entity(sim, id), &sage_node);
}

static sg_lineage extend(sg_physics *physics, sage_sim *sim, sage_id id, const sage_node_state *node)
{
    sg_lineage lineage = sg_lineage_of(physics, sim, node);
    const sage_transform local = sg_node_local(node);
    lineage.transform = lineage.depth ? sage_transform_combine(&lineage.transform, &local) : local;
    lineage.depth++;
    lineage.sheared = lineage.uneven;
    lineage.uneven |= !sg_is_even_scale(node->scale);
    lineage.teleports = (uint16_t)(lineage.teleports + node->teleports);
    lineage.teleported |= sg_table_get(&physics->teleported, id, &(size_t){0});
    const sg_proxy *proxy = sg_proxy_find(physics, id, false);
    if (!proxy) return lineage;
    lineage.kinematic |= proxy->role == SG_KINEMATIC;
    if (proxy->role == SG_DYNAMIC || proxy->role == SG_CHARACTER) lineage.carrier = proxy;
    if (sg_is_leader(sim, proxy)) lineage.leader = proxy;
    return lineage;
}

sg_lineage sg_lineage_of(sg_physics *physics, sage_sim *sim, const sage_node_state *node)
{
    size_t index;
    if (!node->parent) return (sg_lineage){0};
    if (sg_table_get(&physics->lineage_map, node->parent, &index)) return physics->lineages.items[index];
    const sage_node_state *parent = node_of(sim, node->parent);
    if (!parent) return (sg_lineage){0};
    const sg_lineage lineage = extend(physics, sim, node->parent, parent);
    // Without the memory it is only worked out again.
    if (physics->remembers_lineages && SG_RESERVE_MORE(&physics->allocator, physics->lineages, 1) &&
        sg_table_put(&physics->lineage_map, &physics->allocator, node->parent, physics->lineages.count))
        SG_PUSH(physics->lineages) = lineage;
    return lineage;
}

void sg_lineages_reset(sg_physics *physics, bool remember)
{
    if (physics->lineage_map.count) sg_table_clear(&physics->lineage_map);
    if (physics->teleported.count && !remember) sg_table_clear(&physics->teleported);
    physics->lineages.count = 0;
    physics->remembers_lineages = remember;
}

void sg_lineages_note_teleport(sg_physics *physics, sage_id id)
{
    if (physics->remembers_lineages) sg_table_put(&physics->teleported, &physics->allocator, id, 0);
}

// Under a shear a position is worked out from the node upward, so nothing can be shared.
sage_transform sg_lineage_world(const sg_lineage *lineage, sage_sim *sim, const sage_node_state *node)
{
    const sage_transform local = sg_node_local(node);
    if (!lineage->depth) return local;
    return lineage->sheared ? sg_node_world(sim, node) : sage_transform_combine(&lineage->transform, &local);
}

bool sg_lineage_place(const sg_lineage *lineage, sage_sim *sim, sage_node_state *node, sage_vec3 position,
                      sage_quat rotation)
{
    if (!lineage->depth || lineage->sheared) return sg_node_place(sim, node, position, rotation);
    const sage_transform local =
        sage_transform_relative(&lineage->transform, &(sage_transform){position, rotation, node->scale});
    if (!sage_vec3_is_finite(local.position) || !sage_quat_is_finite(local.rotation)) return false;
    node->position = local.position;
    node->rotation = local.rotation;
    return true;
}
