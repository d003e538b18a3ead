// With both packages installed there are two copies of the core, since the runtime carries its own.
import * as core from '@sage-c/core';
import * as runtime from '@sage-c/runtime';

declare module '@sage-c/core' {
    interface EventMap {
        'bell:core': { by: number };
    }
}
declare module '@sage-c/runtime' {
    interface EventMap {
        'bell:runtime': number;
    }
}

class Ears extends core.Behavior {
    static events = ['bell:*'];
    heard = core.field.i32();
    onEvent(event: core.GameEvent<'bell:core' | 'bell:runtime'>): void {
        this.heard += event.type === 'bell:core' ? event.payload.by : event.payload;
    }
}
class Bell extends runtime.Behavior {
    update(): void {
        this.entity.emit('bell:core', { by: 1 });
        this.entity.emit('bell:runtime', 10);
    }
}
class Listener extends runtime.GameEntity {
    ears = core.behavior(Ears);
}
class Tower extends core.GameEntity {
    bell = runtime.behavior(Bell);
}

const classes = { Listener, Tower };
const engine = await runtime.createGameEngine(null, classes, { manual: true });
const heard = [engine.simulation, new core.GameSimulationManager(classes)].map((simulation) => {
    const { ears } = simulation.spawn(Listener, 'listener');
    simulation.spawn(Tower);
    simulation.step();
    simulation.bus.drain();
    try {
        simulation.spawn(Listener, 'listener');
    } catch (error) {
        if (error instanceof core.SageError && error instanceof runtime.SageError) return ears.heard;
    }
    throw new Error('a refusal is not a SageError to both packages');
});
if (heard.join() !== '11,11') throw new Error(`they heard ${heard.join()}`);
console.log(`outcome ${heard.join()}`);
engine.dispose();
