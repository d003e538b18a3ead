#include "devices.h"

static bool label_key(void *user, const char *control, sage_label *label)
{
    (void)user;
    for (SDL_Scancode scancode = SDL_SCANCODE_A; scancode < SDL_NUM_SCANCODES; scancode++) {
        const char *name = sg_key_name(scancode);
        if (!name || SDL_strcmp(name, control) != 0) continue;
        // Only keys that type a character differ between layouts.
        const SDL_Keycode key = SDL_GetKeyFromScancode(scancode);
        if (key <= SDLK_SPACE || key == SDLK_DELETE || key & SDLK_SCANCODE_MASK) return false;
        SDL_utf8strlcpy(label->text, SDL_GetKeyName(key), sizeof label->text);
        return true;
    }
    return false;
}

static void lock_pointer(void *user, bool locked)
{
    const sg_devices *devices = user;
    if (SDL_SetRelativeMouseMode(locked ? SDL_TRUE : SDL_FALSE) == 0) return;
    sage_log(&devices->logger, SAGE_LOG_INFO, SAGE_ERROR_UNSUPPORTED, "the pointer cannot be locked: %s",
             SDL_GetError());
}

static void set_typing(void *user, bool typing)
{
    (void)user;
    (typing ? SDL_StartTextInput : SDL_StopTextInput)();
}

void sg_devices_open(sg_devices *devices, SDL_Window *window, const sage_logger *logger)
{
    *devices = (sg_devices){
        .window = window,
        .logger = *logger,
        .service = {devices, .label_key = label_key, .lock_pointer = lock_pointer, .set_typing = set_typing}};
    // Fingers are their own device, and buttons are named by place on every maker's pad.
    SDL_SetHint(SDL_HINT_TOUCH_MOUSE_EVENTS, "0");
    SDL_SetHint(SDL_HINT_GAMECONTROLLER_USE_BUTTON_LABELS, "0");
    // SDL starts with it on, and an input method would then swallow the keys of play.
    SDL_StopTextInput();
    if (SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER) != 0) {
        sage_log(logger, SAGE_LOG_WARNING, SAGE_ERROR_IO, "gamepads will not work: %s", SDL_GetError());
    }
}

void sg_devices_close(sg_devices *devices)
{
    for (size_t i = 0; i < SAGE_MAX_GAMEPADS; i++) {
        if (devices->gamepads[i]) SDL_GameControllerClose(devices->gamepads[i]);
    }
}

// The place that holds this gamepad, or a free one for NULL.
static SDL_GameController **place_of(sg_devices *devices, const SDL_GameController *gamepad)
{
    for (size_t i = 0; i < SAGE_MAX_GAMEPADS; i++) {
        if (devices->gamepads[i] == gamepad) return &devices->gamepads[i];
    }
    return NULL;
}

static void add_gamepad(sg_devices *devices, sage_input *input, int index)
{
    sage_device_event event = {.kind = SAGE_INPUT_GAMEPAD_ADDED,
                               .id = SDL_JoystickGetDeviceInstanceID(index)};
    if (SDL_GameControllerFromInstanceID(event.id)) return;
    SDL_GameController **place = place_of(devices, NULL);
    if (place) *place = SDL_GameControllerOpen(index);
    if (!place || !*place) {
        sage_log(&devices->logger, SAGE_LOG_WARNING, SAGE_ERROR_IO, "a gamepad is ignored: %s",
                 place ? SDL_GetError() : "too many are connected");
        return;
    }
    const char *name = SDL_GameControllerName(*place);
    SDL_utf8strlcpy(event.text, name ? name : "Gamepad", sizeof event.text);
    sage_input_feed(input, &event);
}

static void remove_gamepad(sg_devices *devices, sage_input *input, SDL_JoystickID id)
{
    SDL_GameController *gamepad = SDL_GameControllerFromInstanceID(id);
    SDL_GameController **place = gamepad ? place_of(devices, gamepad) : NULL;
    if (!place) return;
    SDL_GameControllerClose(gamepad);
    *place = NULL;
    sage_input_feed(input, &(sage_device_event){.kind = SAGE_INPUT_GAMEPAD_REMOVED, .id = id});
}

static const char *pick(const char *const *names, size_t count, size_t index)
{
    return index < count ? names[index] : NULL;
}

