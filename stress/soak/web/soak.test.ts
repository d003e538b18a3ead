// `make soak`: long runs on the desktop and in a browser must hold no more at their end than early on.
import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { launchChromium, serveBundled } from '../../../web/testing/browser.js';
import { alias, root } from '../../../web/testing/resolve.js';
import type { Phase, Sample } from './sample.js';

const SAMPLES = 50;
const PERCENT = Number(process.env.SOAK_PERCENT ?? 100);
// An even number of changes, so that every sample is of the same level.
const EACH: Record<Phase, number> = { ticks: 200 * PERCENT, levels: 2 * Math.ceil(PERCENT / 20) };

/**
 * Bytes that a measure may rise by. In one long level a rare crowded tick still enlarges a buffer now and then.
 * V8 goes on compiling, and its code is in its heap.
 */
const SLACK: Record<Phase, Record<string, number>> = {
    ticks: { heap: 65536, wasmHeap: 65536, jsHeap: 262144 },
    levels: { heap: 2048, wasmHeap: 1024, jsHeap: 262144 },
};

const DESKTOP = {
    ALSOFT_DRIVERS: 'null', // mixes in real time, with no sound card
    GLIBC_TUNABLES: 'glibc.malloc.tcache_count=0', // or freed blocks in a thread's cache count as in use
    LP_NUM_THREADS: '0', // or what Mesa's software renderer holds depends on its threads' timing
};

async function onDesktop(phase: Phase): Promise<Sample[]> {
    const { stdout, stderr } = await promisify(execFile)(
        'xvfb-run',
        ['--auto-servernum', `${root}build/native/bin/soak`, phase, `${SAMPLES}`, `${EACH[phase]}`],
        { env: { ...process.env, ...DESKTOP } },
    );
    expect(stderr).not.toContain('sage:');
    return stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line) as Sample);
}

async function inBrowser(phase: Phase): Promise<Sample[]> {
    const folder = fileURLToPath(new URL('page', import.meta.url));
    const site = await serveBundled(folder, { resolve: { alias } });
    onTestFinished(() => site.close());
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 200, height: 120 } });
    const problems: string[] = [];
    page.on('pageerror', (error) => problems.push(String(error)));
    page.on('console', (message) => /sage:|INVALID_/.test(message.text()) && problems.push(message.text()));
    await page.goto(site.url);
    await page.waitForFunction(() => 'soak' in window);
    await page.mouse.click(20, 20); // lets it make sound
    const inspector = await page.context().newCDPSession(page);

    const samples: Sample[] = [];
    for (let index = 1; index <= SAMPLES; index++) {
        await page.evaluate((to) => window.soak.runTo(...to), [phase, index * EACH[phase]] as const);
        await inspector.send('HeapProfiler.collectGarbage');
        const sample = await page.evaluate(() => window.soak.sample());
        sample.held.jsHeap = (await inspector.send('Runtime.getHeapUsage')).usedSize;
        samples.push(sample);
        expect(problems).toEqual([]);
    }
    return samples;
}

/**
 * The first fifth warms up. A leak lifts every sample of the last fifth above all of the second, where
 * sounds that happen to be playing, or a crowded moment, do not.
 */
function expectFlat(samples: Sample[], slack: Record<string, number>): void {
    const fifth = SAMPLES / 5;
    for (const measure of Object.keys(samples[0]!.held)) {
        const values = samples.map(({ held }) => held[measure]!);
        const early = values.slice(fifth, 2 * fifth);
        const late = values.slice(-fifth);
        const span = (some: number[]): string => `${Math.min(...some)} to ${Math.max(...some)}`;
        process.stdout.write(`  ${measure}: ${span(early)} early, and ${span(late)} at the end\n`);
        expect.soft(Math.min(...early), `${measure} is measured`).toBeGreaterThan(0);
        expect
            .soft(Math.min(...late) - Math.max(...early), `the rise of ${measure}`)
            .toBeLessThanOrEqual(slack[measure] ?? 0);
    }
}

describe.each([
    ['desktop', onDesktop],
    ['wasm', inBrowser],
])('%s', (place, run) => {
    test.each(['ticks', 'levels'] as const)('%s', async (phase) => {
        const samples = await run(phase);
        mkdirSync(`${root}build/soak`, { recursive: true });
        writeFileSync(`${root}build/soak/${place}-${phase}.json`, JSON.stringify(samples));
        expect(samples).toHaveLength(SAMPLES);
        const { done } = samples.at(-1)!;
        process.stdout.write(`${place} ${phase}: ${JSON.stringify(done)}\n`);
        expect(phase === 'ticks' ? done.tick : done.levels).toBeGreaterThanOrEqual(SAMPLES * EACH[phase]);
        for (const count of [done.throws, done.rewound, done.voices]) expect(count).toBeGreaterThan(SAMPLES);
        expectFlat(samples, SLACK[phase]);
    });
});
