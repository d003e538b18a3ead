// usage: node BUILD/sage-dev-NAME.mjs [--port N] [--host ADDRESS] [--open]
// Serves a game's Vite project, with hot reload of its C and assets. sage_add_game writes that launcher, which
// calls serve. The page's side is dev/ in @sage-c/runtime.
import { spawn } from 'node:child_process';
import { mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, extname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { loadVite } from './load-vite.mjs';
import { watchFolder } from './watch-folder.mjs';

/**
 * @typedef {object} Project
 * @property {string} name
 * @property {string} cmake
 * @property {string} buildFolder
 * @property {string} target builds `live`
 * @property {string} live the game's code with hot reload
 * @property {string} module the folder that the site imports the game from
 * @property {string} sources
 * @property {string} assets
 */

const GAME = '\0sage:game';
const CLIENT = '\0sage:hot-reload';
const CODE_FILES = ['game.js', 'game.wasm'];
/** @type {Record<string, string>} */
const TYPES = { '.js': 'text/javascript', '.wasm': 'application/wasm' };
const MAX_PROBLEM_LINES = 8;

/** Builds the game's code whenever asked, and keeps the latest version that built. */
class Builder {
    news = { version: 0, building: false, problem: '' };
    /** @type {Map<string, Buffer>} */
    files = new Map();
    /** @type {import('node:child_process').ChildProcess | undefined} */
    #child;
    #wanted = false;

    /**
     * @param {Project} project
     * @param {() => void} tell is called when `news` changes
     */
    constructor(project, tell) {
        this.project = project;
        this.tell = tell;
    }

    build() {
        // Otherwise an object made from the file as it was would be newer than the edit, and pass for up to date.
        this.#wanted = this.#child !== undefined;
        if (this.#wanted) return this.stop();
        const { cmake, buildFolder, target } = this.project;
        // In a group of its own, so that stopping it stops the compilers too.
        const child = spawn(cmake, ['--build', buildFolder, '--target', target], { detached: true });
        this.#child = child;
        let output = '';
        for (const stream of [child.stdout, child.stderr])
            stream.on('data', (text) => (output += String(text)));
        child.on('error', (error) => (output += `error: ${error.message}\n`));
        child.on('close', (code) => {
            this.#child = undefined;
            if (this.#wanted) this.build();
            else this.#finish(code === 0, output);
        });
        this.news.building = true;
        this.tell();
    }

    stop() {
        if (this.#child?.pid && this.#child.exitCode === null && !this.#child.signalCode)
            process.kill(-this.#child.pid);
    }

    /**
     * @param {boolean} succeeded
     * @param {string} output
     */
    #finish(succeeded, output) {
        const lines = output
            .replace(/^FAILED: .*\n.*\n/gm, '')
            .split('\n')
            .filter(
                (line) => line && !/^(\[|ninja: (no work|build stopped)|emcc: error: '.*' failed)/.test(line),
            );
        if (lines.length) console.error(lines.join('\n'));
        const first = Math.max(
            0,
            lines.findIndex((line) => /error:|CMake Error/.test(line)),
        );
        const problem = lines.slice(first, first + MAX_PROBLEM_LINES).join('\n') || 'The build failed.';
        this.news.building = false;
        this.news.problem = succeeded ? '' : problem.replaceAll(`${this.project.sources}/`, '');
        const files = new Map(
            succeeded ? CODE_FILES.map((name) => [name, readFileSync(join(this.project.live, name))]) : [],
        );
        if ([...files].some(([name, bytes]) => !this.files.get(name)?.equals(bytes))) {
            this.files = files;
            // A browser keeps a module by its address, also across runs of this server.
            this.news.version = Date.now();
            console.log('dev: the code is built');
        }
        this.tell();
    }
}

/**
 * @param {Project} project
 * @param {import('vite').ViteDevServer} server
 */
function connect(project, server) {
    const builder = new Builder(project, () => server.ws.send('sage:build', builder.news));
    process.on('exit', () => builder.stop());
    for (const signal of ['SIGINT', 'SIGHUP']) process.once(signal, () => process.exit());
    const sources = watchFolder(project.sources, true, () => builder.build());
    const assets = watchFolder(project.assets, false, (paths) => server.ws.send('sage:files', paths));
    server.httpServer?.on('close', () => [builder, sources, assets].forEach((each) => each.stop()));
    builder.build();

    server.ws.on('sage:hello', builder.tell);
    server.ws.on('sage:remount', () => {
        const game = server.moduleGraph.getModuleById(GAME);
        if (game) void server.reloadModule(game);
    });

    /**
     * The entry is made here, since packaging the game would hold up each edit.
     * @param {string} name
     * @returns {Buffer | undefined}
     */
    function findCode(name) {
        if (name !== 'index.js') return builder.files.get(name);
        return Buffer.from(`import create from './game.js';
export default {
    name: ${JSON.stringify(project.name)},
    create,
    wasm: new URL('game.wasm', import.meta.url),
    wasmSize: ${builder.files.get('game.wasm')?.length},
    joltWasm: new URL('../../jolt.wasm', import.meta.url),
};
`);
    }

    /**
     * @param {string} address
     * @returns {Promise<Buffer | undefined>}
     */
    async function find(address) {
        const [, kind, ...names] = address.split('/').map(decodeURIComponent);
        if (kind === 'jolt.wasm') return readFile(new URL(kind, import.meta.url));
        if (kind === 'code')
            return names[0] === String(builder.news.version) ? findCode(names[1] ?? '') : undefined;
        // Only what the walk of the folder found, so no address leads out of it.
        const path = names.join('/');
        return kind === 'assets' && assets.has(path) ? readFile(join(project.assets, path)) : undefined;
    }

    server.middlewares.use('/@sage', (request, response) => {
        const address = request.url?.split('?')[0] ?? '';
        void find(address)
            .catch(() => undefined)
            .then((bytes) => {
                const type = TYPES[extname(address)] ?? 'application/octet-stream';
                response.writeHead(bytes ? 200 : 404, { 'Content-Type': type, 'Cache-Control': 'no-store' });
                response.end(bytes);
            });
    });
}

/**
 * @param {Project} project
 * @param {string} site
 * @returns {import('vite').Plugin}
 */
function hotReload(project, site) {
    mkdirSync(project.module, { recursive: true });
    const entries = [project.module, realpathSync(project.module)].map((folder) => join(folder, 'index.js'));
    const runtime = dirname(
        createRequire(join(site, 'package.json')).resolve('@sage-c/runtime/package.json'),
    );
    const modules = new Map([
        [GAME, `import reload from 'sage:hot-reload';\nexport default await reload.game();\n`],
        [
            CLIENT,
            `import { createGameEngine } from '@sage-c/runtime';
import { HotReload } from ${JSON.stringify(join(runtime, 'dist/dev/hot-reload.js'))};
export default new HotReload(import.meta.hot, createGameEngine);\n`,
        ],
    ]);
    return {
        name: 'sage:hot-reload',
        enforce: 'pre',
        config: () => ({ optimizeDeps: { include: ['@sage-c/runtime'] } }),
        configureServer: (server) => connect(project, server),
        resolveId(source, importer) {
            if (source === 'sage:hot-reload') return CLIENT;
            const path = importer && source.startsWith('.') ? join(dirname(importer), source) : source;
            return entries.includes(path) ? GAME : null;
        },
        load: (id) => modules.get(id),
    };
}

/** @param {Project} project */
export async function serve(project) {
    const { port, ...server } = parseArgs({
        options: { port: { type: 'string' }, host: { type: 'string' }, open: { type: 'boolean' } },
    }).values;
    const site = join(project.sources, 'web');
    process.chdir(site);
    const vite = await loadVite(site);
    const running = await vite.createServer({
        clearScreen: false,
        plugins: [hotReload(project, site)],
        server: { ...server, ...(port && { port: Number(port) }) },
    });
    await running.listen();
    running.printUrls();
}
