import { strict } from '../arguments.js';
import { SageError, show } from '../errors.js';
import { collect } from '../native/memory.js';
import { named, type Behavior } from '../native/schema.js';
import { whole } from '../native/types.js';
import { codecOf, writeValue } from '../native/values.js';
import { Handle } from './handle.js';
import { makeOverrides } from './overrides.js';
import type { Spawn } from './spawns.js';

/** What the class of a behavior offers, so that this file needs none of the code for live state. */
export interface BehaviorFinder {
    $column(spawn: Spawn): number;
    $object(spawn: Spawn, column: number): object;
}

interface Copies {
    readonly behaviors: Map<Behavior, { hash: bigint; value: unknown }>;
    all?: { readonly parts: unknown[]; readonly value: unknown };
}

const copies = new WeakMap<Spawn, Copies>();

function copiesOf(spawn: Spawn): Copies {
    let found = copies.get(spawn);
    if (!found) copies.set(spawn, (found = { behaviors: new Map() }));
    return found;
}

/** It is the same object as last time if nothing in it has changed. */
function copyOf(spawn: Spawn, behavior: Behavior): unknown {
    if (!behavior.state.size) return undefined;
    const { c, memory } = spawn.host.native;
    const at = spawn.state(behavior);
    const hash = c.sage_hash_value(0n, behavior.stateAt, at);
    const { behaviors } = copiesOf(spawn);
    const seen = behaviors.get(behavior);
    if (seen?.hash === hash) return seen.value;
    const value = codecOf(whole(behavior.state)).read(memory, at);
    behaviors.set(behavior, { hash, value });
    return value;
}

function copyOfAll(spawn: Spawn): unknown {
    const { behaviors, own } = spawn.owner;
    const parts = behaviors.map((each) => copyOf(spawn, each));
    const kept = copiesOf(spawn);
    if (kept.all?.parts.every((part, i) => Object.is(part, parts[i]))) return kept.all.value;
    const entries = behaviors.flatMap((each, i): [string, unknown][] =>
        each === own ? Object.entries(parts[i] ?? {}) : [[each.name, parts[i]]],
    );
    kept.all = { parts, value: Object.freeze(Object.fromEntries(entries)) };
    return kept.all.value;
}

/** By its name or its class. */
function findBehavior(spawn: Spawn, which: unknown): Behavior | undefined {
    const { behaviors } = spawn.owner;
    if (typeof which === 'string') return behaviors.find((each) => each.name === which);
    if (typeof which === 'function' && '$column' in which)
        return behaviors[(which as unknown as BehaviorFinder).$column(spawn)];
    throw new SageError('invalid', `a behavior is named by a string or its class, not by ${show(which)}`);
}

function requireBehavior(spawn: Spawn, which: unknown): Behavior {
    const { name, behaviors } = spawn.owner;
    const wanted = typeof which === 'function' ? which.name : String(which);
    return findBehavior(spawn, which) ?? named(behaviors, wanted, `class "${name}" has no behavior`);
}

/** What the entities of C and TypeScript classes have in common. The interfaces in api/ type it. */
export abstract class BaseEntity extends Handle {
    declare readonly $spawn: Spawn;

    get entityID(): number {
        return this.$spawn.id;
    }

    get className(): string {
        return this.$spawn.owner.name;
    }

    get chosenID(): string | null {
        return this.$spawn.chosenID;
    }

    get alive(): boolean {
        return this.$spawn.alive;
    }

    get tags(): string[] {
        const spawn = this.$spawn;
        if (!spawn.exists) return [];
        const { c, memory } = spawn.host.native;
        const tags = memory.scope(() => collect((index) => c.sage_entity_tag_at(spawn.self(), index)));
        return tags.map((tag) => memory.string(tag));
    }

    is(className: string): boolean {
        return this.$spawn.owner.name === className;
    }

    get(which?: unknown): unknown {
        const spawn = this.$spawn;
        if (which === undefined) return spawn.exists ? copyOfAll(spawn) : undefined;
        const behavior = findBehavior(spawn, which);
        if (!behavior || !spawn.exists) return undefined;
        if (typeof which === 'string') return copyOf(spawn, behavior);
        return (which as BehaviorFinder).$object(spawn, spawn.owner.behaviors.indexOf(behavior));
    }

    set(state: object): void {
        const spawn = this.$spawn;
        const { native } = spawn.host;
        spawn.change((self) =>
            native.c.sage_entity_set(self, makeOverrides(native, spawn.owner, state ?? null)),
        );
    }

    call(name: string, value?: unknown): unknown {
        const spawn = this.$spawn;
        const { c, memory } = spawn.host.native;
        const operations = spawn.owner.behaviors.flatMap((behavior) => behavior.operations);
        const operation = named(operations, name, `class "${spawn.owner.name}" has no operation`);
        return memory.scope(() => {
            const argument = memory.temporary(operation.arguments.size);
            const result = memory.temporary(operation.result.size);
            writeValue(
                memory,
                codecOf(whole(operation.arguments)),
                argument,
                value,
                `the argument of ${name}`,
            );
            spawn.change((self) => c.sage_entity_call(self, operation.at, argument, result));
            return codecOf(whole(operation.result)).read(spawn.host.withEntities, result);
        });
    }

    setEnabled(which: unknown, enabled: boolean): void {
        const spawn = this.$spawn;
        const { at } = requireBehavior(spawn, which);
        if (typeof enabled !== 'boolean')
            throw new SageError('invalid', `setEnabled takes true or false, not ${show(enabled)}`);
        spawn.change((self) => spawn.host.native.c.sage_entity_set_enabled(self, at, enabled));
    }

    isEnabled(which: unknown): boolean {
        const spawn = this.$spawn;
        const behavior = findBehavior(spawn, which);
        if (!behavior || !spawn.exists) return false;
        const { c, memory } = spawn.host.native;
        return memory.scope(() => c.sage_entity_is_enabled(spawn.self(), behavior.at)) !== 0;
    }

    hasTag(tag: string): boolean {
        const spawn = this.$spawn;
        if (!spawn.exists) return false;
        const { c, memory } = spawn.host.native;
        return memory.scope(() => c.sage_entity_has_tag(spawn.self(), memory.text(tag ?? 0, 'a tag'))) !== 0;
    }

    addTag(tag: string): void {
        const { native } = this.$spawn.host;
        this.$spawn.change((self) => native.c.sage_entity_add_tag(self, native.text(tag)));
    }

    removeTag(tag: string): void {
        const { native } = this.$spawn.host;
        this.$spawn.change((self) => native.c.sage_entity_remove_tag(self, native.text(tag)));
    }

    despawn(): void {
        const spawn = this.$spawn;
        if (spawn.alive) spawn.change((self) => spawn.host.native.c.sage_entity_despawn(self));
    }
}
strict(BaseEntity);

/** An entity of a C class. */
export class EntityHandle extends BaseEntity {
    constructor(spawn: Spawn) {
        super();
        Object.defineProperty(this, '$spawn', { value: spawn });
    }

    get id(): number {
        return this.$spawn.id;
    }

    get state(): unknown {
        return this.get();
    }
}
