import type { Snapshot } from '../api/entities.js';
import { SageError } from '../errors.js';
import type { Pointer } from '../native/bindings.js';
import type { Native } from '../native/native.js';
import { Handle } from './handle.js';
import type { Host } from './host.js';

const finalizers = new WeakMap<Native, FinalizationRegistry<Pointer>>();

/** Frees the snapshots that a game lets go of without `dispose`. */
function finalizerOf(native: Native): FinalizationRegistry<Pointer> {
    let finalizer = finalizers.get(native);
    if (!finalizer) {
        finalizer = new FinalizationRegistry((at) => {
            if (!native.closed && !native.crash) native.c.sage_snapshot_destroy(at);
        });
        finalizers.set(native, finalizer);
    }
    return finalizer;
}

export class SnapshotHandle extends Handle implements Snapshot {
    tick = 0;
    readonly #native: Native;
    #at: Pointer;

    constructor(host: Host) {
        super();
        this.#native = host.native;
        this.#at = host.native.c.sage_snapshot_create(host.requireSim());
        if (!this.#at) throw host.simError();
        finalizerOf(host.native).register(this, this.#at, this);
    }

    get pointer(): Pointer {
        if (!this.#at) throw new SageError('invalid', 'the snapshot has been disposed of');
        return this.#at;
    }

    isIn(native: Native): boolean {
        return native === this.#native;
    }

    export(): Uint8Array {
        const native = this.#native;
        return native.written((writer) => {
            const error = native.make('sage_error');
            if (native.c.sage_snapshot_export(this.pointer, writer, error)) throw native.error(error);
        });
    }

    dispose(): void {
        const native = this.#native;
        finalizerOf(native).unregister(this);
        if (!native.closed) native.c.sage_snapshot_destroy(this.#at);
        this.#at = 0;
    }
}
