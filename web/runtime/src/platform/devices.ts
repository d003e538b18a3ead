import type { GameEngine } from '../api/engine.js';
import type { Core } from '../engine/core.js';
import type { DeviceEvent, EngineInput } from '../engine/input.js';
import { Gamepads } from './gamepads.js';
import { connectHistoryButtons } from './history-buttons.js';
import { connectKeyboard, type KeyLabels } from './keyboard.js';
import { connectMouse, connectTouch, type PointerLock } from './pointer.js';
import type { Speaker } from './speaker.js';

// A page has one keyboard. The first here has it: the canvas last clicked or focused, else the oldest.
const claimants: Devices[] = [];

/** Feeds a page's keyboard, mouse, touch screen and gamepads to one engine. */
export class Devices {
    readonly input: EngineInput;
    readonly signal: AbortSignal;
    readonly #gamepads = new Gamepads(this);

    constructor(
        readonly canvas: HTMLCanvasElement,
        readonly speaker: Speaker,
        private readonly engine: GameEngine & { input: EngineInput },
        private readonly core: Core,
    ) {
        this.input = engine.input;
        this.signal = core.ended;
    }

    connect(labels: KeyLabels, lock: PointerLock): void {
        const { canvas, signal } = this;
        claimants.push(this);
        signal.addEventListener('abort', () => claimants.splice(claimants.indexOf(this), 1));
        if (!canvas.hasAttribute('tabindex')) canvas.tabIndex = 0;
        canvas.addEventListener('pointerdown', () => this.#claim(), { signal });
        canvas.addEventListener('focus', () => this.#claim(), { signal });
        addEventListener('blur', () => this.#releaseAll(), { signal });
        document.addEventListener('visibilitychange', () => document.hidden && this.#releaseAll(), {
            signal,
        });
        connectKeyboard(this, labels);
        connectMouse(this, lock);
        connectTouch(this, lock);
        this.core.afterFrame.push(connectHistoryButtons(this, lock));
        this.core.beforeFrame.push(() => this.engine.running && this.#gamepads.poll());
        this.engine.bus.listen('game:stopped', () => this.#releaseAll());
    }

    /** Whether the keyboard and gamepads are this engine's. */
    get active(): boolean {
        return claimants.find((each) => each.engine.running) === this;
    }

    // Events wait for a frame, so an engine that runs none gets none.
    feed(event: DeviceEvent): void {
        if (this.engine.running) this.#queue(event);
    }

    #queue(event: DeviceEvent): void {
        try {
            this.input.feedEvent(event);
        } catch (error) {
            this.core.callbacks.report(error);
        }
    }

    #claim(): void {
        if (claimants[0] === this) return;
        claimants.splice(claimants.indexOf(this), 1);
        for (const other of claimants) other.#releaseAll();
        claimants.unshift(this);
    }

    #releaseAll(): void {
        this.#queue({ kind: 'focus_lost' });
        this.#gamepads.forget();
    }
}
