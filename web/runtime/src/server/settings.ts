// A server's own options: checked, with their defaults, and apart from the game's.
import { checkKeys, SageError, show } from '@sage-c/core/internal';
import type { GameOptions } from '../api/game.js';
import { ENGINE_OPTIONS, GAME_OPTIONS } from '../script/options.js';
import type { ServerOptions } from './api.js';

export type Options = ServerOptions<unknown>;
export type Hooks = Pick<Options, 'admit' | 'plan' | 'open' | 'command' | 'tick' | 'close'>;
export type Settings = ReturnType<typeof readSettings>;

const LOOPBACK = '127.0.0.1';

// prettier-ignore
const SERVER_OPTIONS = [
    'admit', 'plan', 'open', 'command', 'tick', 'close', 'onError', 'address', 'port', 'certificate', 'privateKey',
    'httpServer', 'statusAddress', 'statusPort', 'origins', 'trustedProxies', 'maxPlayers', 'maxRooms',
    'maxConnections', 'maxPerAddress', 'timeoutSeconds', 'seatHoldSeconds',
] satisfies (keyof Options)[];

export function checkRange(name: string, value: number, min: number, max: number, whole = true): number {
    if (typeof value === 'number' && value >= min && value <= max && (!whole || Number.isInteger(value)))
        return value;
    const kind = whole ? 'a whole number' : 'a number';
    throw new SageError('invalid', `${name} must be ${kind} from ${min} to ${max}, not ${show(value)}`);
}

/** As C takes a list. */
function joined(name: string, list: readonly string[]): string {
    if (Array.isArray(list) && list.every((item) => typeof item === 'string')) return list.join(',');
    throw new SageError('invalid', `${name} must be an array of strings, not ${show(list)}`);
}

export function readSettings(options: Options) {
    checkKeys(options, [...SERVER_OPTIONS, ...ENGINE_OPTIONS, ...GAME_OPTIONS], "the server's options");
    const {
        admit,
        plan,
        open,
        command,
        tick,
        close,
        onError,
        httpServer,
        address = LOOPBACK,
        port = 7243,
        certificate,
        privateKey = certificate,
        statusAddress = LOOPBACK,
        statusPort = httpServer ? null : port && 7244,
        origins = [],
        trustedProxies = [],
        maxPlayers = 16,
        maxRooms = 256,
        maxConnections = 900,
        maxPerAddress = 64,
        timeoutSeconds = 5,
        seatHoldSeconds = 60,
        ...game
    } = options;
    const hooks: Hooks = { admit, plan, open, command, tick, close };
    for (const [name, hook] of Object.entries({ ...hooks, onError })) {
        if (hook !== undefined && typeof hook !== 'function')
            throw new SageError('invalid', `${name} must be a function, not ${show(hook)}`);
    }
    if (httpServer !== undefined && typeof httpServer?.address !== 'function')
        throw new SageError('invalid', `httpServer must be a server from node:http, not ${show(httpServer)}`);
    for (const name of ['address', 'port', 'certificate', 'privateKey'] as const) {
        if (httpServer && options[name] !== undefined)
            throw new SageError('invalid', `with httpServer, ${name} is that server's own: leave it out`);
    }
    // Node would take "" for every address, and an empty variable for no certificate.
    for (const [name, value] of Object.entries({ address, statusAddress, certificate, privateKey })) {
        if (value !== undefined && !value?.length) throw new SageError('invalid', `${name} is empty`);
    }
    if (privateKey && !certificate) throw new SageError('invalid', 'privateKey needs a certificate');
    return {
        game: game satisfies GameOptions,
        hooks,
        onError,
        httpServer,
        address,
        port: checkRange('port', port, 0, 65535),
        certificate,
        privateKey,
        statusAddress,
        statusPort: statusPort === null ? null : checkRange('statusPort', statusPort, 0, 65535),
        origins: joined('origins', origins),
        trustedProxies: joined('trustedProxies', trustedProxies),
        maxPlayers: checkRange('maxPlayers', maxPlayers, 1, 16),
        maxRooms: checkRange('maxRooms', maxRooms, 1, 4000),
        maxConnections: checkRange('maxConnections', maxConnections, 1, 4000),
        maxPerAddress: checkRange('maxPerAddress', maxPerAddress, 1, 4000),
        timeoutSeconds: checkRange('timeoutSeconds', timeoutSeconds, 0.001, 3600, false),
        // In C zero means the default.
        seatHoldSeconds: checkRange('seatHoldSeconds', seatHoldSeconds, -Infinity, 1e9, false) || -1,
    };
}
