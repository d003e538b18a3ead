// Joins the match that the page's address names, as in "?room=4f2a".
import { useSage, useSageValue, type Live } from '@sage-c/vue';
import { computed, watchEffect } from 'vue';

export interface Online {
    /** The id of the entity that this page plays. */
    me: Live<string>;
    /** Undefined when playing alone, and "" once the match is joined. */
    status: Live<string | undefined>;
}

/** The server is the site's own, unless VITE_MATCH_SERVER names another when the site is built. */
function serverAddress(): string {
    const address = new URL(import.meta.env.VITE_MATCH_SERVER ?? 'match', location.href);
    return address.href.replace(/^http/, 'ws');
}

export function newRoomLink(): string {
    return `?room=${crypto.getRandomValues(new Uint32Array(1))[0].toString(36)}`;
}

export function useOnline(): Online {
    const engine = useSage();
    const room = new URLSearchParams(location.search).get('room');
    if (room && !engine.multiplayer.connection)
        engine.multiplayer.connect(serverAddress(), { room, timeoutSeconds: 30 });

    const seat = useSageValue(({ multiplayer }) => Math.max(0, multiplayer.connection?.player ?? 0));
    const me = computed(() => `player${seat.value}`);
    const target = useSageValue(({ camera }) => camera.target);
    watchEffect(() => {
        if (room && target.value !== me.value) engine.setCamera({ target: me.value });
    });

    const status = useSageValue(({ multiplayer: { connection } }) => {
        if (connection?.state === 'closed') return `Disconnected: ${connection.message}`;
        return connection ? (connection.state === 'playing' ? '' : 'Connecting…') : undefined;
    });
    return { me, status };
}
