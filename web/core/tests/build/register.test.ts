import { execFile } from 'node:child_process';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { test } from 'vitest';
import { declaring, PROBE, probed, project } from './projects.js';

/** From outside the project. */
const node = (folder: string, entry: string) =>
    promisify(execFile)(process.execPath, ['--import', '@sage-c/core/register', `${folder}/${entry}`], {
        cwd: dirname(folder),
    });

test.concurrent('runs a program written as for Vite', async ({ expect }) => {
    const folder = project({
        'tsconfig.json': '{ "compilerOptions": { "target": "ES5", "paths": { "@/*": ["./src/*"] } } }',
        'src/events.d.ts': declaring('scored: number'),
        'src/probe.ts': PROBE,
        'src/plain.js': PROBE,
        'src/a.ts': 'export interface Shape {} export enum A { One = 1 }',
        'src/b/index.ts': 'export class B { field?: number; constructor(public given = 2) {} }',
        'src/old.cjs': `module.exports = require('./level.json').size;`,
        'src/level.json': '{ "size": 3 }',
        'src/fail.ts': `type A = 1;\n\ninterface B {}\nexport const fail = (): string => 2 **\n 2 + new Error().stack!;`,
        'server/main #1.ts': `\uFEFF#!/usr/bin/env node
            import { report } from '../src/probe.js';
            import { report as plain } from '../src/plain';
            import { A, Shape } from '../src/a.ts';
            import { B } from '../src/b';
            import level from '../src/level.json'; import size from '../src/old.cjs';
            import { fail } from '@/fail';
            console.log(JSON.stringify([report, plain, A.One, Object.keys(new B()).sort(), level, size, fail()]));`,
    });
    const { stdout, stderr } = await node(folder, 'server/main #1.ts');
    expect(stderr).toBe('');
    expect(JSON.parse(stdout)).toEqual([
        probed('scored'),
        probed('scored'),
        1,
        ['field', 'given'],
        { size: 3 },
        3,
        expect.stringMatching(/fail\.ts:5:\d+\)\n.*main #1\.ts:8:/),
    ]);
});

test.concurrent.for([
    [declaring('bad: { at: () => void }'), /main\.ts:2: event 'bad': payload\.at is a function/],
    ['console.log(1);\nconst = 1;', /main\.ts:2: Variable declaration expected/],
] as const)('stops at a mistake, and says where it is (%#)', async ([text, message], { expect }) => {
    await expect(node(project({ 'main.ts': text }), 'main.ts')).rejects.toMatchObject({
        code: 1,
        stdout: '',
        stderr: expect.stringMatching(message) as unknown,
    });
});
