// The player: one behavior that runs and jumps, and one that keeps the score.
import { behavior, Behavior, CharacterBehavior, NodeEntity, PlayerBehavior } from '@sage-c/runtime';
import { quat, vec3, type GameEvent } from '@sage-c/runtime';

export class Runner extends Behavior<Player> {
    speed = 6; // metres a second
    jumpSpeed = 8.5;
    home = vec3.of();

    onSpawn(): void {
        this.home = this.entity.node.getPosition();
    }

    update(): void {
        const { character, node } = this.entity;
        const stick = this.entity.getAction('move');
        const speed = this.speed;
        character.walk(vec3.of(stick.x * speed, 0, -stick.y * speed));
        if (stick.x || stick.y) {
            const facing = quat.fromEuler(Math.atan2(-stick.x, stick.y));
            node.setRotation(quat.slerp(node.getRotation(), facing, 0.25));
        }
        if (this.entity.getAction('jump').pressed) character.jump(this.jumpSpeed);
        if (node.position.y < -10) this.sendHome();
    }

    sendHome(): void {
        this.entity.node.teleport(this.home, quat.identity());
        this.entity.character.velocity = vec3.of();
    }
}

export class Score extends Behavior {
    static events = ['coin:collected', 'race:reset'];
    coins = 0;

    onEvent(event: GameEvent<'coin:collected' | 'race:reset'>): void {
        this.coins = event.type === 'coin:collected' ? this.coins + 1 : 0;
    }
}

export class Player extends NodeEntity {
    static state = { node: { mesh: 'capsule', tint: 0xff6b57ff } };
    player = behavior(PlayerBehavior);
    // The capsule mesh is two metres tall around its origin, so the feet are one metre down.
    character = behavior(CharacterBehavior, { radius: 0.5, height: 2, feet: -1, gravity_scale: 2 });
    runner = behavior(Runner);
    score = behavior(Score);

    onSpawn(): void {
        this.context.spawn(Visor).node.attach(this, 'local');
    }
}

export class Visor extends NodeEntity {
    static state = {
        node: {
            mesh: 'sphere',
            tint: 0x1d2a4aff,
            position: vec3.of(0, 0.5, -0.25),
            scale: vec3.of(0.85, 0.45, 0.7),
        },
    };
}
