// The player's bindings and volumes, kept from one run to the next.
#include "vault.h"

#include <string.h>

static const char *const channels[] = {"music", "effects"};

// A setting that no longer makes sense is logged, and leaves the default in place.
void load_settings(sage_engine *engine)
{
    const char *bindings = sage_engine_setting(engine, "bindings");
    if (bindings) sage_input_import_bindings(sage_engine_input(engine), bindings, strlen(bindings));
    for (size_t i = 0; i < SAGE_COUNT(channels); i++) {
        const double volume = sage_engine_setting_number(engine, channels[i], 1);
        sage_audio_set_volume(sage_engine_audio(engine), channels[i], (float)volume);
    }
}

void keep_bindings(sage_engine *engine)
{
    sage_writer json = {0};
    if (sage_input_export_bindings(sage_engine_input(engine), &json) == SAGE_OK) {
        sage_write_u8(&json, '\0');
        if (!json.failed) sage_engine_set_setting(engine, "bindings", (const char *)json.data);
    }
    sage_writer_free(&json);
}

void set_volume(sage_engine *engine, const char *channel, float volume)
{
    if (sage_audio_set_volume(sage_engine_audio(engine), channel, volume) == SAGE_OK)
        sage_engine_set_setting_number(engine, channel, volume);
}
