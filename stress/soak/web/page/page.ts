// Plays as ../../main.c does, and also uses the handles, listeners and snapshots that a page would.
import game from '@games/soak';
import { createGameEngine } from '@sage-c/runtime';
import type { Phase, Sample } from '../sample.js';
import { countObjects, voicesStarted } from './objects.js';

const STEPS_A_FRAME = 900;
const REWIND_STEPS = 50;
const STEPS_A_LEVEL = 60;

const engine = await createGameEngine(document.querySelector('canvas'), game, {
    manual: true,
    quality: 'low',
});
const done = { levels: 0, throws: 0, rewound: 0 };

async function frame(steps: number): Promise<void> {
    engine.frame(steps / 60);
    await new Promise(requestAnimationFrame);
}

async function play(steps: number, back: number): Promise<void> {
    const stopListening = engine.bus.listen('soak:thrown', () => done.throws++);
    await frame(steps + back);
    stopListening();
    const { simulation } = engine;
    for (const entity of simulation.query()) void entity.state;
    simulation.snapshot().dispose();
    const before = simulation.tick;
    engine.setRewinding(true);
    await frame(back);
    engine.setRewinding(false);
    done.rewound += before - simulation.tick;
}

async function changeLevel(): Promise<void> {
    const changed = engine.levels.change(done.levels % 2 ? 'yard.yaml' : 'room.yaml');
    while (engine.levels.loading) await frame(0);
    await play(STEPS_A_LEVEL, 5);
    await changed;
    done.levels++;
}

const soak = {
    async runTo(phase: Phase, count: number): Promise<void> {
        engine.start();
        while (engine.levels.loading) await frame(0);
        while (phase === 'levels' && done.levels < count) await changeLevel();
        while (phase === 'ticks' && engine.simulation.tick < count) await play(STEPS_A_FRAME, REWIND_STEPS);
    },

    sample: (): Sample => ({
        done: { ...done, tick: engine.simulation.tick, voices: voicesStarted },
        held: { wasmHeap: engine.memoryInUse, ...countObjects() },
    }),
};

declare global {
    interface Window {
        soak: typeof soak;
    }
}
window.soak = soak;
