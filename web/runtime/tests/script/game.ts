// A small game, for the tests in this folder.
import { behavior, Behavior, field } from '@sage-c/core';
import { BodyBehavior, CharacterBehavior, NodeEntity, TriggerBehavior } from '@sage-c/runtime';
import type { GameEvent, GameOptions, Vec2 } from '@sage-c/runtime';

declare module '@sage-c/runtime' {
    interface EventMap {
        'action:walk': Vec2;
        'gem:taken': { worth: number };
    }
}

export class Runner extends Behavior<Hero> {
    speed = 1;
    gait = field.enum(['walk', 'run']);
    override update() {
        const { x, y } = this.entity.getAction('walk');
        this.entity.character.walk({ x: x * this.speed, y: 0, z: -y * this.speed });
    }
}

export class Hero extends NodeEntity {
    static override events = ['gem:taken'];
    character = behavior(CharacterBehavior);
    runner = behavior(Runner);
    lives = 3;
    score = 0;
    pet = field.entity<Crate>();
    override onEvent({ payload }: GameEvent<'gem:taken'>) {
        this.score += payload.worth;
        this.pet = this.context.spawn(Crate, null, { node: { position: { x: 3 + Math.random(), y: 2 } } });
    }
}

export class Gem extends NodeEntity {
    static override events = ['sage:overlap:begin'];
    trigger = behavior(TriggerBehavior);
    worth = 1;
    override onEvent({ payload }: GameEvent<'sage:overlap:begin'>) {
        const hero = this.context.getEntity(payload.other, Hero);
        if (!hero) return;
        this.emit('gem:taken', { worth: this.worth }, hero);
        this.despawn();
    }
}

export class Crate extends NodeEntity {
    static override state = { node: { mesh: 'box' } };
    body = behavior(BodyBehavior, { mass: 2 });
}

export const classes = { Hero, Gem, Crate };

export const options = {
    assets: new URL('assets/', import.meta.url),
    firstLevel: 'yard.yaml',
    bindings: [{ action: 'walk', control: 'KeyW', direction: 'up' }],
} satisfies GameOptions;
