// What the tests run in Chromium. Bytes come as plain arrays.
import parity from '@games/parity';
import vault from '@games/vault';
import { enter, hashesOfSteps, replay, withEngine } from './play.js';

const games = { parity, vault };

const checks = {
    replay: (game: keyof typeof games, recording: number[]) =>
        withEngine(games[game], (engine) => replay(engine, Uint8Array.from(recording))),
    continueVault: (snapshot: number[], steps: number) =>
        withEngine(vault, async (engine) => {
            await enter(engine, 'courtyard');
            engine.simulation.restore(Uint8Array.from(snapshot));
            return hashesOfSteps(engine, steps);
        }),
};

declare global {
    interface Window {
        physicsChecks: typeof checks;
    }
}
window.physicsChecks = checks;
