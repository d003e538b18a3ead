// The binding keeps a wrapper for every address that it has handed out, also once Jolt has freed what was there.
import type { JoltModule } from './memory.js';

type Cache = Record<string, unknown>;

const STEPS_BETWEEN_SWEEPS = 1024;

/** Empties those caches now and then. A wrapper is only an address, so one that we still hold stays good. */
export class Wrappers {
    private readonly caches: Cache[];
    private steps = 0;

    constructor(jolt: JoltModule) {
        // The package exports this, though its declarations do not.
        const { getCache } = jolt as unknown as { getCache: (type: unknown) => Cache | undefined };
        // Jolt finds our callbacks through the caches of the classes whose names end in JS.
        this.caches = Object.entries(jolt)
            .filter(([name, type]) => typeof type === 'function' && !name.endsWith('JS'))
            .flatMap<Cache>(([, type]) => getCache(type) ?? []);
    }

    countStep(): void {
        if (++this.steps % STEPS_BETWEEN_SWEEPS === 0) this.sweep();
    }

    sweep(): void {
        for (const cache of this.caches) for (const address in cache) delete cache[address];
    }
}
