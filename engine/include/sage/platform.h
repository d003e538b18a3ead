// What a host gives an engine. Every service is optional, and none may block.
#ifndef SAGE_PLATFORM_H
#define SAGE_PLATFORM_H

#include <sage/input.h>
#include <sage/storage.h>

SAGE_BEGIN_DECLS

// ---- Files ----

// How far a read has come.
typedef struct sage_file_read {
    bool done;
    const void *bytes; // once done; they last until the request is closed
    size_t size;       // so far
    size_t expected;   // zero if unknown
} sage_file_read;

// The platform's way to files. All zero reads from disk with the C library.
typedef struct sage_files {
    // Starts to read a whole file, and returns the request. NULL means that memory ran out.
    void *(*open)(void *user, const char *path);
    // On failure `error` gets the cause alone, such as "no such file", and NOT_FOUND or IO.
    sage_status (*poll)(void *user, void *request, sage_file_read *read, sage_error *error);
    // Ends a request, finished or not.
    void (*close)(void *user, void *request);
    void *user;
} sage_files;

// ---- Input ----

// What input asks of a platform. Every callback is optional.
typedef struct sage_input_service {
    void *user;
    // Writes what the keyboard's layout prints on a key. Returns false to leave it to the engine.
    bool (*label_key)(void *user, const char *control, sage_label *label);
    // The platform answers by feeding SAGE_INPUT_POINTER_LOCK.
    void (*lock_pointer)(void *user, bool locked);
    void (*set_typing)(void *user, bool typing);
} sage_input_service;

// ---- Audio ----

// How to play a voice now. The engine has applied channels, fades and distance.
typedef struct sage_voice_mix {
    float gain, pitch;
    bool positional;
    sage_vec3 direction; // from a listener who faces -Z with Y up; of length one
    bool loop, paused;
} sage_voice_mix;

// A clip is a file ready to play, and a voice one playing of it. None of these may block.
typedef struct sage_audio_service {
    void *user;
    uint32_t voices; // the most that are started at once
    // Begins to decode. The bytes last until `unload`. On failure returns NULL with the cause alone.
    void *(*load)(void *user, const void *bytes, size_t size, bool stream, sage_error *error);
    // Optional, for a platform that decodes in the background.
    sage_status (*poll)(void *user, void *clip, bool *ready, sage_error *error);
    // Its voices have been stopped.
    void (*unload)(void *user, void *clip);
    // NULL if it cannot.
    void *(*start)(void *user, void *clip, const sage_voice_mix *mix);
    // Every frame. Returns false once the sound has played to its end.
    bool (*update)(void *user, void *voice, const sage_voice_mix *mix);
    // Once for each voice started, ended or not.
    void (*stop)(void *user, void *voice);
} sage_audio_service;

// ---- All together ----

// The tables are borrowed, and must outlast the engine.
typedef struct sage_platform {
    const sage_files *files; // NULL reads the machine's own files
    const sage_input_service *input;
    const struct sg_display *display; // private: only the hosts that SAGE provides draw
    const sage_audio_service *audio;
    const sage_storage *storage;
} sage_platform;

SAGE_END_DECLS

#endif
