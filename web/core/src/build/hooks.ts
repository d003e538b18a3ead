// Node's module hooks, which register.ts installs. `next` gives a promise in the hooks' own thread, and a value
// in the program's, so each hook gives back the kind that it got.
import type { InitializeHook, LoadFnOutput, LoadHook, ResolveHook } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import MagicString from 'magic-string';
import { ts } from './compiler.js';
import { readEvents } from './events.js';
import { isOwnFile } from './packages.js';
import { parseScript, rewritePowers } from './power.js';
import { Project } from './project.js';
import { setupModule } from './setup.js';

export interface HookData {
    /** Any folder of the project. */
    readonly folder: string;
    readonly setupURL: string;
}

const TYPESCRIPT = /\.m?ts$/;
const NOT_FOUND = ['ERR_MODULE_NOT_FOUND', 'ERR_UNSUPPORTED_DIR_IMPORT', 'ERR_INVALID_MODULE_SPECIFIER'];

let data: HookData;
let project: Project;

const pathOf = (url?: string): string | undefined =>
    url?.startsWith('file:') ? fileURLToPath(url) : undefined;

export const initialize: InitializeHook<HookData> = (given) => {
    data = given;
    project = new Project(data.folder);
};

export const resolve: ResolveHook = (specifier, context, next) => {
    if (specifier === data.setupURL) return { url: specifier, shortCircuit: true };
    // The setup module has no folder, and imports this copy of the core.
    if (context.parentURL === data.setupURL)
        return next(specifier, { ...context, parentURL: import.meta.url });
    const searchProject = (error: unknown): ReturnType<ResolveHook> => {
        const importer = pathOf(context.parentURL);
        if (!importer || !NOT_FOUND.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
        // As a bundler finds it: `.js` for `.ts`, no extension, a folder's index, or a tsconfig's `paths`.
        const found = project
            .resolve(specifier, importer)
            ?.resolvedFileName.replace(/\.d\.([cm]?)ts$/, '.$1js');
        if (!found || !ts.sys.fileExists(found)) throw error;
        return next(pathToFileURL(found).href, context);
    };
    try {
        const resolved = next(specifier, context);
        return resolved instanceof Promise ? resolved.catch(searchProject) : resolved;
    } catch (error) {
        return searchProject(error);
    }
};

function withoutPowers(path: string, text: string): string {
    if (!text.includes('**') || !isOwnFile(path)) return text;
    const code = new MagicString(text);
    rewritePowers(parseScript(path, text), code);
    return code.toString();
}

function transpile(path: string, url: string): string {
    const text = ts.sys.readFile(path);
    if (text === undefined) throw new Error(`Cannot read ${path}`);
    const { experimentalDecorators, verbatimModuleSyntax } = project.optionsFor(path);
    const output = ts.transpileModule(withoutPowers(path, text), {
        fileName: path,
        reportDiagnostics: true,
        compilerOptions: {
            target: ts.ScriptTarget.ES2022,
            module: ts.ModuleKind.ESNext,
            useDefineForClassFields: true,
            sourceMap: true,
            experimentalDecorators,
            verbatimModuleSyntax,
        },
    });
    const [mistake] = output.diagnostics ?? [];
    if (mistake) {
        const line = (mistake.file?.getLineAndCharacterOfPosition(mistake.start ?? 0).line ?? 0) + 1;
        throw new SyntaxError(
            `${path}:${line}: ${ts.flattenDiagnosticMessageText(mistake.messageText, ' ')}`,
        );
    }
    // The compiler names the source by its bare file name, which is no URL if it holds a `#` or a `%`.
    const map = JSON.stringify({ ...(JSON.parse(output.sourceMapText!) as object), sources: [url] });
    const inline = `data:application/json;base64,${Buffer.from(map).toString('base64')}`;
    return output.outputText.replace(/(?<=sourceMappingURL=).*$/, inline);
}

export const load: LoadHook = (url, context, next) => {
    const module = (source: string) => ({ format: 'module', source, shortCircuit: true }) as const;
    if (url === data.setupURL) return module(setupModule(readEvents(data.folder)));
    const path = pathOf(url);
    if (path && TYPESCRIPT.test(path)) return module(transpile(path, url));
    if (!path || !isOwnFile(path)) return next(url, context);
    // Vite needs no `with { type: 'json' }`, so shared code has none.
    if (path.endsWith('.json')) return next(url, { ...context, importAttributes: { type: 'json' } });
    const rewrite = (loaded: LoadFnOutput): LoadFnOutput => {
        const { format, source } = loaded;
        if (format !== 'module' || source === undefined) return loaded;
        const text = typeof source === 'string' ? source : new TextDecoder().decode(source);
        return { ...loaded, source: withoutPowers(path, text) };
    };
    const loaded = next(url, context);
    return loaded instanceof Promise ? loaded.then(rewrite) : rewrite(loaded);
};
