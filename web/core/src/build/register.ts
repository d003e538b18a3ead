// `node --import @sage-c/core/register server.ts` does for a Node program what the Vite plugin does for a page.
import { existsSync, realpathSync } from 'node:fs';
import nodeModule from 'node:module';
import { dirname } from 'node:path';
import type { HookData } from './hooks.js';

// With `--eval` or in the REPL there is no entry file.
const entry = process.argv[1];
const folder = entry && existsSync(entry) ? dirname(realpathSync(entry)) : process.cwd();
const data: HookData = { folder, setupURL: 'sage:setup' };

process.setSourceMapsEnabled(true);
// Node 20 has only `register`, which prints a deprecation warning from Node 26 on.
if (parseInt(process.versions.node) < 26) nodeModule.register('./hooks.js', import.meta.url, { data });
else {
    const { initialize, resolve, load } = await import('./hooks.js');
    await initialize(data);
    (nodeModule as unknown as { registerHooks(hooks: object): void }).registerHooks({ resolve, load });
}
await import(data.setupURL);
