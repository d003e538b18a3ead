import type { BehaviorInfo, ClassInfo, EventInfo, OperationInfo, Schema } from '../api/values.js';
import { SageError } from '../errors.js';
import type { Pointer } from './bindings.js';
import { collect } from './memory.js';
import type { Native } from './native.js';
import { readType } from './types.js';

export interface Operation extends OperationInfo {
    readonly at: Pointer;
}
export interface Behavior extends BehaviorInfo {
    readonly at: Pointer;
    readonly stateAt: Pointer;
    readonly operations: readonly Operation[];
}
export interface Class extends ClassInfo {
    readonly behaviors: readonly Behavior[];
}
export interface EventType extends EventInfo {
    readonly at: Pointer;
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
    readonly eventAt = new Map<Pointer, EventType>();

    constructor(native: Native, schema: Pointer) {
        const { c, memory } = native;
        for (const at of collect((index) => c.sage_schema_class_at(schema, index))) {
            const { name, behaviors } = native.read('sage_class', at);
            const info = {
                name: name!,
                behaviors: memory.pointers(behaviors).map((each) => this.#behavior(native, each)),
            };
            this.classes.set(info.name, info);
            this.classAt.set(at, info);
        }
        for (const at of collect((index) => c.sage_schema_event_at(schema, index))) {
            const { name, payload, action: actionAt } = native.read('sage_event_type', at);
            const declared = actionAt ? native.read('sage_action', actionAt) : null;
            const action = declared && {
                name: declared.name!,
                kind: declared.kind,
                label: declared.label ?? declared.name!,
            };
            const info = { at, name: name!, action, payload: readType(native, payload) };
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
        const behavior = { at, name: declared.name!, state, stateAt: declared.state, operations };
        this.behaviors.set(at, behavior);
        return behavior;
    }

    event(name: string): EventType {
        const event = this.events.get(name);
        if (!event) throw new SageError('not_found', `the event type "${name}" is not declared`);
        return event;
    }

    class(name: string): Class {
        return this.classes.get(name) ?? named(this.classes.values(), name, 'the game has no class');
    }
}
