import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { launchChromium, serveBundled, type Site } from '../../testing/browser.js';
import { root } from '../../testing/resolve.js';

let browser: Browser;
let site: Site;

beforeAll(async () => {
    [browser, site] = await Promise.all([
        launchChromium(),
        serveBundled(fileURLToPath(new URL('page', import.meta.url))),
    ]);
});
afterAll(() => Promise.all([browser.close(), site.close()]));

/** A page with storage of its own. An uncaught error or a GL warning in it fails the test. */
async function open(options: BrowserContextOptions = {}): Promise<Page> {
    const context = await browser.newContext({ viewport: { width: 1000, height: 400 }, ...options });
    const problems: string[] = [];
    const page = await context.newPage();
    page.on('pageerror', (error) => problems.push(String(error)));
    page.on('console', (message) => /INVALID_/.test(message.text()) && problems.push(message.text()));
    onTestFinished(async () => {
        await context.close();
        expect(problems).toEqual([]);
    });
    await page.goto(site.url);
    return page;
}

async function started(options: BrowserContextOptions = {}): Promise<Page> {
    const page = await open(options);
    await page.evaluate(() => sage.start());
    return page;
}

const step = (page: Page, id?: string) => page.evaluate((which) => sage.step(which), id);
const picture = (page: Page) => page.evaluate(() => sage.picture());
const meanDifference = (a: number[], b: number[]) =>
    a.reduce((sum, value, i) => sum + Math.abs(value - (b[i] ?? NaN)), 0) / a.length;

function expectRedBox(pixels: number[]): void {
    const [red = 0, green = 0] = pixels.slice(4 * (92 * 320 + 160));
    expect(red).toBeGreaterThan(2 * green + 20);
}

describe('drawing', () => {
    it('gives the picture that the desktop gives', async () => {
        mkdirSync(`${root}build/web`, { recursive: true });
        const file = `${root}build/web/desktop.png`;
        execFileSync(
            `${root}build/native/bin/probe`,
            [
                '--headless',
                '--screenshot',
                file,
                '--size',
                '320x180',
                '--quality',
                'high',
                '--data',
                `${root}build/web/data`,
            ],
            { stdio: 'pipe' },
        );
        const page = await open();
        await page.evaluate(() => sage.start('first', { quality: 'high' }));
        const desktop = await page.evaluate(
            async (png) => sage.pixels(await createImageBitmap(new Blob([new Uint8Array(png)])), 320, 180),
            [...readFileSync(file)],
        );
        const web = await picture(page);
        await page.screenshot({ path: `${root}build/web/browser.png` });
        expectRedBox(web);
        expect(meanDifference(web, desktop)).toBeLessThan(1);
    });

    it('follows the size and pixel ratio, and does not grow a canvas that has no size in CSS', async () => {
        const page = await started({ deviceScaleFactor: 3 });
        const size = (id: string) =>
            page.evaluate(async (which) => {
                for (let i = 0; i < 3; i++) {
                    await new Promise(requestAnimationFrame);
                    sage.step(which);
                }
                return [sage.canvas(which).width, sage.canvas(which).height];
            }, id);
        expect(await size('first')).toEqual([640, 360]);
        await page.evaluate(() => (sage.canvas().style.width = '100px'));
        expect(await size('first')).toEqual([200, 360]);
        await page.evaluate(() => sage.start('unstyled'));
        expect(await size('unstyled')).toEqual([400, 200]);
        expect(await page.evaluate(() => sage.engine.display?.quality)).toBe('low');
    });

    it('runs on while the context is lost, and draws the same once it is back', async () => {
        const page = await started();
        const before = await picture(page);
        const during = await page.evaluate(async () => {
            const canvas = sage.canvas();
            const next = (type: string) =>
                new Promise((resolve) => canvas.addEventListener(type, () => setTimeout(resolve)));
            const control = canvas.getContext('webgl2')?.getExtension('WEBGL_lose_context');
            control?.loseContext();
            sage.step();
            await next('webglcontextlost');
            sage.step();
            const state = [sage.engine.display?.contextLost, sage.engine.simulation.tick];
            control?.restoreContext();
            await next('webglcontextrestored');
            return state;
        });
        expect(during).toEqual([true, 2]);
        expectRedBox(before);
        expect(meanDifference(await picture(page), before)).toBe(0);
    });

    it('shares a canvas with no other engine, hands it on, and frees its context once it leaves the page', async () => {
        const page = await started();
        await expect(page.evaluate(() => sage.start())).rejects.toThrow(
            'another engine is using this canvas',
        );
        await page.evaluate(() => (sage.engine.dispose(), sage.start()));
        expectRedBox(await picture(page));
        const lost = await page.evaluate(async () => {
            const canvas = sage.canvas();
            sage.engine.dispose();
            canvas.remove();
            await Promise.resolve();
            return canvas.getContext('webgl2')?.isContextLost();
        });
        expect(lost).toBe(true);
    });

    it('says so when there is no WebGL2', async () => {
        const page = await open();
        await page.evaluate(() => void sage.canvas().getContext('2d'));
        await expect(page.evaluate(() => sage.start())).rejects.toThrow('this game needs WebGL2');
    });
});

