// usage: node packages.mjs PAGES LISTS
// For each npm package, writes a reference page into PAGES, and its declarations without comments into LISTS.
// Fails, naming it, if an export or one of its methods has no comment.
import { writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import process from 'node:process';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

const PACKAGES = ['core', 'runtime', 'server', 'vue'];
const WEB = resolve(dirname(fileURLToPath(import.meta.url)), '../../web');
/** @param {string} name */
const entryOf = (name) => join(WEB, name === 'server' ? 'runtime/src/server' : `${name}/src`, 'index.ts');
const [pages = '.', lists = '.'] = process.argv.slice(2);

const config = ts.readConfigFile(join(WEB, 'tsconfig.base.json'), (path) => ts.sys.readFile(path));
const program = ts.createProgram(PACKAGES.map(entryOf), {
    ...ts.parseJsonConfigFileContent(config.config, ts.sys, WEB).options,
    types: [],
    noEmit: false,
    noCheck: true,
    declaration: true,
    stripInternal: true,
});
const checker = program.getTypeChecker();
const printer = ts.createPrinter({ removeComments: true });

/** @param {ts.Node} node */
function nameOf(node) {
    const named = ts.isVariableStatement(node) ? node.declarationList.declarations[0] : node;
    return ts.getNameOfDeclaration(/** @type {ts.Declaration} */ (named))?.getText() ?? '';
}

/** @param {ts.Node} node */
function commentOf(node) {
    const first = ts.isVariableStatement(node) ? node.declarationList.declarations[0] : node;
    return ts.getTextOfJSDocComment(first && ts.getJSDocCommentsAndTags(first).find(ts.isJSDoc)?.comment);
}

/** @param {ts.Statement} statement */
function isExported(statement) {
    return /^export /.test(statement.getText());
}

/**
 * The statements of a source's .d.ts that users can reach: those of these names, and the types beside them.
 * @param {ts.SourceFile} source
 * @param {Set<string>} names
 */
function declarationsOf(source, names) {
    let text = '';
    program.emit(source, (_, emitted) => (text = emitted), undefined, true);
    const { statements } = ts.createSourceFile('emitted.d.ts', text, ts.ScriptTarget.Latest, true);
    return statements.filter((each) => nameOf(each) && (names.has(nameOf(each)) || !isExported(each)));
}

/** @param {ts.Statement} statement */
function checkComments(statement) {
    const methods = ts.isInterfaceDeclaration(statement)
        ? statement.members.filter(ts.isMethodSignature)
        : [];
    for (const node of [statement, ...methods].filter((each) => !commentOf(each))) {
        console.error(`${nameOf(statement)}${node === statement ? '' : `.${nameOf(node)}`} has no comment`);
        process.exitCode = 1;
    }
}

/** @param {ts.Statement} statement */
function render(statement) {
    // A component's type is pages of Vue's own generics, so its comment gives the props, events and slots.
    const code = statement.getText().replace(/import\("vue"\)\.DefineComponent<.*/s, 'DefineComponent;');
    return `## \`${nameOf(statement)}\`\n\n\`\`\`ts\n${code}\n\`\`\`\n\n${commentOf(statement)}\n`;
}

/** What a lower package has listed, and a higher one exports again. */
const listed = new Set();

for (const name of PACKAGES) {
    const index = program.getSourceFile(entryOf(name));
    const module = index && checker.getSymbolAtLocation(index);
    if (!module) throw new Error(`web/${name} has no src/index.ts`);
    const all = checker
        .getExportsOfModule(module)
        .map((each) => (each.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(each) : each));
    const again = all.filter((each) => listed.has(each)).map((each) => each.name);
    const symbols = all.filter((each) => !listed.has(each));
    for (const each of symbols) listed.add(each);
    const reexport = again.length ? [`export { ${again.sort().join(', ')} } from '@sage-c/core';`] : [];
    const names = new Set(symbols.map((each) => each.name));
    const sources = new Set(
        symbols.flatMap((each) => each.declarations ?? []).map((each) => each.getSourceFile()),
    );
    const statements = [...sources]
        .sort((a, b) => (basename(a.fileName) < basename(b.fileName) ? -1 : 1))
        .flatMap((source) => declarationsOf(source, names));
    const exported = statements.filter(isExported);
    exported.forEach(checkComments);

    // core.md is the page of core.h.
    const page = name === 'core' ? 'core-ts.md' : `${name}.md`;
    writeFileSync(
        join(pages, page),
        [
            `# \`@sage-c/${name === 'server' ? 'runtime/server' : name}\`\n`,
            ...reexport.map((line) => `\`\`\`ts\n${line}\n\`\`\`\n`),
            ...exported.map(render),
        ].join('\n'),
    );
    const bare = statements.map((each) =>
        printer.printNode(ts.EmitHint.Unspecified, each, each.getSourceFile()),
    );
    writeFileSync(join(lists, `${name}.d.ts.txt`), [...reexport, ...bare].join('\n') + '\n');
}
