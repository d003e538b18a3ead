import type { GameEngine } from '@sage-c/runtime';
import { useSageState } from '@sage-c/vue';
import { computed, type ComputedRef } from 'vue';

/** Whether the player is playing, has lost or has won. Undefined before the first level. */
export function useFate(): ComputedRef<'PLAYING' | 'LOST' | 'WON' | undefined> {
    const fate = useSageState('player', 'fate');
    return computed(() => fate.value?.state);
}

/** Starts the level again, or after a win the whole game: see src/restart.c. */
export function restart({ bus }: GameEngine): void {
    bus.emit('action:restart', { x: 0, y: 0, down: false, player: 0 }, { targetID: 'restart' });
}
