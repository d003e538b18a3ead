import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
    console.error(message);
    process.exit(1);
}

/**
 * The project's own Vite, which its plugins were installed for.
 * @param {string} project
 * @returns {Promise<typeof import('vite')>}
 */
export async function loadVite(project) {
    let path;
    try {
        path = createRequire(join(project, 'package.json')).resolve('vite');
    } catch {
        fail(`Vite is not installed for ${project}: run npm install there.`);
    }
    /** @type {unknown} */
    const vite = await import(pathToFileURL(path).href);
    return /** @type {typeof import('vite')} */ (vite);
}
