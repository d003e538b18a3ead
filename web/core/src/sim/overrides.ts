import { SageError, show } from '../errors.js';
import type { Pointer } from '../native/bindings.js';
import type { Native } from '../native/native.js';
import type { Behavior, Class } from '../native/schema.js';
import { whole } from '../native/types.js';
import { codecOf, writeValue } from '../native/values.js';

/** The behavior that a key of some state belongs to, and the state as that behavior has it. */
function locate({ name, behaviors, own }: Class, key: string, value: unknown): [Behavior, unknown] {
    const behavior = behaviors.find((each) => each.name === key);
    if (behavior) return [behavior, value];
    const fields = own?.state.fields ?? [];
    if (own && fields.some((field) => field.name === key)) return [own, { [key]: value }];
    // The original SAGE's classes keep their fields in one called "state".
    const inner = fields.find((field) => field.name === 'state')?.type.fields ?? [];
    if (own && inner.some((field) => field.name === key)) return [own, { state: { [key]: value } }];
    const known = [...behaviors.filter((each) => each !== own), ...fields, ...inner].map((each) => each.name);
    throw new SageError(
        'not_found',
        `class "${name}" has no behavior${own ? ' or field' : ''} "${key}"; it has ${known.join(', ') || 'none'}`,
    );
}

export interface Override {
    readonly value: Pointer;
    readonly size: number;
    readonly offset: number;
    readonly behavior: Pointer;
}

/** A `sage_override` is five words, which platform/web/src/script.c confirms. */
const OVERRIDE_SIZE = 20;

/** A temporary list of `sage_override`. */
export function listOverrides({ memory }: Native, overrides: readonly Override[]): Pointer {
    const list = memory.temporary(OVERRIDE_SIZE * (overrides.length + 1));
    const { view } = memory;
    let at = list;
    for (const { value, size, offset, behavior } of overrides) {
        view.setUint32(at, value, true);
        view.setUint32(at + 4, size, true);
        view.setUint32(at + 8, offset, true);
        view.setUint32(at + 12, behavior, true);
        at += OVERRIDE_SIZE;
    }
    return list;
}

/** An override for each number, flag, string or vector that `patch` gives. The values are temporary. */
export function overridesOf(
    native: Native,
    behavior: Pick<Behavior, 'at' | 'name' | 'state'>,
    patch: unknown,
    overrides: Override[] = [],
): Override[] {
    if (patch === undefined) return overrides;
    const base = native.memory.temporary(behavior.state.size);
    writeValue(native.memory, codecOf(whole(behavior.state)), base, patch, behavior.name, (value, size) =>
        overrides.push({ value, size, offset: value - base, behavior: behavior.at }),
    );
    return overrides;
}

/** The same for state by behavior. */
export function classOverrides(native: Native, owner: Class, state: unknown): Override[] {
    const overrides: Override[] = [];
    if (state === undefined) return overrides;
    if (typeof state !== 'object' || !state || Array.isArray(state))
        throw new SageError('invalid', `the state of a ${owner.name} must be an object, not ${show(state)}`);
    for (const key of Object.keys(state)) {
        const [behavior, patch] = locate(owner, key, (state as Record<string, unknown>)[key]);
        overridesOf(native, behavior, patch, overrides);
    }
    return overrides;
}

export function makeOverrides(native: Native, owner: Class, state: unknown): Pointer {
    return listOverrides(native, classOverrides(native, owner, state));
}
