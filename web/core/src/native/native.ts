import type { FieldInfo, TypeInfo } from '../api/values.js';
import { fromStatus, messageOf, SageError, statusOf } from '../errors.js';
import type { Functions, Imports, Pointer, Records } from './bindings.js';
import { cut, Memory } from './memory.js';
import { enumName, readRecords, whole } from './types.js';
import { wrapFunction } from './thunks.js';
import { codecOf, PARTIAL, writeValue } from './values.js';

/** Emscripten's table of WebGL contexts. */
export interface GlRegistry {
    registerContext(context: WebGL2RenderingContext, attributes: object): number;
    makeContextCurrent(handle: number): void;
    deleteContext(handle: number): void;
}

/** What Emscripten's factory gives. The core alone has no GL. */
export interface EmscriptenModule {
    GL?: GlRegistry;
    host: Partial<Imports>;
}

interface Instance {
    c: Functions;
    exports: WebAssembly.Exports;
    library: WebAssembly.ModuleImports;
    memory: Memory;
    module: EmscriptenModule;
}

type RecordName = keyof Records;
type Export = (...values: unknown[]) => unknown;

const SCRATCH_SIZE = 16;

/** One instance of a game's WebAssembly. Each engine has its own, and so shares no memory. */
export class Native {
    /** Set once something has unwound through C, after which nothing in it can be trusted. */
    crash: SageError | undefined;
    onCrash: (() => void) | undefined;
    /** Room for the arguments of a call that runs no callback. */
    readonly scratch: Pointer;
    /** By `sage_type`: see `samples` in types.ts. */
    readonly samples = new Map<Pointer, unknown>();
    readonly #records = new Map<string, FieldInfo>();
    #live: Instance | undefined;

    constructor(exports: WebAssembly.Exports, imports: WebAssembly.Imports, module: EmscriptenModule) {
        const watched = Object.entries(exports).map(([name, value]) => [
            name,
            typeof value === 'function' ? this.#watch(value as Export) : value,
        ]);
        const c = Object.fromEntries(watched) as Functions;
        const memory = new Memory(exports.memory as WebAssembly.Memory, c);
        this.#live = { c, exports, library: { ...imports.env, ...exports }, memory, module };
        this.scratch = memory.allocate(SCRATCH_SIZE);
        this.addRecords(c.sg_web_record_names(), c.sg_web_record_numbers());
    }

    /** Learns the layouts of structs, from what the build generates. */
    addRecords(names: Pointer, numbers: Pointer): void {
        for (const [name, type] of readRecords(this.memory, names, numbers))
            this.#records.set(name, whole(type));
    }

