import type { BehaviorInfo, ClassInfo, EventInfo, OperationInfo, Schema } from '../api/values.js';
import { SageError } from '../errors.js';
import type { BaseEntity } from '../sim/entity.js';
import type { Spawn } from '../sim/spawns.js';
import type { Pointer } from './bindings.js';
import { collect } from './memory.js';
import type { Native } from './native.js';
import { readType, whole } from './types.js';
import { codecOf, type Codec } from './values.js';

export interface Operation extends OperationInfo {
    readonly at: Pointer;
}
export interface Behavior extends BehaviorInfo {
    readonly at: Pointer;
    readonly stateAt: Pointer;
    /** One of the engine's, whose state is written only through `sage_entity_set`. */
    readonly library: boolean;
    /** Its class, if it is written in TypeScript. */
    type?: abstract new () => object;
    readonly operations: readonly Operation[];
}
export interface Class extends ClassInfo {
    readonly at: Pointer;
    /** The name, in C. */
    readonly nameAt: Pointer;
    readonly behaviors: readonly Behavior[];
    /** The behavior that holds a TypeScript class's own fields. */
    own?: Behavior;
    /** Makes the object of a TypeScript class. */
    create?(spawn: Spawn): BaseEntity;
}
export interface EventType extends EventInfo {
    readonly at: Pointer;
    /** Of its payload. */
    codec: Codec;
}

/** The property of `globalThis` in which the build step leaves each `EventDeclaration`, by event type. */
export const DECLARED_EVENTS = Symbol.for('sage.events');

/** What to add to a complaint about an undeclared event. */
export function adviceOnEvents(): string {
    if (DECLARED_EVENTS in globalThis) return '';
    return (
        '. If EventMap has it, the build step is missing: add sage() from @sage-c/core/vite to the plugins in ' +
        'vite.config.ts, or run Node with --import @sage-c/core/register'
    );
}

/** The item of this name. Throws, listing those there are. */
export function named<Item extends { name: string }>(
    items: Iterable<Item>,
    name: string,
    lack: string,
): Item {
    const names: string[] = [];
    for (const item of items) {
        if (item.name === name) return item;
        names.push(item.name);
    }
    throw new SageError('not_found', `${lack} "${name}"; it has ${names.join(', ') || 'none'}`);
}

/** A game's declarations, by name and by address. */
export class NativeSchema implements Schema {
    readonly classes = new Map<string, Class>();
    readonly events = new Map<string, EventType>();
    readonly behaviors = new Map<Pointer, Behavior>();
    readonly classAt = new Map<Pointer, Class>();
    readonly classOfType = new Map<object, Class>();
    readonly eventAt = new Map<Pointer, EventType>();

    constructor(native: Native, schema: Pointer) {
        const { c, memory } = native;
        for (const at of collect((index) => c.sage_schema_class_at(schema, index))) {
            const { name, behaviors } = native.read('sage_class', at);
            const info = {
                at,
                name: name!,
                nameAt: memory.word(at),
                behaviors: memory.pointers(behaviors).map((each) => this.#behavior(native, each)),
            };
            this.classes.set(info.name, info);
            this.classAt.set(at, info);
        }
        for (const at of collect((index) => c.sage_schema_event_at(schema, index))) {
            const { name, payload, action: actionAt, command } = native.read('sage_event_type', at);
            const declared = actionAt ? native.read('sage_action', actionAt) : null;
            const action = declared && {
                name: declared.name!,
                kind: declared.kind,
                label: declared.label ?? declared.name!,
            };
            const type = readType(native, payload);
            const info = { at, name: name!, action, command, payload: type, codec: codecOf(whole(type)) };
            this.events.set(info.name, info);
            this.eventAt.set(at, info);
        }
    }

    #behavior(native: Native, at: Pointer): Behavior {
        const known = this.behaviors.get(at);
        if (known) return known;
        const { memory } = native;
        const declared = native.read('sage_behavior', at);
        const operations = memory.pointers(declared.operations).map((each) => {
            const { name, arguments: given, result } = native.read('sage_operation', each);
            return {
                at: each,
                name: name!,
                arguments: readType(native, given),
                result: readType(native, result),
            };
        });
        const state = readType(native, declared.state);
        const behavior = {
            at,
            name: declared.name!,
            state,
            stateAt: declared.state,
            library: declared.library,
            operations,
        };
        this.behaviors.set(at, behavior);
        return behavior;
    }

    event(name: string): EventType {
        const event = this.events.get(name);
        if (!event)
            throw new SageError('not_found', `the event type "${name}" is not declared${adviceOnEvents()}`);
        return event;
    }

    class(name: string): Class {
        return this.classes.get(name) ?? named(this.classes.values(), name, 'the game has no class');
    }
}
