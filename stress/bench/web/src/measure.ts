import { readFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { gzipSync } from 'node:zlib';
import { build, preview } from 'vite';
import { launchChromium } from '../../../../web/testing/browser.js';
import { alias, root } from '../../../../web/testing/resolve.js';
import type { Outcome, Plan } from './page.js';
import { MODEL } from './work.js';

type Figures = Record<string, number>;
/** Each variant's scene and export. */
type Variants = Record<string, [scene: string, name: string]>;

const SITE = `${root}build/bench-web`;
const SETTLING_FRAMES = 120;
// These let performance.now() count microseconds.
const ISOLATION = {
    'Cross-Origin-Opener-Policy': 'same-origin',
    'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** A production build of one module, as SITE/name/entry.js. */
async function bundle(folder: string, name: string): Promise<void> {
    await build({
        configFile: false,
        root: `${root}stress/bench/web`,
        base: './',
        logLevel: 'error',
        resolve: { alias },
        build: {
            outDir: `${SITE}/${name}`,
            emptyOutDir: true,
            assetsInlineLimit: 0,
            modulePreload: false,
            reportCompressedSize: false,
            rolldownOptions: {
                input: `${root}stress/bench/web/${folder}/${name}.ts`,
                preserveEntrySignatures: 'strict',
                output: { entryFileNames: 'entry.js' },
            },
        },
    });
}

/** Bundles the variants, and lends a way to run some of them on a new page of one browser. */
async function withBrowser(
    variants: Variants,
    use: (open: () => Promise<Page>) => Promise<Figures>,
): Promise<Figures> {
    await bundle('src', 'page');
    for (const scene of new Set(Object.values(variants).map(([scene]) => scene)))
        await bundle('scenes', scene);
    const server = await preview({
        configFile: false,
        logLevel: 'error',
        build: { outDir: SITE },
        preview: { host: '127.0.0.1', port: 0, headers: ISOLATION },
    });
    const browser = await launchChromium();
    try {
        return await use(async () => {
            const page = await browser.newPage();
            page.on('pageerror', (error) => console.error(error));
            await page.route(`**/${MODEL}`, (route) =>
                route.fulfill({ path: `${root}examples/vault/assets/${MODEL}` }),
            );
            await page.route('**/blank', (route) =>
                route.fulfill({ contentType: 'text/html', headers: ISOLATION, body: '<body>' }),
            );
            await page.goto(`${server.resolvedUrls?.local[0]}blank`);
            return page;
        });
    } finally {
        await browser.close();
        await server.close();
    }
}

function runOn(page: Page, variants: Variants, plan: Omit<Plan, 'variants'>): Promise<Outcome[]> {
    const list = Object.values(variants).map(([scene, name]) => ({ url: `/${scene}/entry.js`, name }));
    const whole: Plan = { ...plan, variants: list };
    return page.evaluate(`import('/page/entry.js').then((page) => page.run(${JSON.stringify(whole)}))`);
}

/** Nanoseconds for each entity. Fails unless all variants drew everything and ended alike. */
function time(variants: Variants, plan: Omit<Plan, 'variants'>): Promise<Figures> {
    return withBrowser(variants, async (open) => {
        const outcomes = await runOn(await open(), variants, plan);
        const expected = outcomes[0]?.height ?? NaN;
        const figures: Figures = {};
        for (const [index, name] of Object.keys(variants).entries()) {
            const { bestMilliseconds, height, triangles } = outcomes[index] as Outcome;
            if (!(Math.abs(height - expected) < 0.1))
                throw new Error(`${name} ended at height ${height}, not ${expected}`);
            if (plan.drawn && triangles < 12 * plan.n)
                throw new Error(`${name} drew only ${triangles} triangles`);
            figures[name] = (bestMilliseconds * 1e6) / plan.n;
        }
        return figures;
    });
}

/** KiB of the scripts and WebAssembly that a page asks for. Scripts are gzipped as one, however they are split. */
function weigh(variants: Variants, wasmFiles: Figures): Promise<Figures> {
    return withBrowser(variants, async (open) => {
        const figures: Figures = {};
        for (const [name, variant] of Object.entries(variants)) {
            const page = await open();
            const paths = new Set<string>();
            page.on('request', (request) => paths.add(new URL(request.url()).pathname));
            const [outcome] = await runOn(
                page,
                { [name]: variant },
                { n: 1, drawn: true, leadFrames: 10, rounds: 1 },
            );
            if (!outcome || outcome.triangles < 100 || !(outcome.height < 0))
                throw new Error(
                    `${name} did not draw the model and drop the box: ${JSON.stringify(outcome)}`,
                );
            await page.close();

            const read = (ending: string): Buffer[] =>
                [...paths]
                    .filter((path) => path.startsWith(`/${variant[0]}/`) && path.endsWith(ending))
                    .map((path) => readFileSync(SITE + path));
            if (read('.wasm').length !== wasmFiles[name])
                throw new Error(`${name} should ask for ${wasmFiles[name]} .wasm files`);
            const files = [Buffer.concat(read('.js')), ...read('.wasm')];
            figures[name] = files.reduce((sum, file) => sum + gzipSync(file, { level: 9 }).length, 0) / 1024;
        }
        return figures;
    });
}

export function measure(row: string, n: number): Promise<Figures> {
    switch (row) {
        case 'web_frame':
            return time(
                {
                    sage: ['sage-drift', 'drift'],
                    'babylon instances': ['babylon-drift', 'instances'],
                    'babylon thin instances': ['babylon-drift', 'thinInstances'],
                },
                { n, drawn: true, leadFrames: 0, rounds: 60 },
            );
        // The native row runs the wasm variant too, to check that the peers end as SAGE does.
        case 'headless_frame':
        case 'headless_frame_wasm':
            return time(
                {
                    'sage wasm': ['sage-pile', 'pile'],
                    'babylon havok nodes': ['babylon-pile', 'nodes'],
                    'babylon havok thin instances': ['babylon-pile', 'thinInstances'],
                },
                { n, drawn: false, leadFrames: SETTLING_FRAMES, rounds: 100 },
            );
        case 'web_download':
            return weigh(
                { sage: ['sage-model', 'model'], 'babylon havok': ['babylon-model', 'model'] },
                { sage: 2, 'babylon havok': 1 },
            );
        default:
            throw new Error(`no web row is called "${row}"`);
    }
}
