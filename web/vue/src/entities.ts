import type { BehaviorMap, BehaviorName, Entity, EntityID, Query, StateOf } from '@sage-c/runtime';
import { toValue, type MaybeRefOrGetter } from 'vue';
import { useSageValue, type Live } from './value.js';

/** A chosen id is looked up anew each frame, so it follows an entity into the next level. */
export type EntitySource<Class extends string = string> = MaybeRefOrGetter<
    Entity<Class> | EntityID | string | null | undefined
>;

/** Every behavior's state, or `undefined` while the entity does not exist. */
export function useSageState<Class extends string = string>(
    entity: EntitySource<Class>,
): Live<StateOf<Class> | undefined>;
/** One behavior's state, or `undefined` while the entity does not exist or lacks the behavior. */
export function useSageState<Class extends string, Name extends keyof StateOf<Class> & BehaviorName>(
    entity: EntitySource<Class>,
    behavior: Name,
): Live<BehaviorMap[Name] | undefined>;
export function useSageState(source: EntitySource, behavior?: string): Live<unknown> {
    return useSageValue(({ simulation }) => {
        const given = toValue(source);
        const isID = typeof given === 'string' || typeof given === 'number';
        const entity = isID ? simulation.getEntity(given) : given;
        return behavior === undefined ? entity?.get() : entity?.get(behavior as BehaviorName);
    });
}

/** The entities that match, in insertion order. The list is replaced only when its members change. */
export function useSageEntities<Class extends string = string>(
    query: MaybeRefOrGetter<Query<Class>> = {},
): Live<readonly Entity<Class>[]> {
    return useSageValue(({ simulation }) => simulation.query(toValue(query)));
}
