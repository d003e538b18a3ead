// Copies the template into a folder, under that folder's name, as `sage new --typescript` does in tools/src/new.c.
import { mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, parse, resolve, sep } from 'node:path';

/** Each of these in a path trips up npm or Vite. */
const UNBUILDABLE = /["\\;#?|*:$[\]<>%]/;
const MAX_NAME_LENGTH = 40;

/** For package.json, and for the game's saves. */
function plainName(title: string): string {
    const words = title
        .normalize('NFKD')
        .replace(/\p{Mark}/gu, '')
        .toLowerCase()
        .match(/[a-z0-9]+/g);
    return words?.join('-').slice(0, MAX_NAME_LENGTH) ?? 'game';
}

/** The title stands only in HTML and Markdown, which share character references. */
function fillIn(text: string, title: string): string {
    return text.replace(/Starter Game|starter/g, (found) =>
        found === 'starter'
            ? plainName(title)
            : title.replace(/[&<>"*_[\]`\\#~%$]/g, (mark) => `&#${mark.charCodeAt(0)};`),
    );
}

function copyFolder(from: string, to: string, title: string, made: string[]): void {
    for (const entry of readdirSync(from, { withFileTypes: true })) {
        const source = join(from, entry.name);
        const path = join(to, entry.name === '_gitignore' ? '.gitignore' : entry.name);
        made.push(path);
        if (entry.isDirectory()) {
            mkdirSync(path);
            copyFolder(source, path, title, made);
        } else {
            const bytes = readFileSync(source);
            writeFileSync(path, path.endsWith('.tgz') ? bytes : fillIn(bytes.toString(), title), {
                flag: 'wx',
            });
        }
    }
}

function checkFolder(folder: string): void {
    const content = readdirSync(folder).find((name) => name !== '.git');
    if (content) throw new Error(`${folder} is not empty: it holds "${content}"`);
    const bad = UNBUILDABLE.exec(folder.slice(parse(folder).root.length).replaceAll(sep, '/'));
    if (bad) throw new Error(`the build tools cannot work in a path with '${bad[0]}' in it: ${folder}`);
    if (/\p{Control}/u.test(basename(folder)))
        throw new Error("the folder's name is the game's title, so it must be one line");
}

/** Gives the folder's whole path. After a failure nothing is left of the attempt. */
export function writeGame(template: string, given: string): string {
    const made: string[] = [];
    try {
        const first = mkdirSync(resolve(given), { recursive: true });
        if (first) made.push(first);
        const folder = realpathSync(given);
        checkFolder(folder);
        copyFolder(template, folder, basename(folder), made);
        return folder;
    } catch (error) {
        for (const path of made) rmSync(path, { recursive: true, force: true });
        throw error;
    }
}
