// Where there is no screen to keep time with.
const TIMER_MILLISECONDS = 1000 / 60;

/** Calls `frame` with the seconds since its last call. Time spent in a hidden tab does not count. */
export class Loop {
    #cancel: (() => void) | undefined;
    #last: number | undefined;

    constructor(
        private readonly frame: (elapsed: number) => void,
        signal: AbortSignal,
    ) {
        signal.addEventListener('abort', () => this.stop());
        if (typeof document === 'undefined') return;
        document.addEventListener('visibilitychange', () => (this.#last = undefined), { signal });
    }

    start(): void {
        if (!this.#cancel) this.#schedule();
    }

    stop(): void {
        this.#cancel?.();
        this.#cancel = this.#last = undefined;
    }

    #schedule(): void {
        if (typeof requestAnimationFrame === 'function') {
            const request = requestAnimationFrame((now) => this.#tick(now));
            this.#cancel = () => cancelAnimationFrame(request);
        } else {
            const timer = setTimeout(() => this.#tick(performance.now()), TIMER_MILLISECONDS);
            this.#cancel = () => clearTimeout(timer);
        }
    }

    #tick(now: number): void {
        const elapsed = Math.max(0, now - (this.#last ?? now)) / 1000;
        this.#last = now;
        this.#schedule();
        this.frame(elapsed);
    }
}
