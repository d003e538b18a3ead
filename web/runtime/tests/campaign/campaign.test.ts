// A whole evening of co-op: the native server, a desktop client in a window over DTLS, and Chromium over wss.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { launchChromium, serveBundled } from '../../../testing/browser.js';
import { root } from '../../../testing/resolve.js';
import { tcpRelay, udpRelay, type Relay } from './relays.js';

const PATIENT = { timeout: 60_000, interval: 20 };
const bin = `${root}build/native/bin`;

interface Player {
    lines: string[];
    order(line: string): unknown;
}

function start(program: string, flags: string, folder: string, env = {}) {
    const child = spawn(program, flags.split(' '), {
        cwd: folder,
        env: { ...process.env, XDG_DATA_HOME: folder, ...env },
        stdio: ['pipe', 'pipe', 'inherit'],
    });
    const exit = once(child, 'close').then(([code]) => code as number | null);
    onTestFinished(async () => {
        child.kill('SIGINT');
        await exit;
    });
    const lines: string[] = [];
    const output = createInterface(child.stdout).on('line', (line) => lines.push(line));
    const firstLine = once(output, 'line').then(([line]) => line as string);
    return { child, exit, lines, firstLine, order: (line: string) => child.stdin.write(`${line}\n`) };
}

async function startServer(folder: string, udp: Relay, tcp: Relay) {
    const flags =
        '--port 0 --status-port 0 --threads 1 --certificate server.pem --save ours.json --log warning';
    const server = start(`${bin}/campaign-server`, flags, folder);
    const said = JSON.parse(await server.firstLine) as {
        enet: number;
        websocket: number;
        fingerprint: string;
    };
    udp.target = said.enet;
    tcp.target = said.websocket;
    return { ...server, fingerprint: said.fingerprint };
}

async function openWindow(folder: string, server: string) {
    const screen = start('Xvfb', '-displayfd 1 -nolisten tcp -screen 0 320x180x24', folder);
    const display = { DISPLAY: `:${await screen.firstLine}`, WAYLAND_DISPLAY: '' };
    const flags = `--server ${server} --size 320x180 --scale 0.5 --quality low --fps 20 --mute`;
    return start(`${bin}/campaign`, flags, folder, display);
}

async function openPage(server: string): Promise<Player> {
    const site = await serveBundled(fileURLToPath(new URL('page', import.meta.url)));
    onTestFinished(() => site.close());
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ ignoreHTTPSErrors: true, viewport: { width: 320, height: 180 } });
    const lines: string[] = [];
    page.on('pageerror', (error) => lines.push(`crashed: ${error.message}`));
    await page.exposeFunction('report', (more: string[]) => void lines.push(...more));
    await page.goto(`${site.url}?server=${server}`);
    return { lines, order: (line) => page.evaluate((text) => window.obey(text), line) };
}

const starting = (lines: string[], start: string): string[] => lines.filter((line) => line.startsWith(start));

/** Does something, and waits until each of these players has since logged so many lines that start so. */
async function after(deed: () => unknown, players: Player[], start: string, count = 1): Promise<void> {
    const marks = players.map(({ lines }) => lines.length);
    await deed();
    for (const [i, { lines }] of players.entries()) {
        const found = () => starting(lines.slice(marks[i]), start).length;
        await expect.poll(found, { ...PATIENT, message: `"${start}"` }).toBeGreaterThanOrEqual(count);
    }
}

test('two players chat, buy, travel, drop out and resume on a restarted server, with its hashes', async () => {
    const folder = mkdtempSync(`${tmpdir()}/campaign-`);
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const request =
        'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=127.0.0.1';
    execFileSync('openssl', `${request} -keyout server.pem -out server.pem`.split(' '), {
        cwd: folder,
        stdio: 'pipe',
    });
    const [udp, tcp] = [await udpRelay(), await tcpRelay()];
    const first = await startServer(folder, udp, tcp);
    const bo = await openPage(`wss://127.0.0.1:${tcp.port}`);
    const ada = await openWindow(folder, `127.0.0.1:${udp.port}#${first.fingerprint}`);
    const both = [ada, bo];
    for (const player of both) {
        await expect.poll(() => player.lines, PATIENT).toContain('ready');
        await after(() => player.order('join'), [player], 'tick town', 30);
    }

    await after(() => ada.order('say héllo there'), both, 'heard');
    await after(() => bo.order('say <b>good evening'), both, 'heard');
    await after(() => bo.order('buy'), both, 'heard');
    await after(() => ada.order('travel cave'), both, 'tick cave', 30);
    await after(() => ada.order('buy'), both, 'heard');
    await after(() => bo.order('travel peak'), both, 'tick peak', 30);

    // Each is cut off in turn, and both speak meanwhile.
    for (const [lost, other, relay] of [
        [ada, bo, udp],
        [bo, ada, tcp],
    ] as const) {
        await after(() => relay.cut(true), [lost], 'sage:connection:lost');
        await after(() => other.order('say are you there'), [other], 'heard');
        await lost.order('say back again');
        await after(() => relay.cut(false), both, `heard ${both.indexOf(lost)}: back again`);
    }

    await after(() => first.child.kill('SIGINT'), both, 'sage:connection:lost');
    expect(await first.exit).toBe(0);
    let second = first;
    await after(async () => (second = await startServer(folder, udp, tcp)), both, 'sage:connection:gap');
    await after(() => bo.order('buy'), both, 'heard');
    await after(() => ada.order('buy'), both, 'heard');
    await after(() => undefined, both, 'tick peak', 30);

    const evening = both.map(({ lines }) => [...lines]);
    ada.child.stdin.end();
    second.child.kill('SIGINT');
    expect([await ada.exit, await second.exit]).toEqual([0, 0]);
    const served = new Set([...first.lines, ...second.lines]);
    for (const lines of evening) {
        expect(starting(lines, 'heard')).toEqual([
            'heard 0: héllo there',
            'heard 1: <b>good evening',
            'heard Bo has 1 swords and 70 gold',
            'heard Ada has 1 swords and 70 gold',
            'heard 1: are you there',
            'heard 0: back again',
            'heard 0: are you there',
            'heard 1: back again',
            'heard Bo has 2 swords and 40 gold',
            'heard Ada has 2 swords and 40 gold',
        ]);
        expect(starting(lines, 'tick').filter((line) => !served.has(line))).toEqual([]);
        expect(
            lines.filter((line) => /^(crashed|connection:(diverged|closed)|sage:command)/.test(line)),
        ).toEqual([]);
    }
    for (const { carried } of [udp, tcp]) {
        const wire = Buffer.concat(carried);
        expect(wire.length).toBeGreaterThan(10_000);
        expect(wire.includes('back again')).toBe(false);
    }
}, 300_000);
