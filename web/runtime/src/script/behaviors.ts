// Generated from the C headers by `make bindings`.
/* eslint-disable prefer-rest-params -- `arguments` tells of one too many */
import type { Entity, EntityID, Host, LiveState, Patch, Vec3, Quat } from '@sage-c/core/internal';
import { behavior, Call, EngineBehavior, GameEntity } from '@sage-c/core/internal';
import * as bindings from '@sage-c/core/internal';

/** A clip that is fading out. */
export interface FadingClip {
    readonly clip: string;
    readonly time: number;
    readonly speed: number;
    readonly weight: number;
    readonly once: boolean;
}

/** What sage_animator_play takes. */
export interface PlayDesc {
    readonly clip: string;
    readonly speed: number;
    readonly fade: number;
    readonly once: boolean;
    readonly restart: boolean;
}

/** Scales, then rotates, then moves. */
export interface Transform {
    readonly position: Vec3;
    readonly rotation: Quat;
    readonly scale: Vec3;
}

/** A shape in its node's space, so the node's scale applies. All zero is a one-metre cube. */
export interface Shape {
    readonly kind: 'box' | 'sphere' | 'capsule' | 'cylinder' | 'hull' | 'mesh' | 'compound';
    readonly size: Vec3;
    readonly center: Vec3;
    readonly rotation: Quat;
    readonly geometry: bigint;
}

/** How to play a sound. Only `path` is needed. */
export interface SoundDesc {
    readonly path: string;
    readonly channel: string;
    readonly volume: number;
    readonly pitch: number;
    readonly fadeIn: number;
    readonly priority: number;
    readonly place: 'at_entity' | 'at_position' | 'everywhere';
    readonly position: Vec3;
    readonly minDistance: number;
    readonly maxDistance: number;
    readonly stream: boolean;
    readonly loop: boolean;
    readonly whilePaused: boolean;
}

/** A straight line from a point, for queries and picking. */
export interface Ray {
    readonly origin: Vec3;
    readonly direction: Vec3;
    readonly length: number;
}

/** All zero finds everything. */
export interface Filter {
    readonly mask: number;
    readonly ignore: EntityID;
}

/** One thing that a query found. */
export interface Hit {
    readonly entity: EntityID;
    readonly collider: number;
    readonly distance: number;
    readonly point: Vec3;
    readonly normal: Vec3;
}

/** "animator": poses the mesh of the entity's node with a clip from that mesh's file. */
export class AnimatorBehavior extends EngineBehavior {
    /** @internal */
    static override readonly $symbol: string = 'sage_animator';
    declare clip: string;
    declare time: number;
    declare speed: number;
    declare once: boolean;
    declare finished: boolean;
    declare fade_left: number;
    declare fading: LiveState<ReadonlyArray<FadingClip>>;
    declare slowing: number;

    /**
     * Plays a clip. Also the operation "play". Fails with NOT_FOUND for the entity, its animator or the clip,
     * or INVALID.
     */
    play(desc: Patch<PlayDesc>): void {
        return Call.onEntity(this, 'play', 1, arguments, (call) =>
            call.check(call.c.sage_animator_play(call.self(), call.struct('sage_play_desc', desc, 'desc'))));
    }
}

/** "socket": keeps the entity's node on a bone of its parent. It is placed after each step's updates. */
export class SocketBehavior extends EngineBehavior {
    /** @internal */
    static override readonly $symbol: string = 'sage_socket';
    declare bone: string;
    declare offset: LiveState<Transform>;

    /**
     * Attaches an entity that has a socket, and places it at once. Fails with NOT_FOUND for the socket or the
     * bone, or as sage_node_attach does.
     */
    attach(parent: GameEntity | Entity, bone?: string): void {
        return Call.onEntity(this, 'attach', 2, arguments, (call) =>
            call.check(call.c.sage_socket_attach(call.self(), call.entity(parent, 'parent'), call.text(bone, 'bone', true))));
    }
}

/**
 * The "sound" behavior: an entity that sounds while `playing`, at its node if it has one. Set it with
 * SAGE_WITH or SAGE_SET, which fail with INVALID for a number out of range.
 */
export class SoundBehavior extends EngineBehavior {
    /** @internal */
    static override readonly $symbol: string = 'sage_sound';
    declare path: string;
    declare channel: string;
    declare volume: number;
    declare pitch: number;
    declare min_distance: number;
    declare max_distance: number;
    declare fade: number;
    declare priority: number;
    declare playing: boolean;
    declare loop: boolean;
    declare stream: boolean;
}

