/**
 * The secret that gets a player's seat back. A tab keeps one for each server and room, so that it outlasts a reload
 * and no server learns another's. It is shared then, since a duplicated tab starts with a copy.
 */
export function identityFor(url: string, room = ''): { identity: bigint; sharedIdentity: boolean } {
    const fresh = crypto.getRandomValues(new BigUint64Array(1))[0]! | 1n;
    try {
        // A query may hold what changes with each visit.
        const { origin, pathname } = new URL(url, location.href);
        const key = `sage:identity ${origin}${pathname} ${room}`;
        const kept = sessionStorage.getItem(key);
        if (kept && /^[\da-f]{1,16}$/.test(kept))
            return { identity: BigInt(`0x${kept}`), sharedIdentity: true };
        sessionStorage.setItem(key, fresh.toString(16));
        return { identity: fresh, sharedIdentity: true };
    } catch {
        // Under Node, in a worker or sandbox, or with the storage full.
        return { identity: fresh, sharedIdentity: false };
    }
}
