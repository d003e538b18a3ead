// Jolt's heap is a fixed 128 MiB, and running out of it aborts. So all that is large asks here first.
import type Jolt from 'jolt-physics/wasm';
import type { JoltModule } from './memory.js';

export const MEBIBYTE = 1 << 20;
/** Left over for what nobody asks for: joints, hits, and the work of a step. */
const RESERVE = 8 * MEBIBYTE;

/** The package exports these, though its declarations name others. */
interface Allocator {
    _webidl_malloc(size: number): number;
    _webidl_free(address: number): void;
}

export class Heap {
    /** Bytes set aside for bodies that the worlds may yet get, since adding one cannot fail. */
    promised = 0;
    /** Bytes that can be granted without measuring, which walks the whole heap. */
    private credit = 0;
    /**
     * Emptied systems. Making a system leaks Jolt's type registry unless one was destroyed just before, so
     * each is kept until another is made or its memory is needed.
     */
    private readonly retired: Jolt.JoltInterface[] = [];
    private readonly allocator: Allocator;

    constructor(private readonly jolt: JoltModule) {
        this.allocator = jolt as unknown as Allocator;
    }

    get freeBytes(): number {
        return this.jolt.JoltInterface.prototype.sGetFreeMemory();
    }

    allocate(size: number): number {
        return this.allocator._webidl_malloc(size);
    }

    free(address: number): void {
        this.allocator._webidl_free(address);
    }

    /** Whether `size` bytes may be allocated now, and `promise` more later. */
    grant(size: number, promise = 0): boolean {
        while (!this.hasRoom(size, promise)) if (!this.destroyRetired()) return false;
        this.credit -= size + promise;
        this.promised += promise;
        return true;
    }

    retire(system: Jolt.JoltInterface): void {
        this.retired.push(system);
    }

    destroyRetired(): boolean {
        const system = this.retired.shift();
        if (system) this.jolt.destroy(system);
        return system !== undefined;
    }

    private hasRoom(size: number, promise: number): boolean {
        if (size + promise > this.credit) this.credit = this.freeBytes - this.promised - RESERVE;
        return size + promise <= this.credit && (size < MEBIBYTE || this.fitsInOnePiece(size));
    }

    /** A refused allocation throws before the allocator has changed anything. */
    private fitsInOnePiece(size: number): boolean {
        try {
            this.free(this.allocate(size));
            return true;
        } catch (error) {
            if (error instanceof WebAssembly.RuntimeError) return false;
            throw error;
        }
    }
}
