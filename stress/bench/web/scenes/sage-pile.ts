import game from '@games/bench_pile';
import { piece, type CreateSubject } from '../src/work.js';
import { startLevel, subjectOf } from './sage.js';

export const pile: CreateSubject = async (_canvas, n) => {
    const engine = await startLevel(null, game, 'floor');
    for (let i = 0; i < n; i++) {
        const { ball, position } = piece(i);
        engine.simulation.spawn(ball ? 'Ball' : 'Box', { state: { node: { position } } });
    }
    return subjectOf(engine);
};
