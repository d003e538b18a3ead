import { GameEntity, type GameEvent } from '@sage-c/runtime';

declare module '@sage-c/runtime' {
    interface EventMap {
        'counter:add': number;
    }
}

export class Counter extends GameEntity {
    static events = ['counter:add'];
    count = 0;
    step = 1;
    old = true;
    onEvent({ payload }: GameEvent<'counter:add'>): void {
        this.count += Number(payload);
    }
}
