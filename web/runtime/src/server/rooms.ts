// The hooks that C calls for each room, and the objects that stand for the open ones.
import { checkKeys, encode, makePayload, SageError, show } from '@sage-c/core/internal';
import type { Callbacks, Host, Native, Pointer, Records } from '@sage-c/core/internal';
import type { Hello, RoomPlan } from './api.js';
import { offsetOf, RoomHandle, RoomHost } from './room.js';
import type { Hooks } from './settings.js';

/** Whether a hook has given more than a verdict. */
function isAnswer(given: unknown): given is object {
    return typeof given === 'object' && given !== null && !(given instanceof Promise);
}

export class Rooms {
    /** By `sage_room`. */
    readonly open = new Map<Pointer, { readonly room: RoomHandle; readonly host: RoomHost }>();
    /** The `close` hooks that are still at work. */
    readonly closing = new Set<Promise<unknown>>();
    /** The host of the engine that loads the levels, once there is one. */
    loader!: Host & { readonly bus: Pointer };
    /** By the room's bus, which each of its simulations is made with. */
    readonly #hosts = new Map<Pointer, RoomHost>();
    /** The latest plan's, which C reads once the hook has returned. */
    #plannedLevel: Pointer = 0;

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
            plan:
                hooks.plan &&
                native.functionPointer(
                    (_: Pointer, hello: Pointer, plan: Pointer, error: Pointer) =>
                        this.#plan(hello, plan, error),
                    true,
                ),
            command:
                hooks.command &&
                native.functionPointer(
                    (
                        _: Pointer,
                        at: Pointer,
                        player: number,
                        type: Pointer,
                        payload: Pointer,
                        error: Pointer,
                    ) => this.#command(at, player, type, payload, error),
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

    #readHello(at: Pointer): Hello {
        const { room, token, name, identity, level, options } = this.native.read('sage_hello', at);
        return { room, token, name, identity, level, options };
    }

    #admit(at: Pointer, error: Pointer): number {
        const { native } = this;
        return this.#judge('admit', error, () => {
            const hello = Object.seal(this.#readHello(at));
            const verdict = this.hooks.admit!(hello);
            native.write('sage_hello', at, {
                name: native.fit('sage_hello', 'name', hello.name),
                identity: hello.identity,
            });
            return verdict;
        });
    }

    #plan(helloAt: Pointer, at: Pointer, error: Pointer): number {
        const { native } = this;
        const { c, memory } = native;
        return this.#judge('plan', error, () => {
            const given = this.hooks.plan!(Object.freeze(this.#readHello(helloAt)));
            if (!isAnswer(given)) return given;
            checkKeys(given, ['level', 'save', 'keepSeats'], "a room's plan");
            const { level, save, keepSeats }: RoomPlan = given;
            native.write('sage_room_plan', at, { keepSeats });
            if (level !== undefined) {
                const text = memory.keep(() => memory.text(level, "the plan's level"));
                c.free(this.#plannedLevel);
                this.#plannedLevel = text;
                memory.view.setUint32(at + offsetOf(native, 'sage_room_plan', 'level'), text, true);
            }
            if (save === undefined || save === null) return true;
            const bytes = save instanceof Uint8Array ? save : encode(save, "the plan's save");
            // C would take it for no save, and a new match would then be saved over the damaged one.
            if (!bytes.length) throw new SageError('corrupt', "the plan's save is empty");
            const writer = at + offsetOf(native, 'sage_room_plan', 'save');
            memory.scope(() => c.sage_write_bytes(writer, memory.temporaryBytes(bytes), bytes.length));
            return true;
        });
    }

    #command(at: Pointer, player: number, typeAt: Pointer, payloadAt: Pointer, error: Pointer): number {
        const { room, host } = this.open.get(at)!;
        const { memory } = this.native;
        return this.#judge('command', error, () => {
            const type = host.schema.eventAt.get(typeAt)!;
            const event = {
                type: type.name,
                payload: type.codec.read(memory, payloadAt),
                senderID: `player-${player}`,
                ...(host.noTarget === null && { targetID: null }),
                senderEntity: 0,
                player,
            };
            const given = this.hooks.command!(room, Object.freeze(event) as never);
            if (!isAnswer(given)) return given;
            checkKeys(given, ['payload'], "command's answer");
            memory.scope(() => {
                const made = makePayload(host, type, (given as { payload?: unknown }).payload);
                memory.bytes.copyWithin(payloadAt, made, made + type.payload.size);
            });
            return true;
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
