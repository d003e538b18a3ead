import type { Quat, Vec3 } from '@sage-c/core/internal';

/** A vector as a level takes it. One number is an even scale. */
export type LevelVector = Vec3 | readonly number[] | number;
/** Radians, or text such as "90 deg". */
export type Angle = number | string;

/** How the camera is placed each frame, as `sage_rig`. */
export interface Camera {
    readonly kind: 'scene' | 'fixed' | 'follow' | 'first_person' | 'orbit';
    /** An entity's chosen id, tag, name or class. */
    readonly target: string;
    /** The pivot: from the target, or from the origin if there is none. */
    readonly offset: Vec3;
    readonly yaw: number;
    readonly pitch: number;
    readonly distance: number;
    readonly lag: number;
    readonly clearance: number;
    readonly turnWithTarget: boolean;
    readonly lens: {
        readonly fovY: number;
        readonly orthoHeight: number;
        readonly nearPlane: number;
        readonly farPlane: number;
    };
    /** An entity that is drawn in the camera's hands. */
    readonly held: string;
}

/** One thing in a level: an entity, scenery, a loose body or a trigger. It takes the keys of a level file's entry. */
export interface LevelEntry {
    /** Its name in the table of classes. */
    class?: string;
    id?: string;
    name?: string;
    tags?: readonly string[];
    /** A primitive such as "box", a glTF file, "file.glb#Part", or a name in the mesh source. */
    mesh?: string;
    /** "#rrggbb" or "#rrggbbaa". */
    tint?: string;
    position?: LevelVector;
    rotation?: Quat | { yaw?: Angle; pitch?: Angle; roll?: Angle };
    scale?: LevelVector;
    /** As `spawn` takes it, but that an entity is given by its id or name in the level. */
    state?: object;
    collider?: 'box' | 'sphere' | 'capsule' | 'cylinder' | 'hull' | 'mesh' | 'none';
    /** Above zero it makes the collider a loose body. */
    mass?: number;
    friction?: number;
    restitution?: number;
    kinematic?: boolean;
    trigger?: string;
    /** Makes it a spawn point of this name. */
    spawn?: string;
    visible?: boolean;
    sound?: string;
    soundChannel?: string;
    soundVolume?: number;
    soundLoop?: boolean;
}

/** What a level file holds, as an object. Keys may be in camel case, and paths start at the assets' folder. */
export interface LevelContents {
    /** A .glb or .gltf file. */
    scene?: string;
    /** The meshes that nodes can name: glTF files, whose objects keep their names, or a mesh for each name. */
    meshSource?: string | readonly string[] | Readonly<Record<string, string>>;
    entities?: readonly LevelEntry[];
    /** What appears at the spawn points of each name. */
    spawns?: Readonly<Record<string, LevelEntry | string>>;
    camera?: Partial<Omit<Camera, 'offset' | 'yaw' | 'pitch' | 'lens'>> & {
        offset?: LevelVector;
        yaw?: Angle;
        pitch?: Angle;
        lens?: Partial<Camera['lens']>;
    };
    physics?: boolean | { gravity?: LevelVector; maxBodies?: number; maxContacts?: number };
    lights?: readonly object[];
    environment?: object;
    sounds?: readonly object[];
    postProcessing?: object;
}

/** Meshes by name, for nodes to show. */
export interface MeshSource {
    /** Whether a node can name this mesh. */
    has(name: string): boolean;
}

/** A level's fixed content, and the entities that it starts with. Once a simulation stands on it, it cannot change. */
export interface Scene {
    /** Its own: the primitives, and all that `add` has named. */
    readonly meshSource: MeshSource;
    readonly spawnPoints: readonly {
        readonly name: string;
        readonly position: Vec3;
        readonly rotation: Quat;
    }[];
    /** Adds at once, or throws. If the contents name files, the promise tells when they have come, or why not. */
    add(contents: LevelContents): Promise<void>;
}
