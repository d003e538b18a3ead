// Sends `**` through `Math.pow`. The core can replace that function, but not the operator, whose last bits
// differ between JavaScript engines.
import type MagicString from 'magic-string';
import type TS from 'typescript';
import { ts } from './compiler.js';

// Function declarations are hoisted, so these can follow the last line and move no other.
const POW = `
function __sagePow(a, b) { return typeof a === 'bigint' ? a ** b : globalThis.Math.pow(a, b); }`;
// The old value is read before the exponent is evaluated, as the operator does it.
const POW_ASSIGN = `
function __sagePowAssign(get, set, o, k) { const a = get(o, k); return (b) => set(o, k, __sagePow(a, b)); }`;

function unwrapped(node: TS.Expression): TS.Expression {
    const wraps =
        ts.isParenthesizedExpression(node) ||
        ts.isNonNullExpression(node) ||
        ts.isAssertionExpression(node) ||
        ts.isSatisfiesExpression(node);
    return wraps ? unwrapped(node.expression) : node;
}

/** The text of a target that can be evaluated twice with no effect. */
function repeatable(target: TS.Expression): string | undefined {
    if (ts.isIdentifier(target)) return target.text;
    if (!ts.isPropertyAccessExpression(target)) return undefined;
    const object = target.expression;
    const plain = ts.isIdentifier(object) || object.kind === ts.SyntaxKind.ThisKeyword;
    return plain ? `${object.getText()}.${target.name.text}` : undefined;
}

export const parseScript = (name: string, text: string): TS.SourceFile =>
    ts.createSourceFile(name, text, ts.ScriptTarget.ESNext, true);

/** Edits `code`, which holds the text of `file`. Everything stays on its line. */
export function rewritePowers(file: TS.SourceFile, code: MagicString): void {
    const helpers = new Set<string>();
    const replace = (start: number, end: number, text: string): void => {
        if (start < end) code.update(start, end, text + file.text.slice(start, end).replace(/[^\r\n]/g, ''));
    };

    const rewriteMember = (node: TS.BinaryExpression, target: TS.AccessExpression): void => {
        const object = target.expression;
        const isSuper = object.kind === ts.SyntaxKind.SuperKeyword;
        const member = ts.isPropertyAccessExpression(target) ? `.${target.name.text}` : '[k]';
        const access = `${isSuper ? 'super' : 'o'}${member}`;
        helpers.add(POW_ASSIGN);
        code.appendRight(
            node.getStart(),
            ` __sagePowAssign((o, k) => ${access}, (o, k, v) => ${access} = v, `,
        );
        replace(node.getStart(), object.getStart(), ' ');
        if (isSuper) replace(object.getStart(), object.end, 'null');
        if (ts.isElementAccessExpression(target)) {
            replace(object.end, target.argumentExpression.getStart(), ', (');
            replace(target.argumentExpression.end, node.right.getStart(), '))(');
        } else replace(object.end, node.right.getStart(), ')(');
    };

    const rewrite = (node: TS.BinaryExpression): void => {
        const operator = node.operatorToken;
        if (operator.kind === ts.SyntaxKind.AsteriskAsteriskToken) {
            code.appendRight(node.getStart(), ' __sagePow(');
            replace(operator.getStart(), operator.end, ',');
        } else if (operator.kind === ts.SyntaxKind.AsteriskAsteriskEqualsToken) {
            const target = unwrapped(node.left);
            const text = repeatable(target);
            if (text) replace(operator.getStart(), operator.end, `= __sagePow(${text},`);
            else if (ts.isPropertyAccessExpression(target) || ts.isElementAccessExpression(target))
                rewriteMember(node, target);
            else return;
        } else return;
        helpers.add(POW);
        code.prependLeft(node.end, ')');
    };

    // Not recursive, since generated code can nest deeper than the stack.
    const pending: TS.Node[] = [file];
    for (let node; (node = pending.pop());) {
        // The compiler works out an enum's members, and cannot if one is a call.
        if (ts.isEnumDeclaration(node)) continue;
        if (ts.isBinaryExpression(node)) rewrite(node);
        ts.forEachChild(node, (child) => void pending.push(child));
    }
    code.append([...helpers].join(''));
}
