// The records of engine/src/physics/seam.h: each field's offset, and the size, in 32-bit words.

export const NONE = 0xffffffff;
export const INDEX_MASK = 0x7fffff;

export const DESC = { gravity: 0, maxBodies: 3, maxPairs: 4, maxContacts: 5, levelBodies: 6 } as const;

export const PART = {
    kind: 0,
    half: 1,
    convexRadius: 4,
    position: 5,
    rotation: 8,
    firstPoint: 12,
    pointCount: 13,
    firstIndex: 14,
    indexCount: 15,
    size: 16,
} as const;
export const PartKind = { box: 0, sphere: 1, capsule: 2, cylinder: 3, hull: 4, mesh: 5 } as const;

export const BODY = {
    id: 0,
    shape: 1,
    motion: 2,
    flags: 3,
    layers: 4,
    mask: 5,
    position: 6,
    rotation: 9,
    velocity: 13,
    angularVelocity: 16,
    mass: 19,
    friction: 20,
    restitution: 21,
    linearDamping: 22,
    angularDamping: 23,
    gravityScale: 24,
    strength: 25,
    maxSlope: 26,
    supportHeight: 27,
    size: 28,
} as const;
export const Motion = { static: 0, kinematic: 1, dynamic: 2, character: 3 } as const;
export const BodyFlag = {
    continuous: 1,
    fixedRotation: 2,
    neverSleeps: 4,
    reports: 8,
    startsAsleep: 16,
} as const;

export const COMMAND = { kind: 0, body: 1, vector: 2, second: 5, rotation: 8, size: 12 } as const;
export const CommandKind = {
    place: 0,
    sweep: 1,
    velocity: 2,
    force: 3,
    impulse: 4,
    impulseAt: 5,
    angularImpulse: 6,
    wake: 7,
    sleep: 8,
    forgetContacts: 9,
} as const;

export const MOTION = {
    body: 0,
    flags: 1,
    position: 2,
    rotation: 5,
    velocity: 9,
    angularVelocity: 12,
    size: 15,
} as const;
export const MotionFlag = { awake: 1, wasAwake: 2 } as const;

export const WALKER = {
    body: 0,
    velocity: 1,
    gravity: 4,
    stepUp: 7,
    stepDown: 8,
    late: 9,
    position: 10,
    groundState: 13,
    groundBody: 14,
    groundNormal: 15,
    groundVelocity: 18,
    size: 21,
} as const;

export const FRAME = { body: 0, point: 1, axis: 4, normal: 7 } as const;
export const JOINT = {
    keep: 0,
    kind: 1,
    first: 2,
    second: 12,
    min: 22,
    max: 23,
    motor: 24,
    target: 25,
    strength: 26,
    friction: 27,
    collide: 28,
    size: 29,
} as const;
export const JointKind = { fixed: 0, hinge: 1, slider: 2, distance: 3 } as const;
export const MOTOR_FREQUENCY = 6;

export const CONTACT = { first: 0, second: 1, point: 2, normal: 5, size: 8 } as const;
export const REPORT = { motionCount: 0, contactCount: 1, manifolds: 2, errors: 3 } as const;

export const QUERY = {
    kind: 0,
    shape: 1,
    mask: 2,
    movingOnly: 3,
    position: 4,
    rotation: 7,
    travel: 11,
    margin: 14,
    size: 15,
} as const;
export const QueryKind = { ray: 0, shapeCast: 1, overlap: 2 } as const;
export const HIT = { query: 0, body: 1, subShape: 2, fraction: 3, point: 4, normal: 7, size: 10 } as const;