    #watch(call: Export): Export {
        return (...values) => {
            try {
                return call(...values);
            } catch (cause) {
                // An argument that is no number is refused before C runs.
                throw cause instanceof TypeError ? cause : this.crashed(cause);
            }
        };
    }

    /** Returns the first crash. */
    crashed(cause: unknown): SageError {
        if (this.crash) return this.crash;
        this.crash = new SageError('callback', `the game crashed: ${String(cause)}`, { cause });
        this.onCrash?.();
        return this.crash;
    }

    get #open(): Instance {
        if (!this.#live) throw this.crash ?? new SageError('refused', 'the engine has been disposed of');
        return this.#live;
    }

    get c(): Functions {
        return this.#open.c;
    }

    /** The same, more quickly, for calls that cannot crash. */
    get unwatched(): Functions {
        return this.#open.exports as unknown as Functions;
    }

    /** Where a behavior or table of the engine's is, or zero if this build has none of that name. */
    address(name: string): Pointer {
        const symbol = this.#open.exports[name];
        return symbol instanceof WebAssembly.Global ? (symbol.value as Pointer) : 0;
    }

    /** A C function pointer, for as long as the instance lives. Its parameters and result are 32-bit. */
    functionPointer(
        callback: (...values: never[]) => unknown,
        returns = false,
        parameters = callback.length,
    ): Pointer {
        const table = this.#open.exports.__indirect_function_table as WebAssembly.Table;
        const index = table.grow(1);
        table.set(index, wrapFunction(callback, parameters, returns));
        return index;
    }

    /** What a side module may import: the game's exports, and the part of its C library that is JavaScript. */
    get library(): WebAssembly.ModuleImports {
        return this.#open.library;
    }

    get memory(): Memory {
        return this.#open.memory;
    }

    get gl(): GlRegistry {
        return this.#open.module.GL!;
    }

    get closed(): boolean {
        return !this.#live;
    }

    /** Lets go of the instance, so that a handle kept by mistake does not keep its memory. */
    close(): void {
        this.#live = undefined;
    }

    /** Supplies functions that C calls. */
    provide(imports: Partial<Imports>): void {
        Object.assign(this.#open.module.host, imports);
    }

    scope<T>(use: () => T): T {
        return this.memory.scope(use);
    }

    text(text: string | null | undefined): Pointer {
        return this.memory.text(text);
    }

    record(name: RecordName): FieldInfo {
        const record = this.#records.get(name);
        if (!record)
            throw new SageError('mismatch', `the game was built with another version of SAGE: no ${name}`);
        return record;
    }

    sizeOf(name: RecordName): number {
        return this.record(name).size;
    }

    read<Name extends RecordName>(name: Name, at: Pointer): Records[Name] {
        return codecOf(this.record(name)).read(this.memory, at) as Records[Name];
    }

    write<Name extends RecordName>(name: Name, at: Pointer, value: Partial<Records[Name]>): void {
        const path = name.slice(name.startsWith('sage_') ? 'sage_'.length : 'sg_web_'.length);
        writeValue(this.memory, codecOf(this.record(name)), at, value, path, PARTIAL);
    }

    /** A temporary struct, zero but for what is given. */
    make<Name extends RecordName>(name: Name, value?: Partial<Records[Name]>): Pointer {
        const at = this.memory.temporary(this.sizeOf(name));
        if (value) this.write(name, at, value);
        return at;
    }

    /** A temporary list of structs, ended by an all-zero one. */
    makeList<Name extends RecordName>(name: Name, items: readonly Partial<Records[Name]>[]): Pointer {
        const size = this.sizeOf(name);
        const list = this.memory.temporary(size * (items.length + 1));
        items.forEach((item, i) => this.write(name, list + i * size, item));
        return list;
    }

    /** Calls a function that returns or fills a struct, in a scope of its own. */
    result<Name extends RecordName>(name: Name, call: (at: Pointer) => unknown): Records[Name] {
        return this.scope(() => {
            const at = this.make(name);
            call(at);
            return this.read(name, at);
        });
    }

    /** Calls a function that appends to a `sage_writer`, and throws if it fails. */
    written(call: (writer: Pointer) => void): Uint8Array<ArrayBuffer> {
        return this.scope(() => {
            const writer = this.make('sage_writer');
            try {
                call(writer);
                const { data, size } = this.read('sage_writer', writer);
                return this.memory.copy(data, size);
            } finally {
                this.c.sage_writer_free(writer);
            }
        });
    }

    #member<Name extends RecordName>(name: Name, member: keyof Records[Name]): FieldInfo {
        return this.record(name).type.fields.find((field) => field.name === member) as FieldInfo;
    }

    /** The name of a value of the enum that a record's member has. */
    enumName<Name extends RecordName, Member extends keyof Records[Name]>(
        name: Name,
        member: Member,
        value: number,
    ): Records[Name][Member] {
        return enumName(this.#member(name, member).type, value) as Records[Name][Member];
    }

    enumValue<Name extends RecordName, Member extends keyof Records[Name] & string>(
        name: Name,
        member: Member,
        word: Records[Name][Member] & string,
    ): number {
        const { enumerators }: TypeInfo = this.#member(name, member).type;
        const value = enumerators.get(word);
        if (value !== undefined) return value;
        throw new SageError(
            'invalid',
            `${member} must be one of ${[...enumerators.keys()].join(', ')}, not "${word}"`,
        );
    }

    /** The text, cut to fit a record's string member. */
    fit<Name extends RecordName>(name: Name, member: keyof Records[Name], text: string): string {
        return cut(text, this.#member(name, member).size);
    }

    error(at: Pointer): SageError {
        const { status, message } = this.read('sage_error', at);
        return fromStatus(status, message);
    }

    /** Fills a `sage_error` from something thrown, and returns its status. */
    fail(at: Pointer, cause: unknown): number {
        const status = statusOf(cause);
        if (at)
            this.write('sage_error', at, {
                status,
                message: this.fit('sage_error', 'message', messageOf(cause)),
            });
        return status;
    }
}