/** The state of "node". */
export class NodeBehavior extends EngineBehavior {
    /** @internal */
    static override readonly $symbol: string = 'sage_node';
    declare position: LiveState<Vec3>;
    declare rotation: LiveState<Quat>;
    declare scale: LiveState<Vec3>;
    declare tint: number;
    declare outline: number;
    declare glow: number;
    declare hidden: boolean;
    declare no_shadow: boolean;
    declare teleports: number;
    declare mesh: string;
    declare parent: EntityID;
    declare first_child: EntityID;
    declare next_sibling: EntityID;
    declare previous_sibling: EntityID;

    /**
     * Where a bone, or any other node of the entity's model, is in the world as the animator poses it now.
     * Fails with NOT_FOUND.
     */
    bone(bone: string): Transform {
        return Call.onEntity(this, 'bone', 1, arguments, (call) =>
            call.result('sage_transform', (at) => call.check(call.c.sage_node_bone(call.self(), call.text(bone, 'bone'), at))));
    }

    /** Each gives the node's place in the world. All zero, or the identity, without a node. */
    getPosition(): Vec3 {
        return Call.onEntity(this, 'getPosition', 0, arguments, (call) =>
            call.result('sage_vec3', (at) => call.c.sage_node_position(at, call.self())));
    }

    /** Each gives the node's place in the world. All zero, or the identity, without a node. */
    getRotation(): Quat {
        return Call.onEntity(this, 'getRotation', 0, arguments, (call) =>
            call.result('sage_quat', (at) => call.c.sage_node_rotation(at, call.self())));
    }

    /** Each gives the node's place in the world. All zero, or the identity, without a node. */
    transform(): Transform {
        return Call.onEntity(this, 'transform', 0, arguments, (call) =>
            call.result('sage_transform', (at) => call.c.sage_node_transform(at, call.self())));
    }

    /**
     * These move the node in the world, which is drawn as motion over the step. They fail with NOT_FOUND or
     * INVALID.
     */
    setPosition(position: Vec3): void {
        return Call.onEntity(this, 'setPosition', 1, arguments, (call) =>
            call.check(call.c.sage_node_set_position(call.self(), call.struct('sage_vec3', position, 'position'))));
    }

    /**
     * These move the node in the world, which is drawn as motion over the step. They fail with NOT_FOUND or
     * INVALID.
     */
    setRotation(rotation: Quat): void {
        return Call.onEntity(this, 'setRotation', 1, arguments, (call) =>
            call.check(call.c.sage_node_set_rotation(call.self(), call.struct('sage_quat', rotation, 'rotation'))));
    }

    /**
     * These move the node in the world, which is drawn as motion over the step. They fail with NOT_FOUND or
     * INVALID.
     */
    setPose(position: Vec3, rotation: Quat): void {
        return Call.onEntity(this, 'setPose', 2, arguments, (call) =>
            call.check(call.c.sage_node_set_pose(call.self(), call.struct('sage_vec3', position, 'position'), call.struct('sage_quat', rotation, 'rotation'))));
    }

    /** Turns -Z toward a point in the world. Fails with NOT_FOUND or INVALID. */
    lookAt(point: Vec3): void {
        return Call.onEntity(this, 'lookAt', 1, arguments, (call) =>
            call.check(call.c.sage_node_look_at(call.self(), call.struct('sage_vec3', point, 'point'))));
    }

    /**
     * Puts the node somewhere in the world. Nothing is drawn, swept or pushed on the way. Fails with NOT_FOUND
     * or INVALID.
     */
    teleport(position: Vec3, rotation: Quat): void {
        return Call.onEntity(this, 'teleport', 2, arguments, (call) =>
            call.check(call.c.sage_node_teleport(call.self(), call.struct('sage_vec3', position, 'position'), call.struct('sage_quat', rotation, 'rotation'))));
    }

    /** Each sets one field of the node, and fails with NOT_FOUND or INVALID. */
    setScale(scale: Vec3): void {
        return Call.onEntity(this, 'setScale', 1, arguments, (call) =>
            call.check(call.c.sage_node_set_scale(call.self(), call.struct('sage_vec3', scale, 'scale'))));
    }

    /** Each sets one field of the node, and fails with NOT_FOUND or INVALID. */
    setVisible(visible: boolean): void {
        return Call.onEntity(this, 'setVisible', 1, arguments, (call) =>
            call.check(call.c.sage_node_set_visible(call.self(), call.scalar('bool', visible, 'visible'))));
    }

