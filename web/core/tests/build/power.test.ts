import { runInNewContext } from 'node:vm';
import MagicString from 'magic-string';
import { expect, test } from 'vitest';
import { ts } from '../../src/build/compiler.js';
import { parseScript, rewritePowers } from '../../src/build/power.js';

async function run(text: string) {
    const program = `const log = []; const see = (name, value) => (log.push(name), value);
        Math.pow = ((pow) => (a, b) => (calls.push(1), pow(a, b)))(Math.pow);
        (async () => { ${text} })().catch((error) => error.name).then((value) => String([value, log]))`;
    const calls: number[] = [];
    const script = ts.transpile(program, { target: ts.ScriptTarget.ES2022 });
    return { result: await (runInNewContext(script, { calls }) as Promise<string>), calls: calls.length };
}

test.each([
    ['return(2)**3**2', 2],
    ['return (2 ** 3) ** 2 + -(2 ** -1)', 3],
    [`return see('a', 2)\n ** /* ** */ see('b', '3')`, 1],
    ['let a = 2n; a **= 70n; return a ** 2n', 0],
    ['return 2n ** 2', 0],
    ['let a = 2, b = 3; a **= b **= (a = 2); return [a, b]', 2],
    ['let a: any = 2; (a as number) **= 2; a! **= 2; return a', 2],
    [`const o = { get p() { return see('get', 2) }, set p(v) { see(v) } }\nsee('o', o).p **= see('b', 3)`, 1],
    ['let o = { p: 2 }; const first = o; o.p **= (o = { p: 5 }, 3); return [first.p, o.p]', 1],
    ['const a = [2, 3]; let i = 0; (a[\n0, i++\n]) **=\n await (a[0] = 4); return [a, i]', 1],
    ['const a = [2, 3]; return a[1 ** 2] **= a[0] **= 2', 3],
    ['class A { #p = 3; f() { this.#p **= 2; return [this][0].#p **= 2 } } return new A().f()', 2],
    [
        `const o = { __proto__: { p: 3 }, f() { return [super.p **= 2, super['p'] **= 3, this.p] } }; return o.f()`,
        2,
    ],
    ['const Math = { pow: () => 0 }; return [2 ** 3, "a ** b", `${2 ** 2}`]', 2],
    ['enum Flag { A = 2 ** 2, B } return Flag.B', 0],
])('%j means the same through Math.pow', async (text, calls) => {
    const code = new MagicString(text);
    rewritePowers(parseScript('a.ts', text), code);
    const rewritten = code.toString();
    expect(await run(rewritten)).toEqual({ result: (await run(text)).result, calls });
    expect(rewritten.split('\nfunction __sage')[0]!.split('\n')).toHaveLength(text.split('\n').length);
});
