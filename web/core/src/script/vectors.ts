// Arithmetic on plain vectors and rotations. Each call gives a new object.
import type { Mutable, Quat, Vec3 } from '../api/values.js';

/** Calls on points and directions. */
export const vec3 = {
    /** A vector from its components, which are zero by default. */
    of: (x = 0, y = 0, z = 0): Mutable<Vec3> => ({ x, y, z }),
    add: (a: Vec3, b: Vec3): Mutable<Vec3> => ({ x: a.x + b.x, y: a.y + b.y, z: a.z + b.z }),
    sub: (a: Vec3, b: Vec3): Mutable<Vec3> => ({ x: a.x - b.x, y: a.y - b.y, z: a.z - b.z }),
    scale: (v: Vec3, by: number): Mutable<Vec3> => ({ x: v.x * by, y: v.y * by, z: v.z * by }),
    dot: (a: Vec3, b: Vec3): number => a.x * b.x + a.y * b.y + a.z * b.z,
    cross: (a: Vec3, b: Vec3): Mutable<Vec3> => ({
        x: a.y * b.z - a.z * b.y,
        y: a.z * b.x - a.x * b.z,
        z: a.x * b.y - a.y * b.x,
    }),
    length: (v: Vec3): number => Math.sqrt(vec3.dot(v, v)),
    distance: (a: Vec3, b: Vec3): number => vec3.length(vec3.sub(a, b)),
    /** A zero vector stays zero. */
    normalize: (v: Vec3): Mutable<Vec3> => vec3.scale(v, 1 / (vec3.length(v) || 1)),
    lerp: (from: Vec3, to: Vec3, t: number): Mutable<Vec3> =>
        vec3.add(from, vec3.scale(vec3.sub(to, from), t)),
    /** Goes at most `distance`, and stops exactly on `to`. */
    moveToward(from: Vec3, to: Vec3, distance: number): Mutable<Vec3> {
        const gap = vec3.distance(from, to);
        return gap <= distance ? vec3.of(to.x, to.y, to.z) : vec3.lerp(from, to, distance / gap);
    },
};

/** Calls on rotations. Angles are in radians. */
export const quat = {
    identity: (): Mutable<Quat> => ({ x: 0, y: 0, z: 0, w: 1 }),
    /** `axis` need not have length one. A zero axis gives the identity. */
    fromAxisAngle(axis: Vec3, angle: number): Mutable<Quat> {
        const length = vec3.length(axis);
        if (!length) return quat.identity();
        const by = Math.sin(angle / 2) / length;
        return { x: axis.x * by, y: axis.y * by, z: axis.z * by, w: Math.cos(angle / 2) };
    },
    /** Rolls about Z, then pitches about X, then yaws about Y. */
    fromEuler(yaw: number, pitch = 0, roll = 0): Mutable<Quat> {
        const yawed = { x: 0, y: Math.sin(yaw / 2), z: 0, w: Math.cos(yaw / 2) };
        const pitched = { x: Math.sin(pitch / 2), y: 0, z: 0, w: Math.cos(pitch / 2) };
        return quat.mul(quat.mul(yawed, pitched), {
            x: 0,
            y: 0,
            z: Math.sin(roll / 2),
            w: Math.cos(roll / 2),
        });
    },
    /** The rotation that does `b`, then `a`. */
    mul: (a: Quat, b: Quat): Mutable<Quat> => ({
        x: a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        y: a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
        z: a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x,
        w: a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
    }),
    inverse: ({ x, y, z, w }: Quat): Mutable<Quat> => ({ x: -x, y: -y, z: -z, w }),
    rotate(q: Quat, v: Vec3): Mutable<Vec3> {
        const twice = vec3.scale(vec3.cross(q, v), 2);
        return vec3.add(vec3.add(v, vec3.scale(twice, q.w)), vec3.cross(q, twice));
    },
    /** Where it takes -Z. */
    forward: (q: Quat): Mutable<Vec3> => quat.rotate(q, vec3.of(0, 0, -1)),
    /** Turns the short way round, at constant speed. */
    slerp(from: Quat, to: Quat, t: number): Mutable<Quat> {
        const between = quat.mul(to, quat.inverse(from));
        const angle = 2 * Math.atan2(vec3.length(between), Math.abs(between.w));
        const { x, y, z, w } = quat.mul(
            quat.fromAxisAngle(between, between.w < 0 ? -angle * t : angle * t),
            from,
        );
        const length = Math.sqrt(x * x + y * y + z * z + w * w);
        return { x: x / length, y: y / length, z: z / length, w: w / length };
    },
};
