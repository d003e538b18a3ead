import { Bus, SimulationHandle, type Pointer } from '@sage-c/core/internal';
import { engineContext } from '../script/context.js';
import type { Core } from './core.js';

/** Whichever simulation is bound to the engine. */
export class EngineSimulation extends SimulationHandle {
    readonly bus: Bus;

    constructor(core: Core, bus: Pointer = core.bus) {
        super(core);
        this.bus = new Bus(core, bus);
        Object.assign(this, engineContext(core));
    }
}
