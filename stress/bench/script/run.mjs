// usage: node run.mjs ROW N
// Measures a row of TypeScript classes beside plain objects, and prints each variant's figure as JSON.
import { mkdirSync, writeFileSync } from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'vite';

const root = fileURLToPath(new URL('../../../', import.meta.url));
const folder = `${root}build/bench-script`;
const CLASSES = 8;

/**
 * Eight classes of two behaviors each. Each has its own source, as a game's have, since V8 learns about a function
 * by its place in the source. Both sides are this one text.
 * @param {string} head
 * @param {string} behaviorBase
 * @param {string} entityBase
 * @param {(name: string) => string} attach
 */
function source(head, behaviorBase, entityBase, attach) {
    const kinds = Array.from({ length: CLASSES }, (_, k) => k);
    const classes = kinds.map(
        (k) => `
class Motion${k} ${behaviorBase} {
    x = 0; y = 0; z = 0; vx = 1.5; vy = ${k}.25; vz = -0.5;
    update(dt) { this.x += this.vx * dt; this.y += this.vy * dt; this.z += this.vz * dt; }
}
class Health${k} ${behaviorBase} {
    hp = 0.5; regen = ${k}.5;
    update(dt) { this.hp = Math.min(this.hp + this.regen * dt, 1e6); }
}
class Kind${k} ${entityBase} { motion${k} = ${attach(`Motion${k}`)}; health${k} = ${attach(`Health${k}`)}; }`,
    );
    return `${head}${classes.join('')}\nexport default { ${kinds.map((k) => `Kind${k}`).join(', ')} };\n`;
}

mkdirSync(folder, { recursive: true });
const imports = "import { behavior, Behavior, GameEntity } from '@sage-c/core';";
writeFileSync(
    `${folder}/sage.js`,
    source(imports, 'extends Behavior', 'extends GameEntity', (name) => `behavior(${name})`),
);
writeFileSync(
    `${folder}/plain.js`,
    source('', '', '', (name) => `new ${name}()`),
);
writeFileSync(
    `${folder}/main.js`,
    `import { measure } from ${JSON.stringify(fileURLToPath(new URL('measure.ts', import.meta.url)))};
import plain from './plain.js';
import sage from './sage.js';
console.log(JSON.stringify(measure(process.argv[2], Number(process.argv[3]), sage, plain)));\n`,
);
await build({
    root: folder,
    configFile: false,
    logLevel: 'error',
    resolve: { alias: { '@sage-c/core': `${root}web/core/src/index.ts` } },
    build: { ssr: 'main.js', rolldownOptions: { output: { entryFileNames: 'main.mjs' } } },
});
await import(pathToFileURL(`${folder}/dist/main.mjs`).href);
