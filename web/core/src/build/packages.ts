// Tells a game's own files from the engine's and from other packages'.
import { dirname } from 'node:path';
import { ts } from './compiler.js';

export const CORE = '@sage-c/core';
export const ENGINE_PACKAGES = [CORE, '@sage-c/runtime', '@sage-c/vue'];

/** The compiler writes every path with forward slashes. */
export const slashed = (path: string): string => path.replaceAll('\\', '/');

/** The nearest folder, from this one up, that holds a file of this name. */
export function folderWith(name: string, folder: string): string | undefined {
    const found = ts.findConfigFile(slashed(folder), (path) => ts.sys.fileExists(path), name);
    return found && dirname(found);
}

interface Manifest {
    name?: string;
    dependencies?: object;
    peerDependencies?: object;
}

const manifests = new Map<string, Manifest>();

function manifestOf(file: string): Manifest {
    const folder = dirname(file);
    let manifest = manifests.get(folder);
    if (!manifest) {
        const text = ts.sys.readFile(`${folder}/package.json`);
        if (text !== undefined)
            manifest = ts.parseConfigFileTextToJson('package.json', text).config as Manifest;
        manifest ??= folder === file ? {} : manifestOf(folder);
        manifests.set(folder, manifest);
    }
    return manifest;
}

export const packageName = (file: string): string => manifestOf(file).name ?? '';

/** By the package's name and not its place, since it may be linked. */
export const isEngineFile = (file: string): boolean => ENGINE_PACKAGES.includes(packageName(file));

export const isInstalled = (file: string): boolean => slashed(file).includes('/node_modules/');

export const isOwnFile = (file: string): boolean => !isInstalled(file) && !isEngineFile(file);

/** Whether the file is part of a package that builds on the engine, such as a library of behaviors. */
export function usesEngine(file: string): boolean {
    const { dependencies, peerDependencies } = manifestOf(file);
    return ENGINE_PACKAGES.some((name) => name in { ...dependencies, ...peerDependencies });
}
