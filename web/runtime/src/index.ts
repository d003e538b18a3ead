export type * from './api/debug.js';
export type * from './api/engine.js';
export type * from './api/entities.js';
export type * from './api/events.js';
export type * from './api/multiplayer.js';
export type * from './api/services.js';
export type * from './api/values.js';
export { createGameEngine } from './create.js';
export { SageError, type ErrorCode } from './errors.js';