    /** Each sets one field of the node, and fails with NOT_FOUND or INVALID. */
    setTint(rgba: number): void {
        return Call.onEntity(this, 'setTint', 1, arguments, (call) =>
            call.check(call.c.sage_node_set_tint(call.self(), call.scalar('u32', rgba, 'rgba'))));
    }

    /**
     * Shows a mesh, or with NULL or "" none. A name that the mesh source lacks draws nothing, with one
     * warning. Fails with NOT_FOUND.
     */
    setMesh(name: string): void {
        return Call.onEntity(this, 'setMesh', 1, arguments, (call) =>
            call.check(call.c.sage_node_set_mesh(call.self(), call.text(name, 'name'))));
    }

    /**
     * Makes the entity its parent's last child. Despawning a node despawns its children, last first. Fails
     * with INVALID for a cycle or for keeping the world transform under a scale of zero, or with LIMIT for
     * depth.
     */
    attach(parent: GameEntity | Entity, keep: 'world' | 'local'): void {
        return Call.onEntity(this, 'attach', 2, arguments, (call) =>
            call.check(call.c.sage_node_attach(call.self(), call.entity(parent, 'parent'), call.word(bindings.SAGE_KEEP, keep, 'keep'))));
    }

    /**
     * Takes a node from its parent, keeping the world transform. Detaching one with no parent succeeds. Fails
     * with NOT_FOUND.
     */
    detach(): void {
        return Call.onEntity(this, 'detach', 0, arguments, (call) =>
            call.check(call.c.sage_node_detach(call.self())));
    }

    /** These walk the hierarchy. The id is zero where there is no such entity. */
    getParent(): GameEntity | undefined {
        return Call.onEntity(this, 'getParent', 0, arguments, (call) =>
            call.entityResult((at) => call.c.sage_node_parent(at, call.self())));
    }

    /** These walk the hierarchy. The id is zero where there is no such entity. */
    getFirstChild(): GameEntity | undefined {
        return Call.onEntity(this, 'getFirstChild', 0, arguments, (call) =>
            call.entityResult((at) => call.c.sage_node_first_child(at, call.self())));
    }

    /** These walk the hierarchy. The id is zero where there is no such entity. */
    getNextSibling(): GameEntity | undefined {
        return Call.onEntity(this, 'getNextSibling', 0, arguments, (call) =>
            call.entityResult((at) => call.c.sage_node_next_sibling(at, call.self())));
    }
}

/** "compound": the parts of a SAGE_SHAPE_COMPOUND. List it before the body or trigger that uses it. */
export class CompoundBehavior extends EngineBehavior {
    /** @internal */
    static override readonly $symbol: string = 'sage_compound';
    declare count: number;
    declare parts: LiveState<ReadonlyArray<Shape>>;
}

/** "body": a rigid body. The comments give the defaults that are not zero. */
export class BodyBehavior extends EngineBehavior {
    /** @internal */
    static override readonly $symbol: string = 'sage_body';
    declare shape: LiveState<Shape>;
    declare motion: 'dynamic' | 'kinematic' | 'static';
    declare mass: number;
    declare friction: number;
    declare restitution: number;
    declare linear_damping: number;
    declare angular_damping: number;
    declare gravity_scale: number;
    declare layers: number;
    declare mask: number;
    declare continuous: boolean;
    declare fixed_rotation: boolean;
    declare never_sleeps: boolean;
    declare report_collisions: boolean;
    declare asleep: boolean;
    declare velocity: LiveState<Vec3>;
    declare angular_velocity: LiveState<Vec3>;
    declare force: LiveState<Vec3>;
    declare torque: LiveState<Vec3>;

    /**
     * These wake the body, and fail with INVALID unless it is dynamic. A force or torque acts throughout the
     * next step, and an impulse at once.
     */
    setVelocity(velocity: Vec3): void {
        return Call.onEntity(this, 'setVelocity', 1, arguments, (call) =>
            call.check(call.c.sage_body_set_velocity(call.self(), call.struct('sage_vec3', velocity, 'velocity'))));
    }

    /**
     * These wake the body, and fail with INVALID unless it is dynamic. A force or torque acts throughout the
     * next step, and an impulse at once.
     */
    setAngularVelocity(velocity: Vec3): void {
        return Call.onEntity(this, 'setAngularVelocity', 1, arguments, (call) =>
            call.check(call.c.sage_body_set_angular_velocity(call.self(), call.struct('sage_vec3', velocity, 'velocity'))));
    }

