// Turns the type of an event's payload into its declaration.
import type TS from 'typescript';
import type { ActionDeclaration, EventDeclaration, Layout, NumberKind } from '../script/layout.js';
import { ts } from './compiler.js';
import { ID_BRAND } from './program.js';
import { declarationsOf, inWrittenOrder, mentions } from './syntax.js';

const NUMBER_KINDS: readonly NumberKind[] = [
    'i8',
    'i16',
    'i32',
    'i64',
    'u8',
    'u16',
    'u32',
    'u64',
    'f32',
    'f64',
];
const ACTION_KINDS = ['digital', 'analog', 'two_axis'] as const;
/** Stops a generic type that makes a new type at each level. */
const MAX_DEPTH = 32;

/** A part of a payload. */
export interface Place {
    /** Such as `payload.hits[].at`. */
    readonly path: string;
    /** Where it and the parts around it are written, from the inside out. */
    readonly nodes: readonly TS.Node[];
    /** The objects and arrays around it. */
    readonly parents: readonly TS.Type[];
}

export class PayloadError extends Error {
    constructor(
        readonly place: Place,
        problem: string,
    ) {
        super(`${place.path} ${problem}`);
    }
}

const is = (type: TS.Type, flags: TS.TypeFlags): boolean => (type.flags & flags) !== 0;
const alternatives = (type: TS.Type): readonly TS.Type[] => (type.isUnion() ? type.types : [type]);
const intersected = (type: TS.Type): readonly TS.Type[] => (type.isIntersection() ? type.types : [type]);
const sameLayouts = (layouts: readonly Layout[]): boolean =>
    new Set(layouts.map((layout) => JSON.stringify(layout))).size === 1;

export class PayloadReader {
    readonly #program: TS.Program;
    readonly #checker: TS.TypeChecker;

    constructor(program: TS.Program) {
        this.#program = program;
        this.#checker = program.getTypeChecker();
    }

    read(event: string, type: TS.Type, nodes: readonly TS.Node[]): EventDeclaration {
        const place = { path: 'payload', nodes, parents: [] };
        this.checkResolved(nodes.slice(0, 1), place);
        if (event.startsWith('action:')) return { action: this.#action(type, place) };
        const brand = !type.isUnion() && this.#property(type, 'sageCommand');
        if (!brand) return { payload: this.#layout(type, place) };
        if (type.isIntersection())
            this.#refuse(type, place, 'a Command with more beside it', 'Write all of it inside Command<>.');
        const [payload] = this.#checker.getTypeArguments(brand as TS.TypeReference);
        return { payload: this.#layout(payload!, place), command: true };
    }

    /** The checker drops a base type that it cannot find, so its fields would be lost without a word. */
    checkResolved(nodes: readonly TS.Node[], place: Place): void {
        for (const node of nodes) {
            const { unresolved } = mentions(this.#program, node, false);
            if (unresolved)
                throw new PayloadError(
                    place,
                    `uses ${unresolved}, which cannot be found. Import it from a file that exists, install ` +
                        'its package, or add its alias to "paths" in tsconfig.json.',
                );
        }
    }

    #refuse(type: TS.Type, place: Place, what: string, advice: string): never {
        throw new PayloadError(place, `is ${what} (${this.#checker.typeToString(type)}). ${advice}`);
    }

    #property(type: TS.Type, name: string): TS.Type | undefined {
        const symbol = this.#checker.getPropertyOfType(type, name);
        return symbol && this.#checker.getNonNullableType(this.#checker.getTypeOfSymbol(symbol));
    }

    #limit(type: TS.Type, brand: string, place: Place): number | undefined {
        const limit = this.#property(type, brand);
        if (!limit) return undefined;
        if (limit.isNumberLiteral() && Number.isInteger(limit.value) && limit.value > 0) return limit.value;
        return this.#refuse(
            limit,
            place,
            'given a bad limit',
            'Write a whole number above zero, such as 16.',
        );
    }

