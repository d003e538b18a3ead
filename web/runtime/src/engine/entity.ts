import type { Entity } from '../api/entities.js';
import { SageError } from '../errors.js';
import type { Pointer, Records } from '../native/bindings.js';
import { collect } from '../native/memory.js';
import type { Native } from '../native/native.js';
import { named, type Behavior, type Class } from '../native/schema.js';
import { whole } from '../native/types.js';
import { leavesOf, readValue, writeLeaf, writeValue } from '../native/values.js';
import { Handle, type Core } from './core.js';

/** A temporary list of `sage_override`, one for each number, flag or string that `state` gives. */
export function makeOverrides(native: Native, owner: Class, state: object): Pointer {
    const overrides = Object.entries(state).flatMap(([name, patch]) => {
        const behavior = named(owner.behaviors, name, `class "${owner.name}" has no behavior`);
        return Array.from(leavesOf(whole(behavior.state), patch, name, true), (leaf) => {
            const value = native.memory.temporary(leaf.field.size);
            writeLeaf(native.memory, leaf, value);
            return { value, size: leaf.field.size, offset: leaf.offset, behavior: behavior.at };
        });
    });
    const size = native.sizeOf('sage_override');
    const list = native.memory.temporary(size * (overrides.length + 1));
    overrides.forEach((override, i) => native.write('sage_override', list + i * size, override));
    return list;
}

// The generated declarations type what goes in and out, so `never` here stands for any class's types.
export class EntityHandle extends Handle implements Entity {
    readonly #core: Core;
    readonly #ref: Records['sage_ref'];
    readonly #class: Class;
    readonly #seen = new Map<Behavior, { hash: bigint; value: unknown }>();
    #state: Readonly<Record<string, unknown>> | undefined;

    constructor(
        core: Core,
        ref: Records['sage_ref'],
        owner: Class,
        readonly chosenID: string | null,
    ) {
        super();
        this.#core = core;
        this.#ref = ref;
        this.#class = owner;
    }

    get id(): number {
        return this.#ref.id;
    }

    get className(): string {
        return this.#class.name;
    }

    get alive(): boolean {
        return this.#ifAlive(() => true) ?? false;
    }

    get tags(): string[] {
        const { native } = this.#core;
        const tags = this.#ifAlive((self) => collect((index) => native.c.sage_entity_tag_at(self(), index)));
        return (tags ?? []).map((tag) => native.memory.string(tag));
    }

    get state(): never {
        return this.#ifAlive((self) => {
            const entries = this.#class.behaviors.map(
                (each) => [each.name, this.#read(self(), each)] as const,
            );
            const last = this.#state;
            if (last && entries.every(([name, value]) => Object.is(last[name], value))) return last;
            return (this.#state = Object.freeze(Object.fromEntries(entries)));
        }) as never;
    }

    is(className: string): this is never {
        return this.#class.name === className;
    }

    get(name: string): never {
        const behavior = this.#class.behaviors.find((each) => each.name === name);
        return (behavior && this.#ifAlive((self) => this.#read(self(), behavior))) as never;
    }

    set(state: object): void {
        const { native } = this.#core;
        this.#change((self) => native.c.sage_entity_set(self, makeOverrides(native, this.#class, state)));
    }

    call(name: string, ...[value]: unknown[]): never {
        const { c, memory } = this.#core.native;
        const operations = this.#class.behaviors.flatMap((behavior) => behavior.operations);
        const operation = named(operations, name, `class "${this.className}" has no operation`);
        return memory.scope(() => {
            const argument = memory.temporary(operation.arguments.size);
            const result = memory.temporary(operation.result.size);
            writeValue(memory, whole(operation.arguments), argument, value, `the argument of ${name}`);
            this.#change((self) => c.sage_entity_call(self, operation.at, argument, result));
            return readValue(memory, whole(operation.result), result) as never;
        });
    }

    setEnabled(name: string, enabled: boolean): void {
        const { c } = this.#core.native;
        const { at } = named(this.#class.behaviors, name, `class "${this.className}" has no behavior`);
        this.#change((self) => c.sage_entity_set_enabled(self, at, enabled));
    }

    isEnabled(name: string): boolean {
        const { c } = this.#core.native;
        const behavior = this.#class.behaviors.find((each) => each.name === name);
        return Boolean(behavior && this.#ifAlive((self) => c.sage_entity_is_enabled(self(), behavior.at)));
    }

    addTag(tag: string): void {
        const { native } = this.#core;
        this.#change((self) => native.c.sage_entity_add_tag(self, native.text(tag)));
    }

    removeTag(tag: string): void {
        const { native } = this.#core;
        this.#change((self) => native.c.sage_entity_remove_tag(self, native.text(tag)));
    }

    despawn(): void {
        if (this.alive) this.#change((self) => this.#core.native.c.sage_entity_despawn(self));
    }

    /** `self` makes a `sage_entity` for one call, since C may overwrite an argument's copy. */
    #ifAlive<T>(use: (self: () => Pointer) => T): T | undefined {
        const { native, sim } = this.#core;
        if (!sim) return undefined;
        return native.scope(() => {
            const entity = native.result('sage_entity', (result) =>
                native.c.sage_sim_resolve(result, sim, native.make('sage_ref', this.#ref)),
            );
            return entity.id ? use(() => native.make('sage_entity', entity)) : undefined;
        });
    }

    #change(call: (self: Pointer) => number): void {
        const status = this.#ifAlive((self) => call(self()));
        if (status) throw this.#core.simError();
        if (status === undefined) {
            throw new SageError(
                'not_found',
                `${this.chosenID ?? `${this.className}#${this.id}`} no longer exists`,
            );
        }
    }

    #read(self: Pointer, behavior: Behavior): unknown {
        if (!behavior.state.size) return undefined;
        const { c, memory } = this.#core.native;
        const at = c.sage_entity_get(self, behavior.at);
        const hash = c.sage_hash_value(0n, behavior.stateAt, at);
        const seen = this.#seen.get(behavior);
        if (seen?.hash === hash) return seen.value;
        const value = readValue(memory, whole(behavior.state), at);
        this.#seen.set(behavior, { hash, value });
        return value;
    }
}
