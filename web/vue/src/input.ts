import type { ActionName, ActionState, Binding, DeviceKind, Input } from '@sage-c/runtime';
import { computed, effectScope, onScopeDispose, shallowRef, toValue, type MaybeRefOrGetter } from 'vue';
import { useSage } from './context.js';
import { follow, useSageValue, type Live } from './value.js';

/** What `useSageAction` takes. */
export interface ActionOptions {
    player?: MaybeRefOrGetter<number>;
    /** Called in each frame that has a press, also for a tap too short to show in `down`. */
    onPress?: () => void;
    onRelease?: () => void;
}

/** An action's state, also while the game is paused. */
export function useSageAction(
    action: MaybeRefOrGetter<ActionName>,
    { player = 0, onPress, onRelease }: ActionOptions = {},
): Live<ActionState> {
    const engine = useSage();
    const state = useSageValue(({ input }) => input.action(toValue(action), toValue(player)));
    onScopeDispose(
        engine.registerFrameCallback(() => {
            if (state.value.pressed) onPress?.();
            if (state.value.released) onRelease?.();
        }),
    );
    return state;
}

/** When other bindings have the chosen control: give them the old one, let all have it, or change nothing. */
export type ConflictRule = 'swap' | 'share' | 'refuse';

/** How a `rebind` ended. */
export interface Rebinding {
    readonly outcome: 'changed' | 'refused' | 'cancelled';
    /** The other bindings that had the chosen control, as they were. */
    readonly conflicts: readonly Binding[];
}

/** What `useSageInput` gives. */
export interface SageInput {
    /** The kind of device that the player used last. */
    readonly device: Live<DeviceKind>;
    readonly bindings: Live<readonly Binding[]>;
    /** The binding that `rebind` is waiting on. */
    readonly rebinding: Live<Binding | null>;
    /** What to press for an action. A template that calls it follows the device and the bindings. */
    readonly prompt: (action: ActionName) => string;
    /** Waits for the player to work a control, and binds it. Escape, Start and the scope's end cancel. */
    readonly rebind: (binding: Binding, rule?: ConflictRule) => Promise<Rebinding>;
    readonly cancel: () => void;
    readonly reset: () => void;
}

/** All or nothing, since another binding may not be able to take the old control. */
function swap(input: Input, binding: Binding, control: string, others: readonly Binding[]): void {
    const before = input.exportBindings();
    try {
        for (const other of others) input.rebind(other.index, binding.control);
        input.rebind(binding.index, control);
    } catch (error) {
        input.importBindings(before);
        throw error;
    }
}

/** The player's device and the game's bindings, for prompts and a controls menu. */
export function useSageInput(player: MaybeRefOrGetter<number> = 0): SageInput {
    const engine = useSage();
    const { input } = engine;
    const device = useSageValue(() => input.device(toValue(player)));
    const request = shallowRef<{ binding: Binding } | null>(null);

    // Bindings and prompts are read each frame only from when they are first wanted.
    const scope = effectScope();
    const prompts = new Map<ActionName, Live<string> | undefined>();
    let bindings: Live<readonly Binding[]> | undefined;
    const track = <Value>(read: () => Value): Live<Value> | undefined =>
        scope.active ? scope.run(() => follow(engine, read)) : undefined;

    function prompt(action: ActionName): string {
        if (!prompts.has(action))
            prompts.set(
                action,
                track(() => input.prompt(action, toValue(player))),
            );
        return prompts.get(action)?.value ?? '';
    }

    async function capture(binding: Binding): Promise<string | null> {
        const mine = (request.value = { binding });
        try {
            const control = await input.capture(binding.index);
            return request.value === mine && !engine.disposed ? control : null;
        } finally {
            if (request.value === mine) request.value = null;
        }
    }

    async function rebind(binding: Binding, rule: ConflictRule = 'swap'): Promise<Rebinding> {
        const control = await capture(binding);
        const current = control === null ? undefined : input.bindings[binding.index];
        if (control === null || !current) return { outcome: 'cancelled', conflicts: [] };
        const conflicts = input.conflicts(binding.index, control);
        if (rule === 'refuse' && conflicts.length > 0) return { outcome: 'refused', conflicts };
        swap(input, current, control, rule === 'swap' ? conflicts : []);
        return { outcome: 'changed', conflicts };
    }

    function cancel(): void {
        if (request.value && !engine.disposed) input.cancelCapture();
        request.value = null;
    }
    onScopeDispose(cancel);

    return {
        device,
        bindings: computed(() => (bindings ??= track(() => input.bindings))?.value ?? []),
        rebinding: computed(() => request.value?.binding ?? null),
        prompt,
        rebind,
        cancel,
        reset: () => input.resetBindings(),
    };
}
