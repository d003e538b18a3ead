import type Jolt from 'jolt-physics/wasm';

export type JoltModule = typeof Jolt;

/** Reads and writes the game's memory, by word. */
export class GameMemory {
    bytes = new Uint8Array();
    private words = new Uint32Array();
    private floats = new Float32Array();

    constructor(
        private readonly memory: WebAssembly.Memory,
        private readonly jolt: JoltModule,
    ) {}

    /** Growth empties the views. The game cannot grow during a call of ours, so once a call is enough. */
    refresh(): void {
        if (this.bytes.length) return;
        const { buffer } = this.memory;
        this.bytes = new Uint8Array(buffer);
        this.words = new Uint32Array(buffer);
        this.floats = new Float32Array(buffer);
    }

    word(at: number): number {
        return this.words[at]!;
    }

    float(at: number): number {
        return this.floats[at]!;
    }

    vector<Vector extends Jolt.Vec3 | Jolt.RVec3>(at: number, into: Vector): Vector {
        into.Set(this.float(at), this.float(at + 1), this.float(at + 2));
        return into;
    }

    quaternion(at: number, into: Jolt.Quat): Jolt.Quat {
        into.Set(this.float(at), this.float(at + 1), this.float(at + 2), this.float(at + 3));
        return into;
    }

    setWord(at: number, value: number): void {
        this.words[at] = value;
    }

    /** Adding zero turns -0 into the +0 that native code gives. */
    setFloat(at: number, value: number): void {
        this.floats[at] = value + 0;
    }

    setVector(at: number, vector: Jolt.Vec3 | Jolt.RVec3): void {
        this.copyFloats(at, vector, 3);
    }

    setQuaternion(at: number, quaternion: Jolt.Quat): void {
        this.copyFloats(at, quaternion, 4);
    }

    private copyFloats(at: number, value: object, count: number): void {
        const from = this.jolt.getPointer(value) >>> 2;
        const heap = this.jolt.HEAPF32;
        for (let i = 0; i < count; i++) this.setFloat(at + i, heap[from + i]!);
    }
}
