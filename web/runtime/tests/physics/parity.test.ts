import { readFileSync, writeFileSync } from 'node:fs';
import parity from '@games/parity';
import vault from '@games/vault';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { launchChromium, serve, type Site } from '../../../testing/browser.js';
import { root } from '../../../testing/resolve.js';
import { nativeOutcome, runNative, temporaryFile } from './native.js';
import { enter, replay, STEP, withEngine } from './play.js';

const FRAMES = 1500;
const WIN = `${root}examples/vault/assets/win.rec`;

function recordSceneNatively() {
    const file = temporaryFile();
    const { ticks, hash } = nativeOutcome('parity-headless', '--frames', `${FRAMES}`, '--record', file);
    return { recording: readFileSync(file), ticks, hash };
}

describe('under Node', () => {
    test('the scene replays a native run with the same hash at every tick', async () => {
        const { recording, ticks, hash } = recordSceneNatively();
        await withEngine(parity, async (engine) => {
            const outcome = await replay(engine, recording);
            expect(outcome).toMatchObject({ mode: 'finished', hash });
            expect(outcome.steps, 'restores make ticks repeat').toBeGreaterThan(ticks * 1.3);
            const tallies = engine.simulation.getEntity('director', 'Stagehand')?.get('director');
            expect(Object.keys(tallies ?? {})).toContain('driven_sliders');
            for (const [name, count] of Object.entries(tallies ?? {}))
                expect(BigInt(count), name).toBeGreaterThan(10);
        });
    });

    test('the scene, run and rolled back here, replays natively', async () => {
        const file = temporaryFile();
        const outcome = await withEngine(parity, async (engine) => {
            await enter(engine, 'arena');
            engine.recording.start();
            for (let frame = 0; frame < FRAMES; frame++) engine.frame(STEP);
            writeFileSync(file, engine.recording.export());
            return { ticks: engine.simulation.tick, hash: engine.simulation.hash };
        });
        expect(outcome.ticks, 'restores make ticks repeat').toBeLessThan(FRAMES * 0.8);
        expect(nativeOutcome('parity-headless', '--replay', file)).toEqual(outcome);
    });

    test("Vault's winning recording gives the same hash at every tick", async () => {
        const { hash } = nativeOutcome('vault-headless', '--replay', WIN);
        await withEngine(vault, async (engine) => {
            expect(await replay(engine, readFileSync(WIN))).toMatchObject({ mode: 'finished', hash });
            expect(engine.levels.current).toBe('spire');
        });
    });
});

describe('in Chromium', () => {
    let site: Site;
    let browser: Browser;
    let page: Page;

    beforeAll(async () => {
        site = await serve(import.meta.dirname);
        browser = await launchChromium();
        page = await browser.newPage();
        await page.goto(site.url, { timeout: 0 });
    });
    afterAll(async () => {
        await browser.close();
        await site.close();
    });

    test('the scene replays a native run with the same hash at every tick', async () => {
        const { recording, hash } = recordSceneNatively();
        const outcome = await page.evaluate(
            (bytes) => window.physicsChecks.replay('parity', bytes),
            [...recording],
        );
        expect(outcome).toMatchObject({ mode: 'finished', hash });
    });

    test("Vault's winning recording gives the same hash at every tick", async () => {
        const { hash } = nativeOutcome('vault-headless', '--replay', WIN);
        const outcome = await page.evaluate(
            (bytes) => window.physicsChecks.replay('vault', bytes),
            [...readFileSync(WIN)],
        );
        expect(outcome).toMatchObject({ mode: 'finished', hash });
    });

    test('a snapshot of Vault exported natively mid-game continues identically', async () => {
        const file = temporaryFile();
        const hashes = runNative('vault-midgame', file).trim().split('\n');
        expect(new Set(hashes).size).toBe(300);
        const continued = await page.evaluate(
            ({ bytes, steps }) => window.physicsChecks.continueVault(bytes, steps),
            {
                bytes: [...readFileSync(file)],
                steps: hashes.length,
            },
        );
        expect(continued).toEqual(hashes);
    });
});
