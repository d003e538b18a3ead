// An object layer here has 32 bits, so it holds a body's layers and mask, and Jolt filters pairs by itself.
import type Jolt from 'jolt-physics/wasm';
import type { JoltModule } from './memory.js';

const ALL_LAYERS = 0x7fff;
/** A sixteenth layer, which is in no mask, and chooses the broad-phase tree. */
const MOVING = 0x8000;

/** Its mask is empty, so it is tested only against the last tree, which has the moving bodies. */
export const MOVING_TREE_ONLY = 0;

export function objectLayer(layers: number, mask: number, moving: boolean): number {
    return (mask << 16) | layers | (moving ? MOVING : 0);
}

/** The system that is made from these settings owns the filters. */
export function configureLayers(jolt: JoltModule, settings: Jolt.JoltSettings): void {
    const trees = new jolt.BroadPhaseLayerInterfaceMask(2);
    const still = new jolt.BroadPhaseLayer(0);
    trees.ConfigureLayer(still, ALL_LAYERS, MOVING);
    jolt.destroy(still);
    settings.mBroadPhaseLayerInterface = trees;
    settings.mObjectVsBroadPhaseLayerFilter = new jolt.ObjectVsBroadPhaseLayerFilterMask(trees);
    settings.mObjectLayerPairFilter = new jolt.ObjectLayerPairFilterMask();
}
