// usage: node embed.mjs MODULE OUTPUT
// Writes a script whose default export is a WebAssembly module in Base64.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

const [module, output] = process.argv.slice(2);
if (!module || !output) {
    console.error('usage: node embed.mjs MODULE OUTPUT');
    process.exit(2);
}
mkdirSync(dirname(output), { recursive: true });
writeFileSync(output, `export default '${readFileSync(module, 'base64')}';\n`);
