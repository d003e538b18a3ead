// Generated from the C headers by `make bindings`.
import { EngineBehavior } from './behavior.js';

/** "named": a name that sage_query finds. Duplicates are allowed. Rename with SAGE_SET. */
export class NamedBehavior extends EngineBehavior {
    /** @internal */
    static override readonly $symbol: string = 'sage_named';
    declare name: string;
}

/** "player": ties an entity to one player. It hears and reads only that player's actions. */
export class PlayerBehavior extends EngineBehavior {
    /** @internal */
    static override readonly $symbol: string = 'sage_player';
    declare index: number;
}

declare module '../api/events.js' {
    interface EngineEventMap {
        'connection:closed': { readonly player: number; readonly reason: 'none' | 'left' | 'closed' | 'timed_out' | 'shutdown' | 'kicked' | 'replaced' | 'full' | 'denied' | 'version' | 'malformed' | 'flooding' | 'too_slow' | 'diverged' | 'failed' | 'no_room'; readonly message: string; };
        'connection:diverged': { readonly player: number; readonly reason: 'none' | 'left' | 'closed' | 'timed_out' | 'shutdown' | 'kicked' | 'replaced' | 'full' | 'denied' | 'version' | 'malformed' | 'flooding' | 'too_slow' | 'diverged' | 'failed' | 'no_room'; readonly message: string; };
        'connection:opened': { readonly player: number; readonly reason: 'none' | 'left' | 'closed' | 'timed_out' | 'shutdown' | 'kicked' | 'replaced' | 'full' | 'denied' | 'version' | 'malformed' | 'flooding' | 'too_slow' | 'diverged' | 'failed' | 'no_room'; readonly message: string; };
        'machine:changed': { readonly machine: string; readonly from: number; readonly to: number; };
        'sage:command:refused': { readonly type: string; readonly message: string; };
        'sage:connection:gap': undefined;
        'sage:connection:lost': { readonly player: number; readonly reason: 'none' | 'left' | 'closed' | 'timed_out' | 'shutdown' | 'kicked' | 'replaced' | 'full' | 'denied' | 'version' | 'malformed' | 'flooding' | 'too_slow' | 'diverged' | 'failed' | 'no_room'; readonly message: string; };
        'session:joined': { readonly player: number; readonly returning: boolean; readonly name: string; };
        'session:left': { readonly player: number; readonly reason: 'none' | 'left' | 'closed' | 'timed_out' | 'shutdown' | 'kicked' | 'replaced' | 'full' | 'denied' | 'version' | 'malformed' | 'flooding' | 'too_slow' | 'diverged' | 'failed' | 'no_room'; readonly seat_held: boolean; };
        'sim:restored': bigint;
    }
}
