import type { ClassTable } from '../api/classes.js';
import type { EventBus } from '../api/events.js';
import type { GameSimulationManager as Instance, SimulationOptions } from '../api/simulation.js';
import { checkKeys, refuseExtra } from '../arguments.js';
import { SageError } from '../errors.js';
import type { Pointer } from '../native/bindings.js';
import { checkClassTable } from '../script/declarations.js';
import { frozenCopy, hashOfData } from '../script/data.js';
import { Bus } from '../sim/bus.js';
import { Host } from '../sim/host.js';
import { SimulationHandle } from '../sim/simulation.js';
import { StandaloneBus } from './event-bus.js';
import { CoreInstance, type Table } from './instance.js';

// prettier-ignore
const OPTIONS = [
    'bus', 'name', 'seed', 'data', 'events', 'stepRate', 'maxSteps', 'maxEntities', 'drainPassLimit', 'checkDeterminism',
    'logLevel', 'onLog',
];

class ManagerHost extends Host {
    #sim: Pointer;

    constructor(
        instance: CoreInstance,
        private readonly table: Table,
        bus: Pointer,
        options: SimulationOptions,
    ) {
        super(instance.native, instance.callbacks, table.schema);
        const { native, logger } = instance;
        const { name, seed, stepRate, maxSteps, maxEntities, drainPassLimit: passLimit } = options;
        const desc = {
            name,
            seed: seed as bigint,
            stepRate,
            maxSteps,
            maxEntities,
            passLimit,
            logger,
            ...(bus ? { bus } : { schema: table.at }),
        };
        this.noTarget = undefined;
        this.data = frozenCopy(options.data);
        // So that a snapshot is refused by a simulation with other data.
        const digests =
            this.data === undefined
                ? []
                : [{ path: 'data', hash: hashOfData(native, this.data), isField: true }];
        if (
            !native.scope(() =>
                native.c.sg_schema_set_digests(
                    table.at,
                    native.makeList('sg_digest', digests),
                    digests.length,
                ),
            )
        )
            throw new SageError('memory', 'out of memory for a simulation');
        this.#sim = instance.create((error) =>
            native.c.sage_sim_create(native.make('sage_sim_desc', desc), error),
        );
        native.c.sage_sim_check_determinism(this.#sim, options.checkDeterminism ?? false);
        table.program.hosts.set(this.#sim, this);
    }

    protected get absence(): string {
        return 'the simulation has been disposed of';
    }

    protected current(): Pointer {
        return this.#sim;
    }

    dispose(): void {
        if (this.#sim && this.native.c.sg_bus_is_busy(this.native.c.sage_sim_bus(this.#sim)))
            throw new SageError('refused', 'a simulation cannot be disposed of from inside a callback');
        this.native.c.sage_sim_destroy(this.#sim);
        this.table.program.hosts.delete(this.#sim);
        this.#sim = 0;
    }
}

function createHost(classes: unknown, given: unknown): ManagerHost {
    checkClassTable(classes);
    const isBus = typeof (given as Partial<EventBus> | undefined)?.drain === 'function';
    const options = (isBus ? { bus: given } : (given ?? {})) as SimulationOptions;
    checkKeys(options, OPTIONS, "a simulation's options");
    if (options.bus === undefined) {
        const instance = new CoreInstance(options);
        return new ManagerHost(instance, instance.declare(classes, options.events), 0, options);
    }
    if (!(options.bus instanceof StandaloneBus))
        throw new SageError(
            'invalid',
            "the bus must be a `new EventBus()`: an engine's own has `engine.simulation`",
        );
    if (options.logLevel ?? options.onLog)
        throw new SageError('invalid', 'a simulation with a bus logs as the bus does');
    const { instance, table, bus } = StandaloneBus.adopt(options.bus, classes, options.events);
    return new ManagerHost(instance, table, bus, options);
}

class Manager extends SimulationHandle {
    readonly bus: Bus;
    readonly #host: ManagerHost;

    constructor(...given: unknown[]) {
        refuseExtra('new GameSimulationManager', 2, given);
        const host = createHost(given[0], given[1]);
        super(host);
        this.#host = host;
        this.bus = new Bus(host, host.native.c.sage_sim_bus(host.sim), () => host.sim !== 0);
    }

    dispose(): void {
        this.#host.dispose();
    }
}

/** A simulation: entities of a table of classes, stepped at a fixed rate. */
export type GameSimulationManager<Classes extends ClassTable = ClassTable> = Instance<Classes> & {
    /** Frees it now, and takes it off its bus. One that is let go of is freed anyway, with its bus if it has one. */
    dispose(): void;
};
/** Makes a simulation with no engine and no scene. With a bus it can be attached to it, and starts detached. */
export const GameSimulationManager = Manager as unknown as new <const Classes extends ClassTable>(
    classes: Classes,
    options?: SimulationOptions | EventBus,
) => GameSimulationManager<Classes>;
