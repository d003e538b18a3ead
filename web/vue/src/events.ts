import type { EventsMatching, EventSubscription } from '@sage-c/runtime';
import { onScopeDispose, toValue, watch, type MaybeRefOrGetter } from 'vue';
import { useSage } from './context.js';

/** Hears an event type or a `prefix:*` pattern until the scope ends, or the returned function is called. */
export function useSageEvent<S extends EventSubscription>(
    subscription: MaybeRefOrGetter<S>,
    callback: (event: EventsMatching<S>) => void,
): () => void {
    const { bus } = useSage();
    const current = (): S => toValue(subscription);
    let unsubscribe = bus.on(current(), callback);
    const stopWatching = watch(
        current,
        (next) => {
            unsubscribe();
            unsubscribe = bus.on(next, callback);
        },
        { flush: 'sync' },
    );

    function stop(): void {
        stopWatching();
        unsubscribe();
    }
    onScopeDispose(stop);
    return stop;
}
