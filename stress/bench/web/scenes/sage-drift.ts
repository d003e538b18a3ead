import game from '@games/bench_drift';
import { drifter, type CreateSubject } from '../src/work.js';
import { startLevel, subjectOf } from './sage.js';

export const drift: CreateSubject = async (canvas, n) => {
    const engine = await startLevel(canvas, game, 'field');
    for (let i = 0; i < n; i++) {
        const { position, velocity, spin } = drifter(i, n);
        engine.simulation.spawn('Drifter', {
            state: { node: { position, mesh: 'box' }, drift: { velocity, spin } },
        });
    }
    return subjectOf(engine);
};
