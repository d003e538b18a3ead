// The dev server's side of hot reload. It holds an edit back until a page has tried it on a copy of the world, and then
// lets Vite apply it as usual. The page's side is dev/ in @sage-c/runtime.
import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { DevEnvironment, EnvironmentModuleNode, Plugin } from 'vite';
import { LOADED_MODULES, type HeldEdits } from '../script/edits.js';
import { isOwnFile, packageName, slashed } from './packages.js';

const MODULE = /\.(?:[cm]?[jt]sx?|json)$/;
const EDITORS_OWN = /(?:^|\/)[.#][^/]*$|~$/;
const MAX_PROBLEM_LINES = 10;
/** For the other files of a "save all". */
const GATHERING_MS = 20;
// An asset must stay the same for this long. One that is empty or gone is more likely half saved.
const SETTLING_MS = 80;
const SETTLING_IF_EMPTY_MS = 1000;

type EventNews = Pick<HeldEdits, 'events'> & { readonly problem?: string };

export class HotReload {
    readonly #pages = new Set<unknown>();
    readonly #held = new Set<EnvironmentModuleNode>();
    /** The files that make an engine. */
    readonly #starters = new Set<string>();
    #client: DevEnvironment | undefined;
    #events: EventNews | undefined;
    #version = 0;
    #timer: NodeJS.Timeout | undefined;

    /** False if no page is playing, and the caller must tell them itself. */
    holdEvents(news: EventNews): boolean {
        if (!this.#pages.size) return false;
        this.#events = news;
        this.#announceSoon();
        return true;
    }

    plugins(): Plugin[] {
        const isServed = (environment: unknown): boolean => environment === this.#client;
        const starters = this.#starters;
        const engine: Plugin = {
            name: 'sage:dev-engine',
            apply: 'serve',
            enforce: 'pre',
            resolveId(id, importer) {
                if (id !== './script/prebuilt.js' || !importer || !isServed(this.environment)) return null;
                if (packageName(importer) !== '@sage-c/runtime') return null;
                return this.resolve('./dev/prebuilt.js', importer);
            },
        };
        const hold = this.#hold.bind(this);
        const edits: Plugin = {
            name: 'sage:hot-reload',
            apply: 'serve',
            enforce: 'post',
            configureServer: ({ config, environments, watcher }) => {
                if (config.server.hmr === false || config.server.ws === false) return;
                this.#connect(environments.client);
                const settle = this.#assetSettler(environments.client);
                watcher.on('all', (kind, file, stats) => {
                    if (kind === 'add' || kind === 'change' || kind === 'unlink')
                        settle(file, kind === 'unlink' || stats?.size === 0);
                });
            },
            transform(code, id) {
                if (!isServed(this.environment) || !/\.m?[jt]sx?$/.test(id) || !isOwnFile(id)) return null;
                starters.delete(id);
                if (/\bcreateGameEngine\b/.test(code)) starters.add(id);
                if (starters.has(id) || !/^export\b/m.test(code)) return null;
                const list = `(globalThis[Symbol.for('${LOADED_MODULES}')] ??= [])`;
                return {
                    code: `${code}\n;${list}.push([${JSON.stringify(id)}, import.meta.url]);\n`,
                    map: null,
                };
            },
            async hotUpdate({ type, file, modules, read }) {
                if (!isServed(this.environment) || !MODULE.test(file) || !modules.length) return undefined;
                // It waits for an editor that empties a file before it writes.
                if (type === 'update') await read();
                return hold(modules) ? [] : undefined;
            },
        };
        return [engine, edits];
    }

    #connect(client: DevEnvironment): void {
        this.#client = client;
        client.hot.on('sage:playing', (_, page) => this.#pages.add(page));
        client.hot.on('vite:client:disconnect', (_, page) => {
            if (this.#pages.delete(page) && !this.#pages.size) this.#release();
        });
        client.hot.on('sage:apply', (version) => version === this.#version && this.#release());
    }

    /** Pages hear of each asset by its path from the site's root. */
    #assetSettler({ config, hot }: DevEnvironment): (file: string, empty: boolean) => void {
        const timers = new Map<string, NodeJS.Timeout>();
        return (file, empty) => {
            const isPublic = config.publicDir && slashed(file).startsWith(`${slashed(config.publicDir)}/`);
            const path = slashed(relative(isPublic ? config.publicDir : config.root, file));
            if (EDITORS_OWN.test(path) || (!isPublic && /\.(?:[cm]?[jt]sx?|vue|html|css)$/.test(path)))
                return;
            const tell = (): void => {
                timers.delete(path);
                hot.send('sage:asset', config.base + path);
            };
            clearTimeout(timers.get(path));
            timers.set(path, setTimeout(tell, empty ? SETTLING_IF_EMPTY_MS : SETTLING_MS).unref());
        };
    }

    #hold(modules: readonly EnvironmentModuleNode[]): boolean {
        if (!this.#pages.size) return false;
        for (const module of modules) this.#held.add(module);
        this.#announceSoon();
        return true;
    }

    #announceSoon(): void {
        // At once, so that the answer to an earlier trial does not apply this edit untried.
        this.#version = Math.max(Date.now(), this.#version + 1);
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => void this.#announce(this.#client!, this.#version), GATHERING_MS);
    }

    async #announce(client: DevEnvironment, version: number): Promise<void> {
        const stale = new Set<EnvironmentModuleNode>();
        for (const module of this.#held) client.moduleGraph.invalidateModule(module, stale, version, true);
        const problem = (await this.#buildProblem(client)) ?? this.#events?.problem ?? '';
        if (version !== this.#version) return;
        const edits: HeldEdits = {
            version,
            problem: problem.replaceAll(`${client.config.root}/`, ''),
            stale: [...stale].flatMap(({ id }) => id ?? []),
            canBeTried: ![...this.#held].some(({ id }) => this.#starters.has(id ?? '')),
            events: this.#events?.events,
        };
        client.hot.send('sage:edits', edits);
    }

    async #buildProblem(client: DevEnvironment): Promise<string | undefined> {
        // A file that was deleted or renamed is a mistake only while something still imports it.
        const roots = [...this.#held].flatMap((module) =>
            existsSync(module.file!) ? module : [...module.importers],
        );
        try {
            await Promise.all(roots.map(({ url }) => client.transformRequest(url)));
            return undefined;
        } catch (error) {
            const { message } = error as Error;
            client.logger.error(message);
            const lines = stripVTControlCharacters(message).split('\n');
            return lines
                .filter((line) => line.trim())
                .slice(0, MAX_PROBLEM_LINES)
                .join('\n');
        }
    }

    #release(): void {
        const client = this.#client!;
        // Every module imports the table of events.
        if (this.#events) client.hot.send({ type: 'full-reload' });
        else for (const module of this.#held) if (existsSync(module.file!)) void client.reloadModule(module);
        this.#held.clear();
        this.#events = undefined;
    }
}
