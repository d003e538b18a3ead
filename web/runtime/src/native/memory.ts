import { SageError } from '../errors.js';
import type { Functions, Pointer } from './bindings.js';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const encoder = new TextEncoder();

/** Text as UTF-8, without a terminator. */
export function encode(text: unknown, what: string): Uint8Array {
    if (typeof text !== 'string') throw new SageError('invalid', `${what} must be a string`);
    if (text.includes('\0')) throw new SageError('invalid', `${what} must not contain a NUL character`);
    return encoder.encode(text);
}

/** The longest start of the text that a C array of this size holds. */
export function cut(text: string, size: number): string {
    return text.slice(0, encoder.encodeInto(text, new Uint8Array(size - 1)).read).replaceAll('\0', ' ');
}

/** A game's memory. Any call into C may grow it, so never keep `bytes` or `view` across one. */
export class Memory {
    #bytes = new Uint8Array();
    #view = new DataView(this.#bytes.buffer);
    readonly #temporary: Pointer[] = [];

    constructor(
        readonly raw: WebAssembly.Memory,
        private readonly c: Pick<Functions, 'malloc' | 'free'>,
    ) {}

    get bytes(): Uint8Array {
        this.#follow();
        return this.#bytes;
    }

    get view(): DataView {
        this.#follow();
        return this.#view;
    }

    // Growing detaches the old buffer, whose views become empty.
    #follow(): void {
        if (this.#bytes.length) return;
        this.#bytes = new Uint8Array(this.raw.buffer);
        this.#view = new DataView(this.raw.buffer);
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
        const bytes = this.bytes.subarray(at, at + size);
        const end = bytes.indexOf(0);
        return decoder.decode(end < 0 ? bytes : bytes.subarray(0, end));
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
        this.bytes.fill(0, at, at + size);
        return at;
    }

    /** Runs `use`, then frees what it took with the three calls below. Scopes nest. */
    scope<T>(use: () => T): T {
        const mark = this.#temporary.length;
        try {
            return use();
        } finally {
            for (const at of this.#temporary.splice(mark)) this.c.free(at);
        }
    }

    temporary(size: number): Pointer {
        const at = this.allocate(size);
        this.#temporary.push(at);
        return at;
    }

    /** With a zero after them. */
    temporaryBytes(bytes: Uint8Array): Pointer {
        const at = this.temporary(bytes.length + 1);
        this.bytes.set(bytes, at);
        return at;
    }

    text(text: string | null | undefined, what = 'a name'): Pointer {
        return text === null || text === undefined ? 0 : this.temporaryBytes(encode(text, what));
    }
}

/** What a C function of an index gives before its first NULL. */
export function collect(at: (index: number) => Pointer): Pointer[] {
    const found: Pointer[] = [];
    for (let next = at(0); next; next = at(found.length)) found.push(next);
    return found;
}
