// Live state: properties that read and write a behavior's bytes in the engine's memory.
import type { FieldInfo } from '../api/values.js';
import { SageError } from '../errors.js';
import type { Pointer } from '../native/bindings.js';
import type { Bytes } from '../native/memory.js';
import type { Behavior } from '../native/schema.js';
import { clearer, codecOf, elementOf, FORMS, readID, sizeOfField, writeValue } from '../native/values.js';
import { listOverrides } from '../sim/overrides.js';
import { scope as sharedScope } from '../sim/scope.js';
import type { Spawn } from '../sim/spawns.js';

/** Where some state is. */
export interface Storage {
    /** The address of a copy, or zero for state in the engine's memory. */
    readonly $at: Pointer;
    readonly $memory: Bytes;
    readonly $spawn: Spawn;
    readonly $behavior: Behavior;
}

/** Keeps the views of its members, so that each is one object. */
export interface Parent {
    $children: (Place | undefined)[] | undefined;
}

/** A struct or array inside some state. */
interface Place extends Parent {
    storage: Storage;
    offset: number;
    readonly field: FieldInfo;
    readonly path: string;
    view: object;
    /** It is a copy, and no part of anything. */
    isRoot: boolean;
}

/** Reads and writes one member, which is `offset` bytes into the storage and its parent's `index`th. */
interface Access {
    get(storage: Storage, offset: number, parent: Parent, index: number, path: string): unknown;
    set(storage: Storage, offset: number, parent: Parent, index: number, path: string, value: unknown): void;
}

// An import would be looked up at each use.
const scope = sharedScope;
const INSPECT = Symbol.for('nodejs.util.inspect.custom');
const RESIZING = new Set<string | symbol>(['push', 'shift', 'unshift', 'splice']);
const PLACE = Symbol('place');
const SLAB_SIZE = 8192;
const ALIGNMENT = 8;

/** Copies share a buffer, since making one is slow. It is freed when they all have been. */
let slab: Bytes = { bytes: new Uint8Array(), view: new DataView(new ArrayBuffer(0)) };
let slabTop = 0;

/** Zero unless it can be written through its address, as it can while its own callback runs. */
function direct(storage: Storage): Pointer {
    return storage === scope.holder ? scope.at : storage.$at;
}

function locate(storage: Storage): Pointer {
    return direct(storage) || storage.$spawn.state(storage.$behavior);
}

function copy(
    { bytes: source }: Bytes,
    from: Pointer,
    { bytes: target }: Bytes,
    to: Pointer,
    size: number,
): void {
    // A subarray costs more than a short loop.
    if (size > 64) target.set(source.subarray(from, from + size), to);
    else for (let i = 0; i < size; i++) target[to + i] = source[from + i]!;
}

function move(place: Place, storage: Storage, by: number): void {
    place.storage = storage;
    place.offset += by;
    place.$children?.forEach((child) => child && move(child, storage, by));
}

/** Gives a view bytes of its own, so that whoever holds it keeps the value from before an assignment. */
function detach(parent: Parent, index: number): void {
    const place = parent.$children?.[index];
    if (!place) return;
    parent.$children![index] = undefined;
    const { storage, offset } = place;
    const size = sizeOfField(place.field);
    const at = locate(storage) + offset;
    if (slabTop + size > slab.bytes.length) {
        const bytes = new Uint8Array(Math.max(SLAB_SIZE, ALIGNMENT + size));
        slab = { bytes, view: new DataView(bytes.buffer) };
        // Zero would mean that the address must be looked up.
        slabTop = ALIGNMENT;
    }
    copy(storage.$memory, at, slab, slabTop, size);
    move(
        place,
        { $at: slabTop, $memory: slab, $spawn: storage.$spawn, $behavior: storage.$behavior },
        -offset,
    );
    place.isRoot = true;
    slabTop += size;
}

/** `from` is in the engine's memory. */
function store(storage: Storage, offset: number, from: Pointer, size: number): void {
    const { $spawn: spawn, $behavior: behavior } = storage;
    const { native, running } = spawn.host;
    const at = direct(storage) || (running && !behavior.library && spawn.mutableState(behavior));
    if (at) return copy(native.memory, from, storage.$memory, at + offset, size);
    // This way the engine's behaviors hear of it, and a recording holds it.
    const override = { value: from, size, offset, behavior: behavior.at };
    spawn.change((self) => native.c.sage_entity_set(self, listOverrides(native, [override])));
}

