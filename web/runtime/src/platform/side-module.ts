// Links a side module into a running game, as WebAssembly's dynamic linking convention describes. It shares the
// game's memory and C library, and has a table and a stack of its own, so no function pointer may cross.
import type { Native } from '@sage-c/core/internal';

type Exports = Record<string, (...values: never[]) => unknown>;

const STACK_SIZE = 1 << 20;
const STACK_ALIGNMENT = 16;
const MEMORY_INFO = 1;

/** What the module's data and functions take, from the first part of its "dylink.0" section. */
function readNeeds(module: WebAssembly.Module): { bytes: number; alignment: number; functions: number } {
    const [section] = WebAssembly.Module.customSections(module, 'dylink.0');
    const data = new Uint8Array(section ?? []);
    let at = 0;
    const next = (): number => {
        let value = 0;
        for (let shift = 0; ; shift += 7) {
            const byte = data[at++] ?? 0;
            value += (byte & 0x7f) * 2 ** shift;
            if (byte < 0x80) return value;
        }
    };
    if (next() !== MEMORY_INFO) throw new Error('it is not a module of this engine');
    next(); // the part's length
    return { bytes: next(), alignment: Math.max(2 ** next(), STACK_ALIGNMENT), functions: next() };
}

function global(value: number, mutable = false): WebAssembly.Global {
    return new WebAssembly.Global({ value: 'i32', mutable }, value);
}

/** Returns the module's functions. Its memory stays taken for the life of the game. */
export async function linkSideModule(native: Native, module: WebAssembly.Module): Promise<Exports> {
    const { bytes, alignment, functions } = readNeeds(module);
    const size = alignment + STACK_SIZE + bytes;
    const block = native.c.malloc(size) >>> 0;
    if (!block) throw new Error('out of memory');
    native.memory.bytes.fill(0, block, block + size);
    // The stack grows down from where the data begins.
    const base = Math.ceil(block / alignment) * alignment + STACK_SIZE;
    try {
        const { exports } = await WebAssembly.instantiate(module, {
            // A call of a pure virtual function traps, as one through any null pointer does.
            'GOT.func': { __cxa_pure_virtual: global(0, true) },
            env: {
                ...native.library,
                __memory_base: global(base),
                __stack_pointer: global(base, true),
                // Entry zero is the null pointer.
                __table_base: global(1),
                __indirect_function_table: new WebAssembly.Table({
                    element: 'anyfunc',
                    initial: functions + 1,
                }),
            },
        });
        const linked = exports as Exports;
        linked.__wasm_apply_data_relocs?.();
        linked.__wasm_call_ctors?.();
        return linked;
    } catch (error) {
        if (!native.closed) native.c.free(block);
        throw error;
    }
}
