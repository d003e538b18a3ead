// The one file that knows how jolt-physics 1.0.0 lays out private fields. Its public calls cannot size the
// memory of a step, whose 10 MiB abort within the default limits, and give saved bytes only a few at a time.
// It also drops what a step says of running out of room.
import type Jolt from 'jolt-physics/wasm';
import type { Heap } from './heap.js';
import type { JoltModule } from './memory.js';

/** Word offsets in TempAllocatorImpl. */
const TEMP = { base: 1, size: 2 } as const;
/** Word offsets of the stream buffer's pointers in StateRecorderImpl. */
const STREAM = { readStart: 8, read: 9, readEnd: 10, writeStart: 11, write: 12, writeEnd: 13 } as const;
/** Word offsets in PhysicsSystem of its two contact caches' allocators, and of the fields in each. */
const CACHES = { each: [86, 97], size: 1, used: 2 } as const;
const ALIGNMENT = 16;
/** Zeros after a saved state, so that reading too far shows in the position. */
const OVERRUN = 4096;

/** Whether the latest step took the last block of the memory that holds its pairs and contacts. */
export function isContactCacheFull(jolt: JoltModule, system: Jolt.PhysicsSystem): boolean {
    const words = jolt.HEAPU32;
    const base = jolt.getPointer(system) >>> 2;
    return CACHES.each.some((at) => words[base + at + CACHES.used]! >= words[base + at + CACHES.size]!);
}

/** A world's block of working memory: Jolt's during a step, and between steps the saved state's. */
export class Scratch {
    private readonly block: number;
    private readonly start: number;
    private readonly temp: number;

    constructor(
        private readonly jolt: JoltModule,
        private readonly heap: Heap,
        allocator: Jolt.TempAllocator,
        private readonly size: number,
    ) {
        this.temp = jolt.getPointer(allocator) >>> 2;
        heap.free(jolt.HEAPU32[this.temp + TEMP.base]!);
        this.block = heap.allocate(size + ALIGNMENT);
        this.start = Math.ceil(this.block / ALIGNMENT) * ALIGNMENT;
        jolt.HEAPU32[this.temp + TEMP.base] = this.start;
        jolt.HEAPU32[this.temp + TEMP.size] = size;
    }

    destroy(): void {
        this.jolt.HEAPU32[this.temp + TEMP.base] = 0;
        this.jolt.HEAPU32[this.temp + TEMP.size] = 0;
        this.heap.free(this.block);
    }

    /** What `save` writes, valid until the world's next call. Undefined if it does not fit. */
    record(save: (recorder: Jolt.StateRecorder) => void): Uint8Array | undefined {
        const { HEAPU32: words, HEAPU8: bytes } = this.jolt;
        const recorder = new this.jolt.StateRecorderImpl();
        const at = this.jolt.getPointer(recorder) >>> 2;
        const end = this.start + this.size - OVERRUN;
        words[at + STREAM.write] = this.start;
        // A full stream then believes itself empty, and goes on safely in memory of its own.
        words[at + STREAM.writeStart] = words[at + STREAM.writeEnd] = end;
        save(recorder);
        const fitted = words[at + STREAM.writeEnd] === end;
        const saved = fitted ? bytes.subarray(this.start, words[at + STREAM.write]) : undefined;
        this.jolt.destroy(recorder);
        return saved;
    }

    /** Whether `restore` succeeds, and reads exactly these bytes. */
    play(saved: Uint8Array, restore: (recorder: Jolt.StateRecorder) => boolean): boolean {
        if (saved.length + OVERRUN > this.size) return false;
        const { HEAPU32: words, HEAPU8: bytes } = this.jolt;
        const end = this.start + saved.length;
        bytes.set(saved, this.start);
        bytes.fill(0, end, end + OVERRUN);
        const recorder = new this.jolt.StateRecorderImpl();
        const at = this.jolt.getPointer(recorder) >>> 2;
        words[at + STREAM.readStart] = words[at + STREAM.read] = this.start;
        words[at + STREAM.readEnd] = end + OVERRUN;
        const restored = restore(recorder) && words[at + STREAM.read] === end;
        this.jolt.destroy(recorder);
        return restored;
    }
}
