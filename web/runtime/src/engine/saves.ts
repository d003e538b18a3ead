import {
    fromStatus,
    Handle,
    SageError,
    type EventBus,
    type Native,
    type Pointer,
} from '@sage-c/core/internal';
import type { SaveInfo, SaveOptions, Saves, Settings } from '../api/services.js';
import type { Core } from './core.js';

interface News {
    slot: string;
    message: string;
    status: number;
}

interface Request {
    readonly slot: string;
    readonly awaits: 'save:written' | 'save:loaded' | 'save:deleted';
    resolve(): void;
    reject(error: Error): void;
}

export class EngineSaves extends Handle implements Saves {
    readonly #core: Core;
    // Oldest first, which is how the engine answers.
    readonly #requests = new Set<Request>();
    readonly #refresh: () => Promise<void>;

    constructor(core: Core, bus: EventBus, refresh: () => Promise<void>) {
        super();
        this.#refresh = refresh;
        this.#core = core;
        bus.listen('save:*', ({ type, payload }) => this.#hear(type, payload as News));
        core.ended.addEventListener('abort', () => {
            for (const request of this.#requests)
                request.reject(new SageError('refused', 'the engine was disposed of'));
        });
    }

    save(slot: string, options: SaveOptions = {}): Promise<void> {
        return this.#ask(slot, 'save:written', (native, engine) =>
            native.c.sage_engine_save(engine, native.text(slot), native.make('sage_save_desc', options)),
        );
    }

    load(slot: string): Promise<void> {
        return this.#ask(slot, 'save:loaded', ({ c, memory }, engine) =>
            c.sage_engine_load_save(engine, memory.text(slot)),
        );
    }

    loadPrevious(slot: string): Promise<void> {
        return this.#ask(slot, 'save:loaded', ({ c, memory }, engine) =>
            c.sage_engine_load_previous_save(engine, memory.text(slot)),
        );
    }

    delete(slot: string): Promise<void> {
        return this.#ask(slot, 'save:deleted', ({ c, memory }, engine) =>
            c.sage_engine_delete_save(engine, memory.text(slot)),
        );
    }

    async list(): Promise<SaveInfo[]> {
        await this.#refresh(); // news of another tab's save may still be on its way
        return this.#core.native.scope(() => this.#list());
    }

    export(options: SaveOptions = {}): string {
        const { native, engine } = this.#core;
        const bytes = native.written((writer) =>
            this.#core.check(() =>
                native.c.sage_engine_export_save(engine, native.make('sage_save_desc', options), writer),
            ),
        );
        return new TextDecoder().decode(bytes);
    }

    import(json: string): Promise<void> {
        const bytes = new TextEncoder().encode(json);
        return this.#ask('', 'save:loaded', ({ c, memory }, engine) =>
            c.sage_engine_import_save(engine, memory.temporaryBytes(bytes), bytes.length),
        );
    }

    #list(): SaveInfo[] {
        const { native, engine } = this.#core;
        const size = native.sizeOf('sage_save_info');
        const countAt = native.memory.temporary(4);
        this.#core.check(() => native.c.sage_engine_list_saves(engine, 0, 0, countAt));
        const count = native.memory.word(countAt);
        const infos = native.memory.temporary(count * size);
        this.#core.check(() => native.c.sage_engine_list_saves(engine, infos, count, countAt));
        return Array.from({ length: count }, (_, i) => {
            const info = native.read('sage_save_info', infos + i * size);
            const status = info.status ? fromStatus(info.status, '').code : 'ok';
            return {
                ...info,
                status,
                tick: Number(info.tick),
                savedAt: new Date(Number(info.savedAt) * 1000),
            };
        });
    }

    #ask(
        slot: string,
        awaits: Request['awaits'],
        call: (native: Native, engine: Pointer) => number,
    ): Promise<void> {
        return new Promise((resolve, reject) => {
            this.#core.check(() => call(this.#core.native, this.#core.engine));
            this.#requests.add({ slot, awaits, resolve, reject });
        });
    }

    #hear(type: string, { slot, status, message }: News): void {
        const failed = type === 'save:failed';
        const request = [...this.#requests].find(
            (each) => each.slot === slot && (failed || each.awaits === type),
        );
        if (!request) return;
        this.#requests.delete(request);
        if (failed) request.reject(fromStatus(status, message));
        else request.resolve();
    }
}

export class EngineSettings extends Handle implements Settings {
    readonly #core: Core;

    constructor(core: Core) {
        super();
        this.#core = core;
    }

    get(key: string): string | null {
        const { native, engine } = this.#core;
        return native.scope(() =>
            native.memory.optionalString(native.c.sage_engine_setting(engine, native.text(key))),
        );
    }

    set(key: string, text: string | null): void {
        const { native, engine } = this.#core;
        this.#core.check(() =>
            native.c.sage_engine_set_setting(engine, native.text(key), native.memory.text(text, 'a setting')),
        );
    }
}
