import type { GameEngine } from '@sage-c/runtime';
import { useSageValue } from '@sage-c/vue';

export { useSageValue };
export declare const engine: GameEngine, token: string;
