import { guardGlobals } from './script/determinism.js';

export type {
    BehaviorType,
    ClassTable,
    EntityType,
    GameEntityClass,
    LiveState,
    StartingState,
    StateCopy,
} from './api/classes.js';
export type * from './api/entities.js';
export type {
    Action,
    ActionMap,
    ActionName,
    ActionState,
    AnyEvent,
    Command,
    CommandEvent,
    CommandType,
    EmitOptions,
    EngineEventMap,
    EventMap,
    EventsMatching,
    EventSubscription,
    EventType,
    GameEvent,
    Given,
    NewEvent,
    PayloadOf,
    Subscriber,
} from './api/events.js';
export type {
    Advance,
    EngineContext,
    EntityQuery,
    EventBusOptions,
    GameData,
    GameSimulationContext,
    LogOptions,
    Random,
    SimulationControl,
    SimulationOptions,
} from './api/simulation.js';
export type * from './api/values.js';
export { SageError, type ErrorCode } from './errors.js';
export {
    behavior,
    Behavior,
    StateMachineBehavior,
    type OperationDeclaration,
    type Transition,
} from './script/behavior.js';
export { NamedBehavior, PlayerBehavior } from './script/behaviors.js';
export { command } from './script/events.js';
export { field, type Fields } from './script/fields.js';
export { GameEntity } from './script/game-entity.js';
export { quat, vec3 } from './script/vectors.js';
export { EventBus } from './standalone/event-bus.js';
export { GameSimulationManager } from './standalone/manager.js';

// Now, so that a constant which a game works out as it loads is the same everywhere too.
guardGlobals();
