// The page's runtime loads Jolt through this, which keeps hold of it to measure its heap.
import { loadPhysics as load, type Physics } from '../../../web/runtime/src/physics/index.js';

export let physics: Physics | undefined;

export const loadPhysics: typeof load = async (...given) => (physics = await load(...given));
