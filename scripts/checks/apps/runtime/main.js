// On the runtime alone, with no build step: drops one crate onto another.
import { behavior, BodyBehavior, createGameEngine, NodeEntity } from '@sage-c/runtime';

class Crate extends NodeEntity {
    body = behavior(BodyBehavior);
}

const engine = await createGameEngine(null, { Crate }, { manual: true, seed: 1 });
engine.simulation.spawn('Crate', null, { body: { motion: 'static' } });
const { node } = engine.simulation.spawn('Crate', null, { node: { position: { y: 3 } } });
for (let i = 0; i < 120; i++) engine.simulation.step();
if (Math.abs(node.position.y - 1) > 0.05) throw new Error(`the crate is at ${node.position.y}`);
console.log(`outcome ${engine.simulation.hash}`);
engine.dispose();
