// Which proxies a step must look at. One is *due* unless it was found at rest, and nothing that it depends on
// has been written since. Looking at one that is at rest changes nothing, so too many may be due, but never
// too few.
#include "physics/state.h"

#include <sage/internal/hosting.h>

#include <string.h>

// Costs, where passing over a written node that has no proxy is one.
#define LOOKUP_COST 32
#define SCAN_COST 16 // for each proxy
#define LEAST_BUDGET 4096
// Once following what was written has cost more than a scan, so many steps scan before it is tried again.
#define SCANS 31

static const sage_node_state *node_of(sage_sim *sim, sage_id id)
{
    return sage_entity_get(sage_sim_entity(sim, id), &sage_node);
}

bool sg_proxy_is_at_rest(sg_physics *physics, sage_sim *sim, const sg_proxy *proxy,
                         const sage_node_state *node)
{
    if (proxy->role > SG_DYNAMIC || proxy->flags != (node->parent ? SG_NESTED : 0)) return false;
    if (!node->parent && sg_proxy_equals_root(proxy, node)) return true;
    // Each step works out a nested dynamic body's node again.
    if (node->parent && proxy->role == SG_DYNAMIC) return false;
    const sg_lineage lineage = sg_lineage_of(physics, sim, node);
    if (lineage.carrier || (uint16_t)(lineage.teleports + node->teleports) != proxy->teleports) return false;
    const sage_transform pose = sg_lineage_world(&lineage, sim, node);
    return sg_same_pose(&pose, &proxy->pose) && sg_same_scale(pose.scale, proxy->pose.scale);
}

typedef struct search {
    sg_physics *physics;
    sage_sim *sim;
    int64_t budget;
} search;

// A trigger is always due.
static void mark_entity(search *job, sage_id id)
{
    const sg_proxy *proxy = sg_proxy_find(job->physics, id, false);
    if (proxy) sg_mark_due(job->physics, sg_proxy_index(job->physics, proxy));
    job->budget -= LOOKUP_COST;
}

static void mark_descendants(search *job, sage_id id)
{
    for (sage_entity child = sage_node_first_child(sage_sim_entity(job->sim, id));
         child.id && job->budget >= 0; child = sage_node_next_sibling(child)) {
        mark_entity(job, child.id);
        mark_descendants(job, child.id);
    }
}

static void mark_written(void *user, const sage_id *ids, const void *states, size_t count)
{
    search *job = user;
    const sage_node_state *nodes = states;
    job->budget -= LOOKUP_COST + (int64_t)count;
    if (job->budget < 0) return;
    // A run is of one class.
    if (SAGE_GET(sage_sim_entity(job->sim, ids[0]), sage_body))
        for (size_t i = 0; i < count; i++) mark_entity(job, ids[i]);
    for (size_t i = 0; job->physics->nested_rest && i < count; i++)
        if (nodes[i].first_child) mark_descendants(job, ids[i]);
}

// A body can begin to carry what is under it, or teleport it, with no node written.
static void mark_under_due(search *job)
{
    SG_EACH_DUE (proxy, job->physics) {
        if (job->budget < 0) return;
        if (proxy->role != SG_STATIC && proxy->role != SG_TRIGGER) mark_descendants(job, proxy->entity);
    }
}

void sg_find_due(sg_physics *physics, sage_sim *sim)
{
    const size_t count = physics->registry.proxies.count;
    const uint64_t since = physics->epoch;
    physics->epoch = sg_sim_next_epoch(sim);
    if (physics->scans_left) {
        physics->scans_left--;
    } else {
        search job = {physics, sim, LEAST_BUDGET + SCAN_COST * (int64_t)count};
        sg_sim_visit_changed(sim, &sage_node, since, mark_written, &job);
        if (physics->nested_rest) mark_under_due(&job);
        if (job.budget >= 0) return;
        physics->scans_left = SCANS;
    }
    memset(physics->due, 0xFF, (count + 63) / 64 * sizeof *physics->due);
    physics->nested_rest = false;
}

const char *sg_physics_validate_due(sg_physics *physics, sage_sim *sim)
{
    for (uint32_t i = 0; i < physics->registry.proxies.count; i++) {
        const sg_proxy *proxy = &physics->registry.proxies.items[i];
        if (!proxy->entity || physics->due[i / 64] >> i % 64 & 1) continue;
        SG_EXPECT(sg_proxy_is_at_rest(physics, sim, proxy, node_of(sim, proxy->entity)));
        SG_EXPECT(physics->nested_rest || !(proxy->flags & SG_NESTED));
    }
    return NULL;
}
