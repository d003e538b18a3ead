import type { DebugPanel, GameEngine } from '@sage-c/runtime';
import { onBeforeUnmount, onMounted } from 'vue';

/** The keys that the desktop's debug tools have. */
export const PANEL_KEYS: Readonly<Record<string, DebugPanel>> = {
    Backquote: 'console',
    F1: 'stats',
    F2: 'inspector',
    F3: 'events',
    F4: 'timeline',
};

export function isTyping({ target }: KeyboardEvent): boolean {
    if (!(target instanceof HTMLElement)) return false;
    return (
        target.isContentEditable ||
        target.matches('textarea, select, input:not([type=range], [type=checkbox])')
    );
}

/** Offers `take` each key that is meant for this engine. One that it takes reaches neither the game nor the browser. */
export function useInspectorKeys(engine: GameEngine, take: (event: KeyboardEvent) => boolean): void {
    function onKeydown(event: KeyboardEvent): void {
        if (engine.disposed || engine.input.capturing || event.isComposing || event.defaultPrevented) return;
        if (event.metaKey || event.ctrlKey || event.altKey) return;
        const game = event.target instanceof Element ? event.target.closest('.sage-canvas') : null;
        if (game && !game.contains(engine.display?.canvas ?? game)) return;
        if (take(event)) event.preventDefault();
    }
    onMounted(() => addEventListener('keydown', onKeydown, true));
    onBeforeUnmount(() => removeEventListener('keydown', onKeydown, true));
}
