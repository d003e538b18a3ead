// SDL's scancodes and W3C codes both name a key by its place.
#include "devices.h"

// clang-format off
#define KEY(scancode, name) [SDL_SCANCODE_##scancode] = (name)
static const char *const names[] = {
    KEY(A, "KeyA"), KEY(B, "KeyB"), KEY(C, "KeyC"), KEY(D, "KeyD"), KEY(E, "KeyE"), KEY(F, "KeyF"),
    KEY(G, "KeyG"), KEY(H, "KeyH"), KEY(I, "KeyI"), KEY(J, "KeyJ"), KEY(K, "KeyK"), KEY(L, "KeyL"),
    KEY(M, "KeyM"), KEY(N, "KeyN"), KEY(O, "KeyO"), KEY(P, "KeyP"), KEY(Q, "KeyQ"), KEY(R, "KeyR"),
    KEY(S, "KeyS"), KEY(T, "KeyT"), KEY(U, "KeyU"), KEY(V, "KeyV"), KEY(W, "KeyW"), KEY(X, "KeyX"),
    KEY(Y, "KeyY"), KEY(Z, "KeyZ"), KEY(0, "Digit0"), KEY(1, "Digit1"), KEY(2, "Digit2"), KEY(3, "Digit3"),
    KEY(4, "Digit4"), KEY(5, "Digit5"), KEY(6, "Digit6"), KEY(7, "Digit7"), KEY(8, "Digit8"),
    KEY(9, "Digit9"), KEY(F1, "F1"), KEY(F2, "F2"), KEY(F3, "F3"), KEY(F4, "F4"), KEY(F5, "F5"),
    KEY(F6, "F6"), KEY(F7, "F7"), KEY(F8, "F8"), KEY(F9, "F9"), KEY(F10, "F10"), KEY(F11, "F11"),
    KEY(F12, "F12"), KEY(F13, "F13"), KEY(F14, "F14"), KEY(F15, "F15"), KEY(F16, "F16"), KEY(F17, "F17"),
    KEY(F18, "F18"), KEY(F19, "F19"), KEY(F20, "F20"), KEY(F21, "F21"), KEY(F22, "F22"), KEY(F23, "F23"),
    KEY(F24, "F24"), KEY(SPACE, "Space"), KEY(TAB, "Tab"), KEY(BACKSPACE, "Backspace"),
    KEY(INSERT, "Insert"), KEY(DELETE, "Delete"), KEY(HOME, "Home"), KEY(END, "End"), KEY(PAUSE, "Pause"),
    KEY(ESCAPE, "Escape"), KEY(PAGEUP, "PageUp"), KEY(PAGEDOWN, "PageDown"), KEY(MINUS, "Minus"),
    KEY(BACKSLASH, "Backslash"), KEY(SEMICOLON, "Semicolon"), KEY(COMMA, "Comma"), KEY(PERIOD, "Period"),
    KEY(SLASH, "Slash"), KEY(CAPSLOCK, "CapsLock"), KEY(SCROLLLOCK, "ScrollLock"),
    KEY(PRINTSCREEN, "PrintScreen"), KEY(RETURN, "Enter"), KEY(UP, "ArrowUp"), KEY(DOWN, "ArrowDown"),
    KEY(LEFT, "ArrowLeft"), KEY(RIGHT, "ArrowRight"), KEY(GRAVE, "Backquote"), KEY(EQUALS, "Equal"),
    KEY(LEFTBRACKET, "BracketLeft"), KEY(RIGHTBRACKET, "BracketRight"), KEY(NONUSHASH, "Backslash"),
    KEY(APOSTROPHE, "Quote"), KEY(NONUSBACKSLASH, "IntlBackslash"), KEY(INTERNATIONAL1, "IntlRo"),
    KEY(INTERNATIONAL3, "IntlYen"), KEY(NUMLOCKCLEAR, "NumLock"), KEY(APPLICATION, "ContextMenu"),
    KEY(LSHIFT, "ShiftLeft"), KEY(RSHIFT, "ShiftRight"), KEY(LCTRL, "ControlLeft"),
    KEY(RCTRL, "ControlRight"), KEY(LALT, "AltLeft"), KEY(RALT, "AltRight"), KEY(LGUI, "MetaLeft"),
    KEY(RGUI, "MetaRight"), KEY(KP_PLUS, "NumpadAdd"), KEY(KP_MINUS, "NumpadSubtract"),
    KEY(KP_MULTIPLY, "NumpadMultiply"), KEY(KP_DIVIDE, "NumpadDivide"), KEY(KP_PERIOD, "NumpadDecimal"),
    KEY(KP_ENTER, "NumpadEnter"), KEY(KP_EQUALS, "NumpadEqual"), KEY(KP_COMMA, "NumpadComma"),
    KEY(KP_0, "Numpad0"), KEY(KP_1, "Numpad1"), KEY(KP_2, "Numpad2"), KEY(KP_3, "Numpad3"),
    KEY(KP_4, "Numpad4"), KEY(KP_5, "Numpad5"), KEY(KP_6, "Numpad6"), KEY(KP_7, "Numpad7"),
    KEY(KP_8, "Numpad8"), KEY(KP_9, "Numpad9"),
};
// clang-format on

const char *sg_key_name(SDL_Scancode scancode)
{
    return (size_t)scancode < SAGE_COUNT(names) ? names[scancode] : NULL;
}
