import type { Devices } from './devices.js';
import { GamepadLayout } from './gamepad-layout.js';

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
    readonly #pads = new Map<number, { name: string; layout: GamepadLayout; values: Map<string, number> }>();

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
            devices.feed({ kind: 'gamepad_removed', id });
        }
        for (const pad of now) {
            const id = pad.index;
            if (!this.#pads.has(id)) {
                this.#pads.set(id, { name: pad.id, layout: new GamepadLayout(), values: new Map() });
                devices.feed({ kind: 'gamepad_added', id, text: pad.id });
            }
            if (!devices.active) continue;
            this.#pads
                .get(id)
                ?.layout.read(pad)
                .forEach((x, control) => this.#update(id, control, x));
        }
    }

    #update(id: number, control: string, x: number): void {
        const values = this.#pads.get(id)?.values;
        if ((values?.get(control) ?? 0) === x) return;
        values?.set(control, x);
        this.devices.feed({ id, control, x });
        this.devices.speaker.tryUnlock();
    }
}
