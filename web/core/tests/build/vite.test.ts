import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { promisify } from 'node:util';
import vue from '@vitejs/plugin-vue';
import { build, createServer, type InlineConfig, type Rolldown } from 'vite';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sage } from '../../src/build/vite.js';
import { DECLARED_EVENTS } from '../../src/script/layout.js';
import { declaring, packageFolder, PROBE, probed, project, write } from './projects.js';

const GAME = {
    'events.d.ts': declaring('scored: Score', `import type { Score } from './score';`),
    'score.ts': 'export type Score = number;',
    'probe.ts': PROBE,
    'main.ts': `import { report } from './probe';\nconsole.log(JSON.stringify(report));`,
};

const config = (root: string, more: InlineConfig): InlineConfig => ({
    root,
    configFile: false,
    logLevel: 'silent',
    plugins: [sage(), vue()],
    ...more,
});

const node = async (args: string[], cwd?: string) =>
    (await promisify(execFile)(process.execPath, args, { cwd })).stdout;
const printed = async (file: string) => JSON.parse(await node([file])) as unknown;
const asset = (root: string, prefix: string) =>
    `${root}/dist/assets/${readdirSync(`${root}/dist/assets`).find((name) => name.startsWith(prefix))}`;

test('a minified page, with a component and a worker', async () => {
    const root = project({
        ...GAME,
        'index.html': '<script type="module" src="/page.ts"></script>',
        'Hud.vue': `<script lang="ts">${PROBE} export default {};</script><style>p { top: 0 }</style>`,
        'page.ts': `import { report } from './Hud.vue'; console.log(JSON.stringify(report));
            if (globalThis.document) new Worker(new URL('./main.ts', import.meta.url), { type: 'module' });`,
    });
    await build(config(root, { build: { modulePreload: false } }));
    const page = readdirSync(`${root}/dist/assets`).find((name) => /^index.*js$/.test(name))!;
    expect(await printed(asset(root, page))).toEqual(probed('scored'));
    expect(await printed(asset(root, 'main'))).toEqual(probed('scored'));
});

test('a server build, with the core left external', async () => {
    const root = project(GAME);
    await build(config(root, { build: { ssr: 'main.ts' } }));
    expect(await printed(`${root}/dist/main.js`)).toEqual(probed('scored'));
});

test('a build stops at a mistake', async () => {
    const root = project({ ...GAME, 'score.ts': 'export type Score = {\n at: any };' });
    await expect(build(config(root, { build: { ssr: 'main.ts' } }))).rejects.toThrow(
        /score\.ts:2: event 'scored': payload\.at/,
    );
});

test('a watching build follows a file of types', async () => {
    const root = project(GAME);
    const watcher = (await build(
        config(root, { build: { ssr: 'main.ts', watch: {} } }),
    )) as Rolldown.RolldownWatcher;
    onTestFinished(() => watcher.close());
    const output = () => readFileSync(`${root}/dist/main.js`, 'utf8');
    await new Promise((done) => watcher.on('event', ({ code }) => void (code === 'END' && done(code))));
    expect(output()).toContain('f64');
    write(root, { 'score.ts': 'export type Score = bigint;' });
    await vi.waitFor(() => expect(output()).toContain('i64'), 10_000);
});

test('the dev server follows edits, and reloads only when the events change', async () => {
    const root = project({
        ...GAME,
        'fail.ts': `type A = 1;\n\nconst a = 2 ** 2; throw new Error(String(a));`,
    });
    const server = await createServer(config(root, { server: { middlewareMode: true, ws: false } }));
    onTestFinished(() => server.close());
    const { client } = server.environments;
    const send = vi.spyOn(client.hot, 'send');
    const sent = async (message: object) => {
        const messages = () =>
            (send.mock.calls.flat() as { type: string }[]).filter(({ type }) => type !== 'custom');
        await vi.waitFor(() => expect(messages()).toMatchObject([message]), 10_000);
        send.mockClear();
    };
    const setup = async () => (await client.transformRequest('virtual:sage/setup'))!.code;

    expect((await server.ssrLoadModule('/probe.ts')).report).toEqual(probed('scored'));
    const error = (await server
        .ssrLoadModule('/fail.ts', { fixStacktrace: true })
        .catch((e: unknown) => e)) as Error;
    expect(error.stack).toContain('fail.ts:3:25');
    expect(await setup()).toMatch(/import "[^"]*\/@sage-c\/core\/.*f64/s);
    await vi.waitFor(() => expect(server.watcher.getWatched()[root]).toContain('score.ts'), 10_000);

    const seen = new Promise((done) => server.watcher.once('change', done));
    write(root, { 'events.d.ts': `${GAME['events.d.ts']} // Nothing new.` });
    await seen;
    write(root, { 'score.ts': 'export type Score = any;' });
    await sent({ type: 'error', err: { message: expect.stringMatching(/events\.d\.ts:2: /) as unknown } });
    await expect(setup()).rejects.toThrow("event 'scored'");
    rmSync(`${root}/events.d.ts`);
    await sent({ type: 'full-reload' });
    write(root, { 'new.ts': declaring('added: bigint') });
    await sent({ type: 'full-reload' });
    expect(await setup()).toContain('i64');
    await server.ssrLoadModule('/probe.ts');
    expect(Reflect.get(globalThis, DECLARED_EVENTS)).toEqual({ added: { payload: { kind: 'i64' } } });
});

test('Vitest, with the plugin from the installed package', async () => {
    const root = project({
        ...GAME,
        'vite.config.ts': `import { sage } from '@sage-c/core/vite'; export default { plugins: [sage()] };`,
        'game.test.ts': `import { expect, test, vi } from 'vitest'; import { report } from './probe';
            vi.mock('./score', () => ({}));
            test('probe', () => expect(report).toEqual(${JSON.stringify(probed('scored'))}));`,
    });
    const output = await node([`${packageFolder('vitest')}/vitest.mjs`, 'run', '--reporter=json'], root);
    expect(JSON.parse(output)).toMatchObject({ numPassedTests: 1, success: true });
});
