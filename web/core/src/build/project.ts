// Finds a project's source files, and resolves their imports.
import { dirname } from 'node:path';
import type TS from 'typescript';
import { ts } from './compiler.js';
import { folderWith, isEngineFile, isInstalled, slashed, usesEngine } from './packages.js';

const EXTENSIONS = ['.ts', '.tsx', '.mts', '.cts', '.vue'];
const NOT_SOURCES = ['**/node_modules', 'dist', 'build'];

/** The compiler sees the scripts of `Hud.vue` as `Hud.vue.ts`. */
const compilerName = (file: string): string => (file.endsWith('.vue') ? `${file}.ts` : file);

export const diskName = (file: string): string =>
    file.endsWith('.vue.ts') && !ts.sys.fileExists(file) ? file.slice(0, -'.ts'.length) : file;

/** A component's scripts, each on the lines that it has in the file. */
function vueScripts(text: string): string {
    const parts = /<!--[^]*?-->|(<script(?:\s(?:"[^"]*"|'[^']*'|[^"'>])*)?>)([^]*?)<\/script\s*>|[^<]+|</g;
    const lineBreaks = (part: string): string => part.replace(/[^\n]/g, '');
    const scripts = text.replace(parts, (part, tag?: string, script?: string) =>
        tag ? `${lineBreaks(tag)}${script};` : lineBreaks(part),
    );
    return `${scripts}\nexport {};`;
}

export function readSource(file: string): string | undefined {
    const onDisk = diskName(file);
    const text = ts.sys.readFile(onDisk);
    return text !== undefined && onDisk !== file ? vueScripts(text) : text;
}

const host: TS.ModuleResolutionHost = {
    ...ts.sys,
    fileExists: (file) => ts.sys.fileExists(diskName(file)),
    useCaseSensitiveFileNames: ts.sys.useCaseSensitiveFileNames,
};

interface Config {
    readonly files: ReadonlySet<string>;
    readonly options: TS.CompilerOptions;
    readonly exclude: readonly string[];
    readonly resolutions: TS.ModuleResolutionCache;
}

export class Project {
    /** The folder of the nearest package.json, so that a server and a page in one package agree on it. */
    readonly root: string;
    /** Every tsconfig that was read, with those that they extend. */
    readonly configFiles = new Set<string>();
    readonly #configs = new Map<string, Config>();

    constructor(folder: string) {
        const real = slashed(ts.sys.realpath?.(folder) ?? folder);
        this.root = folderWith('package.json', real) ?? folderWith('tsconfig.json', real) ?? real;
        this.#addConfig(`${this.root}/tsconfig.json`);
        for (const file of this.#list(['.json'], '**/tsconfig.json')) this.#addConfig(file);
    }

    #addConfig(path: string): void {
        if (this.#configs.has(path)) return;
        const readFile = (file: string): string | undefined => {
            if (ts.sys.fileExists(file)) this.configFiles.add(file);
            return ts.sys.readFile(file);
        };
        const { config, error } = ts.parseConfigFileTextToJson(path, readFile(path) ?? '{ "files": [] }') as {
            config: object;
            error?: TS.Diagnostic;
        };
        if (error) throw new Error(`${path}: ${ts.flattenDiagnosticMessageText(error.messageText, ' ')}`);
        const vue = { extension: '.vue', isMixedContent: true, scriptKind: ts.ScriptKind.Deferred };
        const parsed = ts.parseJsonConfigFileContent(
            config,
            { ...ts.sys, readFile },
            dirname(path),
            { module: ts.ModuleKind.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler },
            path,
            undefined,
            [vue],
        );
        const { options } = parsed;
        const { exclude = [] } = parsed.raw as { exclude?: string[] };
        this.#configs.set(path, {
            files: new Set(parsed.fileNames.map(compilerName)),
            options,
            exclude: [...exclude, options.outDir ?? [], options.declarationDir ?? []].flat(),
            resolutions: ts.createModuleResolutionCache(this.root, (name) => name, options),
        });
        for (const reference of parsed.projectReferences ?? [])
            this.#addConfig(ts.resolveProjectReferencePath(reference));
    }

    /** Files below the root, but for build output, other packages and what the root's tsconfig excludes. */
    #list(extensions: string[], pattern: string): string[] {
        const excluded = [
            ...NOT_SOURCES,
            ...(this.#configs.get(`${this.root}/tsconfig.json`)?.exclude ?? []),
        ];
        for (const { options } of this.#configs.values())
            if (options.outDir && options.outDir !== this.root) excluded.push(options.outDir);
        return ts.sys
            .readDirectory(this.root, extensions, excluded, [pattern])
            .filter((file) => (folderWith('package.json', dirname(file)) ?? this.root) === this.root);
    }

    /** Those that list the file come first. */
    #configsFor(file: string): Config[] {
        return [...this.#configs.values()].sort(
            (a, b) => Number(b.files.has(file)) - Number(a.files.has(file)),
        );
    }

    optionsFor(file: string): TS.CompilerOptions {
        return this.#configsFor(slashed(file))[0]?.options ?? {};
    }

    resolve(specifier: string, importer: string): TS.ResolvedModuleFull | undefined {
        const from = slashed(importer);
        for (const { options, resolutions } of this.#configsFor(from)) {
            const { resolvedModule } = ts.resolveModuleName(specifier, from, options, host, resolutions);
            if (resolvedModule) return resolvedModule;
        }
        return undefined;
    }

    /** The text of each file in the project's folder or its tsconfigs, and of the game code that these import. */
    sources(): Map<string, string> {
        const files = new Set(this.#list(EXTENSIONS, '**/*').map(compilerName));
        for (const config of this.#configs.values()) for (const file of config.files) files.add(file);
        const sources = new Map<string, string>();
        for (const file of files) {
            const text = /\.[cm]?tsx?$/.test(file) && !isEngineFile(file) ? readSource(file) : undefined;
            if (text === undefined) continue;
            sources.set(file, text);
            const { importedFiles, referencedFiles } = ts.preProcessFile(text);
            for (const { fileName } of referencedFiles)
                files.add(ts.resolveTripleslashReference(fileName, file));
            for (const { fileName } of importedFiles) {
                const found = this.resolve(fileName, file)?.resolvedFileName;
                if (found && (!isInstalled(found) || usesEngine(found))) files.add(found);
            }
        }
        return sources;
    }
}
