// Whether a character's capsule can grow where it stands, as when it gets up from a crouch.
#include "physics/state.h"

// An overlap of less than this is rounding.
#define SLACK 0.002F
#define MOST_NUDGES 8

sg_seam_probe sg_capsule_probe(uint32_t character, sage_vec3 position, sg_capsule capsule, float margin)
{
    position.y += capsule.feet + SG_SEAM_PADDING + capsule.height / 2;
    return (sg_seam_probe){.kind = SG_SEAM_OVERLAP,
                           .character = character,
                           .only = SG_SEAM_NONE,
                           .center = position,
                           .radius = capsule.radius,
                           .height = capsule.height,
                           .margin = margin};
}

typedef struct overlaps {
    sg_seam_touch touches[SG_SEAM_MAX_TOUCHES];
    uint32_t count;
} overlaps;

// Whether the body is a hat or a shield, say, that goes along with the character.
static bool is_carried_by(const sg_physics *physics, sage_entity character, uint32_t body)
{
    const sg_proxy *proxy = sg_proxy_of_body(physics, body);
    if (!proxy || proxy->role == SG_DYNAMIC) return false;
    sage_entity above = sage_sim_entity(character.sim, proxy->entity);
    while (above.id && above.id != character.id) above = sage_node_parent(above);
    return above.id != 0;
}

static overlaps find_overlaps(sage_entity character, sage_vec3 position, sg_capsule capsule)
{
    const sg_physics *physics = sg_physics_of(character.sim);
    const uint32_t body = sg_proxy_body(physics, sg_proxy_find(physics, character.id, false));
    sg_seam_probe probe = sg_capsule_probe(body, position, capsule, 0);
    probe.radius += SG_SEAM_PADDING;
    probe.height += 2 * SG_SEAM_PADDING;
    overlaps found = {.count = 0};
    const uint32_t count = sg_seam_probe_around(physics->seam, &probe, found.touches);
    for (uint32_t i = 0; i < count; i++)
        if (!is_carried_by(physics, character, found.touches[i].body))
            found.touches[found.count++] = found.touches[i];
    return found;
}

// The way out of the deepest new overlap, or zero. Bodies rest inside the padding, so what the old capsule
// overlapped as deeply does not count.
static sage_vec3 way_out(const overlaps *before, const overlaps *after)
{
    for (const sg_seam_touch *touch = after->touches; touch < after->touches + after->count; touch++) {
        float allowed = 0;
        for (const sg_seam_touch *old = before->touches; old < before->touches + before->count; old++)
            if (old->body == touch->body) allowed = sage_minf(allowed, old->distance);
        if (touch->distance < allowed - SLACK) return sage_vec3_scale(touch->normal, -touch->distance);
    }
    return (sage_vec3){0};
}

bool sg_capsule_fits(sage_entity character, sage_vec3 position, sg_capsule old, sg_capsule wanted)
{
    if (wanted.radius <= old.radius && wanted.feet >= old.feet &&
        wanted.feet + wanted.height <= old.feet + old.height)
        return true;
    const overlaps before = find_overlaps(character, position, old);
    const overlaps after = find_overlaps(character, position, wanted);
    return sage_vec3_length(way_out(&before, &after)) == 0;
}

bool sg_capsule_find_clearance(sage_entity character, sage_vec3 *position, sg_capsule old, sg_capsule wanted)
{
    if (sg_capsule_fits(character, *position, old, wanted)) return true;
    const overlaps before = find_overlaps(character, *position, old);
    const sage_vec3 planted = {position->x, position->y + old.feet - wanted.feet, position->z};
    // Enough for a corner, and too little to put it beyond a thin wall.
    const float most = sage_minf(1.42F * (wanted.radius - old.radius), wanted.radius + old.radius);
    sage_vec3 at = planted;
    for (int i = 0; i < MOST_NUDGES; i++) {
        const overlaps after = find_overlaps(character, at, wanted);
        const sage_vec3 nudge = way_out(&before, &after);
        if (sage_vec3_length(nudge) == 0) {
            *position = at;
            return true;
        }
        at = sage_vec3_add(at, nudge);
        if (sage_vec3_distance(at, planted) > most) break;
    }
    return false;
}
