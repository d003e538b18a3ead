import type { ClassTable, GameEngine, GameOptions } from '@sage-c/runtime';
import { useSageValue } from '@sage-c/vue';

export { useSageValue };
export declare const engine: GameEngine, token: string, classes: ClassTable, options: GameOptions;
export declare function isSignedFor(token: string, room: string): boolean;
export declare function readStored(room: string): string | undefined;
export declare function writeStored(room: string, save: string): Promise<void>;
