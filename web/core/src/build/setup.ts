// The module that runs before a game's own.
import { DECLARED_EVENTS } from '../script/layout.js';
import type { EventTable } from './events.js';
import { CORE } from './packages.js';

/** Its text. Throws if the project's events have mistakes. */
export function setupModule({ events, mistakes }: EventTable): string {
    if (mistakes.length > 0) throw new Error(`The game's events cannot be declared:\n${mistakes.join('\n')}`);
    const key = JSON.stringify(DECLARED_EVENTS.description);
    // Importing the core replaces Math.sin and its kin.
    return `import '${CORE}';\nglobalThis[Symbol.for(${key})] = JSON.parse(${JSON.stringify(JSON.stringify(events))});\n`;
}
