// A page with no Vue and no level, which spawns its world itself. The check edits counter.ts while it runs.
import { createGameEngine } from '@sage-c/runtime';
import { Counter } from './counter';

const engine = await createGameEngine(null, { Counter });
const counter = engine.simulation.spawn('Counter', 'counter');
engine.simulation.spawn('Counter');
engine.registerFrameCallback(() => {
    document.body.dataset.world = `${engine.simulation.query().length} ${JSON.stringify(counter.get())}`;
});
addEventListener('click', () => engine.bus.emit('counter:add', 5));
engine.start();
