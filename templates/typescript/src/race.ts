// The rules. Alone you collect every coin against the clock, and online the first to have most of them wins.
import { field, GameEntity, vec3, type GameEvent } from '@sage-c/runtime';
import { Coin } from './coin';
import { Player, Runner } from './player';

declare module '@sage-c/runtime' {
    interface EventMap {
        'race:reset': undefined;
    }
}

const COUNTDOWN_SECONDS = 3;
const LANE_GAP = 3;

export class Race extends GameEntity {
    static events = ['action:restart', 'session:*'];
    phase = field.enum(['running', 'waiting', 'countdown', 'over']);
    /** Which of an online match's two seats are taken. */
    seated = [false, false];
    /** Below zero in the countdown. */
    seconds = 0;
    total = 0;
    winner = field.entity<Player>();

    update(dt: number): void {
        const coins = this.context.getEntitiesByClass(Coin);
        this.total = coins.length;
        if (this.phase === 'countdown' || this.phase === 'running') this.seconds += dt;
        if (this.phase === 'countdown' && this.seconds >= 0) this.enter('running');
        if (this.phase !== 'running') return;

        const [first, second] = this.players().sort((a, b) => b.score.coins - a.score.coins);
        const left = coins.filter((coin) => !coin.pickup.taken).length;
        const outOfReach = second && first.score.coins > second.score.coins + left;
        if (left > 0 && !outOfReach) return;
        this.winner = first?.score.coins === second?.score.coins ? undefined : first;
        this.enter('over');
    }

    onEvent(event: GameEvent<'action:restart' | 'session:joined' | 'session:left'>): void {
        if (event.type === 'action:restart') {
            // Online, the player who is behind cannot call the race off.
            if (event.payload.down && (this.phase === 'over' || !this.seated.includes(true))) this.reset();
            return;
        }
        this.seated[event.payload.player] = event.type === 'session:joined';
        if (!this.context.getEntity('player1')) this.addRival();
        this.reset();
    }

    private players(): Player[] {
        return this.context.getEntitiesByClass(Player);
    }

    /** The two start side by side, around where the level puts one. */
    private addRival(): void {
        const [{ runner }] = this.players();
        const position = vec3.add(runner.home, vec3.of(LANE_GAP / 2));
        runner.home = vec3.sub(runner.home, vec3.of(LANE_GAP / 2));
        this.context.spawn(Player, 'player1', { player: { index: 1 }, node: { position, tint: 0x4d8dffff } });
    }

    private reset(): void {
        const online = this.seated.includes(true);
        this.seconds = online ? -COUNTDOWN_SECONDS : 0;
        this.winner = undefined;
        this.enter(!online ? 'running' : this.seated.includes(false) ? 'waiting' : 'countdown');
        for (const player of this.players()) player.runner.sendHome();
        this.emit('race:reset');
    }

    private enter(phase: Race['phase']): void {
        this.phase = phase;
        for (const player of this.players()) {
            player.setEnabled(Runner, phase === 'running');
            player.character.walk(vec3.of());
        }
    }
}
