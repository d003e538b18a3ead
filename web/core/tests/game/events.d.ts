// The events of this folder's tests. The build step reads them, as it does a game's.
import type { Action, BoundedArray, BoundedString, EntityID, Stored, Vec2 } from '@sage-c/core';

declare module '@sage-c/core' {
    interface EventMap {
        'combat:damage': number;
        'combat:died': { by?: EntityID; words: string };
        'ship:docked': {
            port: string;
            cargo: { kind: 'ore' | 'ice'; tons: Stored<'u16'> }[];
            fee: number | null;
        };
        'ship:hull:breached': boolean;
        'chat:said': string;
        'chat:essay': { text: BoundedString<1000> };
        'chat:grid': { rows: BoundedArray<[number, number], 2>; pair: [string, boolean] };
        'door:use': void;
        'timer:rang': void;
        'timer:ready': void;
        'action:fire': boolean;
        'action:steer': Vec2;
        'action:throttle': Action<'analog', { min: 0; max: 100; label: 'Throttle' }>;
    }
}
