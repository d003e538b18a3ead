import type { GameEngine } from '../api/engine.js';
import type { CanvasDisplay } from '../platform/display.js';

const MOST_FRAMES_QUEUED = 2;
const LONGEST_WAIT_MS = 50;

/**
 * Leaves frames undrawn while the GPU is behind, or `held` says so. A browser queues a second or more of slow
 * frames, and the next engine's context would wait for them all.
 */
export function paceDrawing(engine: GameEngine, held: () => boolean): void {
    const display = engine.display as CanvasDisplay | null;
    const gl = display?.canvas.getContext('webgl2');
    if (!display || !gl) return;
    let queued: { fence: WebGLSync; since: number }[] = [];
    engine.registerFrameCallback(() => {
        const now = performance.now();
        queued = queued.filter(({ fence }) => {
            const waiting = gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED;
            if (!waiting) gl.deleteSync(fence);
            return waiting;
        });
        const behind = now - (queued.at(-MOST_FRAMES_QUEUED)?.since ?? now) > LONGEST_WAIT_MS;
        if (behind || held()) display.skipping = true;
        if (display.skipping) return;
        // The frame is drawn after its callbacks.
        queueMicrotask(() => {
            const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
            if (fence) queued.push({ fence, since: now });
        });
    });
}
