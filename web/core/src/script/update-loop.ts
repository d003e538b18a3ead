// Makes a stretch of C's list of updates from here, since a call from WebAssembly costs more than a short update. The
// list, its order and what is struck from it stay C's.
import type { Pointer } from '../native/bindings.js';
import { readID } from '../native/values.js';
import type { Host } from '../sim/host.js';
import { restoreScope, scope as sharedScope } from '../sim/scope.js';
import type { Method } from './declarations.js';
import type { Dispatch } from './dispatch.js';
import { fail, refusePromise } from './failures.js';
import type { Holder } from './holders.js';

/** An `sg_update_call`, which platform/web/src/script.c confirms. */
const CALL_SIZE = 16;
const FUNCTION_OFFSET = 8;

const scope = sharedScope;

/** One host's. It keeps the object and method of each place in the list. */
export class UpdateLoop {
    readonly #host: Host;
    /** By C function pointer. */
    readonly #dispatches: ReadonlyMap<Pointer, Dispatch>;
    readonly #holders: (Holder | undefined)[] = [];
    readonly #methods: (Method | undefined)[] = [];
    #simNumber = -1;
    #version = -1;

    constructor(host: Host, dispatches: ReadonlyMap<Pointer, Dispatch>) {
        this.#host = host;
        this.#dispatches = dispatches;
    }

    /** The arguments are the members of an `sg_update_calls`. Returns the index of the first call that is not for it. */
    // prettier-ignore
    run(
        sim: Pointer, calls: Pointer, owners: Pointer, ownerSize: number, functions: Pointer, updating: Pointer,
        count: number, version: number, first: number,
    ): number {
        const host = this.#host;
        const { memory, unwatched } = host.native;
        const holders = this.#holders;
        const methods = this.#methods;
        const simNumber = unwatched.sg_web_sim_number(sim);
        if (simNumber !== this.#simNumber || version !== this.#version) holders.fill(undefined);
        this.#simNumber = simNumber;
        this.#version = version;
        while (holders.length < count) methods[holders.push(undefined) - 1] = undefined;

        const { host: outerHost, holder: outerHolder, at: outerState } = scope;
        const outerSim = host.running;
        host.running = sim;
        scope.host = host;
        scope.view = memory.view;
        const dt = (host.dt ??= host.simulation.dt);
        const dispatchAt = (i: number): Dispatch | undefined =>
            this.#dispatches.get(memory.word(functions + 4 * memory.view.getUint16(calls + i * CALL_SIZE + FUNCTION_OFFSET, true)));
        let i = first;
        try {
            for (; i < count; i++) {
                const { view } = scope;
                const call = calls + i * CALL_SIZE;
                if (view.getUint16(call + FUNCTION_OFFSET, true) === 0) continue;
                let holder = holders[i];
                if (holder === undefined) {
                    const dispatch = dispatchAt(i);
                    if (!dispatch) break;
                    holder = holders[i] = dispatch.holderOf(host, readID(view, owners + i * ownerSize));
                    methods[i] = dispatch.update;
                }
                view.setInt32(updating, owners + i * ownerSize, true);
                scope.holder = holder;
                scope.at = view.getInt32(call, true);
                const method = methods[i]!;
                try {
                    const result = method.call(holder, dt);
                    if (result !== undefined) refusePromise(holder, method, result);
                } catch (thrown) {
                    fail(holder, thrown);
                }
            }
        } finally {
            host.running = outerSim;
            restoreScope(outerHost, outerHolder, outerState);
        }
        return i;
    }
}
