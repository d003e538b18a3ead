import { TargetCamera } from '@babylonjs/core/Cameras/targetCamera.js';
import type { AbstractEngine } from '@babylonjs/core/Engines/abstractEngine.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Scene, ScenePerformancePriority } from '@babylonjs/core/scene.js';

/** A scene with Babylon's own switches for speed on, seen along -Z. */
export function createScene(engine: AbstractEngine, cameraDistance: number): Scene {
    const scene = new Scene(engine);
    scene.useRightHandedSystem = true;
    scene.performancePriority = ScenePerformancePriority.Aggressive;
    scene.autoClear = true;
    const camera = new TargetCamera('camera', new Vector3(0, 0, cameraDistance), scene);
    camera.fov = 1;
    camera.setTarget(Vector3.Zero());
    return scene;
}

export function render(scene: Scene): void {
    scene.getEngine().beginFrame();
    scene.render();
    scene.getEngine().endFrame();
}
