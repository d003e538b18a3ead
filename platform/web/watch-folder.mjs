// Finds the files that have changed under a folder, by the same rules as platform/dev/src/watcher.c.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const SCAN_MS = 100;
const SCAN_SPACING = 10;
// A file must stay the same for this long. One that is empty or gone is more likely half saved.
const SETTLING_MS = 80;
const SETTLING_IF_EMPTY_MS = 1000;
const MAX_DEPTH = 16;
const EDITORS_OWN = /^[.#]|~$/;
const SOURCE = /\.(c|h|cpp|cc|cxx|hpp|hh|inc|cmake)$|^CMakeLists\.txt$/;

/**
 * @param {string} root
 * @param {boolean} sourcesOnly
 * @param {string[]} names of the folder, from the root
 * @returns {Generator<[string, import('node:fs').Stats]>}
 */
function* walk(root, sourcesOnly, names = []) {
    const folder = join(root, ...names);
    if (
        sourcesOnly &&
        names.length &&
        (names.at(-1) === 'node_modules' || existsSync(join(folder, 'CMakeCache.txt')))
    )
        return;
    for (const name of attempt(() => readdirSync(folder)) ?? []) {
        const info = EDITORS_OWN.test(name) ? undefined : attempt(() => statSync(join(folder, name)));
        if (info?.isDirectory() && names.length < MAX_DEPTH) yield* walk(root, sourcesOnly, [...names, name]);
        if (info?.isFile() && (!sourcesOnly || SOURCE.test(name))) yield [[...names, name].join('/'), info];
    }
}

/**
 * Files come and go during a walk.
 * @template T
 * @param {() => T} read
 * @returns {T | undefined}
 */
function attempt(read) {
    try {
        return read();
    } catch {
        return undefined;
    }
}

/**
 * @param {string} root
 * @param {boolean} sourcesOnly C, C++ and CMake files, outside build folders and node_modules
 * @param {(paths: string[]) => void} changed hears of files that were written, added or removed
 * @returns {{ has(path: string): boolean, stop(): void }}
 */
export function watchFolder(root, sourcesOnly, changed) {
    /** @type {Map<string, { stamp: string, reported: string, settledAt: number }>} */
    const files = new Map();
    /** @type {NodeJS.Timeout | undefined} */
    let timer;

    function scan() {
        const now = performance.now();
        const found = new Map(walk(root, sourcesOnly));
        const paths = [];
        for (const path of new Set([...files.keys(), ...found.keys()])) {
            const info = found.get(path);
            const stamp = info ? `${info.mtimeMs} ${info.ino} ${info.size}` : '';
            const file = files.get(path) ?? { stamp: '', reported: timer ? '' : stamp, settledAt: 0 };
            if (stamp !== file.stamp)
                file.settledAt = now + (info?.size ? SETTLING_MS : SETTLING_IF_EMPTY_MS);
            files.set(path, Object.assign(file, { stamp }));
            if (stamp === file.reported || now < file.settledAt) continue;
            file.reported = stamp;
            paths.push(path);
        }
        timer = setTimeout(scan, Math.max(SCAN_MS, SCAN_SPACING * (performance.now() - now)));
        if (paths.length) changed(paths);
    }

    scan();
    return { has: (path) => Boolean(files.get(path)?.stamp), stop: () => clearTimeout(timer) };
}
