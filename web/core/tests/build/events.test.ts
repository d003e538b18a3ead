import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readEvents } from '../../src/build/events.js';
import { declaring, project, type Files } from './projects.js';

const TYPES = `import type { Action, BoundedArray, BoundedString, Command, EntityID, GameEntity, Stored } from '@sage-c/core';`;
const [f64, id, bool, string] = ['f64', 'id', 'bool', 'string'].map((kind) => ({ kind }));
const struct = (fields: object) => ({ kind: 'struct', fields });
const values = (...names: string[]) => ({ kind: 'enum', values: names });
const optional = (value: unknown) => ({ kind: 'optional', value });

function eventsOf(files: Files, folder = '') {
    const { events, mistakes } = readEvents(project(files) + folder);
    expect(mistakes).toEqual([]);
    return events;
}

describe('payloads', () => {
    const cases: [string, unknown][] = [
        ['void', { kind: 'none' }],
        ['undefined', { kind: 'none' }],
        ['boolean', bool],
        ['bigint', { kind: 'i64' }],
        ['`id-${number}`', string],
        [`'a' | (string & {})`, string],
        ['1 | 2', f64],
        ['Level', f64],
        [`'up' | 'down'`, values('up', 'down')],
        [`'down' | 'up'`, values('down', 'up')],
        ['Team', values('red', 'blue')],
        ['(typeof MODES)[number]', values('z', 'up', 'a')],
        [`Box<'y' | 'down' | 'up'>`, struct({ value: values('y', 'down', 'up') })],
        [`Record<'down' | 'up', EntityID>`, struct({ down: id, up: id })],
        ['Record<string, never>', struct({})],
        ['{ a: { y: 1 }; x: 1; y: 1 }', struct({ a: struct({ y: f64 }), x: f64, y: f64 })],
        ['Hit', struct({ value: id, amount: f64 })],
        ['Partial<Hit> & { b: boolean }', struct({ value: optional(id), amount: optional(f64), b: bool })],
        [`Hit['value'][]`, { kind: 'list', item: id }],
        ['EntityID | null | undefined', optional({ kind: 'nullable', value: id })],
        [`import('@sage-c/runtime').EntityID`, id],
        ['readonly [number, number]', { kind: 'array', item: f64, length: 2 }],
        ['[EntityID, number?]', { kind: 'tuple', items: [id, optional(f64)] }],
        ['BoundedString<12> | undefined', optional({ kind: 'string', maxBytes: 12 })],
        [`BoundedArray<Stored<'u8'>, 3>`, { kind: 'list', item: { kind: 'u8' }, maxLength: 3 }],
        [`Stored<'u64'>`, { kind: 'u64' }],
    ];
    const events = readEvents(
        project({
            'events.ts': declaring(
                cases.map(([type], i) => `e${i}: ${type};`).join('\n'),
                `${TYPES}
                enum Level { Low, High }
                enum Team { Red = 'red', Blue = 'blue' }
                const MODES = ['z', 'up', 'a'] as const;
                type Target = EntityID;
                interface Box<T> { value: T }
                interface Hit extends Box<Target> { amount: number }`,
            ),
        }),
    ).events;
    test.each(cases.map(([type, payload], i) => ({ type, payload, i })))('$type', ({ payload, i }) => {
        // As text, so that the order of fields counts.
        expect(JSON.stringify(events[`e${i}`])).toBe(JSON.stringify({ payload }));
    });
});

test('actions', () => {
    const members = `
        'action:jump': boolean; 'action:lean': number; 'action:move': { y: number; x: number };
        'action:fire': Action; 'action:gas': Action<'analog', { min: -1; max: 0.5; label: 'Gas' }>;`;
    expect(eventsOf({ 'a.ts': declaring(members, TYPES) })).toEqual({
        'action:fire': { action: { kind: 'digital', plain: false } },
        'action:gas': { action: { kind: 'analog', plain: false, label: 'Gas', min: -1, max: 0.5 } },
        'action:jump': { action: { kind: 'digital', plain: true } },
        'action:lean': { action: { kind: 'analog', plain: true } },
        'action:move': { action: { kind: 'two_axis', plain: true } },
    });
});

test('commands', () => {
    const members = `a: Command; b: Command<{ to: EntityID; how: 'up' | 'down' }>; c: Command<number | null>`;
    expect(eventsOf({ 'a.ts': declaring(members, TYPES) })).toEqual({
        a: { payload: { kind: 'none' }, command: true },
        b: { payload: struct({ to: id, how: values('up', 'down') }), command: true },
        c: { payload: { kind: 'nullable', value: f64 }, command: true },
    });
});

