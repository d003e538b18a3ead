#include "input/controls.h"

#include <string.h>
#include <strings.h>

// clang-format off
#define KEY(name, label) {name, label, SAGE_DEVICE_KEYBOARD, SG_SOURCE_BUTTON, SG_PART_WHOLE}
#define PLAIN(name) KEY(name, NULL)
#define LETTER(letter) KEY("Key" letter, letter)
#define DIGIT(digit) KEY("Digit" digit, digit)
#define NUMPAD(digit) KEY("Numpad" digit, "Num " digit)
#define PAD(name, label) {"Pad" name, label, SAGE_DEVICE_GAMEPAD, SG_SOURCE_BUTTON, SG_PART_WHOLE}
#define TOUCH(name, label) {name, label, SAGE_DEVICE_TOUCH, SG_SOURCE_BUTTON, SG_PART_WHOLE}
#define AXES(name, label, device, kind) \
    {name, label, device, kind, SG_PART_WHOLE}, \
    {name "X", label " X", device, kind, SG_PART_X}, \
    {name "Y", label " Y", device, kind, SG_PART_Y}
#define STICK(name, label, device) \
    AXES(name, label, device, SG_SOURCE_STICK), \
    {name "Right", label " Right", device, SG_SOURCE_STICK, SG_PART_RIGHT}, \
    {name "Left", label " Left", device, SG_SOURCE_STICK, SG_PART_LEFT}, \
    {name "Up", label " Up", device, SG_SOURCE_STICK, SG_PART_UP}, \
    {name "Down", label " Down", device, SG_SOURCE_STICK, SG_PART_DOWN}

static const sg_control controls[] = {
    LETTER("A"), LETTER("B"), LETTER("C"), LETTER("D"), LETTER("E"), LETTER("F"), LETTER("G"), LETTER("H"),
    LETTER("I"), LETTER("J"), LETTER("K"), LETTER("L"), LETTER("M"), LETTER("N"), LETTER("O"), LETTER("P"),
    LETTER("Q"), LETTER("R"), LETTER("S"), LETTER("T"), LETTER("U"), LETTER("V"), LETTER("W"), LETTER("X"),
    LETTER("Y"), LETTER("Z"), DIGIT("0"), DIGIT("1"), DIGIT("2"), DIGIT("3"), DIGIT("4"), DIGIT("5"),
    DIGIT("6"), DIGIT("7"), DIGIT("8"), DIGIT("9"), PLAIN("F1"), PLAIN("F2"), PLAIN("F3"), PLAIN("F4"),
    PLAIN("F5"), PLAIN("F6"), PLAIN("F7"), PLAIN("F8"), PLAIN("F9"), PLAIN("F10"), PLAIN("F11"),
    PLAIN("F12"), PLAIN("F13"), PLAIN("F14"), PLAIN("F15"), PLAIN("F16"), PLAIN("F17"), PLAIN("F18"),
    PLAIN("F19"), PLAIN("F20"), PLAIN("F21"), PLAIN("F22"), PLAIN("F23"), PLAIN("F24"), PLAIN("Space"),
    PLAIN("Enter"), PLAIN("Tab"), PLAIN("Backspace"), PLAIN("Insert"), PLAIN("Delete"), PLAIN("Home"),
    PLAIN("End"), PLAIN("Pause"), KEY("Escape", "Esc"), KEY("PageUp", "Page Up"),
    KEY("PageDown", "Page Down"), KEY("ArrowUp", "Up"), KEY("ArrowDown", "Down"), KEY("ArrowLeft", "Left"),
    KEY("ArrowRight", "Right"), KEY("Backquote", "`"), KEY("Minus", "-"), KEY("Equal", "="),
    KEY("BracketLeft", "["), KEY("BracketRight", "]"), KEY("Backslash", "\\"), KEY("Semicolon", ";"),
    KEY("Quote", "'"), KEY("Comma", ","), KEY("Period", "."), KEY("Slash", "/"), KEY("IntlBackslash", "<"),
    KEY("IntlRo", "Ro"), KEY("IntlYen", "Yen"), KEY("CapsLock", "Caps Lock"), KEY("NumLock", "Num Lock"),
    KEY("ScrollLock", "Scroll Lock"), KEY("PrintScreen", "Print Screen"), KEY("ContextMenu", "Menu"),
    KEY("ShiftLeft", "Left Shift"), KEY("ShiftRight", "Right Shift"), KEY("ControlLeft", "Left Ctrl"),
    KEY("ControlRight", "Right Ctrl"), KEY("AltLeft", "Left Alt"), KEY("AltRight", "Right Alt"),
    KEY("MetaLeft", "Left Meta"), KEY("MetaRight", "Right Meta"), NUMPAD("0"), NUMPAD("1"), NUMPAD("2"),
    NUMPAD("3"), NUMPAD("4"), NUMPAD("5"), NUMPAD("6"), NUMPAD("7"), NUMPAD("8"), NUMPAD("9"),
    KEY("NumpadAdd", "Num +"), KEY("NumpadSubtract", "Num -"), KEY("NumpadMultiply", "Num *"),
    KEY("NumpadDivide", "Num /"), KEY("NumpadDecimal", "Num ."), KEY("NumpadEnter", "Num Enter"),
    KEY("NumpadEqual", "Num ="), KEY("NumpadComma", "Num ,"),

    KEY("MouseLeft", "Left Click"), KEY("MouseRight", "Right Click"), KEY("MouseMiddle", "Middle Click"),
    KEY("MouseBack", "Mouse 4"), KEY("MouseForward", "Mouse 5"), KEY("WheelUp", "Wheel Up"),
    KEY("WheelDown", "Wheel Down"),
    {"Wheel", NULL, SAGE_DEVICE_KEYBOARD, SG_SOURCE_WHEEL, SG_PART_WHOLE},
    AXES("MouseMove", "Mouse", SAGE_DEVICE_KEYBOARD, SG_SOURCE_MOTION),

    PAD("South", "A"), PAD("East", "B"), PAD("West", "X"), PAD("North", "Y"), PAD("LeftBumper", "LB"),
    PAD("RightBumper", "RB"), PAD("Back", "Back"), PAD("Start", "Start"), PAD("Guide", "Guide"),
    PAD("LeftStickPress", "L3"), PAD("RightStickPress", "R3"), PAD("Up", "D-pad Up"),
    PAD("Down", "D-pad Down"), PAD("Left", "D-pad Left"), PAD("Right", "D-pad Right"),
    {"PadLeftTrigger", "LT", SAGE_DEVICE_GAMEPAD, SG_SOURCE_LEVER, SG_PART_WHOLE},
    {"PadRightTrigger", "RT", SAGE_DEVICE_GAMEPAD, SG_SOURCE_LEVER, SG_PART_WHOLE},
    STICK("PadLeftStick", "Left Stick", SAGE_DEVICE_GAMEPAD),
    STICK("PadRightStick", "Right Stick", SAGE_DEVICE_GAMEPAD),

    TOUCH("Touch", "Touch"), TOUCH("TouchTap", "Tap"), TOUCH("TouchButton1", "Button 1"),
    TOUCH("TouchButton2", "Button 2"), TOUCH("TouchButton3", "Button 3"), TOUCH("TouchButton4", "Button 4"),
    TOUCH("TouchButton5", "Button 5"), TOUCH("TouchButton6", "Button 6"), TOUCH("TouchButton7", "Button 7"),
    TOUCH("TouchButton8", "Button 8"),
    STICK("TouchStick", "Stick", SAGE_DEVICE_TOUCH),
    AXES("TouchDrag", "Drag", SAGE_DEVICE_TOUCH, SG_SOURCE_MOTION),
    AXES("MousePosition", "Pointer", SAGE_DEVICE_KEYBOARD, SG_SOURCE_POINTER),
    AXES("TouchPosition", "Finger", SAGE_DEVICE_TOUCH, SG_SOURCE_POINTER),
};
// clang-format on
_Static_assert(SAGE_COUNT(controls) <= SG_MAX_CONTROLS, "SG_MAX_CONTROLS is too small");

