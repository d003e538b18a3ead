import type { GameEngine } from '@sage-c/runtime';
import { computed, onScopeDispose, shallowRef, watchEffect, type ComputedRef } from 'vue';
import { useSage } from './context.js';

/** A read-only ref that follows the game. */
export type Live<Value> = ComputedRef<Value>;

function isData(value: unknown): value is Record<string, unknown> {
    if (typeof value !== 'object' || value === null) return false;
    return Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
}

/** Arrays and plain objects compare by content. Anything else, such as an entity, compares by identity. */
export function isSame(a: unknown, b: unknown): boolean {
    if (Object.is(a, b)) return true;
    if (Array.isArray(a) && Array.isArray(b))
        return a.length === b.length && a.every((item, index) => isSame(item, b[index]));
    if (!isData(a) || !isData(b) || Array.isArray(a) !== Array.isArray(b)) return false;
    const keys = Object.keys(a);
    return keys.length === Object.keys(b).length && keys.every((key) => key in b && isSame(a[key], b[key]));
}

/** `useSageValue` for the current effect scope, where there may be no component to inject from. */
export function follow<Value>(engine: GameEngine, read: (engine: GameEngine) => Value): Live<Value> {
    let latest = read(engine);
    const value = shallowRef(latest);

    function refresh(): void {
        if (engine.disposed) return;
        const next = read(engine);
        if (!isSame(latest, next)) value.value = latest = next;
    }
    watchEffect(refresh);
    onScopeDispose(engine.registerFrameCallback(refresh));
    return computed(() => value.value as Value);
}

/**
 * Anything that can be read from the engine, as a ref. `read` runs after each frame's steps, and when a ref that
 * it uses changes. The value is replaced only when its content differs.
 */
export function useSageValue<Value>(read: (engine: GameEngine) => Value): Live<Value> {
    return follow(useSage(), read);
}