describe('devices', () => {
    it('takes keys, loses no tap, keeps the page from scrolling, and releases on losing focus', async () => {
        const page = await started();
        await page.evaluate(() =>
            addEventListener('keydown', (event) => (document.title += ` ${event.defaultPrevented}`)),
        );
        await page.keyboard.down('KeyD');
        await page.keyboard.press('Space');
        await page.keyboard.press('KeyP');
        expect(await step(page)).toEqual({ x: 1, y: 0, jumps: 1 });
        expect(await page.title()).toMatch(/true true false$/);
        await page.evaluate(() => dispatchEvent(new Event('blur')));
        expect(await step(page)).toEqual({ x: 0, y: 0, jumps: 1 });
    });

    it('leaves a form field its typing, and a button its Space, without a held key sticking', async () => {
        const page = await started();
        await page.keyboard.down('KeyW');
        await page.focus('#field');
        await page.keyboard.up('KeyW');
        await page.keyboard.type('w d');
        await page.keyboard.down('KeyD');
        expect(await step(page)).toEqual({ x: 0, y: 0, jumps: 0 });
        expect(await page.inputValue('#field')).toBe('w dd');
        await page.focus('#button');
        await page.keyboard.press('Space');
        await page.keyboard.down('KeyW');
        expect(await step(page)).toEqual({ x: 0, y: 1, jumps: 0 });
    });

    it("labels a key as the player's layout does", async () => {
        const page = await started();
        const label = await page.evaluate(() => {
            dispatchEvent(new KeyboardEvent('keydown', { code: 'KeyW', key: 'z' }));
            return [sage.step().y, sage.engine.input.label('KeyW')];
        });
        expect(label).toEqual([1, 'Z']);
    });

    it('gives the keyboard to the canvas last clicked', async () => {
        const page = await started();
        await page.evaluate(() => sage.start('second'));
        await page.keyboard.down('KeyD');
        expect([(await step(page)).x, (await step(page, 'second')).x]).toEqual([1, 0]);
        await page.click('#second');
        await page.keyboard.down('KeyW');
        expect([await step(page), await step(page, 'second')]).toEqual([
            { x: 0, y: 0, jumps: 0 },
            { x: 0, y: 1, jumps: 1 },
        ]);
    });

    it('takes the wheel and touches', async () => {
        const page = await started({ hasTouch: true });
        await page.mouse.move(50, 50);
        await page.evaluate(() => addEventListener('wheel', () => (document.title += '+')));
        for (const turned of ['+', '++']) {
            await page.mouse.wheel(0, -120);
            await page.waitForFunction((end) => document.title.endsWith(end), turned);
        }
        expect(await page.evaluate(() => (sage.step(), sage.engine.input.action('zoom').x))).toBe(2);
        await page.tap('#first');
        expect((await step(page)).jumps).toBe(1);
        expect(await page.evaluate(() => sage.engine.input.device())).toBe('touch');
    });

    // As deltaMode, deltaY and wheelDeltaY, for ten notches. The first three were logged on Linux.
    const turns = (count: number, ...event: number[]): number[][] =>
        Array.from({ length: count }, () => event);
    it.each([
        ['Firefox, in pixels', turns(10, 0, 114, -120)],
        ['Firefox, in lines and merging some', [...turns(4, 1, 6, -120), ...turns(3, 1, 12, -120)]],
        ['Chromium, merging some', [...turns(7, 0, 120, -120), [0, 360, -360]]],
        ['a wheel of three lines a notch', turns(10, 1, 3, -120)],
        ['a wheel of 100 pixels a notch', turns(10, 0, 100, -120)],
        ['a wheel with eight steps a notch', turns(80, 0, 15, -15)],
        ['a touchpad', turns(40, 0, 25, -75)],
    ])('counts ten presses for ten notches of %s', async (_, events) => {
        const page = await started();
        const jumps = await page.evaluate((all) => {
            sage.engine.input.bind({ action: 'jump', control: 'WheelDown' });
            let presses = 0;
            sage.engine.bus.on('action:jump', ({ payload }) => (presses += Number(payload.down)));
            for (const [deltaMode, deltaY, value] of all) {
                const event = new WheelEvent('wheel', { deltaMode, deltaY });
                sage.canvas().dispatchEvent(Object.defineProperty(event, 'wheelDeltaY', { value }));
                sage.step();
            }
            return presses;
        }, events);
        expect(jumps).toBe(10);
    });

    it('keeps a bound mouse button from the browser, and leaves it the others', async () => {
        const page = await started();
        const protocol = await page.context().newCDPSession(page);
        await page.evaluate(() => {
            sage.engine.input.bind({ action: 'jump', control: 'MouseBack' });
            history.pushState('playing', '');
            addEventListener('mouseup', (event) => (document.title += ` ${event.defaultPrevented}`));
        });
        for (const button of ['back', 'forward'] as const) {
            for (const type of ['mousePressed', 'mouseReleased'] as const)
                await protocol.send('Input.dispatchMouseEvent', {
                    type,
                    button,
                    x: 50,
                    y: 50,
                    clickCount: 1,
                });
        }
        expect((await step(page)).jumps).toBe(1);
        expect(await page.title()).toMatch(/true false$/);
        expect(await page.evaluate(() => history.state as unknown)).toBe('playing');
    });

    it('holds no stick for the triggers of a gamepad that has no standard mapping', async () => {
        const page = await started();
        // Each row of axes is held for a while, and gives a stick, the right trigger and the cross's up.
        const play = (rows: number[][]) =>
            page.evaluate((all) => {
                const { input } = sage.engine;
                input.resetBindings();
                input.bind({ action: 'move', control: 'PadRightStick' });
                input.bind({ action: 'zoom', control: 'PadRightTrigger' });
                input.bind({ action: 'jump', control: 'PadUp' });
                const id = crypto.randomUUID();
                return all.map((axes) => {
                    const pad = { index: 0, id, connected: true, mapping: '', axes, buttons: [] };
                    navigator.getGamepads = () => [pad as unknown as Gamepad];
                    for (let i = 0; i < 40; i++) sage.engine.frame(0);
                    const { x, y } = input.action('move');
                    return [x, y, input.action('zoom').x, Number(input.action('jump').down)].join();
                });
            }, rows);
        await page.evaluate(() =>
            sage.canvas().getContext('webgl2')?.getExtension('WEBGL_lose_context')?.loseContext(),
        );
        const xbox = [
            [0, 0, -1, 0.05, 0, -1, 0, 0],
            [0, 0, -1, 1, 0, 1, 0, -1],
            [0, 0, 1, 0, 0, -1, 0, 0],
        ];
        expect(await play(xbox)).toEqual(['0,0,0,0', '1,0,1,1', '0,0,0,0']);
        const silentUntilTouched = [
            [0, 0, 0, 0, 0, 0],
            [0, 0, -0.9, 0, 0, 0],
            [0, 0, -1, 0, 0, 0],
        ];
        expect(await play(silentUntilTouched)).toEqual(['0,0,0,0', '0,0,0,0', '0,0,0,0']);
        const pushedAtFirst = [
            [-1, 0, 0, 0],
            [0, 0, 0, 0],
            [-1, 0, 0, 0],
        ];
        expect(await play(pushedAtFirst)).toEqual(['0,0,0,0', '0,0,0,0', '-1,0,0,0']);
        expect(await play([[0, -1, 1, 3.29]])).toEqual(['0,0,0,0']); // pedals and a hat switch
    });

    // Chromium offers no virtual gamepad, so the page's list of them is replaced.
    it('follows a gamepad, and zeroes it when unplugged at full tilt', async () => {
        const page = await started();
        const states = await page.evaluate(() => {
            const pad = {
                index: 2,
                id: '🎮'.repeat(40),
                connected: true,
                axes: [0, -1],
                buttons: [{ value: 1 }],
            };
            navigator.getGamepads = () => [null, null, pad as unknown as Gamepad];
            const held = [sage.step(), sage.engine.input.device()];
            navigator.getGamepads = () => [];
            return [...held, sage.step()];
        });
        expect(states).toEqual([{ x: 0, y: 1, jumps: 1 }, 'gamepad', { x: 0, y: 0, jumps: 1 }]);
    });
});

