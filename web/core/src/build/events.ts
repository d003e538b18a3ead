// Reads the events that a project declares by augmenting `EventMap`.
import type TS from 'typescript';
import type { EventDeclaration } from '../script/layout.js';
import { ts } from './compiler.js';
import { CORE, isOwnFile } from './packages.js';
import { PayloadError, PayloadReader } from './payload.js';
import { createProgram, hasGlobalEffect } from './program.js';
import { diskName, Project } from './project.js';
import { compareText, declarationsOf } from './syntax.js';

/** A compiled game declares these events itself. */
const GENERATED = "// Generated from the game's field tables.";
const AUGMENTED_MODULES = [CORE, '@sage-c/runtime'];

export interface EventTable {
    /** By event type, sorted. */
    readonly events: Readonly<Record<string, EventDeclaration>>;
    /** One line for each, starting with its file and line. With any, the table must not be used. */
    readonly mistakes: readonly string[];
    /** The files whose change can change the table. */
    readonly files: readonly string[];
}

function position(node: TS.Node): string {
    const file = node.getSourceFile();
    return `${diskName(file.fileName)}:${file.getLineAndCharacterOfPosition(node.getStart()).line + 1}`;
}

const augmentationsIn = (file: TS.SourceFile): TS.InterfaceDeclaration[] =>
    file.statements
        .filter(ts.isModuleDeclaration)
        .filter(({ name }) => AUGMENTED_MODULES.includes(name.text))
        .flatMap(({ body }) => (body && ts.isModuleBlock(body) ? [...body.statements] : []))
        .filter(ts.isInterfaceDeclaration)
        .filter(({ name }) => name.text === 'EventMap');

/**
 * Reads each augmentation by itself. In the merged interface a second declaration of an event would hide,
 * and so would all events that name the other of two installed copies of the core.
 */
class EventReader {
    readonly found = new Map<string, { declaration: EventDeclaration; node: TS.Node }>();
    readonly mistakes: string[] = [];
    readonly #checker: TS.TypeChecker;
    readonly #payloads: PayloadReader;

    constructor(
        readonly program: TS.Program,
        files: readonly string[],
    ) {
        this.#checker = program.getTypeChecker();
        this.#payloads = new PayloadReader(program);
        for (const name of files) {
            const file = program.getSourceFile(name);
            for (const augmentation of file ? augmentationsIn(file) : [])
                this.#readAugmentation(augmentation);
        }
    }

    #report(node: TS.Node, problem: string): void {
        this.mistakes.push(`${position(node)}: ${problem}`);
    }

    #attempt(subject: string, read: () => void): void {
        try {
            read();
        } catch (error) {
            if (!(error instanceof PayloadError)) throw error;
            const { nodes } = error.place;
            const node = nodes.find((each) => isOwnFile(each.getSourceFile().fileName)) ?? nodes.at(-1)!;
            this.#report(node, `${subject}${error.message}`);
        }
    }

    #readAugmentation(augmentation: TS.InterfaceDeclaration): void {
        const file = augmentation.getSourceFile();
        if (!ts.isExternalModule(file)) {
            const problem =
                "in a file with no import or export, `declare module` hides the package's own types.";
            return this.#report(augmentation.parent, `${problem} Add \`export {};\` to the file.`);
        }
        const [syntax] = this.program.getSyntacticDiagnostics(file);
        if (syntax) {
            const line = file.getLineAndCharacterOfPosition(syntax.start).line + 1;
            const problem = ts.flattenDiagnosticMessageText(syntax.messageText, ' ');
            this.mistakes.push(`${diskName(file.fileName)}:${line}: ${problem}`);
            return;
        }
        const own = new Set(augmentation.members.map((member) => this.#readMember(member)));
        for (const base of augmentation.heritageClauses?.flatMap(({ types }) => [...types]) ?? [])
            this.#attempt('', () => this.#readBase(base, own));
    }

    #readMember(member: TS.TypeElement): string | undefined {
        const key = member.name;
        const literal =
            key && ts.isComputedPropertyName(key) && this.#checker.getTypeAtLocation(key.expression);
        const name =
            literal && literal.isStringLiteral() ? literal.value : key && 'text' in key ? key.text : '';
        if (!name || !ts.isPropertySignature(member) || !member.type) {
            this.#report(member, "this member of EventMap is not an event. Write 'its:name': Payload.");
            return undefined;
        }
        const type = this.#checker.getTypeFromTypeNode(member.type);
        const optional = member.questionToken && this.#checker.getNullableType(type, ts.TypeFlags.Undefined);
        this.#add(name, optional ?? type, [member]);
        return name;
    }

    #readBase(base: TS.ExpressionWithTypeArguments, overridden: ReadonlySet<string | undefined>): void {
        this.#payloads.checkResolved([base], { path: 'EventMap', nodes: [base], parents: [] });
        const type = this.#checker.getTypeAtLocation(base);
        if (type.flags & ts.TypeFlags.Any || this.#checker.getIndexInfosOfType(type).length > 0)
            return this.#report(
                base,
                `EventMap extends ${base.getText()}, which must name each of its events.`,
            );
        for (const symbol of this.#checker.getPropertiesOfType(type))
            if (!overridden.has(symbol.name))
                this.#add(symbol.name, this.#checker.getTypeOfSymbol(symbol), [
                    ...declarationsOf(symbol),
                    base,
                ]);
    }

    #add(name: string, type: TS.Type, nodes: readonly TS.Node[]): void {
        this.#attempt(`event '${name}': `, () => {
            const declaration = this.#payloads.read(name, type, nodes);
            const node = nodes[0]!;
            const earlier = this.found.get(name);
            if (!earlier) this.found.set(name, { declaration, node });
            // As text, since the order of fields counts.
            else if (JSON.stringify(earlier.declaration) !== JSON.stringify(declaration)) {
                const problem = `event '${name}' is declared differently at ${position(earlier.node)}.`;
                this.#report(node, `${problem} Declare it once, or rename one of the two.`);
            }
        });
    }
}

/** Reads the whole project that holds this folder. */
export function readEvents(folder: string): EventTable {
    const project = new Project(folder);
    const sources = [...project.sources()].sort(([a], [b]) => compareText(a, b));
    const files = new Set([...project.configFiles, ...sources.map(([file]) => diskName(file))]);
    const written = sources.filter(([, text]) => !text.startsWith(GENERATED));
    const declaring = written
        .filter(([, text]) => /\binterface\s+EventMap\b/.test(text))
        .map(([file]) => file);
    if (declaring.length === 0) return { events: {}, mistakes: [], files: [...files] };

    const roots = written.filter(([, text]) => hasGlobalEffect(text)).map(([file]) => file);
    let reader = new EventReader(createProgram(project, roots, false), declaring);
    if (reader.mistakes.length > 0) reader = new EventReader(createProgram(project, roots, true), declaring);
    for (const { fileName } of reader.program.getSourceFiles())
        if (isOwnFile(fileName)) files.add(diskName(fileName));
    const events = [...reader.found]
        .sort(([a], [b]) => compareText(a, b))
        .map(([name, { declaration }]) => [name, declaration] as const);
    return { events: Object.fromEntries(events), mistakes: reader.mistakes, files: [...files] };
}
