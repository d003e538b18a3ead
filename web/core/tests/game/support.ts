import { GameSimulationManager, type ClassTable, type SageError, type SimulationOptions } from '@sage-c/core';

export function simulate<const Classes extends ClassTable>(
    classes: Classes,
    options: SimulationOptions = {},
) {
    return new GameSimulationManager(classes, options);
}

export function thrownBy<T = SageError>(run: () => unknown): T {
    try {
        run();
    } catch (error) {
        return error as T;
    }
    throw new Error('nothing was thrown');
}

/** What failed in a step or a drain. */
export function failuresOf(run: () => unknown): SageError[] {
    return thrownBy<AggregateError>(run).errors as SageError[];
}