describe('mistakes', () => {
    const cases: [string, RegExp][] = [
        ['a: { hits: { done(): void }[] }', /'a': payload\.hits\[\]\.done is a function .*Send data/],
        ['b: { at: Date }', /payload\.at is an instance of a class \(Date\).*a number for a time/],
        ['c: Map<string, number>', /instance of a class/],
        ['d: GameEntity', /instance of a class \(GameEntity\).*EntityID/],
        ['e: any', /\(any\)\. Write the type/],
        ['f: [1, unknown]', /payload\[1\] .*\(unknown\)/],
        ['g: Record<string, number>', /index signature/],
        ['h: { a: 1 } | { a: 2 }', /union of different types/],
        ['i: string | number', /union of different types/],
        [
            'j: Tree[]} interface Tree { kids: Tree[] } interface EventMap {',
            /payload\[\]\.kids .*contains itself/,
        ],
        ['k: Gone', /uses Gone, which cannot be found/],
        ['l: Derived', /uses Gone/],
        ['m: { x: keyof Gone }', /payload\.x uses Gone/],
        ['n: BoundedString<number>', /bad limit/],
        ['o: [1, ...number[]]', /rest element/],
        ['p: Action', /'action:<name>'/],
        ['q: HTMLElement', /instance of a class/],
        ['r: { inner: Command }', /payload\.inner is a Command/],
        ['s?: Command', /is a Command .*not optional/],
        ['t: Command & { x: 1 }', /inside Command<>/],
        [`'action:d': Command<boolean>`, /not what an action carries/],
        [`'action:a': string`, /not what an action carries/],
        [`'action:b': { x: number; y?: number }`, /not what an action carries/],
        [`'action:c': Action<'analog', { max: number }>`, /bad option, max/],
        ['[name: `x:${string}`]: number', /not an event/],
        ['twice: number', /'twice' is declared differently at .*a\.ts:2/],
    ];
    const folder = project({
        'a.ts': declaring('twice: string'),
        'b.ts': declaring(
            cases.map(([member]) => member).join('\n'),
            `${TYPES} import type { Gone } from './gone'; interface Derived extends Gone { a: 1 }`,
        ),
    });
    const { mistakes } = readEvents(folder);
    test.each(cases.map(([member, message], i) => ({ member, message, i })))('$member', ({ message, i }) => {
        expect(mistakes.find((line) => line.includes(`/b.ts:${i + 2}: `))).toMatch(message);
    });

    test('a declaration file that would hide the package, and one cut short', () => {
        const { mistakes } = readEvents(
            project({
                'a.d.ts': `declare module '@sage-c/runtime' { interface EventMap { a: 1 } }`,
                'b.ts': declaring('b: { x: 1'),
            }),
        );
        expect(mistakes).toEqual([
            expect.stringMatching(/a\.d\.ts:1: .*Add `export \{\};`/),
            expect.stringMatching(/b\.ts:\d: '}' expected/),
        ]);
    });
});

test("Vite's template, with events in every kind of file", () => {
    const files = {
        'tsconfig.json': '\uFEFF{ "files": [], "references": [{ "path": "./tsconfig.app.json" }], }',
        'tsconfig.app.json': `{ /* strict is off */ "include": ["src"], "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }`,
        'src/types.ts': `export type Maybe = number | null; export interface Others { inherited: 1; own: string }`,
        'src/global.d.ts': 'interface Everywhere { n: number }',
        'src/events.d.ts': `\uFEFF${declaring('aliased: Maybe; global: Everywhere', `import type { Maybe } from '@/types'`)}`,
        'src/Hud.vue': `<!-- <script>${declaring('commented: 1')}</script> -->
            <template><p>export</p></template>
            <script setup lang="ts" generic="T extends Array<1>">
            ${declaring('vue: EntityID', `import type { EntityID } from '@sage-c/runtime'`, '@sage-c/runtime')}
            export type Shown = boolean</script>`,
        'src/more.ts': `import type { Others } from './types.js'; import type { Shown } from './Hud.vue';
            const NAME = 'computed';
            declare module '@sage-c/core' { interface EventMap extends Others { own: 'a'; [NAME]?: Shown } }`,
        'server/main.ts': declaring('server: void; global: Everywhere'),
        'src/game.d.ts': `\uFEFF// Generated from the game's field tables.\r\n${declaring('compiled: 1')}`,
        'dist/old.d.ts': declaring('stale: 1'),
        'other/package.json': '{}',
        'other/game.ts': declaring('foreign: 1'),
    };
    const expected = JSON.stringify({
        aliased: { payload: { kind: 'nullable', value: f64 } },
        computed: { payload: optional(bool) },
        global: { payload: struct({ n: f64 }) },
        inherited: { payload: f64 },
        own: { payload: values('a') },
        server: { payload: { kind: 'none' } },
        vue: { payload: id },
    });
    expect(JSON.stringify(eventsOf(files))).toBe(expected);
    expect(JSON.stringify(eventsOf(files, '/server'))).toBe(expected);
});

test("other packages' types and events, and an excluded folder", () => {
    const events = eventsOf({
        'tsconfig.json': '{ "exclude": ["old"] }',
        'old/events.ts': declaring('old: Date'),
        'main.ts': `import 'doors';`,
        'events.ts': declaring(
            'at: At',
            `import type { Point } from 'geo'; interface At extends Point { y: 1 }`,
        ),
        'node_modules/geo/package.json': '{ "name": "geo" }',
        'node_modules/geo/index.d.ts': 'export interface Point { x: number }',
        'node_modules/doors/package.json': '{ "name": "doors", "peerDependencies": { "@sage-c/core": "*" } }',
        'node_modules/doors/index.d.ts': declaring('opened: boolean'),
    });
    expect(events).toEqual({ at: { payload: struct({ x: f64, y: f64 }) }, opened: { payload: bool } });
});

test('a folder with no package.json or tsconfig', () => {
    const folder = project({ 'deep/a.ts': declaring('a: 1') });
    rmSync(`${folder}/package.json`);
    expect(readEvents(folder).events).toEqual({ a: { payload: f64 } });
});
