import type { GameEntity as Instance, GameEntityClass } from '../api/classes.js';
import { strict } from '../arguments.js';
import { SageError, show } from '../errors.js';
import type { Pointer } from '../native/bindings.js';
import { BaseEntity } from '../sim/entity.js';
import { addressOf, makePayload, targetFields } from '../sim/events.js';
import type { Spawn } from '../sim/spawns.js';

function ticks(value: number, what: string): number {
    if (Number.isInteger(value) && value >= 1 && value < 2 ** 32) return value;
    throw new SageError('invalid', `${what} must be a whole number of ticks from 1 up, not ${show(value)}`);
}

function eventAt(spawn: Spawn, type: string): Pointer {
    return spawn.host.schema.event(type).at;
}

class ScriptEntity extends BaseEntity {
    /** Tells it from other classes, in either copy of this package. */
    static readonly $entity = true;

    get id(): string | number {
        return this.$spawn.chosenID ?? this.$spawn.id;
    }

    get context(): unknown {
        if (!this.$spawn)
            throw new SageError('refused', 'a constructor has no entity to work on: use onSpawn');
        return this.$spawn.host.simulation;
    }

    emit(type: string, value?: unknown, targetID?: unknown): void {
        const spawn = this.$spawn;
        const { host } = spawn;
        const { c, memory } = host.native;
        const event = host.schema.event(type);
        // A field that named an entity reads as undefined once that is gone, and must not make this a broadcast.
        if (arguments.length > 2 && (targetID === undefined || targetID === null))
            throw new SageError(
                'not_found',
                `the target of "${type}" is ${targetID}: to broadcast, leave it out`,
            );
        const target = addressOf(host, type, targetID);
        // One that has just despawned itself can still say so.
        if (!host.running) spawn.require();
        host.checkSim(() => {
            const payload = makePayload(host, event, value);
            if (spawn.chosenID !== null && !spawn.exists) {
                // C has forgotten the id that it was spawned under.
                const sender = { sender: spawn.id, senderName: spawn.chosenID };
                const whole = host.native.make('sage_event', {
                    type: event.at,
                    payload,
                    ...sender,
                    ...targetFields(target),
                });
                return c.sage_bus_emit(c.sage_sim_bus(host.sim), whole);
            }
            if (target === undefined) return c.sage_entity_emit(spawn.self(), event.at, payload);
            if (typeof target === 'number')
                return c.sage_entity_send(spawn.self(), BigInt(target), event.at, payload);
            return c.sage_entity_send_named(spawn.self(), memory.text(target), event.at, payload);
        });
    }

    startTimer(type: string, delay: number, interval?: number): void {
        const spawn = this.$spawn;
        const { native } = spawn.host;
        const timer = {
            event: eventAt(spawn, type),
            ticks: ticks(delay, "a timer's delay"),
            interval: interval === undefined ? 0 : ticks(interval, "a timer's interval"),
        };
        spawn.change((self) => native.c.sage_entity_start_timer(self, native.make('sage_timer', timer)));
    }

    startCooldown(type: string, length: number): boolean {
        ticks(length, 'a cooldown');
        if (this.ticksLeft(type)) return false;
        this.startTimer(type, length);
        return true;
    }

    stopTimer(type: string): void {
        const spawn = this.$spawn;
        spawn.change((self) => spawn.host.native.c.sage_entity_stop_timer(self, eventAt(spawn, type)));
    }

    ticksLeft(type: string): number {
        const spawn = this.$spawn;
        const { c, memory } = spawn.host.native;
        const event = eventAt(spawn, type);
        return spawn.exists ? memory.scope(() => c.sage_entity_ticks_left(spawn.self(), event)) >>> 0 : 0;
    }

    getAction(name: string): unknown {
        const spawn = this.$spawn.require();
        const { native } = spawn.host;
        const action = eventAt(spawn, `action:${name}`);
        return native.result('sage_action_state', (at) =>
            native.c.sage_entity_action(at, spawn.self(), action),
        );
    }
}

strict(ScriptEntity);

/** The base of a game's entity classes. */
export type GameEntity = Instance;
/** The base of a game's entity classes. See the interface of this name. */
export const GameEntity = ScriptEntity as unknown as GameEntityClass;