function placeOf(value: unknown): Place | undefined {
    return Array.isArray(value) ? (value as { [PLACE]?: Place })[PLACE] : StructView.placeOf(value);
}

/** If a value is a view of one of this array's items, or of a copy, this takes it out to be put elsewhere. */
function takeItem(list: Place | undefined, value: unknown): Place | undefined {
    const item = placeOf(value);
    const index = item ? (list?.$children?.indexOf(item) ?? -1) : -1;
    if (index >= 0) detach(list!, index);
    return item?.isRoot ? item : undefined;
}

/** Makes a view stand for an item that has been given its value. So a view follows its item as an array is changed. */
function putItem(list: Place, index: number, item: Place): void {
    const items = itemsOf(list.field)!;
    if (!item.isRoot || item.field !== items.field(index)) return;
    move(item, list.storage, list.offset + items.offset(index) - item.offset);
    item.isRoot = false;
    (list.$children ??= [])[index] = item;
}

function setter(field: FieldInfo): Access['set'] {
    const codec = codecOf(field);
    const size = sizeOfField(field);
    const isArray = itemsOf(field) !== undefined;
    return (storage, offset, parent, index, path, value) => {
        if (value !== undefined && value === parent.$children?.[index]?.view) return;
        const { memory } = storage.$spawn.host.native;
        memory.scope(() => {
            const from = memory.temporary(size);
            writeValue(memory, codec, from, value, path);
            const old = parent.$children?.[index];
            const moved =
                isArray && Array.isArray(value) ? value.map((item) => takeItem(old, item)) : undefined;
            detach(parent, index);
            store(storage, offset, from, size);
            if (!moved?.some(Boolean)) return;
            const list = placeOf(accessOf(field).get(storage, offset, parent, index, path))!;
            moved.forEach((item, i) => item && putItem(list, i, item));
        });
    };
}

function nested(field: FieldInfo, create: (place: Place) => object): Access['get'] {
    return (storage, offset, parent, index, path) => {
        const children = (parent.$children ??= []);
        let place = children[index];
        if (!place) {
            place = children[index] = {
                storage,
                offset,
                field,
                path,
                $children: undefined,
                view: children,
                isRoot: false,
            };
            place.view = create(place);
        }
        return place.view;
    };
}

class StructView {
    readonly #place: Place;

    constructor(place: Place) {
        this.#place = place;
    }

    static placeOf(value: unknown): Place | undefined {
        return typeof value === 'object' && value && #place in value ? value.#place : undefined;
    }

    static property(field: FieldInfo, index: number): PropertyDescriptor {
        const access = accessOf(field);
        const { name, offset } = field;
        const isNested = field.type.fields.length > 0 || field.count > 0;
        return {
            enumerable: true,
            get(this: StructView): unknown {
                const place = this.#place;
                return access.get(
                    place.storage,
                    place.offset + offset,
                    place,
                    index,
                    isNested ? `${place.path}.${name}` : name,
                );
            },
            set(this: StructView, value: unknown): void {
                const place = this.#place;
                if (writeNumber(place.storage, place.offset + offset, field, value)) return;
                access.set(
                    place.storage,
                    place.offset + offset,
                    place,
                    index,
                    `${place.path}.${name}`,
                    value,
                );
            },
        };
    }

    [INSPECT](): object {
        return { ...this };
    }
}

/** Its properties are its own, so that spreading and comparing work as on a plain object. */
function structView(fields: readonly FieldInfo[]): (place: Place) => object {
    const properties = fields.map((field, index) => ({
        name: field.name,
        descriptor: StructView.property(field, index),
    }));
    // A class for each type, since V8 keeps objects quick only while each property of a shape has one accessor.
    class View extends StructView {}
    // So that a test's strict comparison takes it for a plain object.
    View.prototype.constructor = Object;
    return (place) => {
        const view = new View(place);
        for (const { name, descriptor } of properties) Object.defineProperty(view, name, descriptor);
        return Object.preventExtensions(view);
    };
}

interface Items {
    readonly capacity: number;
    /** Whether a count at its start says how many are in use. */
    readonly grows: boolean;
    /** Set if it grows. */
    readonly clear?: ReturnType<typeof clearer>;
    field(index: number): FieldInfo;
    offset(index: number): number;
}

