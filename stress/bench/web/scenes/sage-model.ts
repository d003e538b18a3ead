import game from '@games/bench_pile';
import { MODEL, type CreateSubject } from '../src/work.js';
import { startLevel, subjectOf } from './sage.js';

export const model: CreateSubject = async (canvas) => {
    const engine = await startLevel(canvas, game, MODEL, { assets: '/' });
    engine.simulation.spawn('Box', { state: { node: { position: { x: 2 }, mesh: 'box' } } });
    return subjectOf(engine);
};