describe('the loop', () => {
    it('runs by itself, counts no hidden time, pauses while hidden if asked, and ends on dispose', async () => {
        const page = await open();
        const seen = await page.evaluate(async () => {
            const engine = await sage.createGameEngine(sage.canvas(), sage.probe, { pauseWhenHidden: true });
            const elapsed: number[] = [];
            engine.registerFrameCallback((frame) => elapsed.push(frame.elapsed));
            engine.start();
            engine.start();
            await sage.until(() => engine.simulation.tick > 2);
            const paused = [true, false].map((hidden) => {
                Object.defineProperty(document, 'hidden', { value: hidden, configurable: true });
                document.dispatchEvent(new Event('visibilitychange'));
                return engine.paused;
            });
            elapsed.length = 0;
            await new Promise(requestAnimationFrame);
            engine.dispose();
            await new Promise(requestAnimationFrame);
            return { paused, elapsed };
        });
        expect(seen).toEqual({ paused: [true, false], elapsed: [0] });
    });
});

describe('downloads', () => {
    it('names the cause when the code does not arrive', async () => {
        const page = await open();
        await page.route('**/game-*.wasm', (route) => route.fulfill({ status: 503 }), { times: 1 });
        await expect(page.evaluate(() => sage.start())).rejects.toThrow(
            /\.wasm: the server answered HTTP 503/,
        );
        await page.route('**/game-*.wasm', (route) => route.abort(), { times: 1 });
        await expect(page.evaluate(() => sage.start())).rejects.toThrow('the download failed');
        const progress = await page.evaluate(async () => {
            const fractions: number[] = [];
            await sage.start('first', { onProgress: (fraction) => fractions.push(fraction) });
            return fractions;
        });
        expect(progress.length).toBeGreaterThan(1);
        expect(progress).toEqual(progress.toSorted((a, b) => a - b));
    });

    it("fetches from a folder by a file's own name, and sees through a single-page app's fallback", async () => {
        const page = await open();
        const paths: string[] = [];
        await page.route('**/levels/**', (route) => {
            paths.push(new URL(route.request().url()).pathname);
            const missing = route.request().url().endsWith('absent.yaml');
            return route.fulfill({ contentType: missing ? 'text/html' : 'text/yaml', body: 'entities: []' });
        });
        const failures = await page.evaluate(async () => {
            await sage.start('first', { assets: 'levels', logLevel: 'none' });
            const { levels } = sage.engine;
            return [
                await sage.failure(levels.change('café #2.yaml')),
                await sage.failure(levels.change('absent.yaml')),
            ];
        });
        expect(failures).toEqual([null, expect.stringMatching(/absent\.yaml.*no such file/)]);
        expect(paths).toContain('/game/levels/caf%C3%A9%20%232.yaml');
    });

    it('fetches Jolt only for a level that uses physics', async () => {
        const page = await open();
        const jolt: string[] = [];
        page.on('request', (request) => /jolt/.test(request.url()) && jolt.push(request.url()));
        await page.evaluate(() => sage.start());
        expect(await page.evaluate(() => sage.failure(sage.engine.levels.change('café #2.yaml')))).toBeNull();
        expect(jolt).toEqual([]);
        expect(await page.evaluate(() => sage.failure(sage.engine.levels.activate('solid.yaml')))).toBeNull();
        expect(jolt).toContainEqual(expect.stringMatching(/\.wasm$/));
    });
});

