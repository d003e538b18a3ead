// The fixtures that native builds wrote, opened in WebAssembly.
import heirloom from '@games/heirloom';
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { root } from '../../testing/resolve.js';
import { enter, replay, withEngine } from './physics/play.js';

function fixture(name: string): Uint8Array {
    return readFileSync(`${root}platform/headless/tests/formats/${name}`);
}

// The revision is the byte after the envelope's 20.
function revisionOf(bytes: Uint8Array): number | undefined {
    return bytes[20];
}

describe.each(['format_1', 'format_2'])('%s', (folder) => {
    it('opens a snapshot and finishes a recording, and says whether they are unverified', () =>
        withEngine(heirloom, async (engine) => {
            const { simulation, recording } = engine;
            await enter(engine, 'yard.yaml');
            const own = simulation.snapshot();
            const bytes = fixture(`${folder}/yard.snapshot`);
            const unverified = folder === 'format_1' || revisionOf(bytes) !== revisionOf(own.export());

            expect(simulation.restore(bytes)).toEqual({ unverified });
            expect([simulation.tick, simulation.getEntity('pendulum')?.alive]).toEqual([45, true]);
            expect(simulation.restore(own)).toEqual({ unverified: false });

            await replay(engine, fixture(`${folder}/yard.rec`));
            expect(recording).toMatchObject({ mode: 'finished', position: 92, unverified, skipped: 0 });
            expect([simulation.tick, simulation.getEntity('late')?.alive]).toEqual([90, true]);
        }));
});