    #layout(type: TS.Type, place: Place): Layout {
        const all = alternatives(type);
        const present = all.filter((each) => !is(each, ts.TypeFlags.VoidLike | ts.TypeFlags.Null));
        const nullable = all.some((each) => is(each, ts.TypeFlags.Null));
        if (present.length === 0)
            return nullable ? this.#refuse(type, place, 'never a value', 'Write void.') : { kind: 'none' };
        let layout = this.#union(present, type, place);
        if (nullable) layout = { kind: 'nullable', value: layout };
        return all.some((each) => is(each, ts.TypeFlags.VoidLike))
            ? { kind: 'optional', value: layout }
            : layout;
    }

    #union(types: readonly TS.Type[], whole: TS.Type, place: Place): Layout {
        if (types.every((type) => type.isStringLiteral())) {
            const values = types.map(({ value }) => value);
            return { kind: 'enum', values: inWrittenOrder(this.#program, values, place.nodes) };
        }
        const layouts = types.map((type) => this.#single(type, place));
        const [first] = layouts;
        if (first && sameLayouts(layouts) && (layouts.length === 1 || first.kind !== 'struct')) return first;
        // As in `'none' | (string & {})`, and `EntityID | 0`.
        if (layouts.every(({ kind }) => kind === 'string')) return { kind: 'string' };
        if (layouts.every(({ kind }) => kind === 'id' || kind === 'f64')) return { kind: 'f64' };
        const advice = 'Write one object with an optional field for each case, or declare an event for each.';
        return this.#refuse(whole, place, 'a union of different types', advice);
    }

    #single(type: TS.Type, place: Place): Layout {
        const parts = intersected(type);
        const has = (flags: TS.TypeFlags): boolean => parts.some((part) => is(part, flags));
        if (has(ts.TypeFlags.BooleanLike)) return { kind: 'bool' };
        if (has(ts.TypeFlags.NumberLike)) return this.#number(type, 'f64', place);
        if (has(ts.TypeFlags.BigIntLike)) return this.#number(type, 'i64', place);
        if (has(ts.TypeFlags.StringLike)) {
            const maxBytes = this.#limit(type, 'sageMaxBytes', place);
            return maxBytes ? { kind: 'string', maxBytes } : { kind: 'string' };
        }
        if (!parts.every((part) => is(part, ts.TypeFlags.Object))) {
            const advice =
                'Write the type that it has, such as number, string or an object with named fields.';
            this.#refuse(type, place, 'of no type that can be stored', advice);
        }
        if (place.parents.includes(type) || place.parents.length > MAX_DEPTH) {
            const advice = 'Write a flat array whose items refer to each other by index.';
            this.#refuse(type, place, 'a type that contains itself', advice);
        }
        const inside = { ...place, parents: [...place.parents, type] };
        const array = parts.find(
            (part) => this.#checker.isArrayType(part) || this.#checker.isTupleType(part),
        );
        return array ? this.#array(array as TS.TypeReference, type, inside) : this.#struct(type, inside);
    }

    #number(type: TS.Type, plain: NumberKind, place: Place): Layout {
        if (this.#property(type, ID_BRAND)) return { kind: 'id' };
        const stored = this.#property(type, 'sageKind');
        if (!stored) return { kind: plain };
        const kind = NUMBER_KINDS.find((each) => stored.isStringLiteral() && stored.value === each);
        const advice = `Write one of ${NUMBER_KINDS.join(', ')}.`;
        return kind ? { kind } : this.#refuse(stored, place, 'Stored as an unknown kind', advice);
    }

    #array(array: TS.TypeReference, branded: TS.Type, place: Place): Layout {
        const types = this.#checker.getTypeArguments(array);
        const at = (index: number | ''): Place => ({ ...place, path: `${place.path}[${index}]` });
        if (!this.#checker.isTupleType(array)) {
            const item = this.#layout(types[0]!, at(''));
            const maxLength = this.#limit(branded, 'sageMaxLength', place);
            return maxLength ? { kind: 'list', item, maxLength } : { kind: 'list', item };
        }
        if ((array.target as TS.TupleType).combinedFlags & ts.ElementFlags.Variable)
            this.#refuse(
                array,
                place,
                'a tuple with a rest element',
                'Write an array, or a tuple of one length.',
            );
        const items = types.map((type, index) => this.#layout(type, at(index)));
        return sameLayouts(items)
            ? { kind: 'array', item: items[0]!, length: items.length }
            : { kind: 'tuple', items };
    }

    #checkPlainObject(type: TS.Type, place: Place): void {
        if (type.getCallSignatures().length > 0 || type.getConstructSignatures().length > 0)
            this.#refuse(type, place, 'a function', 'Send data, such as a name that says what to do.');
        for (const part of intersected(type)) {
            const symbol = part.getSymbol();
            // Date, Map and the like are each an interface with a variable of the same name.
            const builtIn =
                symbol?.valueDeclaration &&
                this.#program.isSourceFileDefaultLibrary(symbol.valueDeclaration.getSourceFile());
            // GameEntity is such a pair too.
            if (builtIn || symbol?.name === 'GameEntity' || (symbol && symbol.flags & ts.SymbolFlags.Class)) {
                const advice =
                    'Write plain data: EntityID for an entity, a number for a time, an array for a collection, ' +
                    'or an object with the fields that you need.';
                this.#refuse(type, place, 'an instance of a class', advice);
            }
            this.checkResolved(declarationsOf(symbol), place);
        }
        // `Record<string, never>` is how linters have people write an empty object.
        if (this.#checker.getIndexInfosOfType(type).some((index) => !is(index.type, ts.TypeFlags.Never))) {
            const advice = 'Name each field, or write an array of objects with a key and a value.';
            this.#refuse(type, place, 'an object with an index signature', advice);
        }
        if (this.#property(type, 'sageCommand'))
            this.#refuse(type, place, 'a Command', 'Make it the whole type of an event, and not optional.');
        if (this.#property(type, 'sageAction'))
            this.#refuse(
                type,
                place,
                'an Action',
                "Make it the whole payload of an event named 'action:<name>'.",
            );
    }

    #struct(type: TS.Type, place: Place): Layout {
        this.#checkPlainObject(type, place);
        const symbols = new Map(this.#checker.getPropertiesOfType(type).map((each) => [each.name, each]));
        // A mapped type's keys are written where it is used.
        const own = declarationsOf(type.getSymbol()).filter((node) => !ts.isMappedTypeNode(node));
        const names = inWrittenOrder(this.#program, [...symbols.keys()], [...own, ...place.nodes]);
        const fields = names.map((name): [string, Layout] => {
            const symbol = symbols.get(name)!;
            if (name.startsWith('__@'))
                this.#refuse(
                    type,
                    place,
                    'an object with a symbol for a key',
                    'Name each field, or write an array.',
                );
            const nodes = declarationsOf(symbol);
            const field = { ...place, path: `${place.path}.${name}`, nodes: [...nodes, ...place.nodes] };
            this.checkResolved(nodes, field);
            return [name, this.#layout(this.#checker.getTypeOfSymbol(symbol), field)];
        });
        return { kind: 'struct', fields: Object.fromEntries(fields) };
    }

    #action(type: TS.Type, place: Place): ActionDeclaration {
        const brand = this.#property(type, 'sageAction');
        if (brand && !type.isUnion()) return this.#wholeAction(brand, place);
        const isNumber = (each?: TS.Type): boolean => each !== undefined && is(each, ts.TypeFlags.Number);
        if (is(type, ts.TypeFlags.Boolean)) return { kind: 'digital', plain: true };
        if (isNumber(type)) return { kind: 'analog', plain: true };
        const fields = type.isUnion() ? [] : this.#checker.getPropertiesOfType(type);
        const isAxis = (field: TS.Symbol): boolean =>
            ['x', 'y'].includes(field.name) && isNumber(this.#checker.getTypeOfSymbol(field));
        if (fields.length === 2 && fields.every(isAxis)) {
            this.#checkPlainObject(type, place);
            return { kind: 'two_axis', plain: true };
        }
        const advice = 'Write boolean, number, { x: number; y: number } or Action, or rename the event.';
        return this.#refuse(type, place, 'not what an action carries', advice);
    }

    #wholeAction(brand: TS.Type, place: Place): ActionDeclaration {
        const given = this.#property(brand, '0') ?? brand;
        const kind = ACTION_KINDS.find((each) => given.isStringLiteral() && given.value === each);
        if (!kind)
            this.#refuse(
                given,
                place,
                'an Action of unknown kind',
                `Write one of ${ACTION_KINDS.join(', ')}.`,
            );
        const options = this.#property(brand, '1') ?? brand;
        const values = new Map<string, string | number>();
        for (const { name } of this.#checker.getPropertiesOfType(options)) {
            const value = this.#property(options, name)!;
            if (name === 'label' && value.isStringLiteral()) values.set(name, value.value);
            else if (['min', 'max'].includes(name) && value.isNumberLiteral()) values.set(name, value.value);
            else {
                const advice = "Write only literals, as in { label: 'Throttle'; min: 0; max: 1 }.";
                this.#refuse(value, place, `an Action with a bad option, ${name}`, advice);
            }
        }
        return { kind, plain: false, ...Object.fromEntries([...values].sort()) };
    }
}
