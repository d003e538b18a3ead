import { SageError, type ClassTable, type GameEngine, type GameSimulationManager } from '@sage-c/runtime';
import { inject, provide, type InjectionKey } from 'vue';

/** For `app.provide`, to give a whole app an engine that you made yourself. */
export const sageKey: InjectionKey<GameEngine> = Symbol('sage');

/** Gives a component's descendants an engine that you made, and must dispose of, yourself. */
export function provideSage(engine: GameEngine<unknown>): void {
    provide(sageKey, engine as GameEngine);
}

/** The engine of the nearest `<SageCanvas>`. It is the same for the component's whole life. Throws without one. */
export function useSage(): GameEngine;
/** The same, typed by a game's entity classes, as in `useSage<typeof classes>()`. */
export function useSage<Classes extends ClassTable>(): GameEngine<GameSimulationManager<Classes>>;
export function useSage(): GameEngine<unknown> {
    const engine = inject(sageKey, null);
    if (engine) return engine;
    throw new SageError(
        'refused',
        "No SAGE engine here: call this in the setup of a component in <SageCanvas>'s default slot, or under provideSage()",
    );
}
