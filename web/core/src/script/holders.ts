// The objects that stand for a behavior of one entity, or for an entity of a TypeScript class. Each has the
// game's class for a prototype, but no constructor of the game's runs: its fields are in the engine's memory.
import { refuseExtra } from '../arguments.js';
import { SageError } from '../errors.js';
import type { Behavior, Class } from '../native/schema.js';
import type { Spawn } from '../sim/spawns.js';
import { rootProperty, type Parent, type Storage } from './views.js';

export type AnyClass = abstract new () => object;
type Method = (this: Holder, argument: unknown) => unknown;

export type Holder = Storage & Parent;
type HolderClass = new (spawn: Spawn, behavior: Behavior | undefined) => Holder;

/** What a state machine's behavior starts with. Only a transition changes them. */
export const MACHINE_FIELDS = ['state', 'previous', 'ticks', 'leaving'];
const INSPECT = Symbol.for('nodejs.util.inspect.custom');

function makeClass(base: object, properties: PropertyDescriptorMap): HolderClass {
    function Holder(
        this: { -readonly [Key in keyof Holder]: Holder[Key] },
        spawn: Spawn,
        behavior: Behavior,
    ): void {
        this.$at = 0;
        this.$memory = spawn.host.native.memory;
        this.$spawn = spawn;
        this.$behavior = behavior;
        this.$children = undefined;
        // A property added later would be in no snapshot.
        Object.preventExtensions(this);
    }
    const names = Object.keys(properties).filter((name) => properties[name]!.enumerable);
    function plain(this: Holder & Record<string, unknown>): unknown {
        if (!this.$spawn.exists) return { alive: false };
        const valueOf = (name: string): unknown =>
            (this[name] as { entityID?: number } | undefined)?.entityID ?? this[name];
        return Object.fromEntries(names.map((name) => [name, valueOf(name)]));
    }
    Holder.prototype = Object.create(base, {
        ...(!('toJSON' in base) && { toJSON: { value: plain } }),
        [INSPECT]: { value: plain },
        ...properties,
    }) as object;
    return Holder as unknown as HolderClass;
}

/** From outside the simulation it goes through the engine, which records it and lets it write state. */
function operationProperty(name: string, method: Method): PropertyDescriptor {
    function call(this: Holder, ...given: unknown[]): unknown {
        refuseExtra(name, 1, given);
        return this.$spawn.host.running
            ? method.call(this, given[0])
            : this.$spawn.entity.call(name, given[0]);
    }
    return { value: call };
}

function stateProperties(base: object, behavior: Behavior | undefined, label: string): PropertyDescriptorMap {
    const properties: PropertyDescriptorMap = {};
    const isMachine = behavior?.type && 'go' in base && '$machine' in behavior.type;
    behavior?.state.fields.forEach((field, index) => {
        // One of the engine's behaviors may have a call of the same name.
        if (!behavior.type && field.name in base) return;
        const property = (properties[field.name] = rootProperty(field, index, `${label}.${field.name}`));
        if (!isMachine || !MACHINE_FIELDS.includes(field.name)) return;
        property.set = (): never => {
            throw new SageError(
                'refused',
                `${label}.${field.name} is changed only by a transition: call go(state)`,
            );
        };
    });
    for (const { name } of behavior?.type ? behavior.operations : [])
        properties[name] = operationProperty(name, (base as Record<string, Method>)[name]!);
    return properties;
}

const ENTITY: PropertyDescriptor = {
    get(this: Holder): unknown {
        return this.$spawn.entity;
    },
};

// By the game's class and not by simulation, so that its methods see one shape of object however many there are.
const behaviorClasses = new WeakMap<object, HolderClass>();
const entityClasses = new WeakMap<object, HolderClass>();

/** `type` is for one of the engine's behaviors, which the schema knows no class for. */
export function holderOf(spawn: Spawn, column: number, type?: AnyClass): Holder {
    const known = spawn.holders[column];
    if (known) return known as Holder;
    const behavior = spawn.owner.behaviors[column]!;
    if (behavior === spawn.owner.own) return spawn.entity as unknown as Holder;
    const declared = behavior.type ?? type;
    let Made = behaviorClasses.get(declared ?? behavior);
    if (!Made) {
        const base = (declared?.prototype as object | undefined) ?? Object.prototype;
        Made = makeClass(base, {
            ...stateProperties(base, behavior, behavior.type?.name ?? behavior.name),
            entity: ENTITY,
        });
        behaviorClasses.set(declared ?? behavior, Made);
    }
    return (spawn.holders[column] = new Made(spawn, behavior));
}

/** Returns what makes the objects of a TypeScript class. `parts` has each behavior's class, if it has one. */
export function entityMaker(
    type: AnyClass,
    owner: Class,
    parts: readonly (AnyClass | undefined)[],
): Class['create'] {
    let Made = entityClasses.get(type);
    if (!Made) {
        const base = type.prototype as object;
        const properties = stateProperties(base, owner.own, type.name);
        owner.behaviors.forEach((behavior, column) => {
            if (behavior === owner.own) return;
            const part = parts[column];
            function get(this: Holder): unknown {
                return this.$spawn.holders[column] ?? holderOf(this.$spawn, column, part);
            }
            properties[behavior.name] = { enumerable: true, get };
        });
        entityClasses.set(type, (Made = makeClass(base, properties)));
    }
    const Entity = Made;
    return (spawn) => new Entity(spawn, owner.own) as never;
}
