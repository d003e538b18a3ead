// The real page, with the test as its clock. Input is the browser's own; the engine is only looked at.
import type { GameEngine, Vec3 } from '@sage-c/runtime';
import type { BrowserContext, BrowserContextOptions, CDPSession, Locator, Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { root } from '../../../../web/testing/resolve.js';
import { PATIENT, type Site } from './site.js';

export const PHONE = { viewport: { width: 844, height: 390 }, hasTouch: true, isMobile: true };
export const DESKTOP = { viewport: { width: 800, height: 450 } };

declare global {
    var vault: {
        readonly engine: GameEngine;
        /** While set, no time passes but through `frames`. */
        held: boolean;
        /** While set, no frame runs at all. */
        stalled: boolean;
        frames(count: number): void;
        /** Waits for this many touch events, since one can arrive a frame after it was sent, and gives their number. */
        heard(count: number): Promise<number>;
        /** Drawing in software is what takes the time, so it is off but for screenshots. */
        draw(on: boolean): Promise<void>;
    };
}

export function install(): void {
    interface Mounted {
        _vnode?: { component: { subTree: { component: { exposed: { engine: { value: GameEngine } } } } } };
    }
    const waiting = new Map<number, FrameRequestCallback>();
    const nextFrame = requestAnimationFrame.bind(window);
    let [last, now, touches] = [0, 0, 0];
    let context: WEBGL_lose_context | null | undefined;

    function run(milliseconds: number): void {
        now += milliseconds;
        const callbacks = [...waiting.values()];
        waiting.clear();
        for (const callback of callbacks) callback(now);
    }
    window.requestAnimationFrame = (callback) => (waiting.set(++last, callback), last);
    window.cancelAnimationFrame = (request) => void waiting.delete(request);
    for (const type of ['pointerdown', 'pointermove'] as const)
        addEventListener(type, ({ pointerType }) => pointerType === 'touch' && touches++, true);
    globalThis.vault = {
        get engine() {
            const app = document.getElementById('app') as Mounted | null;
            return app?._vnode?.component.subTree.component.exposed.engine.value as GameEngine;
        },
        held: false,
        stalled: false,
        async heard(count) {
            while (touches < count) await new Promise(nextFrame);
            return touches;
        },
        frames: (count) => Array.from({ length: count }, () => run(1000.001 / 60)),
        async draw(on) {
            const canvas = document.querySelector('canvas') as HTMLCanvasElement;
            context ??= canvas.getContext('webgl2')?.getExtension('WEBGL_lose_context');
            const changed = new Promise((resolve) =>
                canvas.addEventListener(on ? 'webglcontextrestored' : 'webglcontextlost', () =>
                    setTimeout(resolve),
                ),
            );
            if (on) context?.restoreContext();
            else context?.loseContext();
            await changed;
        },
    };
    nextFrame(function tick() {
        if (!vault.stalled) run(vault.held ? 0 : 1000 / 60);
        nextFrame(tick);
    });
}

/** What a player sees of the world. */
export interface Sight {
    level: string | null;
    loading: boolean;
    at: Vec3;
    yaw: number;
    grounded: boolean;
    fate: string;
    crystals: number;
    crate: Vec3;
    plate: Vec3;
    lift: Vec3;
}

function look(frames: number): Sight {
    vault.frames(frames);
    const { levels, simulation } = vault.engine;
    const player = simulation.getEntity('player', 'Player');
    const where = (className: 'Crate' | 'Plate' | 'Lift') =>
        simulation.query({ className })[0]?.get('node')?.position;
    return {
        level: levels.current,
        loading: levels.loading,
        at: player?.get('node')?.position,
        yaw: player?.get('viewpoint')?.yaw,
        grounded: player?.get('character')?.grounded,
        fate: player?.get('fate')?.state,
        crystals: player?.get('satchel')?.crystals,
        crate: where('Crate'),
        plate: where('Plate'),
        lift: where('Lift'),
    } as Sight;
}

export class Tab {
    readonly #fingers = new Map<number, { id: number; x: number; y: number }>();

    private constructor(
        readonly page: Page,
        readonly protocol: CDPSession,
    ) {}

    /** Opens the title screen in a browser of its own. An uncaught error fails the test. */
    static async open(site: Site, options: BrowserContextOptions): Promise<Tab> {
        const context = await site.browser.newContext(options);
        const crashes: Error[] = [];
        context.setDefaultTimeout(PATIENT.timeout);
        context.on('weberror', (crash) => crashes.push(crash.error()));
        await context.addInitScript(install);
        onTestFinished(async () => {
            await context.close();
            expect(crashes).toEqual([]);
        });
        return Tab.openIn(site, context);
    }

    static async openIn(site: Site, context: BrowserContext): Promise<Tab> {
        const page = await context.newPage();
        const tab = new Tab(page, await context.newCDPSession(page));
        await page.goto(site.url);
        await page.waitForFunction(() => vault.engine, null, { polling: 20 });
        await page.evaluate(() => vault.draw(false));
        await tab.button('Play').waitFor();
        return tab;
    }

    button(name: string | RegExp): Locator {
        return this.page.getByRole('button', { name, exact: true });
    }

    /** Runs some frames of one step each, and then looks. */
    look(frames = 0): Promise<Sight> {
        return this.page.evaluate(look, frames);
    }

    async holdClock(): Promise<void> {
        await this.page.evaluate(() => (vault.held = true));
    }

    /** Puts a finger down, or moves it. */
    async touch(id: number, x: number, y: number): Promise<void> {
        const before = this.#fingers.get(id);
        if (before?.x === x && before.y === y) return;
        this.#fingers.set(id, { id, x, y });
        const heard = await this.page.evaluate(() => vault.heard(0));
        const touchPoints = [...this.#fingers.values()];
        await this.protocol.send('Input.dispatchTouchEvent', {
            type: before ? 'touchMove' : 'touchStart',
            touchPoints,
        });
        await this.page.evaluate((count) => vault.heard(count), heard + 1);
    }

    async touchButton(id: number, name: string): Promise<void> {
        const { x = 0, y = 0, width = 0, height = 0 } = (await this.button(name).boundingBox()) ?? {};
        await this.touch(id, x + width / 2, y + height / 2);
    }

    async lift(id: number): Promise<void> {
        const finger = this.#fingers.get(id);
        this.#fingers.delete(id);
        if (finger)
            await this.protocol.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [finger] });
    }

    /** Into build/screenshots/, with the scene only if SAGE_DRAW is set. */
    async shoot(name: string): Promise<void> {
        const drawn = !!process.env.SAGE_DRAW;
        if (drawn) await this.page.evaluate(() => vault.draw(true));
        await this.page.screenshot({ path: `${root}build/screenshots/vault-${name}.png` });
        if (drawn) await this.page.evaluate(() => vault.draw(false));
    }
}
