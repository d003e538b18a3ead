// A race, for the tests in this folder.
import { behavior, CharacterBehavior, GameEntity, NodeEntity, PlayerBehavior } from '@sage-c/runtime';
import type { GameEvent, GameOptions } from '@sage-c/runtime';

declare module '@sage-c/runtime' {
    interface EventMap {
        'action:sprint': boolean;
        'action:trip': boolean;
        'race:won': { player: number };
    }
}

export class Racer extends NodeEntity {
    static override tags = ['racer'];
    static override state = { node: { mesh: 'capsule' } };
    player = behavior(PlayerBehavior);
    character = behavior(CharacterBehavior);
    nickname = '';
    override update() {
        const speed = this.getAction('sprint').down ? 4 + Math.random() : 0;
        this.character.walk({ x: speed, y: 0, z: 0 });
        if (this.getAction('trip').pressed) throw new Error('tripped over a lace');
    }
}

export class Referee extends GameEntity {
    static override events = ['session:joined'];
    winner = -1;
    override onEvent({ payload: { player, name, returning } }: GameEvent<'session:joined'>) {
        const state = { player: { index: player }, node: { position: { z: 2 * player } }, nickname: name };
        if (!returning) this.context.spawn(Racer, `racer${player}`, state);
    }
    override update() {
        if (this.winner >= 0) return;
        const first = this.context.getEntitiesByClass(Racer).find(({ node }) => node.position.x > 2);
        if (first) this.emit('race:won', { player: (this.winner = first.player.index) });
    }
    /** A room's world is restored before any hook of the server's has seen it. */
    override onRestore() {
        if (this.context.getEntity(this.entityID) !== this) throw new Error('two objects for one entity');
    }
}

export const classes = { Racer, Referee };

export const options = {
    firstLevel: 'track.yaml',
    bindings: [{ action: 'sprint', control: 'KeyD' }],
} satisfies GameOptions;
