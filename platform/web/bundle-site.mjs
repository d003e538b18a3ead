// usage: node bundle-site.mjs PROJECT MODULE SHIPPED OUTPUT
// Builds the Vite project PROJECT into OUTPUT, as a site for any base path. Where it imports the game's
// folder MODULE it gets SHIPPED instead. licenses/ gets a file for each npm package in the site.
import { mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail, loadVite } from './load-vite.mjs';

/**
 * @param {string} from
 * @param {string} to
 * @returns {import('vite').Plugin}
 */
function swapGame(from, to) {
    let swapped = false;
    return {
        name: 'sage:shipped-game',
        enforce: 'pre',
        async resolveId(source, importer, options) {
            if ((await this.resolve(source, importer, options))?.id !== from) return null;
            swapped = true;
            return to;
        },
        generateBundle() {
            if (!swapped) this.error(`The site does not import ${from}, the game of this build folder.`);
        },
    };
}

const [project, module, shipped, output] = process.argv.slice(2);
if (!project || !module || !shipped || !output)
    fail('usage: node bundle-site.mjs PROJECT MODULE SHIPPED OUTPUT');

const list = 'licenses.json';
process.chdir(project);
const vite = await loadVite(project);
await vite.build({
    base: './',
    logLevel: 'warn',
    plugins: [swapGame(realpathSync(join(module, 'index.js')), realpathSync(join(shipped, 'index.js')))],
    build: {
        outDir: output,
        emptyOutDir: true,
        license: { fileName: list },
        rolldownOptions: { checks: { bundlerTimings: false } },
    },
});

/** @type {unknown} */
const packages = JSON.parse(readFileSync(join(output, list), 'utf8'));
rmSync(join(output, list));
mkdirSync(join(output, 'licenses'), { recursive: true });
for (const { name, version, text } of /** @type {{ name: string, version: string, text?: string }[]} */ (
    packages
)) {
    // An empty file stands for a licence that the game has to supply.
    const file = `npm-${name.replace('@', '').replace('/', '-')}.txt`;
    writeFileSync(join(output, 'licenses', file), text ? `${name} ${version}\n\n${text}\n` : '');
}