function indexOf(key: string | symbol): number {
    const index = typeof key === 'string' && key ? Number(key) : NaN;
    return Number.isInteger(index) && index >= 0 ? index : -1;
}

/** A proxy, so that every method of an array works on it. */
function arrayView(items: Items): (place: Place) => object {
    const { capacity, grows } = items;
    const lengthOf = ({ storage, offset }: Place): number => {
        if (!grows) return capacity;
        const at = locate(storage) + offset;
        return Math.min(storage.$memory.view.getUint32(at, true), capacity);
    };
    const read = (place: Place, i: number): unknown =>
        accessOf(items.field(i)).get(
            place.storage,
            place.offset + items.offset(i),
            place,
            i,
            `${place.path}[${i}]`,
        );
    const checkLength = (place: Place, length: number): void => {
        if (grows ? Number.isInteger(length) && length >= 0 && length <= capacity : length === capacity)
            return;
        const advice = grows ? '' : ': one that grows is a field.list(item, most)';
        throw new SageError(
            'limit',
            `${place.path} holds ${grows ? 'at most' : 'exactly'} ${capacity} items${advice}`,
        );
    };
    const resize = (place: Place, length: number): void => {
        checkLength(place, length);
        const was = lengthOf(place);
        if (length === was) return;
        for (let i = length; i < was; i++) detach(place, i);
        const { memory } = place.storage.$spawn.host.native;
        memory.scope(() => {
            const count = memory.temporary(4);
            memory.view.setUint32(count, length, true);
            store(place.storage, place.offset, count, 4);
            if (length > was) return;
            const size = items.offset(was) - items.offset(length);
            const blank = memory.temporary(size);
            items.clear!(memory, blank, was - length);
            store(place.storage, place.offset + items.offset(length), blank, size);
        });
    };
    return (place) => {
        const has = (key: string | symbol): boolean => indexOf(key) >= 0 && indexOf(key) < lengthOf(place);
        const target = Object.defineProperty([], INSPECT, { configurable: true, value: () => [...view] });
        const view: unknown[] = new Proxy<unknown[]>(target, {
            get(_, key): unknown {
                if (key === 'length') return lengthOf(place);
                const i = indexOf(key);
                if (i >= 0) return i < lengthOf(place) ? read(place, i) : undefined;
                if (key === PLACE) return place;
                const member: unknown = Reflect.get(target, key);
                if (!RESIZING.has(key)) return member;
                // Tried on a plain array first, so that one which cannot be done changes nothing.
                return (...given: unknown[]): unknown => {
                    const trial = Array<unknown>(lengthOf(place));
                    Reflect.apply(member as () => unknown, trial, given);
                    checkLength(place, trial.length);
                    const { memory } = place.storage.$spawn.host.native;
                    const item = items.field(0);
                    trial.forEach((value, at) =>
                        memory.scope(() =>
                            writeValue(
                                memory,
                                codecOf(item),
                                memory.temporary(sizeOfField(item)),
                                value,
                                `${place.path}[${at}]`,
                            ),
                        ),
                    );
                    return Reflect.apply(member as () => unknown, view, given);
                };
            },
            set(_, key, value): boolean {
                const i = indexOf(key);
                if (key === 'length') resize(place, value as number);
                if (i < 0) return key === 'length';
                if (i >= capacity) checkLength(place, i + 1);
                const { storage, offset, path } = place;
                const [field, at] = [items.field(i), offset + items.offset(i)];
                if (
                    !writeNumber(storage, at, field, value) &&
                    (value === undefined || value !== place.$children?.[i]?.view)
                ) {
                    accessOf(field).set(storage, at, place, i, `${path}[${i}]`, value);
                    const item = takeItem(place, value);
                    if (item) putItem(place, i, item);
                }
                if (i >= lengthOf(place)) resize(place, i + 1);
                return true;
            },
            has: (_, key) => has(key) || Reflect.has(target, key),
            // `pop` and its kin delete an item, and then set the length.
            deleteProperty(_, key): boolean {
                if (!grows) checkLength(place, capacity - 1);
                return indexOf(key) >= 0;
            },
            ownKeys: () => [...Array.from({ length: lengthOf(place) }, (_, i) => String(i)), 'length'],
            getOwnPropertyDescriptor(_, key): PropertyDescriptor | undefined {
                if (key === 'length') return { value: lengthOf(place), writable: true };
                if (!has(key)) return undefined;
                return {
                    value: read(place, indexOf(key)),
                    writable: true,
                    enumerable: true,
                    configurable: true,
                };
            },
        });
        return view;
    };
}

