import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import '@babylonjs/core/Physics/joinedPhysicsEngineComponent.js';
import { HavokPlugin } from '@babylonjs/core/Physics/v2/Plugins/havokPlugin.js';
import type { Scene } from '@babylonjs/core/scene.js';
import loadHavok from '@babylonjs/havok';

/** Each render then takes one step of a sixtieth of a second. */
export async function enableHavok(scene: Scene): Promise<HavokPlugin> {
    const plugin = new HavokPlugin(false, await loadHavok());
    scene.enablePhysics(new Vector3(0, -9.81, 0), plugin);
    return plugin;
}
