import { SageError, type GameEngine } from '@sage-c/runtime';
import { inject, provide, type InjectionKey } from 'vue';

/** For `app.provide`, to give a whole app an engine that you made yourself. */
export const sageKey: InjectionKey<GameEngine> = Symbol('sage');

/** Gives a component's descendants an engine that you made, and must dispose of, yourself. */
export function provideSage(engine: GameEngine): void {
    provide(sageKey, engine);
}

/** The engine of the nearest `<SageCanvas>`. It is the same for the component's whole life. Throws without one. */
export function useSage(): GameEngine {
    const engine = inject(sageKey, null);
    if (engine) return engine;
    throw new SageError(
        'refused',
        "No SAGE engine here: call this in the setup of a component in <SageCanvas>'s default slot, or under provideSage()",
    );
}
