// What the checker's types do not tell: the order in which names were written, and which were not found.
import type TS from 'typescript';
import { ts } from './compiler.js';

/** By UTF-16 code unit, which no locale changes. */
export const compareText = (a: string, b: string): number => Number(a > b) - Number(a < b);

export const declarationsOf = (symbol: TS.Symbol | undefined): TS.Declaration[] =>
    [...(symbol?.declarations ?? [])].sort(
        (a, b) => compareText(a.getSourceFile().fileName, b.getSourceFile().fileName) || a.pos - b.pos,
    );

/** The name of the type or value that a node of a type refers to. */
function referenceIn(node: TS.Node): TS.Node | undefined {
    if (ts.isTypeReferenceNode(node)) return ts.isConstTypeReference(node) ? undefined : node.typeName;
    if (ts.isExpressionWithTypeArguments(node)) return node.expression;
    if (ts.isTypeQueryNode(node)) return node.exprName;
    return ts.isImportTypeNode(node) ? node.qualifier : undefined;
}

interface Mentions {
    /** Names of members and string literals, in the order written. */
    readonly names: Set<string>;
    unresolved?: string;
}

/** Reads a node and the declarations that it refers to. Only if `deep` does it enter their members. */
export function mentions(program: TS.Program, start: TS.Node, deep: boolean): Mentions {
    const checker = program.getTypeChecker();
    const found: Mentions = { names: new Set() };
    const seen = new Set<TS.Node>();
    const visit = (node: TS.Node): void => {
        if (seen.has(node) || ts.isBlock(node) || ts.isSourceFile(node)) return;
        seen.add(node);
        if (ts.isStringLiteralLike(node)) found.names.add(node.text);
        if (ts.isTypeElement(node) || ts.isClassElement(node) || ts.isObjectLiteralElement(node)) {
            if (node.name && 'text' in node.name) found.names.add(node.name.text);
            if (!deep && node !== start) return;
        }
        const reference = referenceIn(node);
        if (reference) {
            let symbol = checker.getSymbolAtLocation(reference);
            if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
            if (!symbol?.declarations?.length) found.unresolved ??= reference.getText();
            for (const declaration of declarationsOf(symbol))
                if (!program.isSourceFileDefaultLibrary(declaration.getSourceFile())) visit(declaration);
        }
        ts.forEachChild(node, visit);
    };
    visit(start);
    return found;
}

/**
 * Orders names as the first of `nodes` that mentions them all does, or else by their text. The checker's
 * order will not do: it depends on what the checker happened to read before.
 */
export function inWrittenOrder(program: TS.Program, names: string[], nodes: readonly TS.Node[]): string[] {
    const wanted = new Set(names);
    for (const node of nodes)
        for (const deep of [false, true]) {
            const written = [...mentions(program, node, deep).names].filter((name) => wanted.has(name));
            if (written.length === wanted.size) return written;
        }
    return [...wanted].sort(compareText);
}
