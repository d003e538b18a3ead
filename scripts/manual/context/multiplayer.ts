import type { GameEngine } from '@sage-c/runtime';

export declare const engine: GameEngine;
