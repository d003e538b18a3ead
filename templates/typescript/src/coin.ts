// A coin spins until something that keeps a score touches it.
import { behavior, Behavior, NodeEntity, quat, TriggerBehavior, vec3, type GameEvent } from '@sage-c/runtime';
import { Score } from './player';

declare module '@sage-c/runtime' {
    interface EventMap {
        'coin:collected': undefined;
    }
}

export class Pickup extends Behavior<Coin> {
    static events = ['sage:overlap:begin', 'race:reset'];
    taken = false;

    update(): void {
        const { node, context } = this.entity;
        node.setRotation(quat.fromEuler(context.tick * 0.05, Math.PI / 2));
        node.hidden = this.taken;
    }

    onEvent(event: GameEvent<'sage:overlap:begin' | 'race:reset'>): void {
        if (event.type === 'race:reset') {
            this.taken = false;
            return;
        }
        const other = this.entity.context.getEntity(event.payload.other);
        if (this.taken || !other?.get(Score)) return;
        this.taken = true;
        this.entity.emit('coin:collected', undefined, other);
    }
}

// The level gives it its mesh and its size, which also scales the trigger.
export class Coin extends NodeEntity {
    trigger = behavior(TriggerBehavior, { shape: { size: vec3.of(1, 6, 1) } });
    pickup = behavior(Pickup);
}
