// The hooks that C calls for each room, and the objects that stand for the open ones.
import { SageError, show } from '@sage-c/core/internal';
import type { Callbacks, Host, Native, Pointer, Records } from '@sage-c/core/internal';
import type { Hello } from './api.js';
import { RoomHandle, RoomHost } from './room.js';
import type { Hooks } from './settings.js';

export class Rooms {
    /** By `sage_room`. */
    readonly open = new Map<Pointer, { readonly room: RoomHandle; readonly host: RoomHost }>();
    /** The `close` hooks that are still at work. */
    readonly closing = new Set<Promise<unknown>>();
    /** The host of the engine that loads the levels, once there is one. */
    loader!: Host & { readonly bus: Pointer };
    /** By the room's bus, which each of its simulations is made with. */
    readonly #hosts = new Map<Pointer, RoomHost>();

    constructor(
        private readonly native: Native,
        private readonly callbacks: Callbacks,
        private readonly hooks: Hooks,
        private readonly checkDeterminism: boolean,
    ) {}

    /** For a `sg_match_server_desc`. */
    functions(): Partial<Records['sg_match_server_desc']> {
        const { native, hooks } = this;
        return {
            admit:
                hooks.admit &&
                native.functionPointer(
                    (_: Pointer, hello: Pointer, error: Pointer) => this.#admit(hello, error),
                    true,
                ),
            open: native.functionPointer(
                (_: Pointer, at: Pointer, error: Pointer) => this.#open(at, error),
                true,
            ),
            tick: native.functionPointer((_: Pointer, at: Pointer) => Number(this.#tick(at)), true),
            close: native.functionPointer((_: Pointer, at: Pointer) => this.#close(at)),
        };
    }

    /** Undefined for a simulation that is no room's. */
    hostOf(sim: Pointer): RoomHost | undefined {
        const bus = this.native.unwatched.sg_sim_shared_bus(sim);
        if (!bus || bus === this.loader.bus) return undefined;
        let host = this.#hosts.get(bus);
        if (!host) this.#hosts.set(bus, (host = new RoomHost(this.loader, bus)));
        return host;
    }

    /** Whether a world has been built for a room that is not open. */
    get hasUnopened(): boolean {
        return this.#hosts.size > this.open.size;
    }

    /** While no room is opening. C runs no hook for one that it gives up on. */
    forgetUnopened(): void {
        for (const [bus, host] of this.#hosts) if (!host.at) this.#hosts.delete(bus);
    }

    /** Runs a hook that may refuse, and gives C its status. What it throws is not for a player to read. */
    #judge(name: string, error: Pointer, hook: () => unknown): number {
        const verdict = this.callbacks.guard(() => {
            const given = hook();
            if (given === undefined || typeof given === 'boolean' || typeof given === 'string')
                return given ?? true;
            if (!(given instanceof Promise))
                throw new SageError(
                    'invalid',
                    `${name} must return nothing, a boolean or a string, not ${show(given)}`,
                );
            given.catch((thrown) => this.callbacks.report(thrown));
            throw new SageError('refused', `${name} returned a promise, and a match cannot wait for it`);
        });
        return verdict === true
            ? 0
            : this.native.fail(error, new SageError('refused', verdict || 'the server refused'));
    }

    #admit(at: Pointer, error: Pointer): number {
        const { native } = this;
        return this.#judge('admit', error, () => {
            const { room, token, name, identity } = native.read('sage_hello', at);
            const hello: Hello = Object.seal({ room, token, name, identity });
            const verdict = this.hooks.admit!(hello);
            native.write('sage_hello', at, {
                name: native.fit('sage_hello', 'name', hello.name),
                identity: hello.identity,
            });
            return verdict;
        });
    }

    #open(at: Pointer, error: Pointer): number {
        const host = this.hostOf(this.native.read('sage_room', at).sim)!;
        host.at = at;
        const room = new RoomHandle(host);
        this.open.set(at, { room, host });
        const status = this.#judge('open', error, () => this.hooks.open?.(room));
        if (status) this.#forget(at);
        return status;
    }

    #tick(at: Pointer): boolean {
        const { room, host } = this.open.get(at)!;
        const { tick } = this.hooks;
        // Each time, since a change of level brings a new simulation.
        if (this.checkDeterminism) this.native.c.sage_sim_check_determinism(host.sim, true);
        return !tick || this.callbacks.guard(() => host.watch(tick(room))) !== false;
    }

    #close(at: Pointer): void {
        const result = this.callbacks.guard(() => this.hooks.close?.(this.open.get(at)!.room));
        this.#forget(at);
        if (result === undefined) return;
        const done = Promise.resolve(result)
            .catch((error) => this.callbacks.report(error))
            .finally(() => this.closing.delete(done));
        this.closing.add(done);
    }

    #forget(at: Pointer): void {
        const { host } = this.open.get(at)!;
        host.end();
        this.open.delete(at);
        this.#hosts.delete(host.bus);
    }
}
