import { SageError, show } from '../errors.js';
import type { Pointer, Records } from '../native/bindings.js';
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

/** An override for each number, flag or string that `patch` gives. The values are temporary. */
export function overridesOf(
    native: Native,
    behavior: Pick<Behavior, 'at' | 'name' | 'state'>,
    patch: unknown,
): Partial<Records['sage_override']>[] {
    const overrides: Partial<Records['sage_override']>[] = [];
    if (patch === undefined) return overrides;
    const base = native.memory.temporary(behavior.state.size);
    writeValue(native.memory, codecOf(whole(behavior.state)), base, patch, behavior.name, (value, size) =>
        overrides.push({ value, size, offset: value - base, behavior: behavior.at }),
    );
    return overrides;
}

/** A temporary list of `sage_override`, for state by behavior. */
export function makeOverrides(native: Native, owner: Class, state: unknown): Pointer {
    if (state === undefined) return 0;
    if (typeof state !== 'object' || !state || Array.isArray(state))
        throw new SageError('invalid', `the state of a ${owner.name} must be an object, not ${show(state)}`);
    const overrides = Object.entries(state).flatMap(([key, value]) =>
        overridesOf(native, ...locate(owner, key, value)),
    );
    return native.makeList('sage_override', overrides);
}
