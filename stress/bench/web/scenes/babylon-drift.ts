import { Engine } from '@babylonjs/core/Engines/engine.js';
import { DirectionalLight } from '@babylonjs/core/Lights/directionalLight.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { Matrix, Quaternion, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateBox } from '@babylonjs/core/Meshes/Builders/boxBuilder.js';
import '@babylonjs/core/Meshes/instancedMesh.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import '@babylonjs/core/Meshes/thinInstanceMesh.js';
import { drifter, mean, STEP, type CreateSubject, type Subject } from '../src/work.js';
import { createScene, render } from './babylon.js';

class Drifter {
    readonly position: Vector3;
    readonly rotation = Quaternion.Identity();
    private readonly velocity: Vector3;
    private readonly spin: Quaternion;

    constructor({ position: p, velocity: v, spin: s }: ReturnType<typeof drifter>) {
        this.position = new Vector3(p.x, p.y, p.z);
        this.velocity = new Vector3(v.x, v.y, v.z);
        this.spin = new Quaternion(s.x, s.y, s.z, s.w);
    }

    move(): void {
        this.velocity.scaleAndAddToRef(STEP, this.position);
        this.rotation.multiplyInPlace(this.spin);
    }
}

/** `show` gives the drifters a look, and returns what moves them in each frame. */
async function create(
    canvas: HTMLCanvasElement,
    n: number,
    show: (box: Mesh, all: Drifter[]) => () => void,
): Promise<Subject> {
    const scene = createScene(new Engine(canvas, false), 200);
    new DirectionalLight('sun', new Vector3(-1, -2, -1), scene);
    const box = CreateBox('box', {}, scene);
    box.material = new StandardMaterial('grey', scene);
    box.doNotSyncBoundingInfo = true;
    const all = Array.from({ length: n }, (_, i) => new Drifter(drifter(i, n)));
    const update = show(box, all);
    await scene.whenReadyAsync();
    box.material.freeze();
    return {
        frame() {
            update();
            render(scene);
        },
        height: () => mean(all.map((each) => each.position.y)),
        triangles: () => scene.getActiveIndices() / 3,
    };
}

export const instances: CreateSubject = (canvas, n) =>
    create(canvas, n, (box, all) => {
        box.isVisible = false;
        for (const each of all) {
            const instance = box.createInstance('');
            instance.position = each.position;
            instance.rotationQuaternion = each.rotation;
            instance.alwaysSelectAsActiveMesh = true;
            instance.doNotSyncBoundingInfo = true;
        }
        return () => {
            for (const each of all) each.move();
        };
    });

export const thinInstances: CreateSubject = (canvas, n) =>
    create(canvas, n, (box, all) => {
        const matrices = new Float32Array(16 * n);
        const [scale, matrix] = [Vector3.One(), new Matrix()];
        box.thinInstanceSetBuffer('matrix', matrices, 16, false);
        return () => {
            let offset = 0;
            for (const each of all) {
                each.move();
                Matrix.ComposeToRef(scale, each.rotation, each.position, matrix).copyToArray(
                    matrices,
                    offset,
                );
                offset += 16;
            }
            box.thinInstanceBufferUpdated('matrix');
        };
    });