const sg_control *sg_control_find(const char *name)
{
    for (size_t i = 0; name && i < SAGE_COUNT(controls); i++) {
        if (strcasecmp(controls[i].name, name) == 0) return &controls[i];
    }
    return NULL;
}

const sg_control *sg_control_at(size_t index)
{
    return index < SAGE_COUNT(controls) ? &controls[index] : NULL;
}

const char *sage_control_at(size_t index)
{
    return index < SAGE_COUNT(controls) ? controls[index].name : NULL;
}

sage_device_kind sage_control_device(const char *control)
{
    const sg_control *found = sg_control_find(control);
    return found ? found->device : SAGE_DEVICE_KEYBOARD;
}

size_t sg_control_source(const sg_control *control)
{
    return (size_t)(control - controls) - control->part;
}

unsigned sg_control_reach(const sg_control *control)
{
    static const unsigned reach[] = {0xF, 0x3, 0xC, 0x1, 0x2, 0x4, 0x8};
    return reach[control->part];
}

bool sg_control_has_two_axes(const sg_control *control)
{
    return control->part == SG_PART_WHOLE &&
           (control->kind == SG_SOURCE_STICK || control->kind == SG_SOURCE_MOTION ||
            control->kind == SG_SOURCE_POINTER);
}

bool sg_control_is_mouse(const sg_control *control)
{
    return strncmp(control->name, "Mouse", 5) == 0 || strncmp(control->name, "Wheel", 5) == 0;
}

bool sg_control_is_relative(const sg_control *control)
{
    return control->kind == SG_SOURCE_MOTION || control->kind == SG_SOURCE_WHEEL;
}

sage_vec2 sg_control_read(const sg_control *control, sage_vec2 source)
{
    switch (control->part) {
    case SG_PART_X: return (sage_vec2){source.x, 0};
    case SG_PART_Y: return (sage_vec2){source.y, 0};
    case SG_PART_RIGHT: return (sage_vec2){sage_maxf(source.x, 0), 0};
    case SG_PART_LEFT: return (sage_vec2){sage_maxf(-source.x, 0), 0};
    case SG_PART_UP: return (sage_vec2){sage_maxf(source.y, 0), 0};
    case SG_PART_DOWN: return (sage_vec2){sage_maxf(-source.y, 0), 0};
    default: return source;
    }
}
