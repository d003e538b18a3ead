import type { Binding, GameEngine } from '@sage-c/runtime';
import { useSageInput } from '@sage-c/vue';

export { useSageInput, type Binding };
export declare const engine: GameEngine;
