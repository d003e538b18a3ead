// usage: node package-game.mjs NAME FOLDER ASSETS
// Completes the folder that holds game.js and game.wasm: Jolt, the assets, the entry module and its declarations.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { pathToFileURL } from 'node:url';

/**
 * Asks the game itself, which has the field tables.
 * @param {string} folder
 * @returns {Promise<string>}
 */
async function declarations(folder) {
    const module = new WebAssembly.Module(readFileSync(join(folder, 'game.wasm')));
    /** @type {WebAssembly.Exports} */
    let exports = {};
    /** @type {(imports: WebAssembly.Imports, receive: (made: WebAssembly.Instance) => void) => object} */
    const instantiateWasm = (imports, receive) => {
        const instance = new WebAssembly.Instance(module, imports);
        receive(instance);
        return (exports = instance.exports);
    };
    /** @type {unknown} */
    const glue = await import(pathToFileURL(join(folder, 'game.js')).href);
    await /** @type {{ default(settings: object): Promise<unknown> }} */ (glue).default({ instantiateWasm });

    const start = /** @type {() => number} */ (exports.sg_web_declarations)();
    const bytes = Buffer.from(/** @type {WebAssembly.Memory} */ (exports.memory).buffer);
    const text = start ? bytes.toString('utf8', start, bytes.indexOf(0, start)) : 'out of memory';
    if (text.startsWith('//')) return text;
    console.error(`The game's table is not valid: ${text}`);
    process.exit(1);
}

/**
 * Bundlers and servers disagree about other characters in a file's name.
 * @param {string} path
 * @returns {string}
 */
function plain(path) {
    return path.replace(/[^\w./-]/g, (unit) => `~${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/**
 * @param {string} from
 * @param {string} to
 * @returns {string[]} the files' paths, without hidden ones
 */
function copyAssets(from, to) {
    rmSync(to, { recursive: true, force: true });
    if (!existsSync(from)) return [];
    const paths = readdirSync(from, { recursive: true, encoding: 'utf8' })
        .map((path) => path.replaceAll(sep, '/'))
        .filter((path) => !/(^|\/)\./.test(path) && statSync(join(from, path)).isFile());
    for (const path of paths) cpSync(join(from, path), join(to, plain(path)), { dereference: true });
    return paths.sort();
}

/**
 * In the one form that bundlers recognize, so that they ship the file too.
 * @param {string} path
 * @returns {string}
 */
function address(path) {
    return `new URL(${JSON.stringify(`./${plain(path)}`)}, import.meta.url)`;
}

const [name, folder, assets] = process.argv.slice(2);
if (!name || !folder || !assets) {
    console.error('usage: node package-game.mjs NAME FOLDER ASSETS');
    process.exit(2);
}
const entries = copyAssets(assets, join(folder, 'assets')).map(
    (path) => `        ${JSON.stringify(path)}: ${address(`assets/${path}`)},\n`,
);
cpSync(new URL('jolt.wasm', import.meta.url), join(folder, 'jolt.wasm'));
writeFileSync(join(folder, 'package.json'), '{ "type": "module" }\n');
writeFileSync(join(folder, 'index.d.ts'), await declarations(folder));
writeFileSync(
    join(folder, 'index.js'),
    `import create from './game.js';

export default {
    name: ${JSON.stringify(name)},
    create,
    wasm: ${address('game.wasm')},
    wasmSize: ${statSync(join(folder, 'game.wasm')).size},
    joltWasm: ${address('jolt.wasm')},
    assets: {
${entries.join('')}    },
};
`,
);
