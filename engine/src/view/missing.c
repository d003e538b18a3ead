// Meshes that nodes name and the level lacks. Each is reported once, whether or not anything is drawn.
#include "view/view.h"
#include "world/world.h"

#include <sage/bytes.h>
#include <sage/internal/hosting.h>

// So that a large world with no display pays little in each frame.
enum { NODES_A_FRAME = 1024 };

const sg_named_mesh *sg_view_find_mesh(sg_view *view, const sg_view_request *request,
                                       const sage_mesh_source *source, const char *name)
{
    if (!*name || !source) return NULL;
    const sg_named_mesh *mesh = sg_mesh_source_find(source, name);
    if (mesh || sg_world_of(request->sim)->awaits_meshes) return mesh;

    const uint64_t key = sage_hash_string(0, name);
    size_t unused;
    if (sg_table_get(&view->missing, key, &unused)) return NULL;
    sg_table_put(&view->missing, request->allocator, key, 0);
    sage_log(request->logger, SAGE_LOG_WARNING, SAGE_ERROR_NOT_FOUND,
             "the level's mesh source has no \"%s\", so the node draws nothing", name);
    return NULL;
}

typedef struct check_job {
    sg_view *view;
    const sg_view_request *request;
    const sage_mesh_source *source;
    size_t passed; // nodes ahead of this run
} check_job;

static void check_run(void *user, const sage_id *ids, const void *states, size_t count)
{
    (void)ids;
    check_job *job = user;
    const sage_node_state *nodes = states;
    const size_t first = job->view->next_checked, end = first + NODES_A_FRAME;
    for (size_t i = first > job->passed ? first - job->passed : 0; i < count && job->passed + i < end; i++)
        if (!nodes[i].hidden) sg_view_find_mesh(job->view, job->request, job->source, nodes[i].mesh);
    job->passed += count;
}

void sg_view_check_meshes(sg_view *view, const sg_view_request *request)
{
    check_job job = {view, request, request->sim ? sage_world_meshes(request->sim) : NULL, 0};
    if (!job.source) return;
    sg_sim_visit(request->sim, &sage_node, check_run, &job);
    view->next_checked += NODES_A_FRAME;
    if (view->next_checked >= job.passed) view->next_checked = 0;
}
