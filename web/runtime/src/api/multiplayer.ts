import type { EventsMatching, EventSubscription, Teardown } from '@sage-c/core/internal';

/** Times are in seconds, delays in ticks. The defaults are those of `sage_connect_desc`. */
export interface JoinOptions {
    room?: string;
    token?: string;
    name?: string;
    /** A secret number that keeps a player's seat. By default a tab keeps one for each room in `sessionStorage`. */
    identity?: bigint;
    /** What to ask for, if this client opens the room. `options` is text of the game's own. */
    level?: string;
    options?: string;
    /** For which a lost connection is dialed again; 60 by default, and 0 for never. */
    reconnectSeconds?: number;
    correctionTicks?: number;
    inputDelay?: number;
    maxPrediction?: number;
    timeoutSeconds?: number;
    smoothingSeconds?: number;
    snapDistance?: number;
}

/** Why a connection ended, as `sage_drop_reason`. */
// prettier-ignore
export type DropReason =
    | 'none' | 'left' | 'closed' | 'timed_out' | 'shutdown' | 'kicked' | 'replaced' | 'full' | 'denied'
    | 'version' | 'malformed' | 'flooding' | 'too_slow' | 'diverged' | 'failed' | 'no_room';

/** Counts are since `connect`. */
export interface Connection {
    readonly state: 'connecting' | 'loading' | 'syncing' | 'playing' | 'closed' | 'reconnecting';
    /** Why it closed or was lost, as a word and as a sentence. Until then "none" and "". */
    readonly reason: DropReason;
    readonly message: string;
    /** This client's seat, or -1. */
    readonly player: number;
    /** A bit for each seat in the match. */
    readonly players: number;
    readonly tick: number;
    readonly confirmedTick: number;
    /** In seconds. */
    readonly roundTrip: number;
    readonly rollbacks: number;
    readonly rerunSteps: number;
    readonly stalls: number;
    readonly resyncs: number;
    readonly bytesSent: number;
    readonly bytesReceived: number;
}

/** Playing on a server. The engine's bus carries predicted events, and news of the connection. */
export interface Multiplayer {
    /** A copy, or null before `connect` and after `disconnect`. */
    readonly connection: Connection | null;

    /** Joins a match at a ws:// or wss:// address. A server that refuses, or is not there, closes the connection. */
    connect(url: string | URL, options?: JoinOptions): void;
    /** Joins the same match again now, even once it has closed, in the same seat if the server has held it. */
    reconnect(): void;
    /** Leaves the match, and the world goes on locally. Harmless when not connected. */
    disconnect(): void;
    /** While there is no match, announces player 0 with `session:joined`, now and in each level, as a server would. */
    playAlone(name?: string): void;

    /**
     * Hears events once the server has confirmed them, and with no match as they happen. A listener that is added
     * during a match ends with `disconnect`; any other lasts through every match.
     */
    onConfirmed<S extends EventSubscription>(
        subscription: S,
        callback: (event: EventsMatching<S>) => void,
    ): Teardown;
    /** Hears each tick whose hash has been found equal to the server's. */
    onConfirmedTick(callback: (tick: number, hash: string) => void): Teardown;
}
