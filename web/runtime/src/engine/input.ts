import {
    collect,
    Handle,
    type ActionInfo,
    type EventBus,
    type Native,
    type Pointer,
    type Records,
} from '@sage-c/core/internal';
import type { ActionState } from '@sage-c/core/internal';
import type { Binding, DeviceKind, Input, NewBinding } from '../api/services.js';
import type { Core } from './core.js';

export type DeviceEvent = Partial<Records['sage_device_event']>;

export class EngineInput extends Handle implements Input {
    readonly #core: Core;
    readonly #native: Native;
    readonly #at: Pointer;
    #answer: ((control: string | null) => void) | undefined;

    constructor(core: Core, bus: EventBus) {
        super();
        this.#core = core;
        this.#native = core.native;
        this.#at = core.native.c.sage_engine_input(core.engine);
        bus.listen('input:captured', ({ payload }) => {
            if (!this.capturing) this.#endCapture((payload as { control: string }).control || null);
        });
        core.afterFrame.push(() => {
            if (this.#answer && !this.capturing) this.#endCapture(null);
        });
        core.ended.addEventListener('abort', () => this.#endCapture(null));
    }

    get bindings(): Binding[] {
        const native = this.#native;
        return collect((index) => native.c.sage_input_binding_at(this.#at, index)).map((at, index) => {
            const { action: type, control, context, direction, player } = native.read('sage_binding', at);
            const action = this.#core.schema.eventAt.get(type)?.action as ActionInfo;
            const device = this.#device(
                native.scope(() => native.c.sage_control_device(native.text(control))),
            );
            const label = this.label(control!);
            return {
                index,
                action: action.name,
                actionLabel: action.label,
                control: control!,
                label,
                device,
                context,
                direction,
                player,
            };
        });
    }

    get capturing(): boolean {
        return !this.#native.closed && this.#native.c.sage_input_is_capturing(this.#at) !== 0;
    }

    get pointerLocked(): boolean {
        return !this.#native.closed && this.#native.c.sage_input_is_pointer_locked(this.#at) !== 0;
    }

    /** Whether the game's own code has asked for text. */
    get typing(): boolean {
        return this.#native.c.sage_input_is_typing(this.#at) !== 0;
    }

    /** Every control's name. */
    controls(): Set<string> {
        const { c, memory } = this.#native;
        return new Set(collect((index) => c.sage_control_at(index)).map((at) => memory.string(at)));
    }

    /** Whether a binding that is switched on uses a control whose name passes the test. */
    uses(test: (control: string) => boolean): boolean {
        const native = this.#native;
        return collect((index) => native.c.sage_input_binding_at(this.#at, index)).some((at) => {
            const { control, context } = native.read('sage_binding', at);
            return test(control!) && (context === null || this.isContextOn(context));
        });
    }

    /** Whether a press of the control is the game's, and not the browser's. */
    wants(control: string): boolean {
        return this.capturing || this.uses((each) => each === control);
    }

    /** A finger or the mouse was pressed outside the canvas. */
    notePointer(isFinger: boolean): void {
        this.#native.c.sg_input_note_pointer(this.#at, isFinger);
    }

    action(action: string, player = 0): ActionState {
        const { c } = this.#native;
        const type = this.#action(action);
        return this.#native.result('sage_action_state', (state) =>
            c.sage_input_action(state, this.#at, player, type),
        );
    }

    device(player = 0): DeviceKind {
        return this.#device(this.#native.c.sage_input_device(this.#at, player));
    }

    prompt(action: string, player = 0): string {
        const { c } = this.#native;
        const type = this.#action(action);
        return this.#native.result('sage_label', (label) =>
            c.sage_input_prompt(label, this.#at, player, type),
        ).text;
    }

    label(control: string): string {
        const native = this.#native;
        return native.result('sage_label', (label) =>
            native.c.sage_input_label(label, this.#at, native.text(control)),
        ).text;
    }

    switchContext(context: string, on: boolean): void {
        this.#check(({ c, memory }) => c.sage_input_switch_context(this.#at, memory.text(context), on));
    }

    isContextOn(context: string): boolean {
        const { c, memory } = this.#native;
        return memory.scope(() => c.sage_input_is_context_on(this.#at, memory.text(context))) !== 0;
    }

    feed(control: string, value: number): void {
        this.feedEvent({ control, x: value });
    }

    feedEvent(event: DeviceEvent): void {
        this.#check((native) => {
            const text = native.fit('sage_device_event', 'text', event.text ?? '');
            return native.c.sage_input_feed(this.#at, native.make('sage_device_event', { ...event, text }));
        });
    }

    assign(device: DeviceKind, gamepad: number, player: number): void {
        const kind = this.#native.enumValue('sage_device_change', 'device', device);
        this.#check(({ c }) => c.sage_input_assign(this.#at, kind, gamepad, player));
    }

    bind(binding: NewBinding): void {
        const action = this.#action(binding.action);
        this.#check((native) =>
            native.c.sage_input_bind(this.#at, native.make('sage_binding', { ...binding, action })),
        );
    }

    unbind(index: number): void {
        this.#check(({ c }) => c.sage_input_unbind(this.#at, index));
    }

    rebind(index: number, control: string): void {
        this.#check(({ c, memory }) => c.sage_input_rebind(this.#at, index, memory.text(control)));
    }

    resetBindings(): void {
        this.#check(({ c }) => c.sage_input_reset_bindings(this.#at));
    }

    conflicts(index: number, control: string): Binding[] {
        const { c, memory } = this.#native;
        const { bindings } = this;
        return memory.scope(() => {
            const found = memory.temporary(4 * bindings.length);
            const count = c.sage_input_conflicts(
                this.#at,
                index,
                memory.text(control),
                found,
                bindings.length,
            );
            return Array.from({ length: count }, (_, i) => bindings[memory.word(found + 4 * i)] as Binding);
        });
    }

    capture(index: number): Promise<string | null> {
        return new Promise((resolve) => {
            this.#check(({ c }) => c.sage_input_capture(this.#at, index));
            this.#endCapture(null);
            this.#answer = resolve;
        });
    }

    cancelCapture(): void {
        if (!this.#native.closed) this.#native.c.sage_input_cancel_capture(this.#at);
        this.#endCapture(null);
    }

    exportBindings(): string {
        const bytes = this.#native.written((writer) =>
            this.#check(({ c }) => c.sage_input_export_bindings(this.#at, writer)),
        );
        return new TextDecoder().decode(bytes);
    }

    importBindings(json: string): void {
        const bytes = new TextEncoder().encode(json);
        this.#check(({ c, memory }) =>
            c.sage_input_import_bindings(this.#at, memory.temporaryBytes(bytes), bytes.length),
        );
    }

    #endCapture(control: string | null): void {
        this.#answer?.(control);
        this.#answer = undefined;
    }

    #action(name: string): Pointer {
        return this.#core.schema.event(`action:${name}`).at;
    }

    #device(kind: number): DeviceKind {
        return this.#native.enumName('sage_device_change', 'device', kind);
    }

    #check(call: (native: Native) => number): void {
        const native = this.#native;
        if (native.scope(() => call(native))) throw native.error(native.c.sage_input_error(this.#at));
    }
}
