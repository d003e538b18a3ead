import type { Devices } from './devices.js';

// The W3C standard layout.
// prettier-ignore
const BUTTONS = [
    'PadSouth', 'PadEast', 'PadWest', 'PadNorth', 'PadLeftBumper', 'PadRightBumper', 'PadLeftTrigger',
    'PadRightTrigger', 'PadBack', 'PadStart', 'PadLeftStickPress', 'PadRightStickPress', 'PadUp', 'PadDown',
    'PadLeft', 'PadRight', 'PadGuide',
];
const AXES = ['PadLeftStickX', 'PadLeftStickY', 'PadRightStickX', 'PadRightStickY'];

function connected(): Gamepad[] {
    try {
        return navigator.getGamepads().filter((pad): pad is Gamepad => pad?.connected === true);
    } catch {
        // Insecure pages, and frames without the permission, have none.
        return [];
    }
}

/** Browsers send no events for a gamepad's controls, so each frame compares them with the last. */
export class Gamepads {
    readonly #pads = new Map<number, { name: string; values: Map<string, number> }>();

    constructor(private readonly devices: Devices) {}

    /** After the engine has released everything, what is still held is pressed anew. */
    forget(): void {
        for (const { values } of this.#pads.values()) values.clear();
    }

    poll(): void {
        const { devices } = this;
        const now = connected();
        for (const [id, { name }] of this.#pads) {
            if (now.some((pad) => pad.index === id && pad.id === name)) continue;
            this.#pads.delete(id);
            devices.feed({ kind: 'gamepadRemoved', id });
        }
        for (const pad of now) {
            const id = pad.index;
            if (!this.#pads.has(id)) {
                this.#pads.set(id, { name: pad.id, values: new Map() });
                devices.feed({ kind: 'gamepadAdded', id, text: pad.id });
            }
            if (!devices.active) continue;
            BUTTONS.forEach((control, i) => this.#update(id, control, pad.buttons[i]?.value ?? 0));
            // A browser's y is down.
            AXES.forEach((control, i) => this.#update(id, control, (pad.axes[i] ?? 0) * (i % 2 ? -1 : 1)));
        }
    }

    #update(id: number, control: string, x: number): void {
        const values = this.#pads.get(id)?.values;
        if ((values?.get(control) ?? 0) === x) return;
        values?.set(control, x);
        this.devices.feed({ id, control, x });
    }
}
