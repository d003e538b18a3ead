// usage: node apps.mjs GAME WORK [--quick]
// Runs each program in apps/ from the tarballs alone: under plain Node, and in Chromium as a fresh Vite app. GAME is a new
// game after `npm install`, which has the tarballs and the tools.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, createServer, preview } from 'vite';
import { edit, launchChromium } from '../manual/playing.mjs';

const [game = '', work = '', quick] = process.argv.slice(2);
const REGISTER = ['--import', '@sage-c/core/register'];

/**
 * @param {string} cwd
 * @param {string[]} command
 */
const run = (cwd, [program = '', ...rest]) =>
    execFileSync(program, rest, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

/**
 * @param {string} name
 * @param {string} parent
 * @param {string} entry
 */
function writeApp(name, parent, entry = 'main.ts') {
    const root = join(parent, name);
    cpSync(new URL(`apps/${name}`, import.meta.url), root, { recursive: true });
    writeFileSync(join(root, 'package.json'), '{ "private": true, "type": "module" }');
    writeFileSync(
        join(root, 'index.html'),
        `<link rel="icon" href="data:,"><body style="height: 100vh"><script type="module" src="./${entry}"></script>`,
    );
    return root;
}

/**
 * @param {string} root
 * @param {boolean} hasCore
 * @returns {Promise<import('vite').InlineConfig>}
 */
async function configure(root, hasCore) {
    const address = { host: '127.0.0.1', port: 0 };
    const config = {
        root,
        configFile: /** @type {const} */ (false),
        server: { ...address, fs: { allow: [work] } },
        preview: address,
    };
    if (!hasCore) return { ...config, logLevel: 'error' };
    /** @type {unknown} */
    const plugin = await import(pathToFileURL(createRequire(`${root}/`).resolve('@sage-c/core/vite')).href);
    const { sage } = /** @type {typeof import('@sage-c/core/vite')} */ (plugin);
    return { ...config, logLevel: 'silent', plugins: [sage()] };
}

/**
 * @param {Pick<import('vite').PreviewServer, 'resolvedUrls' | 'close'>} server
 * @param {(page: import('playwright-core').Page) => Promise<unknown>} use
 */
async function visit(server, use) {
    const page = await browser.newPage();
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => console.error(error));
    try {
        await Promise.all([use(page), page.goto(server.resolvedUrls?.local[0] ?? '')]);
    } catch (error) {
        console.error(await page.content());
        throw error;
    } finally {
        await page.close();
        await server.close();
    }
}

/**
 * It must print the same everywhere.
 * @param {string} root
 * @param {string[]} node the arguments that run it
 */
async function checkApp(root, node) {
    const expected = run(root, ['node', ...node]).trim();
    assert.match(expected, /^outcome \S+$/);
    /** @param {import('playwright-core').Page} page */
    const same = async (page) => {
        const line = await page.waitForEvent('console', (message) => message.text().startsWith('outcome'));
        assert.equal(line.text(), expected);
    };
    const hasCore = node.length > 1;
    await visit(await (await createServer(await configure(root, hasCore))).listen(), same);
    await build(await configure(root, hasCore));
    await visit(await preview(await configure(root, false)), same);
    console.log(`${root}: ${expected} under Node, the dev server and a build`);
}

/** @param {string} root */
async function checkEdits(root) {
    const file = join(root, 'counter.ts');
    await visit(await (await createServer(await configure(root, true))).listen(), async (page) => {
        /** @param {object} state */
        const shows = (state) => page.locator(`body[data-world='2 ${JSON.stringify(state)}']`).waitFor();
        await shows({ count: 0, step: 1, old: true });
        await page.mouse.click(20, 20);
        await shows({ count: 5, step: 1, old: true });

        edit(file, /step = 1;\s*old = true;/, 'step = 2; added = missing;');
        await page.getByRole('alert').filter({ hasText: 'missing is not defined' }).waitFor();
        await page.mouse.click(20, 20);
        await shows({ count: 10, step: 1, old: true });

        const begun = performance.now();
        edit(file, 'missing', '"new"');
        await shows({ count: 10, step: 2, added: 'new' });
        console.log(`with no Vue, an edit took over in ${Math.round(performance.now() - begun)} ms`);

        edit(file, /': number;([^]*)Number\(payload\)/, "': bigint;$1typeof payload === 'bigint' ? 100 : 0");
        await page.waitForEvent('load');
        await shows({ count: 10, step: 2, added: 'new' });
        await page.mouse.click(20, 20);
        await shows({ count: 110, step: 2, added: 'new' });
    });
}

const browser = await launchChromium();
try {
    for (const [name, node] of Object.entries({ core: [...REGISTER, 'main.ts'], runtime: ['main.js'] })) {
        const root = writeApp(name, work, node.at(-1));
        const tarball = join(game, `vendor/sage-c-${name}.tgz`);
        run(root, [
            'npm',
            'install',
            '--no-audit',
            '--no-fund',
            `--prefer-offline=${Boolean(quick)}`,
            tarball,
        ]);
        await checkApp(root, node);
    }
    const both = writeApp('both', game);
    cpSync(join(game, 'tsconfig.json'), join(both, 'tsconfig.json'));
    edit(join(both, 'tsconfig.json'), /"include": .*/, '"include": ["main.ts"]');
    execFileSync(join(game, 'node_modules/.bin/tsc'), { cwd: both, stdio: 'inherit' });
    await checkApp(both, [...REGISTER, 'main.ts']);
    rmSync(both, { recursive: true });
    await checkEdits(writeApp('plain', game));
} finally {
    await browser.close();
}
