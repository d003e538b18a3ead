#!/usr/bin/env node
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { writeGame } from './write.js';

const HELP = `usage: npm create @sage-c DIR

Writes a small game in TypeScript into DIR, which must be new, or empty but for .git.
The folder's name is the game's title.`;

const NEXT = `In that folder:

  npm install      fetches the tools
  npm run dev      serves it to a browser, and shows each edit as you save it
  npm test         tests it
  npm run build    bundles it for players
  npm run server   hosts its online matches`;

function fail(code: number, message: string): never {
    console.error(`create-sage: ${message}`);
    process.exit(code);
}

function readFolder(): string | undefined {
    const options = { help: { type: 'boolean', short: 'h' } } as const;
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    if (values.help) return undefined;
    if (positionals.length !== 1 || !positionals[0])
        throw new Error('give one DIR, in quotes if its name has spaces');
    return positionals[0];
}

let folder: string | undefined;
try {
    folder = readFolder();
} catch (error) {
    fail(2, (error as Error).message);
}
try {
    const template = fileURLToPath(new URL('template', import.meta.url));
    console.log(folder === undefined ? HELP : `Wrote ${writeGame(template, folder)}. ${NEXT}`);
} catch (error) {
    fail(1, (error as Error).message);
}
