// Generated from the C headers by `make bindings`.
import type { EngineContext, Host } from '@sage-c/core/internal';
import { Physics } from './behaviors.js';

export const engineContext = (host: Host): EngineContext => ({ physics: new Physics(host) });
