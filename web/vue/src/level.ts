import { useSage } from './context.js';
import { useSageValue, type Live } from './value.js';

/** What `useSageLevel` gives. The calls are those of `Levels`. */
export interface SageLevel {
    readonly current: Live<string | null>;
    readonly loading: Live<boolean>;
    /** From 0 to 1, and 1 when nothing is loading. */
    readonly progress: Live<number>;
    /** Why the latest level failed, until another starts to load. */
    readonly error: Live<Error | null>;
    readonly load: (name: string) => Promise<void>;
    readonly activate: (name: string) => Promise<void>;
    readonly change: (name: string, spawnPoint?: string) => Promise<void>;
}

/** The current level and any load under way, whether the game or the page asked for it. */
export function useSageLevel(): SageLevel {
    const { levels } = useSage();
    return {
        current: useSageValue(() => levels.current),
        loading: useSageValue(() => levels.loading),
        progress: useSageValue(() => levels.progress),
        error: useSageValue(() => levels.error),
        load: (name) => levels.load(name),
        activate: (name) => levels.activate(name),
        change: (name, spawnPoint) => levels.change(name, spawnPoint),
    };
}
