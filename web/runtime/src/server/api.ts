import type { CommandType, GameEvent, GameSimulationManager, PayloadOf } from '@sage-c/core/internal';
import type { GameOptions } from '../api/game.js';
import type { SaveOptions } from '../api/services.js';

/** Nothing or true accepts. False refuses, and so does a sentence, which the player is shown. */
export type Verdict = boolean | string | void;

/** What a client says first. `admit` may change the name and identity. */
export interface Hello {
    readonly room: string;
    readonly token: string;
    name: string;
    /** The secret number that a seat belongs to. */
    identity: bigint;
    /** What it asks for if it opens the room, or "". */
    readonly level: string;
    readonly options: string;
}

/** How a new room starts. */
export interface RoomPlan {
    /** One that the game names, in `levels` or as its first. By default what the client asked for, or else the first. */
    level?: string;
    /** A save to start from, in its own level. Its players get their seats and entities back. */
    save?: string | Uint8Array | null;
    /** A seat stays its player's even after they leave, until `kick`. With a save it always does. */
    keepSeats?: boolean;
}

/** One match. The first client to name it opens it, and it closes when it has no client and holds no seat. */
export interface Room<Simulation = GameSimulationManager> {
    /** "" if the client named none. */
    readonly name: string;
    /** Its `bus` hears this room's events until it closes. After `open`, only a command can change the world. */
    readonly simulation: Simulation;
    /** What the client that opened it asked for, and `plan` let through. */
    readonly options: string;
    /** The level that it is in now; "" in a game that has none. */
    readonly level: string;
    /** The seats of those who are in the match now. */
    readonly players: readonly number[];
    /** The server is waiting to stop, so have `tick` close the room when its match ends. */
    readonly draining: boolean;

    /** Drops a player, who is shown the message, or frees a held seat. Throws if nobody has that seat. */
    kick(player: number, message?: string): void;
    /** Takes the match to a level that the game names, once it has loaded. A later failure is heard as `level:failed`. */
    changeLevel(name: string, spawnPoint?: string): void;
    /** The world as a save's text, with whose each seat is, so keep it private. Throws inside a listener. */
    save(options?: SaveOptions): string;
}

/** What `serveMatches` takes: the page's options, and these. */
export interface ServerOptions<Simulation = GameSimulationManager> extends GameOptions {
    /** Checks a client's token, before any room is opened for it. Without it everybody gets in. It cannot wait. */
    admit?: (hello: Hello) => Verdict;
    /** When a client would open a room. Without it, one that asks for a level or options is refused. It cannot wait. */
    plan?: (hello: Readonly<Hello>) => RoomPlan | Verdict;
    /** Before a room's first tick. It may change the world, or refuse the room. It cannot wait. */
    open?: (room: Room<Simulation>) => Verdict;
    /** Each command of a player's, just before its tick. It may refuse it, or give another payload. It cannot wait. */
    command?: (
        room: Room<Simulation>,
        command: GameEvent<CommandType>,
    ) => { payload: PayloadOf<CommandType> } | Verdict;
    /** After each tick. Return false to end the match. */
    tick?: (room: Room<Simulation>) => boolean | void;
    /** After the clients are gone. The world lasts until its first `await`, and the server's `close` waits for the rest. */
    close?: (room: Room<Simulation>) => unknown;
    /** Hears what a hook, listener or behavior threw. The console by default. */
    onError?: (error: Error) => void;

    /** "127.0.0.1" by default; "0.0.0.0" for anywhere, and "::" to add IPv6. */
    address?: string;
    /** 7243 by default, and 0 for a free one. */
    port?: number;
    /** PEM text. With a certificate and its chain the server takes only wss://. The key may be in the same text. */
    certificate?: string | Uint8Array;
    privateKey?: string | Uint8Array;
    /** A `node:http` or `node:https` server to take the game's WebSockets from, in place of the four above. */
    httpServer?: { listenerCount(event: 'upgrade'): number; address(): unknown };
    /** For /healthz, /readyz and /metrics; "127.0.0.1" by default. */
    statusAddress?: string;
    /** Null for none. By default 7244, a free one if `port` is 0, and none with `httpServer`. */
    statusPort?: number | null;
    /** Other sites whose pages may connect, such as "https://example.com". */
    origins?: readonly string[];
    /** Addresses and networks whose X-Forwarded-For names the client. */
    trustedProxies?: readonly string[];

    /** In each room; 16 by default. */
    maxPlayers?: number;
    /** 256 by default. */
    maxRooms?: number;
    /** 900 by default. */
    maxConnections?: number;
    /** Connections from one address, and rooms that it has open; 64 by default. */
    maxPerAddress?: number;
    /** Of silence before a client is dropped; 5 by default. */
    timeoutSeconds?: number;
    /** For a player whose connection was lost; 60 by default, and negative for none. */
    seatHoldSeconds?: number;
}

/** A running server. */
export interface MatchServer<Simulation = GameSimulationManager> {
    /** Zero while an `httpServer` is not listening. */
    readonly port: number;
    readonly statusPort: number | null;
    /** Those that are open, oldest first. */
    readonly rooms: readonly Room<Simulation>[];

    /** Opens no more rooms, and closes once the last has, or after the seconds, which are 600 by default. */
    drain(seconds?: number): Promise<void>;
    /** Closes every room, and tells its clients. Harmless twice. */
    close(): Promise<void>;
    /** From now on SIGTERM drains, and SIGINT or a second signal closes. The process then exits, as after a crash. */
    handleSignals(drainSeconds?: number): void;
}
