import { SageError } from '../errors.js';
import { scope } from '../sim/scope.js';
import type { Functions, Pointer } from './bindings.js';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const encoder = new TextEncoder();

function checkText(text: unknown, what: string): asserts text is string {
    if (typeof text !== 'string') throw new SageError('invalid', `${what} must be a string`);
    if (text.includes('\0')) throw new SageError('invalid', `${what} must not contain a NUL character`);
}

/** Text as UTF-8, without a terminator. */
export function encode(text: unknown, what: string): Uint8Array {
    checkText(text, what);
    return encoder.encode(text);
}

/** Up to the terminator, if there is one. */
export function decode(bytes: Uint8Array): string {
    const end = bytes.indexOf(0);
    return decoder.decode(end < 0 ? bytes : bytes.subarray(0, end));
}

/** The longest start of the text that a C array of this size holds. */
export function cut(text: string, size: number): string {
    return text.slice(0, encoder.encodeInto(text, new Uint8Array(size - 1)).read).replaceAll('\0', ' ');
}

const ARENA_SIZE = 1 << 16;
const ALIGNMENT = 8;
const SMALL_SIZE = 256;

/** Bytes that values are read from and written to. */
export interface Bytes {
    readonly bytes: Uint8Array;
    readonly view: DataView;
    /** Set if an entity field should read as the entity, and not as its id. */
    readonly entity?: (id: number) => unknown;
}

/** A game's memory. Any call into C may grow it, so never keep `bytes` or `view` across one. */
export class Memory implements Bytes {
    bytes: Uint8Array;
    view: DataView;
    /** Temporaries come from an arena, and those that do not fit from `malloc`. */
    readonly #arenaEnd: Pointer;
    #arenaTop: Pointer;
    readonly #large: Pointer[] = [];
    #keeping = false;

    constructor(
        readonly raw: WebAssembly.Memory,
        private readonly c: Pick<Functions, 'malloc' | 'free'>,
    ) {
        this.bytes = new Uint8Array(raw.buffer);
        this.view = new DataView(raw.buffer);
        this.#arenaTop = this.allocate(ARENA_SIZE);
        this.#arenaEnd = this.#arenaTop + ARENA_SIZE;
    }

    /** Call it when the memory has grown, which detaches the old buffer. */
    renew(): void {
        const old = this.view;
        this.bytes = new Uint8Array(this.raw.buffer);
        this.view = new DataView(this.raw.buffer);
        if (scope.view === old) scope.view = this.view;
    }

    word(at: Pointer): number {
        return this.view.getUint32(at, true);
    }

    /** The pointers of a list that ends with NULL, or is NULL. */
    pointers(list: Pointer): Pointer[] {
        return list ? collect((index) => this.word(list + 4 * index)) : [];
    }

    /** Up to the terminator, or to `size` bytes. */
    string(at: Pointer, size = Infinity): string {
        return decode(this.bytes.subarray(at, at + size));
    }

    optionalString(at: Pointer): string | null {
        return at ? this.string(at) : null;
    }

    copy(at: Pointer, size: number): Uint8Array<ArrayBuffer> {
        return this.bytes.slice(at, at + size);
    }

    /** Zeroed, and the caller's to free. */
    allocate(size: number): Pointer {
        const at = size < 2 ** 31 ? this.c.malloc(size || 1) : 0;
        if (!at) throw new SageError('memory', `out of memory for ${size} bytes`);
        // This may be the constructor's own call, before anything can tell of growth.
        if (!this.bytes.length) this.renew();
        this.bytes.fill(0, at, at + size);
        return at;
    }

    /** Runs `use`, then frees what it took with the calls below. Scopes nest. */
    scope<T>(use: () => T): T {
        const top = this.#arenaTop;
        const count = this.#large.length;
        try {
            return use();
        } finally {
            this.#arenaTop = top;
            while (this.#large.length > count) this.c.free(this.#large.pop()!);
        }
    }

    /** Runs `use`, and what it takes lasts as long as the instance. This is for declarations, which C borrows. */
    keep<T>(use: () => T): T {
        const was = this.#keeping;
        this.#keeping = true;
        try {
            return use();
        } finally {
            this.#keeping = was;
        }
    }

    /** Zeroed. */
    temporary(size: number): Pointer {
        if (this.#keeping) return this.allocate(size);
        const at = this.#arenaTop;
        const end = at + Math.ceil((size || 1) / ALIGNMENT) * ALIGNMENT;
        if (end > this.#arenaEnd) return this.#large[this.#large.push(this.allocate(size)) - 1]!;
        this.#arenaTop = end;
        // A call of `fill` costs more than clearing a few words does.
        if (size > SMALL_SIZE) this.bytes.fill(0, at, end);
        else for (let word = at; word < end; word += ALIGNMENT) this.view.setFloat64(word, 0);
        return at;
    }

    /** A list that ends with NULL. */
    temporaryPointers(items: readonly Pointer[]): Pointer {
        const list = this.temporary(4 * (items.length + 1));
        items.forEach((item, i) => this.view.setUint32(list + 4 * i, item, true));
        return list;
    }

    /** With a zero after them. */
    temporaryBytes(bytes: Uint8Array): Pointer {
        const at = this.temporary(bytes.length + 1);
        this.bytes.set(bytes, at);
        return at;
    }

    text(text: string | null | undefined, what = 'a name'): Pointer {
        if (text === null || text === undefined) return 0;
        checkText(text, what);
        if (text.length > SMALL_SIZE) return this.temporaryBytes(encoder.encode(text));
        // Each UTF-16 unit takes at most three bytes.
        const at = this.temporary(3 * text.length + 1);
        encoder.encodeInto(text, this.bytes.subarray(at, at + 3 * text.length));
        return at;
    }
}

/** What a C function of an index gives before its first NULL. */
export function collect(at: (index: number) => Pointer): Pointer[] {
    const found: Pointer[] = [];
    for (let next = at(0); next; next = at(found.length)) found.push(next);
    return found;
}
