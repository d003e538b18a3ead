// The rows script_step and script_rollback.
import { GameSimulationManager, type ClassTable } from '@sage-c/core';

interface Updated {
    update(dt: number): void;
}
type Entity = Record<string, Updated & Record<string, number>>;
type PlainTable = Record<string, new () => Entity>;

interface Variant {
    run(): void;
    entities(): Entity[];
}

const DT = 1 / 60;
const WARM_UP = 60;
const TURNS = { script_step: 500, script_rollback: 20 };

/** The same seeded order of classes for every side. */
function kinds(count: number, classes: object): string[] {
    const names = Object.keys(classes);
    let state = 1;
    return Array.from(
        { length: count },
        () => names[((state = (state * 48271) % 0x7fffffff) >> 8) % names.length]!,
    );
}

function checksum(entities: Entity[]): number {
    let sum = 0;
    entities.forEach((entity, i) => {
        const [motion, health] = Object.values(JSON.parse(JSON.stringify(entity)) as Entity);
        sum += (i % 7) * (motion!.x! + motion!.y! + motion!.z! + health!.hp!);
    });
    return sum;
}

function simulate(
    count: number,
    classes: ClassTable,
): { sim: GameSimulationManager; entities: () => Entity[] } {
    const sim = new GameSimulationManager(classes);
    for (const name of kinds(count, classes)) sim.spawn(name);
    return { sim, entities: () => sim.query() as unknown as Entity[] };
}

function steppers(count: number, classes: ClassTable, plain: PlainTable): Record<string, Variant> {
    const { sim, entities } = simulate(count, classes);
    const create = (): { entity: Entity; behaviors: Updated[] }[] =>
        kinds(count, plain).map((name) => {
            const entity = new plain[name]!();
            return { entity, behaviors: Object.values(entity) };
        });
    const nested = create();
    const listed = create();
    const flat = listed.flatMap(({ behaviors }) => behaviors);
    return {
        sage: { run: () => sim.step(), entities },
        'plain objects': {
            run() {
                for (const { behaviors } of nested) for (const behavior of behaviors) behavior.update(DT);
            },
            entities: () => nested.map(({ entity }) => entity),
        },
        'plain objects, one list': {
            run() {
                for (let i = 0; i < flat.length; i++) flat[i]!.update(DT);
            },
            entities: () => listed.map(({ entity }) => entity),
        },
    };
}

/** After a step, so that every state has changed. The step is not timed. */
function rollers(
    count: number,
    classes: ClassTable,
    plain: PlainTable,
): Record<string, Variant & { prepare(): void }> {
    const { sim, entities } = simulate(count, classes);
    const snapshot = sim.snapshot();
    let live = kinds(count, plain).map((name) => new plain[name]!());
    // A clone has no methods.
    const updates = live.map((entity) =>
        Object.values(entity).map((each) => Object.getPrototypeOf(each) as Updated),
    );
    return {
        sage: { prepare: () => sim.step(), run: () => sim.restore(sim.snapshot(snapshot)), entities },
        structuredClone: {
            prepare: () =>
                live.forEach((entity, i) =>
                    Object.values(entity).forEach((each, k) => updates[i]![k]!.update.call(each, DT)),
                ),
            // One copy is the snapshot. A restore could take it over without another, if it is needed only once.
            run: () => (live = structuredClone(live)),
            entities: () => live,
        },
    };
}

/** Each variant's best turn, in nanoseconds for each entity. */
export function measure(
    row: keyof typeof TURNS,
    count: number,
    classes: ClassTable,
    plain: PlainTable,
): Record<string, number> {
    const variants = Object.entries<Variant & { prepare?(): void }>(
        (row === 'script_step' ? steppers : rollers)(count, classes, plain),
    );
    const best = variants.map(() => Infinity);
    const warmUp = row === 'script_step' ? WARM_UP : 2;
    for (let turn = -warmUp; turn < TURNS[row]; turn++) {
        variants.forEach(([, variant], i) => {
            variant.prepare?.();
            const start = process.hrtime.bigint();
            variant.run();
            if (turn >= 0) best[i] = Math.min(best[i]!, Number(process.hrtime.bigint() - start));
        });
    }
    const sums = variants.map(([, variant]) => checksum(variant.entities()));
    if (!sums[0] || sums.some((sum) => sum !== sums[0]))
        throw new Error(`the sides differ: ${sums.join(', ')}`);
    return Object.fromEntries(variants.map(([name], i) => [name, best[i]! / count]));
}
