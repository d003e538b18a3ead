// What @sage-c/runtime builds on. It is no part of the public API, and unlike the package's entry it changes no global.
export type {
    BehaviorType,
    ClassTable,
    EntityType,
    LiveState,
    StartingState,
    StateCopy,
} from './api/classes.js';
export type * from './api/entities.js';
export type * from './api/events.js';
export type * from './api/simulation.js';
export type * from './api/values.js';
export * from './arguments.js';
export * from './defer.js';
export * from './errors.js';
export * from './native/bindings.js';
export * from './native/memory.js';
export * from './native/native.js';
export { DECLARED_EVENTS, named, NativeSchema } from './native/schema.js';
export { whole } from './native/types.js';
export * from './native/values.js';
export * from './script/behavior.js';
export * from './script/behaviors.js';
export * from './script/calls.js';
export * from './script/data.js';
export { deterministically } from './script/determinism.js';
export * from './script/edits.js';
export { command } from './script/events.js';
export { field, type Fields } from './script/fields.js';
export { GameEntity } from './script/game-entity.js';
export * from './script/program.js';
export * from './script/vectors.js';
export * from './sim/bus.js';
export * from './sim/callbacks.js';
export * from './sim/events.js';
export * from './sim/handle.js';
export * from './sim/host.js';
export * from './sim/overrides.js';
export * from './sim/simulation.js';
export * from './sim/spawns.js';
