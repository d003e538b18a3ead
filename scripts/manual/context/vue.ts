import type { Binding, GameEngine } from '@sage-c/runtime';
import { behavior, Behavior, NodeEntity } from '@sage-c/runtime';
import { useSage, useSageEntities, useSageInput, useSageState } from '@sage-c/vue';

export { behavior, Behavior, NodeEntity, useSage, useSageEntities, useSageInput, useSageState, type Binding };
export declare const engine: GameEngine;