    /**
     * These wake the body, and fail with INVALID unless it is dynamic. A force or torque acts throughout the
     * next step, and an impulse at once.
     */
    addForce(force: Vec3): void {
        return Call.onEntity(this, 'addForce', 1, arguments, (call) =>
            call.check(call.c.sage_body_add_force(call.self(), call.struct('sage_vec3', force, 'force'))));
    }

    /**
     * These wake the body, and fail with INVALID unless it is dynamic. A force or torque acts throughout the
     * next step, and an impulse at once.
     */
    addForceAt(force: Vec3, point: Vec3): void {
        return Call.onEntity(this, 'addForceAt', 2, arguments, (call) =>
            call.check(call.c.sage_body_add_force_at(call.self(), call.struct('sage_vec3', force, 'force'), call.struct('sage_vec3', point, 'point'))));
    }

    /**
     * These wake the body, and fail with INVALID unless it is dynamic. A force or torque acts throughout the
     * next step, and an impulse at once.
     */
    addTorque(torque: Vec3): void {
        return Call.onEntity(this, 'addTorque', 1, arguments, (call) =>
            call.check(call.c.sage_body_add_torque(call.self(), call.struct('sage_vec3', torque, 'torque'))));
    }

    /**
     * These wake the body, and fail with INVALID unless it is dynamic. A force or torque acts throughout the
     * next step, and an impulse at once.
     */
    addImpulse(impulse: Vec3): void {
        return Call.onEntity(this, 'addImpulse', 1, arguments, (call) =>
            call.check(call.c.sage_body_add_impulse(call.self(), call.struct('sage_vec3', impulse, 'impulse'))));
    }

    /**
     * These wake the body, and fail with INVALID unless it is dynamic. A force or torque acts throughout the
     * next step, and an impulse at once.
     */
    addImpulseAt(impulse: Vec3, point: Vec3): void {
        return Call.onEntity(this, 'addImpulseAt', 2, arguments, (call) =>
            call.check(call.c.sage_body_add_impulse_at(call.self(), call.struct('sage_vec3', impulse, 'impulse'), call.struct('sage_vec3', point, 'point'))));
    }

    /**
     * These wake the body, and fail with INVALID unless it is dynamic. A force or torque acts throughout the
     * next step, and an impulse at once.
     */
    addAngularImpulse(impulse: Vec3): void {
        return Call.onEntity(this, 'addAngularImpulse', 1, arguments, (call) =>
            call.check(call.c.sage_body_add_angular_impulse(call.self(), call.struct('sage_vec3', impulse, 'impulse'))));
    }

    /**
     * These wake the body, and fail with INVALID unless it is dynamic. A force or torque acts throughout the
     * next step, and an impulse at once.
     */
    wake(): void {
        return Call.onEntity(this, 'wake', 0, arguments, (call) =>
            call.check(call.c.sage_body_wake(call.self())));
    }
}

/**
 * "character": an upright capsule that walks, climbs steps, rides platforms and pushes bodies. It moves
 * its node, and ignores the node's rotation and scale, so turn the node as you like. Moving the node
 * teleports it. Attached to a moving body, it goes along. An entity has a body or a character, not both.
 */
export class CharacterBehavior extends EngineBehavior {
    /** @internal */
    static override readonly $symbol: string = 'sage_character';
    declare radius: number;
    declare height: number;
    declare feet: number;
    declare mass: number;
    declare strength: number;
    declare max_slope: number;
    declare step_height: number;
    declare gravity_scale: number;
    declare layers: number;
    declare mask: number;
    declare report_collisions: boolean;
    declare velocity: LiveState<Vec3>;
    declare drift: LiveState<Vec3>;
    declare grounded: boolean;
    declare ground: EntityID;
    declare ground_normal: LiveState<Vec3>;
    declare cramped: boolean;
    declare cramped_radius: number;
    declare cramped_height: number;
    declare cramped_feet: number;
    declare carrier: EntityID;
    declare seated: boolean;

    /**
     * Sets the velocity to walk at, until the next call. The y component counts only while `gravity_scale` is
     * zero, for flying. Fails with NOT_FOUND or INVALID.
     */
    walk(velocity: Vec3): void {
        return Call.onEntity(this, 'walk', 1, arguments, (call) =>
            call.check(call.c.sage_character_walk(call.self(), call.struct('sage_vec3', velocity, 'velocity'))));
    }

