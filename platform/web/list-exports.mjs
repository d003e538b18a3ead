// usage: node list-exports.mjs OUTPUT OWN MODULE...
// Lists what a game exports: the functions in the file OWN, and those that the side modules import from it.
import { readFileSync, writeFileSync } from 'node:fs';

const [output, own, ...modules] = process.argv.slice(2);
if (!output || !own) {
    console.error('usage: node list-exports.mjs OUTPUT OWN MODULE...');
    process.exit(2);
}
const imported = modules
    .flatMap((path) => WebAssembly.Module.imports(new WebAssembly.Module(readFileSync(path))))
    .filter(({ kind }) => kind === 'function')
    .map(({ name }) => name);
const names = new Set([...(readFileSync(own, 'utf8').match(/^\w+/gm) ?? []), ...imported]);
writeFileSync(output, [...names].map((name) => `_${name}\n`).join(''));
