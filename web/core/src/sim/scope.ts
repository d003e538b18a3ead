import type { Pointer } from '../native/bindings.js';
import type { Host } from './host.js';

/** The callback of a game's class that is running, if any. */
export interface Scope {
    host: Host | undefined;
    /** The object that it runs on, if C gave that state's address. */
    holder: object | undefined;
    at: Pointer;
    /** Of the host's memory, which renews it on growing. */
    view: DataView;
    /** In a constructor's second run, where `field` gives plain values. */
    plainFields: boolean;
}

const KEY = Symbol.for('sage.scope');
const NO_VIEW = new DataView(new ArrayBuffer(0));

/** One for the whole program, which may hold two copies of this package. */
export const scope = ((globalThis as { [KEY]?: Scope })[KEY] ??= {
    host: undefined,
    holder: undefined,
    at: 0,
    view: NO_VIEW,
    plainFields: false,
});

/** Goes back to an outer callback, whose memory may have grown since. */
export function restoreScope(host: Host | undefined, holder: object | undefined, at: Pointer): void {
    scope.host = host;
    scope.holder = holder;
    scope.at = at;
    scope.view = host && holder ? host.native.memory.view : NO_VIEW;
}