    /** Takes off in the next step, and does nothing in the air. Fails with NOT_FOUND or INVALID. */
    jump(speed: number): void {
        return Call.onEntity(this, 'jump', 1, arguments, (call) =>
            call.check(call.c.sage_character_jump(call.self(), call.scalar('f32', speed, 'speed'))));
    }
}

/**
 * "trigger": a volume that follows its node, and reports the characters and the dynamic and kinematic
 * bodies in it, asleep or not. Nothing collides with it, and queries do not find it.
 */
export class TriggerBehavior extends EngineBehavior {
    /** @internal */
    static override readonly $symbol: string = 'sage_trigger';
    declare name: string;
    declare shape: LiveState<Shape>;
    declare mask: number;
    declare count: number;

    /** Finds the entities inside as of the latest step, in id order. */
    occupants(): GameEntity[] {
        return Call.onEntity(this, 'occupants', 0, arguments, (call) =>
            call.list('id', (at, capacity) => call.c.sage_trigger_occupants(call.self(), at, capacity)));
    }
}

/**
 * "joint": ties a body to another, or to the world, as they stand in the first step that has both.
 * Changing a field above `limited` ties them anew. While either is gone the joint does nothing.
 */
export class JointBehavior extends EngineBehavior {
    /** @internal */
    static override readonly $symbol: string = 'sage_joint';
    declare kind: 'fixed' | 'hinge' | 'slider' | 'distance';
    declare body: EntityID;
    declare other: EntityID;
    declare anchor: LiveState<Vec3>;
    declare axis: LiveState<Vec3>;
    declare other_anchor: LiveState<Vec3>;
    declare limited: boolean;
    declare min: number;
    declare max: number;
    declare motor: 'off' | 'velocity' | 'position';
    declare target: number;
    declare strength: number;
    declare friction: number;
    declare collide: boolean;
    declare position: number;
    declare tied: boolean;
    declare tied_anchor: LiveState<Vec3>;
    declare tied_rotation: LiveState<Quat>;
    declare tied_length: number;
    declare tied_scale: LiveState<Vec3>;
    declare load: number;

    /** Sets the motor and its target. Fails with INVALID unless the joint is a hinge or slider. */
    drive(motor: 'off' | 'velocity' | 'position', target: number): void {
        return Call.onEntity(this, 'drive', 2, arguments, (call) =>
            call.check(call.c.sage_joint_drive(call.self(), call.word(bindings.SAGE_MOTOR, motor, 'motor'), call.scalar('f32', target, 'target'))));
    }
}

/** A `GameEntity` with a node, whose mesh comes from the level's mesh source. */
export class NodeEntity extends GameEntity {
    node = behavior(NodeBehavior);

    /**
     * Plays a sound once, however often this tick is simulated, and cuts it short if a rollback takes it back.
     * Fails with INVALID or LIMIT for the descriptor, or as sage_entity_emit does.
     */
    play(sound: Patch<SoundDesc>): void {
        return Call.onEntity(this, 'play', 1, arguments, (call) =>
            call.check(call.c.sage_entity_play(call.self(), call.struct('sage_sound_desc', sound, 'sound'))));
    }

    /**
     * Loops a sound for as long as every step asks for it, with the latest volume, pitch and position. Fails
     * as sage_entity_play does.
     */
    sustain(sound: Patch<SoundDesc>): void {
        return Call.onEntity(this, 'sustain', 1, arguments, (call) =>
            call.check(call.c.sage_entity_sustain(call.self(), call.struct('sage_sound_desc', sound, 'sound'))));
    }

    /**
     * From a behavior: emits "level:requested", which the engine answers with sage_engine_change_level, and in
     * a match the room with sage_room_change_level. Fails with INVALID or LIMIT for a name, UNSUPPORTED in a
     * match that has no room to answer, or as sage_entity_emit does.
     */
    changeLevel(name: string, spawnPoint?: string): void {
        return Call.onEntity(this, 'changeLevel', 2, arguments, (call) =>
            call.check(call.c.sage_entity_change_level(call.self(), call.text(name, 'name'), call.text(spawnPoint, 'spawnPoint', true))));
    }
}

/** `context.physics`. A call that makes no sense throws. */
export class Physics {
    readonly #host: Host;

    /** @internal */
    constructor(host: Host) {
        this.#host = host;
    }

