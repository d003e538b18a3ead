// The native builds that the WebAssembly ones are compared with.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { root } from '../../../testing/resolve.js';

/** Throws, with what the program said, unless it succeeds. */
export function runNative(program: string, ...flags: string[]): string {
    return execFileSync(join(root, 'build/native/bin', program), flags, { encoding: 'utf8', stdio: 'pipe' });
}

export function nativeOutcome(program: string, ...flags: string[]): { ticks: number; hash: string } {
    return JSON.parse(runNative(program, '--json', '--log', 'none', ...flags)) as {
        ticks: number;
        hash: string;
    };
}

/** A path that is removed when the test ends. */
export function temporaryFile(): string {
    const folder = mkdtempSync(join(tmpdir(), 'sage-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    return join(folder, 'file');
}
