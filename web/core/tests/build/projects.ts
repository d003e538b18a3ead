// Small projects in a temporary folder, with the package installed as a user would have it.
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';
import { ts } from '../../src/build/compiler.js';

export type Files = Record<string, string>;

const sources = fileURLToPath(new URL('../../src/', import.meta.url));
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'sage build ')));
afterAll(() => rmSync(scratch, { recursive: true }));

export function write(folder: string, files: Files): void {
    for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        writeFileSync(join(folder, name), text);
    }
}

export const packageFolder = (name: string) =>
    dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));

/** The real package, with its source for its types. */
function installCore(folder: string): void {
    const compilerOptions = { target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.ESNext };
    for (const name of readdirSync(sources, { recursive: true, encoding: 'utf8' }).filter((each) =>
        each.endsWith('.ts'),
    )) {
        const { outputText } = ts.transpileModule(readFileSync(sources + name, 'utf8'), { compilerOptions });
        write(folder, { [`dist/${name.replace(/ts$/, 'js')}`]: outputText });
    }
    for (const name of ['src', 'wasm'])
        cpSync(join(sources, '..', name), join(folder, name), { recursive: true });
    const manifest = readFileSync(join(sources, '../package.json'), 'utf8');
    write(folder, { 'package.json': manifest.replace(/dist\/([\w/]+)\.d\.ts/g, 'src/$1.ts') });
}

// Each project finds these in the folder above it.
const modules = join(scratch, 'node_modules');
installCore(join(modules, '@sage-c/core'));
for (const name of ['typescript', 'magic-string', 'vitest', 'vue'])
    symlinkSync(packageFolder(name), join(modules, name), 'junction');
write(join(modules, '@sage-c/runtime'), {
    'package.json': '{ "name": "@sage-c/runtime", "types": "index.d.ts" }',
    'index.d.ts': `export type { EntityID, EventMap } from '@sage-c/core';`,
});
cpSync(join(modules, '@sage-c/core'), join(modules, '@sage-c/runtime/node_modules/@sage-c/core'), {
    recursive: true,
});

export function project(files: Files): string {
    const folder = mkdtempSync(join(scratch, 'game-'));
    write(folder, { 'package.json': '{ "type": "module" }', ...files });
    return folder;
}

/** A module that declares these members of `EventMap`, starting on its second line. */
export const declaring = (members: string, rest = '', from = '@sage-c/core') =>
    `export {}; declare module '${from}' { interface EventMap {\n${members}\n} }\n${rest}`;

/** A module that exports, as `report`, what it saw while it was being loaded. */
export const PROBE = `
    const replaced = Math.sin.name !== 'sin';
    const events = Object.keys(globalThis[Symbol.for('sage.events')] ?? {});
    const { pow } = Math;
    Math.pow = () => 7;
    let side = 1.5;
    side **= 2;
    const powers = [side, 1.1 ** 2.7, 2 ** 10, Math.pow(2, 10), Math.pow(side, 2), Number(2n ** 3n)];
    Math.pow = pow;
    const { cbrt } = Math;
    Math.cbrt = () => 7;
    const root = Math.cbrt(27);
    Math.cbrt = cbrt;
    class Patrol {}
    export const report = { replaced, events, powers, root, name: new Patrol().constructor.name };`;

export const probed = (...events: string[]) => ({
    replaced: true,
    events,
    powers: [7, 7, 7, 7, 7, 8],
    root: 7,
    name: 'Patrol',
});
