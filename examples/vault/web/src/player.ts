import { useSageState } from '@sage-c/vue';
import { computed, type ComputedRef } from 'vue';

/** Whether the player is playing, has lost or has won. Undefined before the first level. */
export function useFate(): ComputedRef<'PLAYING' | 'LOST' | 'WON' | undefined> {
    const fate = useSageState('player', 'fate');
    return computed(() => fate.value?.state);
}
