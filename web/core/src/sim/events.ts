// Events between JavaScript objects and a game's memory.
import type { AnyEvent } from '../api/events.js';
import { SageError, show } from '../errors.js';
import type { Pointer } from '../native/bindings.js';
import type { EventType } from '../native/schema.js';
import { writeValue } from '../native/values.js';
import type { BaseEntity } from './entity.js';
import type { Host } from './host.js';

export function readEvent({ native, schema, noTarget }: Host, at: Pointer): AnyEvent {
    const event = native.read('sage_event', at);
    const type = schema.eventAt.get(event.type) as EventType;
    const targetID = event.targetName ?? (event.target || noTarget);
    return {
        type: type.name,
        payload: type.codec.read(native.memory, event.payload),
        senderID: event.senderName ?? (event.sender || null),
        ...(targetID !== undefined && { targetID }),
        senderEntity: event.sender,
        ...(type.command && { player: native.unwatched.sage_event_player(at) }),
    } as AnyEvent;
}

/** A temporary copy. */
export function makePayload({ native: { memory } }: Host, type: EventType, value: unknown): Pointer {
    const payload = memory.temporary(type.payload.size);
    writeValue(memory, type.codec, payload, value, `the payload of ${type.name}`);
    return payload;
}

/** A target's id or name, or undefined for a broadcast. */
export function addressOf(host: Host, type: string, target: unknown): number | string | undefined {
    if (target === undefined || target === null) return undefined;
    if (typeof target === 'string' || (Number.isSafeInteger(target) && (target as number) > 0))
        return target as number | string;
    const spawn = (target as Partial<BaseEntity>).$spawn;
    // Outside a step its id could by now be another entity's. Zero would broadcast.
    if (target === 0 || (spawn && (!host.owns(spawn) || !(host.running || spawn.alive))))
        throw new SageError('not_found', `the target of "${type}" does not exist`);
    if (!spawn)
        throw new SageError(
            'invalid',
            `the target of "${type}" must be an entity or an id, not ${show(target)}`,
        );
    return spawn.id;
}

/** The same as a `sage_event` has it. */
export function targetFields(target: number | string | undefined): { target?: number; targetName?: string } {
    return typeof target === 'string' ? { targetName: target } : { target };
}
