// A stock Firefox on a screen of its own, worked through X. A remote protocol would skip the browser's own
// handling of the mouse and count as a gesture, so the page reports what it sees over HTTP instead.
import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import type { Plugin } from 'vite';
import { expect, onTestFinished } from 'vitest';
import { QUIET_FIREFOX } from '../../../../../web/testing/firefox.js';
import { PATIENT, serveSite } from '../site.js';
import { install } from '../tab.js';

/** X's numbers. */
export const BUTTON = { left: '1', wheelDown: '5', back: '8', forward: '9' };

export interface Report {
    page: 'before' | 'vault';
    count: number;
    /** Where each button or link is on the screen, by its text. */
    places: Record<string, [number, number]>;
    locked: boolean;
    jumps: number;
    /** Times that the browser began to leave the page. */
    leavings: number;
}

function watch(page: Report['page']): void {
    const seen = { page, count: 0, jumps: 0, leavings: 0 };
    let listening = page !== 'vault';
    addEventListener('beforeunload', () => seen.leavings++);
    async function report(): Promise<void> {
        if (!listening && vault.engine) {
            listening = true;
            vault.engine.bus.on('action:jump', ({ payload }) => void (seen.jumps += Number(payload.down)));
            await vault.draw(false);
        }
        const { mozInnerScreenX: left = 0, mozInnerScreenY: top = 0 } = window as {
            mozInnerScreenX?: number;
            mozInnerScreenY?: number;
        };
        const places: Report['places'] = {};
        for (const each of document.querySelectorAll<HTMLElement>('button, a')) {
            const { x, y, width, height } = each.getBoundingClientRect();
            places[each.innerText.replace(/\s+/g, ' ')] = [left + x + width / 2, top + y + height / 2];
        }
        seen.count++;
        const body = JSON.stringify({ ...seen, places, locked: document.pointerLockElement !== null });
        await fetch('/report', { method: 'POST', body }).catch(() => undefined);
        setTimeout(() => void report(), 50);
    }
    addEventListener('load', () => void report());
}

async function stop(child: ChildProcess): Promise<void> {
    if (child.kill()) await once(child, 'exit');
}

export class FirefoxWindow {
    latest: Report | undefined;
    #env = process.env;

    /** Follows a link to Vault's title screen, so that there is a page to go back to. */
    static async open(): Promise<FirefoxWindow> {
        const window = new FirefoxWindow();
        const server = await serveSite('vault-firefox', [window.#plugin()]);
        const profile = await mkdtemp(join(tmpdir(), 'sage-firefox-'));
        const children: ChildProcess[] = [];
        onTestFinished(async () => {
            for (const child of children) await stop(child);
            await server.close();
            await rm(profile, { recursive: true, maxRetries: 10 });
        });
        const lines = Object.entries(QUIET_FIREFOX).map(
            ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`,
        );
        await writeFile(join(profile, 'user.js'), lines);

        const screen = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', '-screen', '0', '1100x900x24']);
        children.push(screen);
        const [number] = (await once(screen.stdout, 'data')) as [Buffer];
        window.#env = { ...process.env, DISPLAY: `:${number.toString().trim()}`, HOME: profile };
        const url = new URL('/before', server.resolvedUrls?.local[0]).href;
        const options = ['--no-remote', '--profile', profile, '--width', '1100', '--height', '900', url];
        children.unshift(spawn('firefox-esr', options, { env: window.#env, stdio: 'ignore' }));
        await window.until(({ page }) => page === 'before');
        // With no window manager, nothing else gives it the keyboard.
        await window.xdotool('search', '--sync', '--onlyvisible', '--name', 'Mozilla Firefox', 'windowfocus');
        await window.click(/^Vault$/);
        return window;
    }

    #plugin(): Plugin {
        const script = (page: Report['page']): string => `(${watch.toString()})('${page}');`;
        return {
            name: 'report',
            transformIndexHtml: () => [
                { tag: 'script', children: `(${install.toString()})();${script('vault')}` },
            ],
            configurePreviewServer: ({ middlewares }) => {
                middlewares.use('/before', (_, response) => {
                    response.setHeader('Content-Type', 'text/html');
                    response.end(
                        `<script>${script('before')}</script><a href="/games/vault/?scale=0.25">Vault</a>`,
                    );
                });
                middlewares.use('/report', (request, response) => {
                    json(request)
                        .then((report) => (this.latest = report as Report))
                        .catch(() => undefined) // the page was left meanwhile
                        .finally(() => response.end());
                });
            },
        };
    }

    async xdotool(...words: string[]): Promise<void> {
        await promisify(execFile)('xdotool', words, { env: this.#env });
    }

    async until(holds: (report: Report) => boolean): Promise<Report> {
        await expect
            .poll(() => this.latest, PATIENT)
            .toSatisfy((report?: Report) => !!report && holds(report));
        return this.latest as Report;
    }

    /** A report from some time after the latest input. */
    settled(): Promise<Report> {
        const { count = 0, page } = this.latest ?? {};
        return this.until((report) => report.page !== page || report.count > count + 10);
    }

    async click(text: RegExp): Promise<void> {
        const find = ({ places }: Report) => Object.entries(places).find(([name]) => text.test(name))?.[1];
        await this.until((report) => !!find(report));
        const place = find(await this.settled()) ?? [];
        await this.xdotool('mousemove', ...place.map((x) => x.toFixed()), 'click', BUTTON.left);
    }

    press(button: string, times = 1, milliseconds = 0): Promise<void> {
        return this.xdotool('click', '--repeat', `${times}`, '--delay', `${milliseconds}`, button);
    }
}
