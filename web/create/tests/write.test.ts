import {
    mkdirSync,
    mkdtempSync,
    readdirSync,
    readFileSync,
    rmSync,
    symlinkSync,
    writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { writeGame } from '../src/write.js';

const TEMPLATE = fileURLToPath(new URL('../../../templates/typescript', import.meta.url));
let work: string;
beforeEach(() => void (work = mkdtempSync(`${tmpdir()}/sage-create-`)));
afterEach(() => rmSync(work, { recursive: true }));

test.each([
    ['my-game', 'my-game', 'my-game'],
    ['My  Big_Game!', 'my-big-game', 'My  Big&#95;Game!'],
    ['Café Ünïcode', 'cafe-unicode', 'Café Ünïcode'],
    ['游戏', 'game', '游戏'],
    ["Zoe's &lt starter", 'zoe-s-lt-starter', "Zoe's &#38;lt starter"],
])('a folder called %s names the game', (folder, name, title) => {
    const read = (file: string) => readFileSync(`${work}/new/${folder}/${file}`, 'utf8');
    writeGame(TEMPLATE, `${work}/new/${folder}/`);
    expect(JSON.parse(read('package.json'))).toMatchObject({ name });
    expect(read('src/game.ts')).toContain(`name: '${name}',`);
    expect(read('index.html')).toContain(`<title>${title}</title>`);
});

test('a folder may hold .git, and nothing else', () => {
    mkdirSync(`${work}/.git`);
    writeFileSync(`${work}/.keep`, '');
    expect(() => writeGame(TEMPLATE, work)).toThrow('is not empty: it holds ".keep"');
    expect(readdirSync(work)).toEqual(['.git', '.keep']);
    rmSync(`${work}/.keep`);
    writeGame(TEMPLATE, work);
    expect(readdirSync(work)).toContain('package.json');
});

test('a failure leaves nothing behind', () => {
    expect(() => writeGame(TEMPLATE, `${work}/made/a#b`)).toThrow("with '#' in it");
    expect(() => writeGame(TEMPLATE, `${work}/made/two\nlines`)).toThrow('one line');
    mkdirSync(`${work}/broken`);
    writeFileSync(`${work}/broken/a`, '');
    symlinkSync('nowhere', `${work}/broken/b`);
    mkdirSync(`${work}/empty`);
    expect(() => writeGame(`${work}/broken`, `${work}/empty`)).toThrow('ENOENT');
    expect(readdirSync(work, { recursive: true }).sort()).toEqual([
        'broken',
        'broken/a',
        'broken/b',
        'empty',
    ]);
});
