// The page's side of `make dev-web`. Only the dev server imports this, so no site holds it.
import { messageOf } from '@sage-c/core/internal';
import type { EngineOptions, Game } from '../api/engine.js';
import type { createGameEngine, Instrumented } from '../create.js';
import { WorldKeeper, type Hot } from './world-keeper.js';

/** What the server says of its builds. */
export interface BuildNews {
    /** Of the latest code that built; zero for none. */
    readonly version: number;
    readonly building: boolean;
    readonly problem: string;
}

const PREFIX = '/@sage/';

/** Any path is an asset, since files come and go. */
const liveAssets = new Proxy<Record<string, URL>>(
    {},
    {
        getOwnPropertyDescriptor: () => ({ configurable: true }),
        get: (_, path) =>
            typeof path === 'string'
                ? new URL(
                      `${PREFIX}assets/${path.split('/').map(encodeURIComponent).join('/')}`,
                      location.href,
                  )
                : undefined,
    },
);

/** Decides which version of a compiled game the page runs. */
export class HotReload {
    readonly #hot: Hot;
    readonly #create: typeof createGameEngine;
    readonly #keeper: WorldKeeper;
    #version = 0;
    #game: Game | undefined;
    #previous: Game | undefined;
    /** Built, but it could not take over yet. */
    #waiting: Game | undefined;
    #options: EngineOptions = {};
    #firstGame: (() => void) | undefined;

    constructor(hot: Hot, create: typeof createGameEngine) {
        this.#hot = hot;
        this.#create = create;
        this.#keeper = new WorldKeeper(hot, (crash) => this.#goBack(crash));
        hot.on('sage:build', (news: BuildNews) => this.#hearBuild(news));
        hot.on('sage:files', (paths: string[]) => this.#keeper.queue(() => this.#applyFiles(paths)));
        hot.send('sage:hello');
    }

    /** The game for the page to run now. It waits for the first build that succeeds. */
    async game(): Promise<Game> {
        while (!this.#game) await new Promise<void>((resolve) => (this.#firstGame = resolve));
        return this.#game;
    }

    #hearBuild({ version, building, problem }: BuildNews): void {
        const keeper = this.#keeper;
        keeper.messages.show('build', problem);
        keeper.messages.show('status', building ? 'Building…' : '');
        if (version === this.#version) return;
        this.#version = version;
        keeper.holdDrawing();
        keeper.queue(() => this.#load(version));
    }

    async #load(version: number): Promise<void> {
        const built = (await import(/* @vite-ignore */ `${PREFIX}code/${version}/index.js`)) as {
            default: Game;
        };
        const game: Game & Instrumented = {
            ...built.default,
            // So that it is compiled once.
            joltWasm: this.#game?.joltWasm ?? built.default.joltWasm,
            assets: liveAssets,
            instrument: async (engine, core, options) => {
                await this.#keeper.attach(engine, core, options);
                if (!this.#keeper.isTrial(options)) this.#options = options;
            },
        };
        if (this.#game) return this.#switchTo((this.#waiting = game));
        this.#game = game;
        this.#firstGame?.();
    }

    async #applyFiles(paths: string[]): Promise<void> {
        const restart = await this.#keeper.readAgain(paths);
        const game = this.#waiting ?? (this.#keeper.running && !restart ? undefined : this.#game);
        if (game) await this.#switchTo(game);
    }

    /** Gives the running engine up only once a trial has shown that `game` can take over. */
    async #switchTo(game: Game): Promise<void> {
        const keeper = this.#keeper;
        try {
            if (keeper.running)
                await keeper.trial((quiet) => this.#create(null, game, { ...this.#options, ...quiet }));
        } catch (error) {
            return keeper.complain(`the edit cannot take over: ${messageOf(error)}`);
        }
        keeper.messages.show('code', '');
        keeper.messages.show('log', '');
        if (game !== this.#game) this.#previous = this.#game;
        this.#waiting = undefined;
        this.#remount(game);
    }

    /** The server has Vite update whatever imports the game. */
    #remount(game: Game): void {
        this.#game = game;
        this.#keeper.carry();
        this.#hot.send('sage:remount');
    }

    #goBack(crash: Error): void {
        const previous = this.#previous;
        this.#previous = undefined;
        const outcome = previous
            ? 'This is the code from before the last edit.'
            : 'It goes on after the next edit.';
        this.#keeper.complain(`${crash.message}. ${outcome}`);
        if (previous) this.#remount(previous);
    }
}
