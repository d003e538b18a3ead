import type { Native, Pointer } from '@sage-c/core/internal';
import type { Devices } from './devices.js';

// What a focused button, link, slider or the like needs for itself.
const WIDGET_KEYS = /^(Space|Enter|NumpadEnter|Tab)$/;
const ADJUSTING_KEYS = /^(Arrow|Page|Home$|End$)/;
const WIDGET_INPUTS = /^(button|checkbox|color|file|image|radio|range|reset|submit)$/;

function belongsToPage(event: KeyboardEvent): boolean {
    const [target] = event.composedPath();
    if (!(target instanceof HTMLElement)) return false;
    if (target instanceof HTMLInputElement) {
        return (
            !WIDGET_INPUTS.test(target.type) ||
            WIDGET_KEYS.test(event.code) ||
            ADJUSTING_KEYS.test(event.code)
        );
    }
    if (target.isContentEditable || target.matches('textarea, select')) return true;
    return target.matches('button, a[href], summary, [role=button]') && WIDGET_KEYS.test(event.code);
}

/** What the player's layout prints on each key, as far as the browser tells. */
export class KeyLabels {
    readonly #labels = new Map<string, string>();

    constructor(native: Native) {
        const { keyboard } = navigator as {
            keyboard?: { getLayoutMap(): Promise<ReadonlyMap<string, string>> };
        };
        keyboard?.getLayoutMap().then(
            (layout) => layout.forEach((key, code) => this.#labels.has(code) || this.learn(code, key)),
            () => undefined, // refused in a frame from another site: key presses still teach
        );
        native.provide({
            sg_js_label_key: (_: Pointer, control: Pointer, label: Pointer) => {
                const text = this.#labels.get(native.memory.string(control));
                if (text) native.write('sage_label', label, { text });
                return text !== undefined;
            },
        });
    }

    learn(code: string, key: string): void {
        if (!/^\S$/u.test(key) || code.startsWith('Numpad')) return;
        const capital = key.toUpperCase();
        this.#labels.set(code, capital.length === key.length ? capital : key);
    }
}

export function connectKeyboard(devices: Devices, labels: KeyLabels): void {
    const { input, signal } = devices;
    const controls = input.controls();
    const held = new Set<string>();
    const release = (control: string): void => {
        if (held.delete(control)) devices.feed({ control, x: 0 });
    };

    function press(event: KeyboardEvent): void {
        const { code, key, repeat } = event;
        if (!devices.active || event.isComposing || !controls.has(code)) return;
        const capturing = input.capturing;
        if (!capturing && (event.defaultPrevented || belongsToPage(event))) return;
        const shortcut = (event.ctrlKey || event.metaKey) && !/^(Control|Meta)/.test(code);
        if (!shortcut && !event.shiftKey && !event.altKey) labels.learn(code, key);
        held.add(code);
        devices.feed({ control: code, x: 1, repeat });
        const typed = input.typing && !shortcut && /^.$/u.test(key);
        if (typed) devices.feed({ kind: 'text', text: key });
        if (capturing || typed || (!shortcut && input.uses((control) => control === code)))
            event.preventDefault();
    }

    addEventListener('keydown', press, { signal });
    addEventListener(
        'keyup',
        // While Meta is down, macOS sends no key-up for other keys.
        ({ code }) => (code.startsWith('Meta') ? held.forEach(release) : release(code)),
        { signal, capture: true },
    );
}
