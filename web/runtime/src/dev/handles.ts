import type { Spawn } from '@sage-c/core/internal';
import type { Core } from '../engine/core.js';

type Queried = {
    query(): { $spawn: Spawn }[];
    getEntity(id: string | number): { $spawn: Spawn } | undefined;
};

/**
 * Taking the world over spawns it anew. A page may hold the entities that it has just spawned or found, so each of
 * those then stands for the one with its class and id.
 */
export async function keepingEntities(core: Core, takeOver: () => Promise<void>): Promise<void> {
    const simulation = core.simulation as Queried;
    const held = simulation.query();
    await takeOver();
    for (const { $spawn: old } of held) {
        const now = simulation.getEntity(old.chosenID ?? old.id)?.$spawn;
        if (now?.owner !== old.owner || now.chosenID !== old.chosenID) continue;
        const { id, serial, simNumber } = now;
        Object.assign(old, { id, serial, simNumber });
        for (const holder of [old.entity, ...old.holders])
            if (holder && '$serial' in holder)
                Object.assign(holder, { $serial: serial, $simNumber: simNumber });
        core.spawns.put(old);
    }
}