describe('storage', () => {
    it('keeps saves and settings through a reload, and shows them to another engine at once', async () => {
        const page = await started();
        await page.evaluate(async () => {
            await sage.start('second');
            sage.engine.simulation.getEntity('walker', 'Walker')?.set({ legs: { jumps: 7 } });
            await sage.failure(sage.engine.saves.save('one'));
            while (!(await sage.engines.second?.saves.list())?.length)
                await new Promise(requestAnimationFrame);
            sage.engine.settings.set('name', 'Zoë');
            sage.engine.dispose();
            await sage.start();
        });
        await page.reload();
        const after = await page.evaluate(async () => {
            await sage.start();
            return [
                await sage.failure(sage.engine.saves.load('one')),
                sage.step().jumps,
                sage.engine.settings.get('name'),
            ];
        });
        expect(after).toEqual([null, 7, 'Zoë']);
    });

    it.each(['clears the site', 'closes the connection unannounced'])(
        'saves again after the browser %s',
        async (how) => {
            const page = await open();
            await page.evaluate(async () => {
                const open = indexedDB.open.bind(indexedDB);
                indexedDB.open = (...values) => {
                    const request = open(...values);
                    addEventListener('sever', () => request.result.close());
                    return request;
                };
                await sage.start();
                await sage.failure(sage.engine.saves.save('one'));
            });
            const cleared = how === 'clears the site';
            const protocol = await page.context().newCDPSession(page);
            const origin = new URL(site.url).origin;
            if (cleared)
                await protocol.send('Storage.clearDataForOrigin', { origin, storageTypes: 'indexeddb' });
            else await page.evaluate(() => dispatchEvent(new Event('sever')));
            expect(await page.evaluate(() => sage.failure(sage.engine.saves.save('two')))).toBeNull();
            await page.reload();
            const slots = await page.evaluate(
                async () => (await sage.start(), (await sage.engine.saves.list()).map(({ slot }) => slot)),
            );
            expect(slots.toSorted()).toEqual(cleared ? ['two'] : ['one', 'two']);
        },
    );

    it('saves once a database opens that would not at first, and lists a save that no tab announced', async () => {
        const page = await open();
        const outcome = await page.evaluate(async () => {
            BroadcastChannel.prototype.postMessage = () => undefined;
            await sage.start('second');
            const open = indexedDB.open.bind(indexedDB);
            indexedDB.open = () => {
                throw new DOMException('not now', 'UnknownError');
            };
            await sage.start('first', { logLevel: 'none' });
            const refused = await sage.failure(sage.engine.saves.save('one'));
            indexedDB.open = open;
            return [
                refused,
                await sage.failure(sage.engine.saves.save('one')),
                (await sage.engines.second?.saves.list())?.length,
            ];
        });
        expect(outcome).toEqual([expect.stringContaining('not now'), null, 1]);
    });

    it('says when the quota is full, and keeps the old save', async () => {
        const page = await open();
        const protocol = await page.context().newCDPSession(page);
        await protocol.send('Storage.overrideQuotaForOrigin', {
            origin: new URL(site.url).origin,
            quotaSize: 100_000,
        });
        const outcome = await page.evaluate(async () => {
            await sage.start('first', { logLevel: 'none' });
            const { saves, simulation } = sage.engine;
            const first = await sage.failure(saves.save('one', { title: 'small' }));
            for (let i = 0; i < 5000; i++) simulation.spawn('Sample', { id: crypto.randomUUID() });
            const second = await sage.failure(saves.save('one', { title: 'large' }));
            sage.engine.dispose();
            await sage.start();
            return [first, second, (await sage.engine.saves.list()).map(({ title }) => title)];
        });
        expect(outcome).toEqual([null, expect.stringContaining('storage quota is full'), ['small']]);
    });
});

