// One sg_seam. This folder makes the same calls in the same order as engine/src/physics/jolt/.
import type Jolt from 'jolt-physics/wasm';
import type { Context } from './context.js';
import { MEBIBYTE } from './heap.js';
import { configureLayers, MOVING_TREE_ONLY } from './layers.js';
import { CONTACT, DESC, INDEX_MASK } from './records.js';
import { Scratch } from './scratch.js';

/** Bytes of Jolt's heap, measured and rounded up. */
const COST = {
    system: MEBIBYTE / 2,
    /** The package allocates this for a step before we can replace it. */
    stockScratch: 10 * MEBIBYTE,
    bodyTables: 128,
    body: 512,
    contactTables: 800,
    scratch: MEBIBYTE,
    bodyScratch: 224,
    contactScratch: 900,
} as const;

export interface Character {
    readonly controller: Jolt.CharacterVirtual;
    readonly filter: Jolt.ObjectLayerFilter;
}

export interface Body {
    readonly id: number;
    readonly body: Jolt.Body;
    readonly reports: boolean;
    readonly character: Character | undefined;
    /** False between steps. */
    wasAwake: boolean;
}

export interface Joint {
    readonly kind: number;
    readonly constraint: Jolt.TwoBodyConstraint;
}

/** Body indices have 23 bits, so two fit in a number. */
export function pairKey(first: number, second: number): number {
    const a = first & INDEX_MASK;
    const b = second & INDEX_MASK;
    return Math.min(a, b) * (INDEX_MASK + 1) + Math.max(a, b);
}

export class World {
    readonly host: Jolt.JoltInterface;
    readonly system: Jolt.PhysicsSystem;
    readonly bodyInterface: Jolt.BodyInterface;
    readonly movingTree: Jolt.BroadPhaseLayerFilter;
    readonly shapes = new Map<number, Jolt.Shape>();
    joints: Joint[] = [];
    /** The pairs that a joint keeps from colliding. */
    readonly apart = new Set<number>();
    /** Of the step under way: where its contacts go, and how many there have been. */
    readonly contacts = { at: 0, listed: 0, manifolds: 0 };

    private readonly byIndex = new Map<number, Body>();
    /** Callbacks are given a body's address. */
    private readonly byAddress = new Map<number, Body>();
    private readonly characters = new Map<number, Character>();
    private readonly maxBodies: number;
    private readonly maxContacts: number;
    private readonly scratch: Scratch;
    private readonly listener: Jolt.ContactListenerJS;
    private readonly levelFilter: Jolt.StateRecorderFilterJS;

    /** Undefined if Jolt's heap has no room for it. */
    static create(context: Context, desc: number): World | undefined {
        const { game, heap } = context;
        const bodies = game.word(desc + DESC.maxBodies);
        const movable = bodies - game.word(desc + DESC.levelBodies);
        const contacts = game.word(desc + DESC.maxContacts);
        const tables = COST.system + bodies * COST.bodyTables + contacts * COST.contactTables;
        const scratch = COST.scratch + movable * COST.bodyScratch + contacts * COST.contactScratch;
        heap.destroyRetired();
        if (!heap.grant(tables + Math.max(scratch, COST.stockScratch), bodies * COST.body)) return undefined;
        return new World(context, desc, scratch);
    }

    private constructor(
        readonly context: Context,
        desc: number,
        scratchBytes: number,
    ) {
        const { jolt, game, heap } = context;
        const settings = new jolt.JoltSettings();
        settings.mMaxBodies = this.maxBodies = game.word(desc + DESC.maxBodies);
        settings.mMaxBodyPairs = game.word(desc + DESC.maxPairs);
        settings.mMaxContactConstraints = this.maxContacts = game.word(desc + DESC.maxContacts);
        settings.mMaxWorkerThreads = 0;
        configureLayers(jolt, settings);
        this.host = new jolt.JoltInterface(settings);
        jolt.destroy(settings);

        this.scratch = new Scratch(jolt, heap, this.host.GetTempAllocator(), scratchBytes);
        this.system = this.host.GetPhysicsSystem();
        this.bodyInterface = this.system.GetBodyInterfaceNoLock();
        const trees = this.host.GetObjectVsBroadPhaseLayerFilter();
        this.movingTree = new jolt.DefaultBroadPhaseLayerFilter(trees, MOVING_TREE_ONLY);
        this.listener = this.createListener();
        this.levelFilter = this.createLevelFilter(game.word(desc + DESC.levelBodies));
        this.system.SetGravity(game.vector(desc + DESC.gravity, context.vector));
        this.system.SetContactListener(this.listener);
    }

