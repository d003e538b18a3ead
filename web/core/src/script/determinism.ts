// What JavaScript leaves to the browser, or takes from outside, is here made the same everywhere or refused.
import mathWasm from '../../wasm/math.js';
import { SageError } from '../errors.js';
import { compileEmbedded } from '../native/embedded.js';
import type { Host } from '../sim/host.js';
import { scope } from '../sim/scope.js';

// prettier-ignore
const INEXACT = [
    'sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'sinh', 'cosh', 'tanh', 'asinh', 'acosh', 'atanh', 'exp', 'expm1',
    'log', 'log2', 'log10', 'log1p', 'cbrt', 'atan2',
] as const;
type Functions = Record<(typeof INEXACT)[number] | 'pow' | 'hypot', (...values: number[]) => number>;

const INSTALLED = Symbol.for('sage.deterministic');

function refuse(name: string, instead: string): void {
    if (scope.host)
        throw new SageError(
            'refused',
            `${name} differs between players and between runs, so a game's classes cannot use it: ${instead}`,
        );
}

const refuseTime = (name: string): void => refuse(name, 'use context.tick, or a timer');

function replace(owner: object, name: string, value: unknown): void {
    Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}

/** The engine's own functions, which a game in C has too. They apply everywhere, so that constants agree as well. */
function replaceMath(): void {
    const c = new WebAssembly.Instance(compileEmbedded(mathWasm)).exports as Functions;
    for (const name of INEXACT) replace(Math, name, c[name]);
    // C gives 1 for these, where JavaScript gives NaN.
    replace(Math, 'pow', (base: number, exponent: number) =>
        Math.abs(base) === 1 && !Number.isFinite(+exponent) ? NaN : c.pow(base, exponent),
    );
    replace(Math, 'hypot', (...values: number[]) =>
        values.reduce((length, value) => c.hypot(length, value), 0),
    );
    const { random } = Math;
    replace(Math, 'random', () => (scope.host ? scope.host.simulation.random.float() : random()));
}

function guardMethod(owner: object | undefined, name: string, check: () => void): void {
    const method = (owner as Record<string, ((...values: unknown[]) => unknown) | undefined> | undefined)?.[
        name
    ];
    if (!owner || !method) return;
    replace(owner, name, (...values: unknown[]) => {
        check();
        return method.apply(owner, values);
    });
}

/** The originals stay as they are, for a logger or test runner that took hold of them earlier. */
function guardClock(): void {
    const Original = Date;
    let now = (): number => {
        refuseTime('Date.now');
        return Original.now();
    };
    globalThis.Date = new Proxy(Original, {
        get: (target, key): unknown => (key === 'now' ? now : Reflect.get(target, key)),
        set: (target, key, value) =>
            key === 'now' ? Boolean((now = value as typeof now)) : Reflect.set(target, key, value),
        apply: () => (refuseTime('Date()'), Original()),
        construct(target, values, subclass): object {
            if (!values.length) refuseTime('new Date()');
            return Reflect.construct(target, values, subclass === Date ? target : subclass) as object;
        },
    });
    replace(Original.prototype, 'constructor', Date);
    guardMethod(performance, 'now', () => refuseTime('performance.now'));
    for (const name of ['getRandomValues', 'randomUUID'])
        guardMethod(globalThis.crypto, name, () => refuse(`crypto.${name}`, 'use context.random'));
}

/** What they start would run outside any step, and again after each rollback. */
function guardTimers(): void {
    const globals = globalThis as unknown as Record<string, ((...values: unknown[]) => unknown) | undefined>;
    for (const name of [
        'setTimeout',
        'setInterval',
        'setImmediate',
        'queueMicrotask',
        'requestAnimationFrame',
    ]) {
        const original = globals[name];
        if (!original) continue;
        const apply = (_: unknown, self: unknown, values: unknown[]): unknown => {
            refuse(name, 'use entity.startTimer');
            return original.apply(self, values);
        };
        globals[name] = new Proxy<typeof original>(original, { apply });
    }
}

type Compare = (a: unknown, b: unknown) => number;

function mergeSort(items: unknown[], compare: Compare): unknown[] {
    if (items.length < 2) return items;
    const left = mergeSort(items.slice(0, items.length >> 1), compare);
    const right = mergeSort(items.slice(items.length >> 1), compare);
    let [i, j] = [0, 0];
    return items.map(() =>
        i === left.length || (j < right.length && compare(left[i], right[j]) > 0) ? right[j++] : left[i++],
    );
}

/** Each browser compares other pairs, which shows if the comparison is random or inconsistent. */
function replaceSort(): void {
    for (const owner of [Array.prototype, Object.getPrototypeOf(Int8Array.prototype) as unknown[]]) {
        const { sort, toSorted } = owner as {
            sort: (compare?: Compare) => unknown[];
            toSorted?: (compare?: Compare) => unknown[];
        };
        function ours(this: unknown[], compare?: Compare): unknown[] {
            if (!scope.host || typeof compare !== 'function') return sort.call(this, compare);
            const all = Array.from(this);
            const sorted = mergeSort(
                all.filter((item) => item !== undefined),
                compare,
            );
            all.forEach((_, i) => (this[i] = sorted[i]));
            return this;
        }
        replace(owner, 'sort', ours);
        if (!toSorted) continue;
        replace(owner, 'toSorted', function (this: unknown[], compare?: Compare): unknown[] {
            return scope.host && compare ? ours.call(this.slice(), compare) : toSorted.call(this, compare);
        });
    }
}

/** Harmless twice. */
export function guardGlobals(): void {
    if (INSTALLED in globalThis) return;
    Object.defineProperty(globalThis, INSTALLED, { value: true });
    replaceMath();
    replaceSort();
    guardClock();
    guardTimers();
}

const DECLARING = {
    simulation: {
        random: { float: (): void => refuse('Math.random in a starting value', 'draw it in onSpawn') },
    },
} as unknown as Host;

/** Runs a constructor, whose starting values must be the same in every program. */
export function whileDeclaring<T>(plain: boolean, construct: () => T): T {
    const { host, plainFields } = scope;
    scope.host = DECLARING;
    scope.plainFields = plain;
    try {
        return construct();
    } finally {
        scope.host = host;
        scope.plainFields = plainFields;
    }
}

/** For other code that builds a world. It may draw numbers once the host has a simulation. */
export function deterministically<T>(host: Host, run: () => T): T {
    const outer = scope.host;
    guardGlobals();
    scope.host = host;
    try {
        return run();
    } finally {
        scope.host = outer;
    }
}
