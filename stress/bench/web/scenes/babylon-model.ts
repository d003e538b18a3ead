// The glTF 2.0 loader alone, with none of its extensions.
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { DirectionalLight } from '@babylonjs/core/Lights/directionalLight.js';
import { AppendSceneAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { SceneLoaderFlags } from '@babylonjs/core/Loading/sceneLoaderFlags.js';
import { Quaternion, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateBox } from '@babylonjs/core/Meshes/Builders/boxBuilder.js';
import { PhysicsMotionType } from '@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js';
import { PhysicsBody } from '@babylonjs/core/Physics/v2/physicsBody.js';
import { PhysicsShapeBox } from '@babylonjs/core/Physics/v2/physicsShape.js';
import '@babylonjs/loaders/glTF/2.0/glTFLoader.js';
import { MODEL, type CreateSubject } from '../src/work.js';
import { createScene, render } from './babylon.js';
import { enableHavok } from './havok.js';

export const model: CreateSubject = async (canvas) => {
    const scene = createScene(new Engine(canvas, false), 5);
    new DirectionalLight('sun', new Vector3(-1, -2, -1), scene);
    SceneLoaderFlags.ShowLoadingScreen = false;
    await AppendSceneAsync(`/${MODEL}`, scene);
    await enableHavok(scene);
    const box = CreateBox('box', {}, scene);
    box.position.x = 2;
    // The model's material, so that no second kind is downloaded.
    box.material = scene.materials[0] ?? null;
    const body = new PhysicsBody(box, PhysicsMotionType.DYNAMIC, false, scene);
    body.shape = new PhysicsShapeBox(Vector3.Zero(), Quaternion.Identity(), Vector3.One(), scene);
    await scene.whenReadyAsync();
    return {
        frame: () => render(scene),
        height: () => box.position.y,
        triangles: () => scene.getActiveIndices() / 3,
    };
};
