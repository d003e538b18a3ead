import type {
    BehaviorMap,
    BehaviorName,
    BehaviorType,
    Entity,
    EntityID,
    EntityQuery,
    EntityType,
    GameEntity,
    Query,
    StateCopy,
    StateOf,
} from '@sage-c/runtime';
import { toValue, type MaybeRefOrGetter } from 'vue';
import { useSageValue, type Live } from './value.js';

/** A chosen id is looked up anew each frame, so it follows an entity into the next level. */
export type EntitySource<Class extends string = string> = MaybeRefOrGetter<
    Entity<Class> | GameEntity | EntityID | string | null | undefined
>;

const isEntityClass = (value: unknown): value is EntityType =>
    typeof value === 'function' && '$entity' in value;

/** Every field and behavior of an entity of a TypeScript class, or `undefined` while it does not exist. */
export function useSageState<Made extends GameEntity>(
    entity: MaybeRefOrGetter<Made | null | undefined>,
): Live<StateCopy<Made> | undefined>;
/** Every behavior's state, or `undefined` while the entity does not exist. */
export function useSageState<Class extends string = string>(
    entity: EntitySource<Class>,
): Live<StateOf<Class> | undefined>;
/** One behavior's state, or `undefined` while the entity does not exist or lacks the behavior. */
export function useSageState<Class extends string, Name extends keyof StateOf<Class> & BehaviorName>(
    entity: EntitySource<Class>,
    behavior: Name,
): Live<BehaviorMap[Name] | undefined>;
/** The state of a behavior's class or an entity's, or `undefined` while the entity does not exist, lacks it or is of another. */
export function useSageState<Holder extends object>(
    entity: EntitySource,
    type: BehaviorType<Holder>,
): Live<StateCopy<Holder> | undefined>;
export function useSageState(source: EntitySource, part?: string | BehaviorType): Live<unknown> {
    return useSageValue(({ simulation }) => {
        const given = toValue(source);
        const isID = typeof given === 'string' || typeof given === 'number';
        const entity = (isID ? simulation.getEntity(given) : given) as GameEntity | null | undefined;
        if (typeof part !== 'function') return entity?.get(part);
        if (isEntityClass(part)) return entity instanceof part ? entity.get() : undefined;
        // The live behavior knows the name that the entity's class gave it.
        const attached = entity?.get(part) as { $behavior: { name: string } } | undefined;
        return attached && (entity?.get(attached.$behavior.name) ?? {});
    });
}

/** The entities of a TypeScript class that match, in insertion order. The list is replaced only when its members change. */
export function useSageEntities<Made extends GameEntity>(
    type: EntityType<Made>,
    query?: MaybeRefOrGetter<Omit<EntityQuery, 'className'>>,
): Live<readonly Made[]>;
/** The same for any class. */
export function useSageEntities<Class extends string = string>(
    query?: MaybeRefOrGetter<Query<Class>>,
): Live<readonly Entity<Class>[]>;
export function useSageEntities(
    first: EntityType | MaybeRefOrGetter<Query> = {},
    rest: MaybeRefOrGetter<object> = {},
): Live<readonly unknown[]> {
    return useSageValue(({ simulation }) => {
        if (!isEntityClass(first)) return simulation.query(toValue(first));
        const all = simulation.getEntitiesByClass(first);
        const query = toValue(rest);
        if (!all[0] || !Object.keys(query).length) return all;
        return simulation.query({ ...query, className: all[0].className } as Query);
    });
}
