// The Vite plugin, for the dev server, builds and Vitest.
import { isAbsolute } from 'node:path';
import MagicString from 'magic-string';
import type { Plugin, ViteDevServer } from 'vite';
import { checkKeys } from '../arguments.js';
import { ts } from './compiler.js';
import { readEvents, type EventTable } from './events.js';
import { matchesPlugin } from './matches.js';
import { CORE, ENGINE_PACKAGES, isInstalled, isOwnFile } from './packages.js';
import { parseScript, rewritePowers } from './power.js';
import { HotReload } from './reload.js';
import { setupModule } from './setup.js';

const SETUP = 'virtual:sage/setup';
const SETUP_ID = `\0${SETUP}`;

const SCRIPT = /\.(?:[cm]?[jt]sx?|vue|svelte)$|\.html\?.*html-proxy.*\.js$/;
const NOT_CODE = /[?&](?:raw|url|worker|sharedworker|type=style)(?:&|$)/;
const SOURCE_OF_TYPES = /\.(?:[cm]?tsx?|vue|json)$/;

/**
 * The minifier turns `Math.pow(a, b)` into `a ** b`, and works out `Math.cbrt` of some constants itself. It
 * leaves both alone when they are written in full.
 */
const UNFOLDED_MATH = { 'Math.pow': 'globalThis.Math.pow', 'Math.cbrt': 'globalThis.Math.cbrt' };

/** The setup module's text, or why there is none. */
type Setup = { readonly files: readonly string[] } & (
    { code: string; events: EventTable['events'] } | { error: string }
);

function readSetup(root: string): Setup {
    let files: readonly string[] = [];
    try {
        const table = readEvents(root);
        files = table.files;
        return { files, code: setupModule(table), events: table.events };
    } catch (error) {
        return { files, error: (error as Error).message };
    }
}

const outcome = (setup: Setup): string => ('code' in setup ? setup.code : setup.error);

/** Serves the setup module, and keeps it up to date. */
function eventsPlugin(reload?: HotReload): Plugin {
    let root = '';
    let server: ViteDevServer | undefined;
    let setup: Setup | undefined;

    const read = (): Setup => {
        setup = readSetup(root);
        // Vite watches only its root and what is imported at run time.
        server?.watcher.add(setup.files.filter((file) => !file.startsWith(`${root}/`) && !isInstalled(file)));
        return setup;
    };

    return {
        name: 'sage:events',
        enforce: 'pre',
        configResolved(config) {
            root = config.root;
        },
        configureServer(created) {
            server = created;
        },
        async resolveId(id, importer, options) {
            if (id !== CORE) return id === SETUP ? SETUP_ID : undefined;
            // The core is imported for its effect on Math, so tree shaking must keep the import.
            const resolved = await this.resolve(id, importer, options);
            return resolved && { ...resolved, moduleSideEffects: true };
        },
        load(id) {
            if (id !== SETUP_ID) return undefined;
            const current = server && setup ? setup : read();
            // With hot updates on, this would reload the page at every edit. Vitest has them off.
            if (!server || server.config.server.hmr === false)
                for (const file of current.files) this.addWatchFile(file);
            return 'code' in current
                ? { code: current.code, moduleSideEffects: true }
                : this.error(current.error);
        },
        watchChange(file) {
            if (!server || !setup || !SOURCE_OF_TYPES.test(file)) return;
            const before = outcome(setup);
            const now = read();
            if (outcome(now) === before) return;
            const held = reload?.holdEvents('code' in now ? { events: now.events } : { problem: now.error });
            for (const { name, moduleGraph, hot } of Object.values(server.environments)) {
                const module = moduleGraph.getModuleById(SETUP_ID);
                if (!module) continue;
                moduleGraph.invalidateModule(module);
                if (held && name === 'client') continue;
                if ('code' in now) hot.send({ type: 'full-reload' });
                else
                    hot.send({
                        type: 'error',
                        err: { message: now.error, stack: '', plugin: 'sage:events' },
                    });
            }
            if ('error' in now) server.config.logger.error(now.error);
        },
    };
}

/** Runs after other plugins have made JavaScript of each file. */
function modulesPlugin(): Plugin {
    return {
        name: 'sage:modules',
        enforce: 'post',
        transform(text, id) {
            const [path = id] = id.split('?');
            if (!isAbsolute(path) || NOT_CODE.test(id) || !(SCRIPT.test(path) || SCRIPT.test(id)))
                return undefined;
            if (!isOwnFile(path)) return undefined;
            const file = parseScript('module.js', text);
            const code = new MagicString(text);
            // CommonJS and classic workers cannot import.
            const isModule = ts.isExternalModule(file) || /\.(?:m?tsx?|mjs|html)$/.test(path);
            if (isModule && !/[?&]type=classic/.test(id))
                code.appendLeft(/^#!.*\r?\n/.exec(text)?.[0].length ?? 0, `import '${SETUP}';`);
            rewritePowers(file, code);
            return { code: code.toString(), map: code.generateMap({ hires: 'boundary' }).toString() };
        },
        outputOptions: (options) => ({ ...options, keepNames: options.keepNames ?? true }),
    };
}

/** What `sage` takes. */
export interface SageOptions {
    /** A module whose default export takes a `node:http` server and gives it to `serveMatches`. The dev server hosts it. */
    matches?: string;
}

/**
 * Declares the events of `EventMap`, and makes the game's arithmetic the same in every JavaScript engine. Under the dev
 * server it applies each edit to the running game.
 */
export function sage(options: SageOptions = {}): Plugin[] {
    checkKeys(options, ['matches'], "the plugin's options");
    const config: Plugin = {
        name: 'sage:config',
        config: (_, { command }) => ({
            define: command === 'build' ? UNFOLDED_MATH : {},
            optimizeDeps: { exclude: [...ENGINE_PACKAGES] },
            resolve: { dedupe: [CORE] },
            // A build bundles each worker by itself, with only these plugins.
            worker: { plugins: () => [eventsPlugin(), modulesPlugin()] },
        }),
    };
    const matches = options.matches ? [matchesPlugin(options.matches)] : [];
    const reload = new HotReload();
    return [config, eventsPlugin(reload), modulesPlugin(), ...reload.plugins(), ...matches];
}
