// The type checker runs these: each expected error fails the check if it stops being one.
import '@games/probe';
import type { Entity, EventsMatching, EventSubscription, GameEngine, GameEvent, Vec3 } from '@sage-c/runtime';
import { expectTypeOf, it } from 'vitest';

it('derives subscriptions and events from the generated map', () => {
    expectTypeOf<'ship:*' | 'ship:hull:*' | 'ship:docked' | 'action:jump'>().toExtend<EventSubscription>();
    expectTypeOf<Extract<EventSubscription, '*' | 'shi:*' | 'ship:docked:*' | 'ship'>>().toBeNever();
    expectTypeOf<EventsMatching<'ship:*'>['type']>().toEqualTypeOf<'ship:docked' | 'ship:hull:breached'>();
    expectTypeOf<EventsMatching<'ship:hull:*'>['payload']>().toEqualTypeOf<number>();
    expectTypeOf<Extract<GameEvent, { type: 'shipyard:built' }>['payload']>().toBeUndefined();
});

export function events({ bus }: GameEngine): void {
    bus.on('ship:*', (event) => {
        if (event.type === 'ship:docked') expectTypeOf(event.payload.huge).toBeBigInt();
        else expectTypeOf(event.payload).toBeNumber();
    });
    bus.emit('shipyard:built');
    // @ts-expect-error: no such event
    bus.on('ship:sunk', () => 0);
    // @ts-expect-error: not whole segments
    bus.on('shi:*', () => 0);
    // @ts-expect-error: no such pattern
    bus.register({ id: 'hud', subscriptions: ['boat:*'], receive: () => true });
    // @ts-expect-error: no such event
    bus.emit('ship:sunk');
    // @ts-expect-error: a pattern cannot be emitted
    bus.emit('ship:*');
    // @ts-expect-error: the payload is a number
    bus.emit('ship:hull:breached', '3');
    // @ts-expect-error: the payload is missing
    bus.emit('ship:hull:breached');
    // @ts-expect-error: fields are missing
    bus.emit('ship:docked', { flag: true });
    // @ts-expect-error: it carries nothing
    bus.emit('shipyard:built', 1);
}

export function entities({ simulation, input }: GameEngine, unknown: Entity): void {
    const sample = simulation.spawn('Sample', { state: { kinds: { mood: 'ANGRY', place: { y: 1 } } } });
    expectTypeOf(sample.get('kinds')?.place).toEqualTypeOf<Vec3 | undefined>();
    expectTypeOf(sample.call('grow', 1)).toBeNumber();
    expectTypeOf(simulation.query({ className: 'Walker' })).toEqualTypeOf<Entity<'Walker'>[]>();
    expectTypeOf(unknown.state?.legs?.jumps).toEqualTypeOf<number | undefined>();
    if (unknown.is('Sample')) expectTypeOf(unknown.call('grow', 1)).toBeNumber();
    entities({} as GameEngine, sample);
    // @ts-expect-error: no such class
    simulation.spawn('Smaple');
    // @ts-expect-error: no such class
    simulation.query({ className: 'Smaple' });
    // @ts-expect-error: no such value of the enum
    sample.set({ kinds: { mood: 'SAD' } });
    // @ts-expect-error: no such field
    sample.set({ kinds: { hole: 1 } });
    // @ts-expect-error: another class's behavior
    sample.get('legs');
    // @ts-expect-error: no such operation
    sample.call('shrink');
    // @ts-expect-error: the argument is a number
    sample.call('grow', 'big');
    // @ts-expect-error: no such action
    input.action('crouch');
}