    destroy(): void {
        const { jolt, heap } = this.context;
        for (const { constraint } of this.joints) {
            this.system.RemoveConstraint(constraint);
            constraint.Release();
        }
        for (const { id } of this.byIndex.values()) this.remove(id);
        for (const shape of this.shapes.values()) shape.Release();
        for (const owned of [this.movingTree, this.listener, this.levelFilter]) jolt.destroy(owned);
        this.scratch.destroy();
        heap.promised -= this.maxBodies * COST.body;
        heap.retire(this.host);
    }

    body(id: number): Body {
        return this.byIndex.get(id & INDEX_MASK)!;
    }

    /** Takes charge of a body that has just been made. */
    adopt(id: number, reports: boolean, character?: Character): void {
        const { context } = this;
        const body = this.system.GetBodyLockInterfaceNoLock().TryGetBody(context.id(id));
        const record = { id, body, reports, character, wasAwake: false };
        this.byIndex.set(id & INDEX_MASK, record);
        this.byAddress.set(context.jolt.getPointer(body), record);
        if (character) this.characters.set(id & INDEX_MASK, character);
        context.heap.promised -= COST.body;
    }

    remove(id: number): void {
        const { context } = this;
        const { body, character } = this.body(id);
        this.byIndex.delete(id & INDEX_MASK);
        this.byAddress.delete(context.jolt.getPointer(body));
        context.heap.promised += COST.body;
        if (character) {
            this.characters.delete(id & INDEX_MASK);
            context.jolt.destroy(character.controller);
            context.jolt.destroy(character.filter);
        } else {
            this.bodyInterface.RemoveBody(context.id(id));
            this.bodyInterface.DestroyBody(context.id(id));
        }
    }

    /** Whether a body with this id is still there, and has its contacts listed. */
    reports(id: number): boolean {
        const body = this.byIndex.get(id & INDEX_MASK);
        return body?.id === id && body.reports;
    }

    listContact(first: number, second: number, point: Jolt.RVec3, normal: Jolt.Vec3): void {
        const { game } = this.context;
        const index = this.contacts.listed++;
        if (index >= this.maxContacts) return;
        const at = this.contacts.at + index * CONTACT.size;
        game.setWord(at + CONTACT.first, first);
        game.setWord(at + CONTACT.second, second);
        game.setVector(at + CONTACT.point, point);
        game.setVector(at + CONTACT.normal, normal);
    }

    /** Valid until the next call. Undefined if there is no room. */
    save(): Uint8Array | undefined {
        return this.scratch.record((recorder) => {
            this.system.SaveState(recorder, this.context.jolt.EStateRecorderState_All, this.levelFilter);
            for (const controller of this.controllersInOrder()) controller.SaveState(recorder);
        });
    }

    restore(saved: Uint8Array): boolean {
        return this.scratch.play(saved, (recorder) => {
            if (!this.system.RestoreState(recorder)) return false;
            for (const controller of this.controllersInOrder()) controller.RestoreState(recorder);
            return true;
        });
    }

    private controllersInOrder(): Jolt.CharacterVirtual[] {
        return [...this.characters].sort(([a], [b]) => a - b).map(([, { controller }]) => controller);
    }

    private createListener(): Jolt.ContactListenerJS {
        const { jolt } = this.context;
        const listener = new jolt.ContactListenerJS();
        listener.OnContactValidate = (a, b) =>
            this.apart.size && this.apart.has(pairKey(this.byAddress.get(a)!.id, this.byAddress.get(b)!.id))
                ? jolt.ValidateResult_RejectAllContactsForThisBodyPair
                : jolt.ValidateResult_AcceptAllContactsForThisBodyPair;
        listener.OnContactAdded = listener.OnContactPersisted = (a, b, address) => {
            this.contacts.manifolds++;
            const first = this.byAddress.get(a)!;
            const second = this.byAddress.get(b)!;
            if (!first.reports && !second.reports) return;
            const manifold = jolt.wrapPointer(address, jolt.ContactManifold);
            this.listContact(
                first.id,
                second.id,
                manifold.GetWorldSpaceContactPointOn1(0),
                manifold.mWorldSpaceNormal,
            );
        };
        listener.OnContactRemoved = () => undefined;
        return listener;
    }

    private createLevelFilter(levelBodies: number): Jolt.StateRecorderFilterJS {
        const filter = new this.context.jolt.StateRecorderFilterJS();
        filter.ShouldSaveBody = (address) => (this.byAddress.get(address)!.id & INDEX_MASK) >= levelBodies;
        filter.ShouldSaveConstraint = filter.ShouldSaveContact = filter.ShouldRestoreContact = () => true;
        return filter;
    }
}
