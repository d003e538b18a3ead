import { NullEngine } from '@babylonjs/core/Engines/nullEngine.js';
import { Matrix, Quaternion, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import '@babylonjs/core/Meshes/thinInstanceMesh.js';
import { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import {
    PhysicsActivationControl,
    PhysicsMotionType,
} from '@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js';
import { PhysicsBody } from '@babylonjs/core/Physics/v2/physicsBody.js';
import {
    PhysicsShapeBox,
    PhysicsShapeSphere,
    type PhysicsShape,
} from '@babylonjs/core/Physics/v2/physicsShape.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { mean, piece, type CreateSubject, type Subject } from '../src/work.js';
import { createScene, render } from './babylon.js';
import { enableHavok } from './havok.js';

/** Makes nodes for bodies at these places, and a way to read their heights. */
type Place = (scene: Scene, positions: Vector3[]) => { nodes: TransformNode[]; heights(): number[] };

async function create(n: number, place: Place): Promise<Subject> {
    const scene = createScene(new NullEngine(), 10);
    const havok = await enableHavok(scene);
    const addBody = (node: TransformNode, motion: PhysicsMotionType, shape: PhysicsShape): PhysicsBody => {
        const body = new PhysicsBody(node, motion, false, scene);
        shape.material = { friction: 0.5, restitution: 0 };
        body.shape = shape;
        return body;
    };
    const floor = new PhysicsShapeBox(
        new Vector3(0, -1, 0),
        Quaternion.Identity(),
        new Vector3(400, 2, 400),
        scene,
    );
    addBody(new TransformNode('floor', scene), PhysicsMotionType.STATIC, floor).disableSync = true;

    const pieces = Array.from({ length: n }, (_, i) => piece(i));
    const groups = [false, true].map((ball) => {
        const shape = ball
            ? new PhysicsShapeSphere(Vector3.Zero(), 0.5, scene)
            : new PhysicsShapeBox(Vector3.Zero(), Quaternion.Identity(), Vector3.One(), scene);
        const positions = pieces
            .filter((each) => each.ball === ball)
            .map(({ position: p }) => new Vector3(p.x, p.y, p.z));
        const group = place(scene, positions);
        for (const node of group.nodes) {
            const body = addBody(node, PhysicsMotionType.DYNAMIC, shape);
            body.setMassProperties({ mass: 1 });
            body.setLinearDamping(0.05);
            body.setAngularDamping(0.05);
            // The plugin's call reaches one body, so each thin instance is passed as if it were the only one.
            const instances: unknown[] = body.numInstances ? body._pluginDataInstances : [body._pluginData];
            for (const _pluginData of instances)
                havok.setActivationControl(
                    { _pluginData } as PhysicsBody,
                    PhysicsActivationControl.ALWAYS_ACTIVE,
                );
        }
        return group;
    });
    return {
        frame: () => render(scene),
        height: () => mean(groups.flatMap((group) => group.heights())),
        triangles: () => 0,
    };
}

export const nodes: CreateSubject = (_canvas, n) =>
    create(n, (scene, positions) => {
        const nodes = positions.map((position) => Object.assign(new TransformNode('', scene), { position }));
        return { nodes, heights: () => nodes.map((node) => node.position.y) };
    });

export const thinInstances: CreateSubject = (_canvas, n) =>
    create(n, (scene, positions) => {
        const matrices = new Float32Array(16 * positions.length);
        positions.forEach(({ x, y, z }, i) => Matrix.Translation(x, y, z).copyToArray(matrices, 16 * i));
        const mesh = new Mesh('', scene);
        mesh.doNotSyncBoundingInfo = true;
        mesh.thinInstanceSetBuffer('matrix', matrices, 16, false);
        return { nodes: [mesh], heights: () => positions.map((_, i) => matrices[16 * i + 13] ?? NaN) };
    });
