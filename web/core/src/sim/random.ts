import type { Random } from '../api/simulation.js';
import type { Vec3 } from '../api/values.js';
import { strict } from '../arguments.js';
import { SageError, show } from '../errors.js';
import { Handle } from './handle.js';
import type { Host } from './host.js';

export class SeededRandom extends Handle implements Random {
    readonly #host: Host;

    constructor(host: Host) {
        super();
        this.#host = host;
    }

    float(low?: number, high?: number): number {
        const host = this.#host;
        const unit = (host.native.c.sage_random_u32(host.requireSim()) >>> 0) / 2 ** 32;
        if (low === undefined && high === undefined) return unit;
        if (!Number.isFinite(low) || !Number.isFinite(high))
            throw new SageError(
                'invalid',
                `random.float takes two numbers or none, not ${show(low)} and ${show(high)}`,
            );
        return low! + (high! - low!) * unit;
    }

    int(low: number, high: number): number {
        if (low !== (low | 0) || high !== (high | 0) || high < low)
            throw new SageError(
                'invalid',
                `random.int takes two 32-bit whole numbers, the lower first, not ${show(low)} and ${show(high)}`,
            );
        return this.#host.native.c.sage_random_int(this.#host.requireSim(), low, high);
    }

    direction(): Vec3 {
        const { native } = this.#host;
        return native.result('sage_vec3', (at) =>
            native.c.sage_random_direction(at, this.#host.requireSim()),
        );
    }
}
strict(SeededRandom);