describe('sound', () => {
    const serveTone = (page: Page) =>
        page.route('**/sounds/*', (route) =>
            route.fulfill({
                body: route.request().url().endsWith('.wav') ? tone() : 'camera: { kind: fixed }',
            }),
        );

    /** One second of a tone at half of full scale. */
    function tone(): Buffer {
        const rate = 8000;
        const wav = Buffer.alloc(44 + 2 * rate);
        wav.write('RIFF....WAVEfmt ');
        wav.write('data', 36);
        const words = {
            4: wav.length - 8,
            16: 16,
            20: 0x10001,
            24: rate,
            28: 2 * rate,
            32: 0x100002,
            40: 2 * rate,
        };
        for (const [at, word] of Object.entries(words)) wav.writeUInt32LE(word, Number(at));
        for (let i = 0; i < rate; i++)
            wav.writeInt16LE(16384 * Math.sin((2 * Math.PI * 400 * i) / rate), 44 + 2 * i);
        return wav;
    }

    it("is unlocked by a gamepad's button, which sends the page no event", async () => {
        const page = await open();
        const unlocked = await page.evaluate(async () => {
            // Whatever a test runs counts as a gesture, so the browser's record of them is replaced.
            const activation = { hasBeenActive: false };
            Object.defineProperty(navigator, 'userActivation', { value: activation });
            const pad = { index: 0, id: 'pad', connected: true, axes: [], buttons: [{ value: 0 }] };
            navigator.getGamepads = () => [pad as unknown as Gamepad];
            await sage.start();
            const before = (sage.step(), sage.engine.audio.unlocked);
            activation.hasBeenActive = true;
            pad.buttons = [{ value: 1 }];
            return [before, (sage.step(), sage.engine.audio.unlocked)];
        });
        expect(unlocked).toEqual([false, true]);
    });

    it('lets a one-shot from before the first gesture be heard from where it has got to', async () => {
        const page = await open();
        await serveTone(page);
        const seen = await page.evaluate(async () => {
            Object.defineProperty(navigator, 'userActivation', { value: { hasBeenActive: false } });
            const offsets: (number | undefined)[] = [];
            globalThis.AudioBufferSourceNode = class extends AudioBufferSourceNode {
                override start(when?: number, offset?: number): void {
                    offsets.push(offset);
                    super.start(when, offset);
                }
            };
            let now = 0;
            await sage.start('first', { assets: 'sounds' });
            performance.now = () => now;
            const { audio } = sage.engine;
            const [quick, slow] = [10, 0.1].map((pitch) => audio.play('tone.wav', { pitch }));
            while (quick?.playing) {
                await new Promise((resolve) => setTimeout(resolve));
                now += 10;
                sage.step();
            }
            const before = offsets.length;
            dispatchEvent(new Event('pointerup'));
            sage.step();
            return { before, offsets, playing: slow?.playing };
        });
        expect(seen).toMatchObject({ before: 0, offsets: [expect.any(Number)], playing: true });
        expect(seen.offsets[0]).toBeGreaterThan(0);
    });

    it('mixes by volume and direction after a gesture, and ends a one-shot', async () => {
        const page = await open();
        await serveTone(page);
        await page.keyboard.press('KeyP');
        const heard = await page.evaluate(async () => {
            // Puts a meter for each ear where the speakers would be.
            const ears: AnalyserNode[] = [];
            globalThis.AudioContext = class extends AudioContext {
                constructor() {
                    super();
                    const input = new GainNode(this, { channelCountMode: 'explicit' });
                    const split = input.connect(new ChannelSplitterNode(this));
                    for (const side of [0, 1])
                        ears.push(split.connect(new AnalyserNode(this), side) as AnalyserNode);
                    input.connect(this.destination);
                    Object.defineProperty(this, 'destination', { value: input });
                }
            };
            const peaks = () =>
                ears
                    .map((ear) => {
                        const samples = new Float32Array(ear.fftSize);
                        ear.getFloatTimeDomainData(samples);
                        return Math.max(...samples).toFixed(2);
                    })
                    .join();
            const log: string[] = [];
            await sage.start('first', { assets: 'sounds', onLog: (_, message) => log.push(message) });
            const { audio } = sage.engine;
            const settlesAt = async (wanted: string) => {
                const end = performance.now() + 20_000;
                await sage.until(() => peaks() === wanted || performance.now() > end, sage.engine);
                return peaks();
            };
            const loop = audio.play('tone.wav', { loop: true, channel: 'effects' });
            const levels = [await settlesAt('0.50,0.50')];
            audio.setVolume(0.2, 'effects');
            levels.push(await settlesAt('0.10,0.10'));
            sage.engine.pause();
            levels.push(await settlesAt('0.00,0.00'));
            sage.engine.resume();
            loop.stop();
            audio.play('tone.wav', { loop: true, position: { x: 2, y: 0, z: 0 } });
            levels.push(await settlesAt('0.00,0.50'));
            const shots = [audio.play('tone.wav'), audio.play('noise.ogg')];
            await sage.until(() => !shots.some((shot) => shot.playing), sage.engine);
            return { levels, unlocked: audio.unlocked, log };
        });
        expect(heard).toEqual({
            levels: ['0.50,0.50', '0.10,0.10', '0.00,0.00', '0.00,0.50'],
            unlocked: true,
            log: [expect.stringMatching(/noise\.ogg.*cannot decode/)],
        });
    });
});
