// Keeps a client just far enough ahead that its inputs reach the server in time.
#include "session/client.h"

#define SMOOTHING 0.05
// In ticks. One is for a frame that comes late or a message that is lost, and the rest for jitter.
#define MIN_MARGIN 1.5
#define MAX_MARGIN 8.0
// Ticks behind that are jumped, and ahead that are waited out: being behind makes inputs late, so less of it
// is borne. Smaller errors are made up by running a little fast or slow.
#define JUMP_TICKS 3.0
#define WAIT_TICKS 8.0
#define SPEED_PER_TICK 0.02
#define MAX_SPEED_CHANGE 0.05
#define WAITING_SPEED 0.5
// Times the simulation's max_steps, since a client cannot drop time.
#define CATCH_UP 4.0

uint16_t sg_pace_stamp(const sage_client *client)
{
    return (uint16_t)fmod(client->now * 1000, UINT16_MAX + 1.0);
}

void sg_pace_hear(sage_client *client, uint16_t stamp, uint64_t tick, uint32_t waited)
{
    sg_pace *pace = &client->connection.pace;
    if (pace->known && stamp == pace->stamp) return;
    const double rate = client->bus->sim->clock.step_rate;
    const double age = (uint16_t)(sg_pace_stamp(client) - stamp) / 1000.0;
    const double offset = (double)tick - (client->now - age) * rate;
    // The first tick waited is run at once, in the call that received the stamp.
    const double round_trip = sage_max(age - sage_max(waited - 1.0, 0) / rate, 0);
    const double weight = pace->known ? SMOOTHING : 1;
    if (pace->known) pace->spread += weight * (fabs(offset - pace->offset) - pace->spread);
    pace->offset += weight * (offset - pace->offset);
    client->stats.round_trip += weight * (round_trip - client->stats.round_trip);
    pace->stamp = stamp;
    pace->known = true;
}

sage_advance sg_pace_advance(sage_client *client, double elapsed)
{
    sg_pace *pace = &client->connection.pace;
    const sage_sim *sim = client->bus->sim;
    const double rate = sim->clock.step_rate;
    double gained = elapsed * rate;
    if (pace->known) {
        const double margin = sage_min(MIN_MARGIN + 2 * pace->spread, MAX_MARGIN);
        const double wanted = client->now * rate + pace->offset + 1 + margin - client->desc.input_delay;
        const double error = wanted - ((double)sg_client_tick(client) + pace->fraction + gained);
        if (error > JUMP_TICKS && elapsed > 0)
            gained += error;
        else if (error < -WAIT_TICKS)
            gained *= WAITING_SPEED;
        else
            gained *= 1 + sage_min(sage_max(error * SPEED_PER_TICK, -MAX_SPEED_CHANGE), MAX_SPEED_CHANGE);
    }
    const double most = CATCH_UP * (sim->clock.max_steps ? sim->clock.max_steps : SAGE_DEFAULT_MAX_STEPS);
    const double owed = sage_min(pace->fraction + gained, most);
    const uint32_t steps = sage_to_u32(owed);
    pace->fraction = owed - steps;
    return (sage_advance){.steps = steps, .fraction = pace->fraction};
}
