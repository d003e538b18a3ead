// `wheelDeltaY` is deprecated, yet it alone counts notches: a notch's `deltaY` differs by browser and system.
const DELTA_PER_NOTCH = 120;
// A touchpad has no notches. Its `wheelDeltaY` is this many times its pixels.
const TOUCHPAD_RATIO = 3;
const PIXELS_PER_NOTCH = 100;
const FEWEST_LINES_PER_NOTCH = 3;

/** Turns wheel events into notches. */
export class Wheel {
    #linesPerNotch: number | undefined;

    /** Positive is down, as in `deltaY`. */
    notches(event: WheelEvent & { readonly wheelDeltaY?: number }): number {
        // Firefox gives lines only if the mode is read first.
        const { deltaMode, deltaY, wheelDeltaY = 0 } = event;
        if (!deltaY || deltaMode === event.DOM_DELTA_PAGE) return deltaY;
        const counted = Math.abs(wheelDeltaY) / DELTA_PER_NOTCH;
        if (deltaMode === event.DOM_DELTA_LINE)
            return Math.sign(deltaY) * this.#fromLines(Math.abs(deltaY), counted);
        const smooth = !counted || Math.abs(wheelDeltaY + TOUCHPAD_RATIO * deltaY) <= TOUCHPAD_RATIO;
        return smooth ? deltaY / PIXELS_PER_NOTCH : Math.sign(deltaY) * counted;
    }

    // When Firefox merges quick notches it adds up their lines, and still counts one.
    #fromLines(lines: number, counted: number): number {
        if (!counted || !Number.isInteger(counted))
            return lines / (this.#linesPerNotch ?? FEWEST_LINES_PER_NOTCH);
        const least = Math.min(lines / counted, this.#linesPerNotch ?? Infinity);
        this.#linesPerNotch = Math.max(least, FEWEST_LINES_PER_NOTCH);
        return Math.max(counted, Math.round(lines / this.#linesPerNotch));
    }
}
