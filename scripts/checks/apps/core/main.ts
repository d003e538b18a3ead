// On the core alone: runs a second simulation ahead as a prediction, rolls it back, and compares.
import { behavior, Behavior, GameEntity, GameSimulationManager, type GameEvent } from '@sage-c/core';

declare module '@sage-c/core' {
    interface EventMap {
        'ship:thrust': { force: number };
    }
}

class Engine extends Behavior {
    static events = ['ship:thrust'];
    speed = 0;
    x = 0;
    onEvent({ payload }: GameEvent<'ship:thrust'>): void {
        this.speed += payload.force;
    }
    update(dt: number): void {
        this.x += (this.speed + Math.sin(this.x) + Math.random()) * dt;
    }
}

class Ship extends GameEntity {
    engine = behavior(Engine);
}

function run(simulation: GameSimulationManager<{ Ship: typeof Ship }>, force: number): string {
    simulation.bus.emit('ship:thrust', { force });
    for (let i = 0; i < 30; i++) simulation.step();
    return simulation.hash;
}

const server = new GameSimulationManager({ Ship }, { seed: 1 });
const prediction = new GameSimulationManager({ Ship }, { seed: 2 });
server.spawn('Ship', 'ship');
const agreed = server.snapshot();
prediction.restore(agreed);
const guessed = run(prediction, 1);
const actual = run(server, 2);
prediction.restore(agreed);
if (guessed === actual || run(prediction, 2) !== actual) throw new Error('the prediction does not match');
console.log(`outcome ${actual}`);
