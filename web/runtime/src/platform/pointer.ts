import type { Pointer } from '../native/functions.js';
import type { Native } from '../native/native.js';
import type { Devices } from './devices.js';

const BUTTONS = ['MouseLeft', 'MouseMiddle', 'MouseRight', 'MouseBack', 'MouseForward'];
// In one notch of a wheel, by deltaMode: pixels, lines, pages.
const NOTCH = [100, 3, 1];

/** The game's wish for a locked pointer, which a browser grants only during a gesture. */
export class PointerLock {
    #wanted = false;

    constructor(
        private readonly canvas: HTMLCanvasElement,
        native: Native,
        signal: AbortSignal,
    ) {
        native.provide({ sg_js_lock_pointer: (_: Pointer, wanted: number) => this.#want(wanted !== 0) });
        signal.addEventListener('abort', () => this.#want(false));
    }

    get locked(): boolean {
        return (this.canvas.getRootNode() as Partial<Document>).pointerLockElement === this.canvas;
    }

    request(): void {
        if (!this.#wanted || this.locked || !('requestPointerLock' in this.canvas)) return;
        // If it is refused, the next click asks again.
        Promise.resolve(this.canvas.requestPointerLock()).catch(() => undefined);
    }

    #want(wanted: boolean): void {
        this.#wanted = wanted;
        if (!wanted && this.locked) document.exitPointerLock();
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

    function press(event: MouseEvent): void {
        const control = BUTTONS[event.button];
        if (!control) return;
        held.add(control);
        devices.feed({ kind: 'pointer', ...place(canvas, event) });
        devices.feed({ control, x: 1 });
        lock.request();
    }

    function release(event: MouseEvent): void {
        const control = BUTTONS[event.button];
        if (control && held.delete(control)) devices.feed({ control, x: 0 });
    }

    function move(event: MouseEvent): void {
        if (!held.size && event.composedPath()[0] !== canvas) return;
        devices.feed({ kind: 'motion', x: event.movementX, y: event.movementY });
        if (!lock.locked) devices.feed({ kind: 'pointer', ...place(canvas, event) });
    }

    function turn(event: WheelEvent): void {
        devices.feed({ kind: 'wheel', y: -event.deltaY / (NOTCH[event.deltaMode] ?? 1) });
        if (input.uses((control) => control.startsWith('Wheel'))) event.preventDefault();
    }

    function offerMenu(event: MouseEvent): void {
        if (input.capturing || input.uses((control) => control === 'MouseRight')) event.preventDefault();
    }

    canvas.addEventListener('mousedown', press, { signal });
    canvas.addEventListener('wheel', turn, { signal, passive: false });
    canvas.addEventListener('contextmenu', offerMenu, { signal });
    addEventListener('mouseup', release, { signal, capture: true });
    addEventListener('mousemove', move, { signal });
    const report = (): void => devices.feed({ kind: 'pointerLock', x: Number(lock.locked) });
    document.addEventListener('pointerlockchange', report, { signal });
}

export function connectTouch(devices: Devices): void {
    const { canvas, signal } = devices;
    canvas.style.touchAction ||= 'none';

    function touch(event: PointerEvent): void {
        if (event.pointerType !== 'touch') return;
        event.preventDefault(); // or mouse events would follow
        const { x, y } = place(canvas, event);
        const width = canvas.clientWidth || 1;
        const down = event.type === 'pointerdown' || event.type === 'pointermove';
        devices.feed({
            kind: down ? 'touch' : 'touchEnd',
            id: event.pointerId | 0,
            x: x / width,
            y: y / width,
        });
    }

    for (const type of ['pointerdown', 'pointermove', 'pointerup', 'pointercancel'] as const) {
        canvas.addEventListener(type, touch, { signal });
    }
}
