// usage: node run.mjs ROW N
// Measures a web row in Chromium, and prints each variant's figure as JSON. sage-bench calls it.
import { fileURLToPath } from 'node:url';
import { runnerImport } from 'vite';

const [row = '', size = ''] = process.argv.slice(2);
/** @type {{ module: typeof import('./src/measure.js') }} */
const { module } = await runnerImport(fileURLToPath(new URL('src/measure.ts', import.meta.url)));
console.log(JSON.stringify(await module.measure(row, Number(size))));
