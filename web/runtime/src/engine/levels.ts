import { Handle, SageError, type EventBus, type Pointer } from '@sage-c/core/internal';
import type { Levels } from '../api/services.js';
import type { Core } from './core.js';

interface Request {
    readonly name: string;
    readonly awaits: 'level:loaded' | 'level:activated';
    /** News from this frame or an earlier one is of some other request. */
    readonly frame: number;
    resolve(): void;
    reject(error: Error): void;
}

export class EngineLevels extends Handle implements Levels {
    readonly #core: Core;
    readonly #requests = new Set<Request>();
    #error: Error | null = null;

    constructor(core: Core, bus: EventBus) {
        super();
        this.#core = core;
        bus.listen('level:*', ({ type, payload }) =>
            this.#hear(type, payload as { name: string; message: string }),
        );
        core.afterFrame.push(() => this.#endAbandoned());
        core.ended.addEventListener('abort', () => this.#reject(() => true, 'the engine was disposed of'));
    }

    get current(): string | null {
        const { native, engine } = this.#core;
        return native.closed ? null : native.memory.optionalString(native.c.sage_engine_level(engine));
    }

    get loading(): boolean {
        const { native, engine } = this.#core;
        return !native.closed && native.c.sage_engine_is_loading(engine, 0) !== 0;
    }

    get progress(): number {
        const { native, engine } = this.#core;
        if (native.closed) return 1;
        return native.scope(() => {
            const progress = native.memory.temporary(4);
            native.c.sage_engine_is_loading(engine, progress);
            return native.memory.view.getFloat32(progress, true);
        });
    }

    get error(): Error | null {
        return this.#error;
    }

    async load(name: string): Promise<void> {
        const { native, engine } = this.#core;
        this.#ask(name, (text) => native.c.sage_engine_load_level(engine, text));
        if (native.scope(() => native.c.sage_engine_is_level_loaded(engine, native.text(name)))) return;
        await this.#wait(name, 'level:loaded');
    }

    async activate(name: string): Promise<void> {
        const { native, engine } = this.#core;
        this.#ask(name, (text) => native.c.sage_engine_activate_level(engine, text));
        await this.#wait(name, 'level:activated');
    }

    async change(name: string, spawnPoint?: string): Promise<void> {
        const { native, engine } = this.#core;
        this.#ask(name, (text) => native.c.sage_engine_change_level(engine, text, native.text(spawnPoint)));
        await this.#wait(name, 'level:activated');
    }

    unload(name: string): void {
        const { native, engine } = this.#core;
        this.#ask(name, (text) => native.c.sage_engine_unload_level(engine, text));
        this.#reject((request) => request.name === name, 'it was unloaded');
    }

    #ask(name: string, call: (name: Pointer) => number): void {
        this.#core.check(() => call(this.#core.native.text(name)));
    }

    #wait(name: string, awaits: Request['awaits']): Promise<void> {
        if (awaits === 'level:activated') {
            this.#reject((other) => other.awaits === awaits && other.name !== name, 'another was asked for');
        }
        const frame = this.#core.frames;
        return new Promise((resolve, reject) => this.#requests.add({ name, awaits, frame, resolve, reject }));
    }

    #hear(type: string, { name, message }: { name: string; message: string }): void {
        if (type === 'level:loading' || type === 'level:activated') this.#error = null;
        const failure = type === 'level:failed' ? (this.#error = new SageError('io', message)) : null;
        for (const request of this.#requests) {
            const earlier = request.frame >= this.#core.frames && type !== 'level:loaded';
            if (request.name !== name || earlier || !(failure || type === request.awaits)) continue;
            this.#requests.delete(request);
            if (failure) request.reject(failure);
            else request.resolve();
        }
    }

    // The game's own code can replace a request too, and no event tells of that.
    #endAbandoned(): void {
        if (this.#requests.size && !this.loading) this.#reject(() => true, 'another was asked for');
    }

    #reject(matches: (request: Request) => boolean, why: string): void {
        for (const request of [...this.#requests].filter(matches)) {
            this.#requests.delete(request);
            request.reject(new SageError('refused', `level "${request.name}" was given up: ${why}`));
        }
    }
}