    /** Finds what a ray hits, nearest first. */
    castRay(ray: Patch<Ray>, filter: Patch<Filter> = {}): Hit[] {
        return Call.onSim(this.#host, 'castRay', 2, arguments, (call) =>
            call.list('sage_hit', (at, capacity) => call.c.sage_physics_cast_ray(call.sim(), call.struct('sage_ray', ray, 'ray'), call.struct('sage_filter', filter, 'filter'), at, capacity)));
    }

    /** Sweeps a shape, which is no compound, along the ray. */
    castShape(shape: Patch<Shape>, ray: Patch<Ray>, filter: Patch<Filter> = {}): Hit[] {
        return Call.onSim(this.#host, 'castShape', 3, arguments, (call) =>
            call.list('sage_hit', (at, capacity) => call.c.sage_physics_cast_shape(call.sim(), call.struct('sage_shape', shape, 'shape'), call.struct('sage_ray', ray, 'ray'), call.struct('sage_filter', filter, 'filter'), at, capacity)));
    }

    /** What a shape at `position` overlaps: the level first, then entities in id order. */
    overlap(shape: Patch<Shape>, position: Vec3, filter: Patch<Filter> = {}): Hit[] {
        return Call.onSim(this.#host, 'overlap', 3, arguments, (call) =>
            call.list('sage_hit', (at, capacity) => call.c.sage_physics_overlap(call.sim(), call.struct('sage_shape', shape, 'shape'), call.struct('sage_vec3', position, 'position'), call.struct('sage_filter', filter, 'filter'), at, capacity)));
    }
}

declare module '@sage-c/core/internal' {
    interface EngineEventMap {
        'animation:finished': { readonly clip: string; };
        'asset:completed': { readonly path: string; readonly progress: number; readonly message: string; };
        'asset:failed': { readonly path: string; readonly progress: number; readonly message: string; };
        'asset:progress': { readonly path: string; readonly progress: number; readonly message: string; };
        'collision:begin': { readonly entity: EntityID; readonly other: EntityID; readonly collider: number; readonly point: Vec3; readonly normal: Vec3; readonly speed: number; };
        'collision:end': { readonly entity: EntityID; readonly other: EntityID; readonly collider: number; readonly point: Vec3; readonly normal: Vec3; readonly speed: number; };
        'game:paused': undefined;
        'game:resumed': undefined;
        'game:started': undefined;
        'game:stopped': undefined;
        'input:captured': { readonly binding: number; readonly control: string; readonly conflicts: number; };
        'input:deviceChanged': { readonly device: 'keyboard' | 'gamepad' | 'touch'; readonly player: number; };
        'input:gamepadChanged': { readonly gamepad: number; readonly player: number; readonly connected: boolean; };
        'level:activated': { readonly name: string; readonly progress: number; };
        'level:failed': { readonly name: string; readonly message: string; };
        'level:loaded': { readonly name: string; readonly progress: number; };
        'level:loading': { readonly name: string; readonly progress: number; };
        'level:progress': { readonly name: string; readonly progress: number; };
        'level:requested': { readonly name: string; readonly spawn_point: string; };
        'level:unloaded': { readonly name: string; readonly progress: number; };
        'replay:failed': { readonly message: string; };
        'replay:finished': undefined;
        'sage:contact:begin': { readonly other: EntityID; readonly collider: number; readonly point: Vec3; readonly normal: Vec3; readonly speed: number; };
        'sage:contact:end': { readonly other: EntityID; readonly collider: number; readonly point: Vec3; readonly normal: Vec3; readonly speed: number; };
        'sage:overlap:begin': { readonly other: EntityID; readonly trigger: EntityID; readonly name: string; };
        'sage:overlap:end': { readonly other: EntityID; readonly trigger: EntityID; readonly name: string; };
        'save:deleted': { readonly slot: string; readonly message: string; readonly status: number; readonly warnings: number; };
        'save:failed': { readonly slot: string; readonly message: string; readonly status: number; readonly warnings: number; };
        'save:loaded': { readonly slot: string; readonly message: string; readonly status: number; readonly warnings: number; };
        'save:written': { readonly slot: string; readonly message: string; readonly status: number; readonly warnings: number; };
        'trigger:enter': { readonly trigger: EntityID; readonly other: EntityID; readonly name: string; };
        'trigger:exit': { readonly trigger: EntityID; readonly other: EntityID; readonly name: string; };
    }
    interface EngineContext {
        readonly physics: Physics;
    }
}