function elements(field: FieldInfo, start: number, grows: boolean): Items {
    const element = elementOf(field);
    return {
        capacity: field.count,
        grows,
        field: () => element,
        offset: (i) => start + i * field.size,
    };
}

const itemsOfFields = new WeakMap<FieldInfo, Items>();

/** Undefined unless it is an array, a list or a tuple. */
function itemsOf(field: FieldInfo): Items | undefined {
    const { name, fields } = field.type;
    let items = itemsOfFields.get(field);
    if (items) return items;
    if (field.count) items = elements(field, 0, false);
    else if (name === FORMS.list)
        items = { ...elements(fields[1]!, fields[1]!.offset, true), clear: clearer(field.type) };
    else if (name === FORMS.tuple)
        items = {
            capacity: fields.length,
            grows: false,
            field: (i) => fields[i]!,
            offset: (i) => fields[i]!.offset,
        };
    if (items) itemsOfFields.set(field, items);
    return items;
}

function getter(field: FieldInfo): Access['get'] {
    const { name, fields } = field.type;
    const items = itemsOf(field);
    if (items) return nested(field, arrayView(items));
    switch (name) {
        case FORMS.box:
            return getter(fields[0]!);
        case FORMS.optional:
        case FORMS.nullable: {
            const inner = getter(fields[1]!);
            return (storage, offset, parent, index, path) => {
                const at = locate(storage) + offset;
                if (!storage.$memory.view.getUint8(at)) return name === FORMS.nullable ? null : undefined;
                return inner(storage, offset + fields[1]!.offset, parent, index, path);
            };
        }
        case FORMS.entity:
            return (storage, offset) => {
                const at = locate(storage) + offset;
                return storage.$spawn.host.spawns.entity(readID(storage.$memory.view, at));
            };
    }
    if (fields.length) return nested(field, structView(fields));
    const codec = codecOf(field);
    return (storage, offset) => {
        const at = locate(storage) + offset;
        return codec.read(storage.$memory, at);
    };
}

const accesses = new WeakMap<FieldInfo, Access>();

function accessOf(field: FieldInfo): Access {
    let access = accesses.get(field);
    if (!access) accesses.set(field, (access = { get: getter(field), set: setter(field) }));
    return access;
}

/** The usual write, which is a behavior's to its own number. False if this is some other. */
function writeNumber(storage: Storage, offset: number, { type, count }: FieldInfo, value: unknown): boolean {
    if (storage !== scope.holder || count) return false;
    const { kind } = type;
    const { view, at } = scope;
    if (kind === 'f64' && typeof value === 'number') view.setFloat64(at + offset, value, true);
    else if (kind === 'f32' && typeof value === 'number') view.setFloat32(at + offset, value, true);
    else if (kind === 'i32' && typeof value === 'number' && value === (value | 0))
        view.setInt32(at + offset, value, true);
    else if (kind === 'bool' && typeof value === 'boolean') view.setUint8(at + offset, Number(value));
    else return false;
    return true;
}

/** The property for one field of a behavior's own object. */
export function rootProperty(field: FieldInfo, index: number, path: string): PropertyDescriptor {
    type Root = Storage & Parent;
    const access = accessOf(field);
    const { offset } = field;
    const get = (root: Root): unknown => access.get(root, offset, root, index, path);
    const set = (root: Root, value: unknown): void => access.set(root, offset, root, index, path, value);
    // Apart from the rest, so that the compiler makes a few loads of each.
    if (field.type.kind === 'f64' && !field.count) {
        return {
            enumerable: true,
            get(this: Root): number {
                return this === scope.holder
                    ? scope.view.getFloat64(scope.at + offset, true)
                    : (get(this) as number);
            },
            set(this: Root, value: unknown): void {
                if (this === scope.holder && typeof value === 'number')
                    scope.view.setFloat64(scope.at + offset, value, true);
                else set(this, value);
            },
        };
    }
    return {
        enumerable: true,
        get(this: Root): unknown {
            return get(this);
        },
        set(this: Root, value: unknown): void {
            if (!writeNumber(this, offset, field, value)) set(this, value);
        },
    };
}
