// The match server, which runs the same classes as the page. `npm run dev` and `npm run server` both host it.
import { serveMatches, type MatchServer } from '@sage-c/runtime/server';
import type { Server } from 'node:http';
import { classes, options } from '../src/game';

export default function serve(httpServer: Server): Promise<MatchServer<unknown>> {
    const finished = new WeakSet<object>();
    return serveMatches(classes, {
        ...options,
        httpServer,
        maxPlayers: 2,
        // A slow device stands still for a while as it prepares its first picture.
        timeoutSeconds: 30,
        // Whoever leaves gives the seat up at once.
        seatHoldSeconds: -1,
        tick(room) {
            const { simulation } = room;
            const race = simulation.getEntity('race', 'Race');
            if (race?.phase !== 'over') {
                finished.delete(room);
            } else if (!finished.has(room)) {
                finished.add(room);
                const outcome = `${race.winner?.id ?? 'nobody'} won at tick ${simulation.tick}`;
                console.log(`room ${JSON.stringify(room.name)}: ${outcome}, hash ${simulation.hash}`);
            }
        },
    });
}
