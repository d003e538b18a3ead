// Where there is no screen to keep time with.
const TIMER_MILLISECONDS = 1000 / 60;
const OVERDUE_MILLISECONDS = 100;

/** Calls `frame` with the seconds since its last call. Time spent in a hidden tab does not count. */
export class Loop {
    #cancel: (() => void) | undefined;
    #last: number | undefined;
    #calmUntil = 0;

    constructor(
        private readonly frame: (elapsed: number, drawn: boolean) => void,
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

    /** Runs a frame that is not drawn, if the screen has not asked for one in a while. A match cannot wait. */
    keepUp(): void {
        if (!this.#cancel) return;
        const now = performance.now();
        this.#last ??= now;
        if (now - this.#last <= OVERDUE_MILLISECONDS || now < this.#calmUntil) return;
        this.frame(this.#elapse(now), false);
        // Messages that piled up meanwhile must not each start another.
        this.#calmUntil = performance.now() + OVERDUE_MILLISECONDS / 2;
    }

    #elapse(now: number): number {
        const last = this.#last ?? now;
        this.#last = Math.max(now, last);
        return (this.#last - last) / 1000;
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
        this.#schedule();
        this.frame(this.#elapse(now), true);
    }
}
