export { SageCanvas } from './canvas.js';
export { provideSage, sageKey, useSage } from './context.js';
export { useSageEntities, useSageState, type EntitySource } from './entities.js';
export { useSageEvent } from './events.js';
export {
    useSageAction,
    useSageInput,
    type ActionOptions,
    type ConflictRule,
    type Rebinding,
    type SageInput,
} from './input.js';
export { SageInspector } from './inspector.js';
export { useSageLevel, type SageLevel } from './level.js';
export { useSageValue, type Live } from './value.js';
