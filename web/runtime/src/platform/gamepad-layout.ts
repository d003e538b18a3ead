// The W3C standard layout.
// prettier-ignore
const STANDARD_BUTTONS = [
    'PadSouth', 'PadEast', 'PadWest', 'PadNorth', 'PadLeftBumper', 'PadRightBumper', 'PadLeftTrigger',
    'PadRightTrigger', 'PadBack', 'PadStart', 'PadLeftStickPress', 'PadRightStickPress', 'PadUp', 'PadDown',
    'PadLeft', 'PadRight', 'PadGuide',
];
// How Linux numbers an Xbox pad, whose triggers and cross are axes.
// prettier-ignore
const XBOX_BUTTONS = [
    'PadSouth', 'PadEast', 'PadWest', 'PadNorth', 'PadLeftBumper', 'PadRightBumper', 'PadBack', 'PadStart',
    'PadGuide', 'PadLeftStickPress', 'PadRightStickPress',
];
const STICKS = ['PadLeftStickX', 'PadLeftStickY', 'PadRightStickX', 'PadRightStickY'];
const TRIGGERS = ['PadLeftTrigger', 'PadRightTrigger'];

const CENTRE = 0.15;
const OFF_CENTRE = 0.5;
// An axis that is still for this many frames is at rest.
const REST_FRAMES = 30;

/** Tells a stick, which rests in the middle, from a trigger or pedal, which rests at one end. */
class Axis {
    value = 0;
    /** 0 for a stick, -1 or 1 for a trigger, and undefined until it first reports. */
    rest: number | undefined;
    #moved = false;
    #stillFor = 0;
    #certain = false;

    update(reading: number): void {
        const value = Math.abs(reading) > 1.01 ? 0 : reading; // a hat switch at rest is out of range
        // Some browsers give zero until an axis is touched.
        if (this.rest === undefined && value) this.rest = Math.abs(value) > OFF_CENTRE ? Math.sign(value) : 0;
        else if (value !== this.value) this.#moved = true;
        this.#stillFor = value === this.value ? this.#stillFor + 1 : 0;
        this.value = value;

        // The first reading may have been of a stick that was pushed, or a trigger that was pulled.
        if (this.#certain || !this.#moved || this.#stillFor < REST_FRAMES) return;
        if (Math.abs(value) < CENTRE) this.rest = 0;
        this.#certain = Math.abs(value - (this.rest ?? 0)) < CENTRE || this.rest === 0;
    }

    get tilt(): number {
        return this.rest ? 0 : this.value;
    }

    get pull(): number {
        return this.rest ? (1 - this.value * this.rest) / 2 : 0;
    }
}

/** Reads one gamepad's controls by name. Where the browser knows no layout for it, one is worked out. */
export class GamepadLayout {
    readonly #axes: Axis[] = [];

    read(pad: Gamepad): Map<string, number> {
        const values = new Map<string, number>(STANDARD_BUTTONS.map((control) => [control, 0]));
        const unmapped = pad.mapping === '';
        const isXbox = unmapped && pad.buttons.length === XBOX_BUTTONS.length && pad.axes.length >= 6;
        (isXbox ? XBOX_BUTTONS : STANDARD_BUTTONS).forEach((control, i) =>
            values.set(control, pad.buttons[i]?.value ?? 0),
        );
        const sticks = unmapped ? this.#sortAxes(pad.axes, values) : pad.axes;
        // A browser's y is down.
        STICKS.forEach((control, i) => values.set(control, (sticks[i] ?? 0) * (i % 2 ? -1 : 1)));
        return values;
    }

    /** Puts the triggers and the cross in `values`, and gives the sticks' axes. */
    #sortAxes(readings: readonly number[], values: Map<string, number>): number[] {
        const press = (control: string, value: number): void =>
            void values.set(control, Math.max(value, values.get(control) ?? 0));
        // Eight axes are two sticks, two triggers and then the cross.
        if (readings.length === 8) {
            const [x = 0, y = 0] = readings.slice(6);
            Object.entries({ PadLeft: -x, PadRight: x, PadUp: -y, PadDown: y }).forEach(([control, value]) =>
                press(control, value),
            );
        }
        const sticks: number[] = [];
        const pulls: number[] = [];
        readings.slice(0, 6).forEach((reading, i) => {
            const axis = (this.#axes[i] ??= new Axis());
            axis.update(reading);
            // Until they report, the third and sixth of six are taken for triggers, as on most pads.
            const isTrigger = axis.rest === undefined ? readings.length >= 6 && i % 3 === 2 : axis.rest !== 0;
            if (i >= 2 && isTrigger) pulls.push(axis.pull);
            else sticks.push(axis.tilt);
        });
        TRIGGERS.forEach((control, i) => press(control, pulls[i] ?? 0));
        return sticks;
    }
}
