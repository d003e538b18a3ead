import type { Native, Pointer } from '@sage-c/core/internal';
import type { Devices } from './devices.js';
import { Wheel } from './wheel.js';

const BUTTONS = ['MouseLeft', 'MouseMiddle', 'MouseRight', 'MouseBack', 'MouseForward'];
// A browser would scroll, paste or leave the page for these.
const BROWSER_BUTTONS = /^Mouse(Middle|Back|Forward)$/;

/** Whether a finger is the main pointer, as on a phone. */
const prefersTouch = (): boolean => matchMedia('(pointer: coarse)').matches;

/** The game's wish for a locked pointer, which a browser grants only during a gesture. */
export class PointerLock {
    #wanted = false;
    // Under a lock no touch has a position, so the wish waits for a mouse.
    #touching = prefersTouch();

    constructor(
        private readonly canvas: HTMLCanvasElement,
        native: Native,
        signal: AbortSignal,
    ) {
        native.provide({ sg_js_lock_pointer: (_: Pointer, wanted: number) => this.#want(wanted !== 0) });
        const notePointer = ({ pointerType }: PointerEvent): void => {
            this.#touching = pointerType === 'touch';
            if (this.#touching && this.#wanted) this.#release();
        };
        addEventListener('pointerdown', notePointer, { signal, capture: true });
        signal.addEventListener('abort', () => this.#want(false));
    }

    get locked(): boolean {
        return (this.canvas.getRootNode() as Partial<Document>).pointerLockElement === this.canvas;
    }

    request(): void {
        if (!this.#wanted || this.#touching || this.locked || !('requestPointerLock' in this.canvas)) return;
        Promise.resolve(this.canvas.requestPointerLock()).then(
            () => (!this.#wanted || this.#touching) && this.#release(), // the answer takes a while
            () => undefined, // the next click asks again
        );
    }

    #release(): void {
        if (this.locked) document.exitPointerLock();
    }

    #want(wanted: boolean): void {
        this.#wanted = wanted;
        if (!wanted) this.#release();
        if (navigator.userActivation?.isActive) this.request();
    }
}

function place(canvas: HTMLCanvasElement, event: MouseEvent): { x: number; y: number } {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    return {
        x: ((event.clientX - left) * canvas.offsetWidth) / (width || 1) - canvas.clientLeft,
        y: ((event.clientY - top) * canvas.offsetHeight) / (height || 1) - canvas.clientTop,
    };
}

export function connectMouse(devices: Devices, lock: PointerLock): void {
    const { canvas, input, signal } = devices;
    const held = new Set<string>();
    const withheld = new Set<number>(); // buttons whose latest press the browser must not act on
    const wheel = new Wheel();

    function press(event: MouseEvent): void {
        const control = BUTTONS[event.button];
        // The double click that began a capture is not its answer.
        if (!control || (input.capturing && event.button === 0 && event.detail > 1)) return;
        if (BROWSER_BUTTONS.test(control) && input.wants(control)) withheld.add(event.button);
        withhold(event);
        held.add(control);
        devices.feed({ kind: 'pointer', ...place(canvas, event) });
        devices.feed({ control, x: 1 });
        lock.request();
    }

    function withhold(event: MouseEvent): void {
        if (withheld.has(event.button)) event.preventDefault();
    }

    function release(event: MouseEvent): void {
        const control = BUTTONS[event.button];
        withhold(event);
        if (control && held.delete(control)) devices.feed({ control, x: 0 });
    }

    function move(event: MouseEvent): void {
        if (!held.size && event.composedPath()[0] !== canvas) return;
        devices.feed({ kind: 'motion', x: event.movementX, y: event.movementY });
        if (!lock.locked) devices.feed({ kind: 'pointer', ...place(canvas, event) });
    }

    function turn(event: WheelEvent): void {
        devices.feed({ kind: 'wheel', y: -wheel.notches(event) });
        if (input.capturing || input.uses((control) => control.startsWith('Wheel'))) event.preventDefault();
    }

    function offerMenu(event: MouseEvent): void {
        const longPress = (event as Partial<PointerEvent>).pointerType === 'touch';
        if (longPress || input.wants('MouseRight')) event.preventDefault();
    }

    addEventListener('mousedown', ({ button }) => withheld.delete(button), { signal, capture: true });
    canvas.addEventListener('mousedown', press, { signal });
    addEventListener('auxclick', withhold, { signal, capture: true });
    canvas.addEventListener('wheel', turn, { signal, passive: false });
    canvas.addEventListener('contextmenu', offerMenu, { signal });
    addEventListener('mouseup', release, { signal, capture: true });
    addEventListener('mousemove', move, { signal });
    const report = (): void => devices.feed({ kind: 'pointer_lock', x: Number(lock.locked) });
    document.addEventListener('pointerlockchange', report, { signal });
}

export function connectTouch(devices: Devices, lock: PointerLock): void {
    const { canvas, input, signal } = devices;
    canvas.style.touchAction ||= 'none';

    function touch(event: PointerEvent): void {
        if (event.pointerType !== 'touch') return;
        event.preventDefault(); // or mouse events would follow
        const down = event.type === 'pointerdown' || event.type === 'pointermove';
        if (down && lock.locked) return; // it lands with its first move after the lock has ended
        const { x, y } = place(canvas, event);
        const width = canvas.clientWidth || 1;
        devices.feed({
            kind: down ? 'touch' : 'touch_end',
            id: event.pointerId | 0,
            x: x / width,
            y: y / width,
        });
    }

    for (const type of ['pointerdown', 'pointermove', 'pointerup', 'pointercancel'] as const) {
        canvas.addEventListener(type, touch, { signal });
    }

    // A game must know of the touch screen before its canvas is touched, to show controls for it.
    function notePointer(event: PointerEvent): void {
        if (devices.active && (lock.locked || event.composedPath()[0] !== canvas))
            input.notePointer(event.pointerType === 'touch');
    }
    addEventListener('pointerdown', notePointer, { signal, capture: true });
    if (prefersTouch()) input.notePointer(true);
}
