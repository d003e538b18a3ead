// Makes the smallest TypeScript program in which a project's events can be read.
import type TS from 'typescript';
import { ts } from './compiler.js';
import { isEngineFile, isInstalled, usesEngine } from './packages.js';
import { readSource, type Project } from './project.js';

/** The property by which an `EntityID` is told from a number. */
export const ID_BRAND = 'sageEntityID';

const MODULE_SYNTAX = /^\s*(?:import|export)\b/m;

/** Whether a file can declare events, or add to a type, without being imported. */
export const hasGlobalEffect = (text: string): boolean =>
    /\bdeclare\s+(?:module|global)\b/.test(text) || !MODULE_SYNTAX.test(text);

function textFor(file: string): string | undefined {
    const text = readSource(file);
    if (text === undefined) return undefined;
    // The checker forgets an alias of number. It carries a brand through generics and mapped types.
    if (isEngineFile(file)) return text.replace(/\btype EntityID = number\b/, `$& & { ${ID_BRAND}?: true }`);
    // Vite and Node run every source file as a module, even one with no import.
    return /declare\s+module\s+['"]@sage-c\//.test(text) && !/\.d\.[cm]?ts$/.test(file)
        ? `${text}\nexport {};`
        : text;
}

const parsedFiles = new Map<string, TS.SourceFile>();

function parse(file: string): TS.SourceFile | undefined {
    const text = textFor(file);
    if (text === undefined) return undefined;
    if (parsedFiles.get(file)?.text !== text) {
        const options = {
            languageVersion: ts.ScriptTarget.ESNext,
            jsDocParsingMode: ts.JSDocParsingMode.ParseNone,
        };
        parsedFiles.set(file, ts.createSourceFile(file, text, options, true));
    }
    return parsedFiles.get(file);
}

/** Unless it is `complete`, it leaves out the DOM's types and other packages', which take most of the time. */
export function createProgram(project: Project, roots: readonly string[], complete: boolean): TS.Program {
    // The project's own options are not used: without `strict`, for one, no field would be nullable.
    const options: TS.CompilerOptions = {
        strict: true,
        target: ts.ScriptTarget.ESNext,
        module: ts.ModuleKind.ESNext,
        moduleResolution: ts.ModuleResolutionKind.Bundler,
        jsx: ts.JsxEmit.Preserve,
        resolveJsonModule: true,
        lib: complete ? ['lib.esnext.d.ts', 'lib.dom.d.ts'] : ['lib.es2022.d.ts'],
        types: [],
    };
    const isWanted = (file: string): boolean =>
        complete || !isInstalled(file) || isEngineFile(file) || usesEngine(file);
    const host: TS.CompilerHost = {
        ...ts.createCompilerHost(options),
        getCurrentDirectory: () => project.root,
        getSourceFile: parse,
        resolveModuleNameLiterals: (specifiers, importer) =>
            specifiers.map(({ text }) => {
                const found = project.resolve(text, importer);
                return { resolvedModule: found && isWanted(found.resolvedFileName) ? found : undefined };
            }),
    };
    if (!complete)
        host.resolveTypeReferenceDirectiveReferences = (names) =>
            names.map(() => ({ resolvedTypeReferenceDirective: undefined }));
    return ts.createProgram(roots, options, host);
}
