// The page's side of hot reload for a game in TypeScript. The server's side is build/reload.ts in @sage-c/core.
import { DECLARED_EVENTS, messageOf, type ClassTable, type HeldEdits } from '@sage-c/core/internal';
import type { GameEngine } from '../api/engine.js';
import type { GameOptions } from '../api/game.js';
import { createGameEngine } from '../create.js';
import type { Core } from '../engine/core.js';
import { Exports } from './exports.js';
import { WorldKeeper, type Hot } from './world-keeper.js';

interface Started {
    readonly engine: GameEngine;
    readonly classes: ClassTable;
    readonly options: GameOptions;
}

/** Tries each edit while the old code plays on. Vite then applies it, and the next engine takes the world over. */
export class ScriptReload {
    readonly #hot: Hot;
    readonly #keeper: WorldKeeper;
    readonly #exports = new Exports();
    #started: Started | undefined;
    /** They could not take over yet. */
    #waiting: HeldEdits | undefined;

    constructor(hot: Hot) {
        this.#hot = hot;
        this.#keeper = new WorldKeeper(hot, ({ message }) =>
            this.#keeper.complain(`${message}. It goes on after the next edit.`),
        );
        hot.on('sage:edits', (edits: HeldEdits) => this.#keeper.queue(() => this.#try(edits)));
        hot.on('sage:asset', (path: string) => this.#keeper.queue(() => this.#applyAsset(path)));
        hot.send('sage:playing');
    }

    async attach(engine: GameEngine, core: Core, options: GameOptions, classes?: ClassTable): Promise<void> {
        const keeper = this.#keeper;
        if (keeper.isTrial(options)) return keeper.attach(engine, core, options);
        // One that only works something out, beside the game.
        if (keeper.running && !engine.display) return;
        this.#started = { engine, classes: classes!, options };
        engine.onError((error) => {
            keeper.notice(error);
            // With a listener here, the engine no longer does this.
            if (core.callbacks.errorListeners.size === 1) console.error(error);
        });
        return keeper.attach(engine, core, options, 'once started');
    }

    async #try(edits: HeldEdits): Promise<void> {
        const keeper = this.#keeper;
        this.#waiting = undefined;
        keeper.messages.show('code', '');
        keeper.messages.show('build', edits.problem);
        if (edits.problem) return;
        const events: unknown = Reflect.get(globalThis, DECLARED_EVENTS);
        try {
            Reflect.set(globalThis, DECLARED_EVENTS, edits.events ?? events);
            const restarts =
                !keeper.running || !edits.canBeTried || (await this.#runTrial(this.#started!, edits));
            if (restarts) keeper.carry();
        } catch (error) {
            this.#waiting = edits;
            return keeper.complain(`the edit cannot take over: ${messageOf(error)}`);
        } finally {
            Reflect.set(globalThis, DECLARED_EVENTS, events);
        }
        keeper.messages.show('log', '');
        this.#hot.send('sage:apply', edits.version);
    }

    /** False if the edits are only to the rest of the page. */
    async #runTrial(old: Started, edits: HeldEdits): Promise<boolean> {
        const given = [old.classes, old.options];
        const renewed = await this.#exports.renew(given, edits);
        if (!renewed) return true;
        if (renewed === given && !edits.events) return false;
        this.#keeper.holdDrawing();
        const [classes, options] = renewed as [ClassTable, GameOptions];
        await this.#keeper.trial((quiet) => createGameEngine(null, classes, { ...options, ...quiet }));
        return true;
    }

    async #applyAsset(served: string): Promise<void> {
        if (!this.#started) return;
        const { engine, options } = this.#started;
        // A function of the game's own most likely reads from the page's folder.
        const assets = typeof options.assets === 'function' ? '.' : (options.assets ?? '.');
        const folder = decodeURIComponent(new URL(assets, document.baseURI).pathname).replace(/\/?$/, '/');
        if (!served.startsWith(folder)) return;
        const restart = engine.fault || (await this.#keeper.readAgain([served.slice(folder.length)]));
        if (restart) this.#keeper.reloadPage();
        else if (this.#waiting) await this.#try(this.#waiting);
    }
}
