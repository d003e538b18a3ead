// TypeScript keeps only one of two augmentations that reach an interface by different names. So this package has an
// `EventMap` of its own, and hands it to the core's types.
import type { EventMap as CoreEventMap } from '@sage-c/core/internal';

/* eslint-disable @typescript-eslint/no-empty-object-type -- augmentations fill these */
/** Each event's type and payload. A TypeScript game augments it, and a compiled game's generated declarations do. */
export interface EventMap extends CoreEventMap {}

type Declared = EventMap;
declare module '@sage-c/core/internal' {
    interface RuntimeEventMap extends Declared {}
}