// The control is NULL for one that has no name.
static sage_device_event control_event(const SDL_Event *event)
{
    static const char *const mouse[] = {NULL,         "MouseLeft", "MouseMiddle",
                                        "MouseRight", "MouseBack", "MouseForward"};
    // In the order of SDL_GameControllerButton and SDL_GameControllerAxis.
    static const char *const buttons[] = {"PadSouth",      "PadEast",           "PadWest",
                                          "PadNorth",      "PadBack",           "PadGuide",
                                          "PadStart",      "PadLeftStickPress", "PadRightStickPress",
                                          "PadLeftBumper", "PadRightBumper",    "PadUp",
                                          "PadDown",       "PadLeft",           "PadRight"};
    static const char *const axes[] = {"PadLeftStickX",  "PadLeftStickY",  "PadRightStickX",
                                       "PadRightStickY", "PadLeftTrigger", "PadRightTrigger"};
    switch (event->type) {
    case SDL_KEYDOWN:
    case SDL_KEYUP:
        return (sage_device_event){.control = sg_key_name(event->key.keysym.scancode),
                                   .x = event->key.state,
                                   .repeat = event->key.repeat};
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        return (sage_device_event){.control = pick(mouse, SAGE_COUNT(mouse), event->button.button),
                                   .x = event->button.state};
    case SDL_CONTROLLERBUTTONDOWN:
    case SDL_CONTROLLERBUTTONUP:
        return (sage_device_event){.control = pick(buttons, SAGE_COUNT(buttons), event->cbutton.button),
                                   .x = event->cbutton.state,
                                   .id = event->cbutton.which};
    case SDL_CONTROLLERAXISMOTION: {
        const uint8_t axis = event->caxis.axis;
        const bool upright = axis == SDL_CONTROLLER_AXIS_LEFTY || axis == SDL_CONTROLLER_AXIS_RIGHTY;
        const float value = (float)event->caxis.value / SDL_JOYSTICK_AXIS_MAX;
        return (sage_device_event){.control = pick(axes, SAGE_COUNT(axes), axis),
                                   .x = upright ? -value : value,
                                   .id = event->caxis.which};
    }
    default: return (sage_device_event){0};
    }
}

static void feed_point(sage_input *input, sage_device_event_kind kind, float x, float y)
{
    sage_input_feed(input, &(sage_device_event){.kind = kind, .x = x, .y = y});
}

static void feed_finger(const sg_devices *devices, sage_input *input, const SDL_TouchFingerEvent *finger)
{
    // A laptop's touchpad reports fingers too, but it is the mouse.
    if (SDL_GetTouchDeviceType(finger->touchId) != SDL_TOUCH_DEVICE_DIRECT) return;
    int width = 1;
    int height = 1;
    SDL_GetWindowSize(devices->window, &width, &height);
    sage_input_feed(input, &(sage_device_event){.kind = finger->type == SDL_FINGERUP ? SAGE_INPUT_TOUCH_END
                                                                                     : SAGE_INPUT_TOUCH,
                                                .id = (int32_t)(finger->fingerId & INT32_MAX),
                                                .x = finger->x,
                                                .y = finger->y * (float)height / (float)width});
}

static void feed(sg_devices *devices, sage_input *input, const SDL_Event *event)
{
    sage_device_event fed = control_event(event);
    if (fed.control) sage_input_feed(input, &fed);
    switch (event->type) {
    case SDL_MOUSEMOTION:
        feed_point(input, SAGE_INPUT_MOTION, (float)event->motion.xrel, (float)event->motion.yrel);
        feed_point(input, SAGE_INPUT_POINTER, (float)event->motion.x, (float)event->motion.y);
        break;
    case SDL_MOUSEWHEEL: feed_point(input, SAGE_INPUT_WHEEL, 0, event->wheel.preciseY); break;
    case SDL_TEXTINPUT:
        fed.kind = SAGE_INPUT_TEXT;
        SDL_utf8strlcpy(fed.text, event->text.text, sizeof fed.text);
        sage_input_feed(input, &fed);
        break;
    case SDL_FINGERDOWN:
    case SDL_FINGERMOTION:
    case SDL_FINGERUP: feed_finger(devices, input, &event->tfinger); break;
    case SDL_CONTROLLERDEVICEADDED: add_gamepad(devices, input, event->cdevice.which); break;
    case SDL_CONTROLLERDEVICEREMOVED: remove_gamepad(devices, input, event->cdevice.which); break;
    case SDL_WINDOWEVENT:
        if (event->window.event == SDL_WINDOWEVENT_FOCUS_LOST) feed_point(input, SAGE_INPUT_FOCUS_LOST, 0, 0);
        break;
    default: break;
    }
}

// Just before it reports lost focus or an unplugged pad, SDL makes up a release for all that was held.
// Those must not fire bindings that wait for a release, so the loss goes first.
static void feed_losses(sg_devices *devices, sage_input *input, const SDL_Event *events, int at, int count)
{
    const uint32_t type = events[at].type;
    if (type != SDL_KEYUP && type != SDL_CONTROLLERBUTTONUP) return;
    for (int i = at + 1; i < count; i++) {
        const SDL_Event *later = &events[i];
        if (later->type == SDL_KEYDOWN || later->type == SDL_CONTROLLERBUTTONDOWN) return;
        const bool lost = later->type == SDL_WINDOWEVENT && later->window.event == SDL_WINDOWEVENT_FOCUS_LOST;
        if (lost || later->type == SDL_CONTROLLERDEVICEREMOVED) feed(devices, input, later);
    }
}

bool sg_devices_poll(sg_devices *devices, sage_input *input)
{
    bool open = true;
    SDL_Event events[256];
    SDL_PumpEvents();
    for (int count = 1; count > 0;) {
        count = SDL_PeepEvents(events, SAGE_COUNT(events), SDL_GETEVENT, SDL_FIRSTEVENT, SDL_LASTEVENT);
        for (int i = 0; i < count; i++) {
            if (events[i].type == SDL_QUIT) open = false;
            feed_losses(devices, input, events, i, count);
            feed(devices, input, &events[i]);
        }
    }
    const bool locked = SDL_GetRelativeMouseMode() && SDL_GetKeyboardFocus() == devices->window;
    if (locked != devices->pointer_locked) feed_point(input, SAGE_INPUT_POINTER_LOCK, locked, 0);
    devices->pointer_locked = locked;
    return open;
}
