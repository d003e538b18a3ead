// Keeps its one room in a file, and prints each tick's hash.
#include "campaign.h"

#include <sage/rooms.h>

#include <inttypes.h>
#include <stdio.h>

static const char *save_path = "campaign.json";

static sage_status resume(void *user, const sage_hello *hello, sage_room_plan *plan, sage_error *error)
{
    (void)user, (void)hello, (void)error;
    plan->keep_seats = true;
    FILE *file = fopen(save_path, "rb");
    if (!file) return SAGE_OK;
    char part[4096];
    for (size_t size; (size = fread(part, 1, sizeof part, file));) sage_write_bytes(&plan->save, part, size);
    fclose(file);
    return SAGE_OK;
}

static void store(void *user, sage_room *room)
{
    (void)user;
    sage_writer save = {0};
    FILE *file = sage_room_save(room, NULL, &save, NULL) ? NULL : fopen(save_path, "wb");
    if (file) {
        fwrite(save.data, 1, save.size, file);
        fclose(file);
    }
    sage_writer_free(&save);
}

static bool print_hash(void *user, sage_room *room)
{
    (void)user;
    printf("tick %s %" PRIu64 " %016" PRIx64 "\n", sage_sim_level(room->sim), sage_sim_tick(room->sim),
           sage_sim_hash(room->sim));
    fflush(stdout);
    return true;
}

int main(int argc, char **argv)
{
    const sage_flag flags[] = SAGE_LIST({"save", "the room's file", .value = &save_path});
    const sage_rooms_program program = {
        .rooms = {.app = &campaign_app, .plan = resume, .tick = print_hash, .close = store}, .flags = flags};
    return sage_rooms_main(&program, argc, argv);
}
