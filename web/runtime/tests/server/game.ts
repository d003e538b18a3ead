// A race, for the tests in this folder.
import { behavior, CharacterBehavior, GameLevel, NodeEntity, PlayerBehavior } from '@sage-c/runtime';
import type { Action, Command, GameEvent, GameOptions } from '@sage-c/runtime';

declare module '@sage-c/runtime' {
    interface EventMap {
        'action:sprint': boolean;
        'action:trip': boolean;
        'action:aim': Action<'two_axis', { min: -4; max: 4 }>;
        'chat:say': Command<{ text: string; shouted?: boolean }>;
        'shop:buy': Command<'boots' | 'cape'>;
        'race:next': Command;
        'race:won': { player: number };
    }
}

export class Racer extends NodeEntity {
    static override tags = ['persistent'];
    static override events = ['shop:buy'];
    static override state = { node: { mesh: 'capsule' } };
    player = behavior(PlayerBehavior);
    character = behavior(CharacterBehavior);
    nickname = '';
    coins = 10;
    aim = { x: 0, y: 0 };
    override onEvent({ payload }: GameEvent<'shop:buy'>) {
        this.coins -= payload === 'boots' ? 3 : 1;
    }
    override update() {
        const speed = this.getAction('sprint').down ? 4 + Math.random() : 0;
        this.character.walk({ x: speed, y: 0, z: 0 });
        const { x, y } = this.getAction('aim');
        this.aim = { x, y };
        if (this.getAction('trip').pressed) throw new Error('tripped over a lace');
    }
}

export class Referee extends NodeEntity {
    static override events = ['session:joined', 'race:next'];
    winner = -1;
    override onEvent(event: GameEvent<'session:joined' | 'race:next'>) {
        if (event.type === 'race:next') return this.changeLevel('podium');
        const { player, name, returning } = event.payload;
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

class Podium extends GameLevel {
    override activate() {
        super.activate();
        this.engine.simulation.spawn(Referee, 'referee', { winner: 9 });
    }
}

export const classes = { Racer, Referee };

export const options = {
    firstLevel: 'track.yaml',
    levels: [
        {
            name: 'podium',
            class: Podium,
            entities: [{ mesh: 'box', collider: 'box', position: [0, -0.5, 0], scale: [9, 1, 9] }],
        },
    ],
    bindings: [
        { action: 'sprint', control: 'KeyD' },
        { action: 'aim', control: 'MousePosition' },
    ],
} satisfies GameOptions;
