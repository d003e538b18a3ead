"""Writes the engine's behaviors, calls and events for games in TypeScript, from the public headers.

| in C | in TypeScript |
|---|---|
| `const sage_behavior sage_body`, with `sage_body_state` | the class `BodyBehavior`, with those fields |
| `sage_body_add_force(sage_entity, ...)` | its method `addForce` |
| `sage_entity_play(sage_entity, ...)` | a method of `NodeEntity` |
| `sage_physics_overlap(sage_sim *, ...)` | `context.physics.overlap` |
| `const sage_event_type sage_trigger_enter` | a member of `EngineEventMap` |

A call that fits none of these forms fails the run, so that none is left out unnoticed.
"""

import re
import textwrap
from dataclasses import dataclass, field, replace
from pathlib import Path

from c_types import SCALARS, Api, Unreadable, Variable, camel_case, enum_words, is_string, is_text, resolve
from headers import PRIVATE_INSTALLED, ROOT, name_of, read_entries

# TypeScript has no use for these, or another way.
LEFT_OUT = re.compile(r"sage_(world_\w+|physics_involves)")
# A last argument of these types may be left out, since all zero is the usual value.
OPTIONAL = {"sage_filter"}
SHARED_TYPES = {"sage_vec2": "Vec2", "sage_vec3": "Vec3", "sage_vec4": "Vec4", "sage_quat": "Quat"}
SIM = Variable("", "sage_sim", 1)
HEADING = "// Generated from the C headers by `make bindings`.\n"


def pascal_case(name: str) -> str:
    return camel_case(f"_{name.removeprefix('sage_')}")


def doc(comment: str, indent: str = "") -> str:
    lines = textwrap.wrap(comment.replace("*/", "* /"), 104)
    if len(lines) == 1:
        return f"{indent}/** {lines[0]} */\n"
    return f"{indent}/**\n" + "".join(f"{indent} * {line}\n" for line in lines) + f"{indent} */\n"


@dataclass
class Part:
    """What one part's public headers declare."""

    api: Api
    comments: dict[str, str] = field(default_factory=dict)
    behaviors: list[str] = field(default_factory=list)
    events: dict[str, str] = field(default_factory=dict)  # from each type's name to its symbol
    functions: list[str] = field(default_factory=list)
    interfaces: dict[str, str] = field(default_factory=dict)


def read_part(api: Api, folder: str) -> Part:
    part = Part(api)
    symbols: list[str] = []
    for path in sorted(ROOT.glob(f"{folder}/include/sage/*.h")):
        text = "" if path.name in PRIVATE_INSTALLED else path.read_text(encoding="utf-8")
        for entry in read_entries(text.splitlines()):
            for declaration in entry.declarations:
                part.comments[name_of(declaration)] = " ".join(entry.comment)
                if data := re.match(
                    r"SAGE_API extern const sage_(behavior|event_type) ([^;]+);", declaration
                ):
                    (part.behaviors if data[1] == "behavior" else symbols).extend(re.findall(r"\w+", data[2]))
                elif name_of(declaration) in api.functions:
                    part.functions.append(name_of(declaration))
    sources = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob(f"{folder}/src/**/*.c"))
    names = dict(re.findall(r'SAGE_EVENT\((\w+),\s+"([^"]+)"', sources))
    part.events = {names[symbol]: symbol for symbol in symbols}
    return part


# ---- Types ----


def members(part: Part, struct: str, in_state: bool) -> list[tuple[str, str]]:
    """A field table keeps C's spelling of a name, and the structs of calls are in camel case."""
    resolved = [resolve(part.api, member) for member in part.api.structs[struct]]
    return [
        (item.name if in_state else camel_case(item.name), type_of(part, item, in_state)) for item in resolved
    ]


def interface(part: Part, struct: str, in_state: bool) -> str:
    name = pascal_case(struct)
    body = "".join(f"    readonly {member}: {kind};\n" for member, kind in members(part, struct, in_state))
    text = f"{doc(part.comments.get(struct) or f'As `{struct}`.')}export interface {name} {{\n{body}}}\n"
    if part.interfaces.setdefault(name, text) != text:
        raise Unreadable(
            f"{struct}: it is both state and an argument, and the two spell its members differently"
        )
    return name


def type_of(part: Part, value: Variable, in_state: bool) -> str:
    if is_string(value) or is_text(value):
        return "string"
    if value.length:
        return f"ReadonlyArray<{type_of(part, replace(value, length=None), in_state)}>"
    if value.stars:
        raise Unreadable(f"{value.name}: it is a pointer")
    if value.base == "sage_none":
        return "undefined"
    if value.base in SCALARS:
        return "EntityID" if value.base == "sage_id" else SCALARS[value.base][1]
    if value.base in part.api.enums:
        return " | ".join(f"'{word}'" for word in enum_words(part.api.enums[value.base]).values())
    return SHARED_TYPES.get(value.base) or interface(part, value.base, in_state)


# ---- Calls ----


def argument(part: Part, value: Variable, is_last: bool, is_first: bool) -> tuple[str, str]:
    """Its declaration, and the expression that passes it."""
    name = camel_case(value.name)
    given = f"{name}, '{name}'"
    if is_text(value):
        optional = is_last and not is_first
        return f"{name}{'?' * optional}: string", f"call.text({given}{', true' * optional})"
    if value.base == "sage_entity" and not value.stars:
        return f"{name}: GameEntity | Entity", f"call.entity({given})"
    if value.base in part.api.structs and value.stars <= value.constant:
        kind = type_of(part, replace(value, stars=0), in_state=False)
        kind = kind if value.base in SHARED_TYPES else f"Patch<{kind}>"
        default = " = {}" * (is_last and value.base in OPTIONAL)
        return f"{name}: {kind}{default}", f"call.struct('{value.base}', {given})"
    declared = f"{name}: {type_of(part, value, in_state=False)}"
    if value.base in part.api.enums:
        return declared, f"call.word(bindings.{value.base.upper()}, {given})"
    return declared, f"call.scalar('{SCALARS[value.base][0]}', {given})"


def method(part: Part, function: str, name: str, subject: str) -> str:
    """`subject` is the entity or the host that the call is on."""
    result = resolve(part.api, part.api.functions[function].result)
    rest = [resolve(part.api, item) for item in part.api.functions[function].parameters[1:]]
    is_list = result.base == "size_t" and len(rest) > 1 and rest[-1].name == "capacity"
    outputs = rest[-2:] if is_list else [item for item in rest[-1:] if item.stars == 1 and not item.constant]
    inputs = rest[: len(rest) - len(outputs)]
    given = [argument(part, item, item is inputs[-1], item is inputs[0]) for item in inputs]
    passed = ["call.self()" if subject == "this" else "call.sim()", *(expression for _, expression in given)]

    def invoke(*more: str, first: tuple[str, ...] = ()) -> str:
        return f"call.c.{function}({', '.join([*first, *passed, *more])})"

    out = replace(outputs[0], stars=0) if outputs else result
    if is_list:
        is_id = out.base == "sage_id"
        returns = "GameEntity[]" if is_id else f"{type_of(part, out, in_state=False)}[]"
        body = f"call.list('{'id' if is_id else out.base}', (at, capacity) => {invoke('at', 'capacity')})"
    elif outputs and result.base == "sage_status":
        returns, body = (
            type_of(part, out, in_state=False),
            f"call.result('{out.base}', (at) => call.check({invoke('at')}))",
        )
    elif outputs:
        raise Unreadable(f"{function}: it has an output and no status")
    elif result.base == "sage_status":
        returns, body = "void", f"call.check({invoke()})"
    elif result.base == "sage_entity":
        returns, body = "GameEntity | undefined", f"call.entityResult((at) => {invoke(first=('at',))})"
    elif result.base in part.api.structs:
        returns, body = (
            type_of(part, result, in_state=False),
            f"call.result('{result.base}', (at) => {invoke(first=('at',))})",
        )
    elif result.base in ("bool", "float", "double", "int32_t", "uint32_t") and not result.stars:
        returns = SCALARS[result.base][1]
        body = invoke() + {"bool": " !== 0", "uint32_t": " >>> 0"}.get(result.base, "")
    else:
        raise Unreadable(f"{function}: it returns {result.base}")
    comment = part.comments[function]
    if is_list:
        comment = re.sub(r"[^.]*`capacity`[^.]*\.( So `[^`]*`[^.]*\.)?", "", comment).strip()
    kind = "Entity" if subject == "this" else "Sim"
    return (
        f"\n{doc(comment, '    ')}"
        f"    {name}({', '.join(declared for declared, _ in given)}): {returns} {{\n"
        f"        return Call.on{kind}({subject}, '{name}', {len(given)}, arguments, (call) =>\n"
        f"            {body});\n    }}\n"
    )


def calls_by_subject(part: Part, first: Variable) -> dict[str, list[str]]:
    """The functions whose first parameter has this type, by the word after "sage_"."""
    found: dict[str, list[str]] = {}
    for name in part.functions:
        takes = [(item.base, item.stars) for item in part.api.functions[name].parameters[:1]]
        if takes == [(first.base, first.stars)] and not LEFT_OUT.fullmatch(name):
            found.setdefault(name.split("_")[1], []).append(name)
    return found


def verb(function: str) -> str:
    return function.split("_", 2)[2]


def behavior_class(part: Part, symbol: str, functions: list[str]) -> str:
    fields = dict(members(part, f"{symbol}_state", in_state=True))
    methods = ""
    for function in functions:
        name, result = verb(function), part.api.functions[function].result.base
        # Where a call has a field's name, one that only reads gives way, and any other takes its place.
        if name in fields and result != "sage_status":
            name = f"get_{name}"
        fields.pop(name, None)
        methods += method(part, function, camel_case(name), "this")
    live = {
        name: kind if re.fullmatch(r"[a-z]+|EntityID|'.*", kind) else f"LiveState<{kind}>"
        for name, kind in fields.items()
    }
    return (
        f"{doc(part.comments[f'{symbol}_state'])}"
        f"export class {pascal_case(symbol)}Behavior extends EngineBehavior {{\n"
        f"    /** @internal */\n    static override readonly $symbol: string = '{symbol}';\n"
        + "".join(f"    declare {name}: {kind};\n" for name, kind in live.items())
        + f"{methods}}}\n"
    )


def event_map(part: Part, module: str, more: str = "") -> str:
    payloads = {
        name: resolve(part.api, Variable(name, f"{symbol}_payload"))
        for name, symbol in sorted(part.events.items())
    }
    lines = "".join(
        f"        '{name}': {payload_type(part, payload)};\n" for name, payload in payloads.items()
    )
    return f"declare module '{module}' {{\n    interface EngineEventMap {{\n{lines}    }}\n{more}}}\n"


def payload_type(part: Part, payload: Variable) -> str:
    if payload.base not in part.api.structs or payload.base == "sage_none":
        return type_of(part, payload, in_state=True)
    return (
        "{ "
        + " ".join(f"readonly {name}: {kind};" for name, kind in members(part, payload.base, in_state=True))
        + " }"
    )


# ---- Files ----


def core_file(api: Api) -> str:
    part = read_part(api, "core")
    blocks = [
        *(behavior_class(part, symbol, []) for symbol in part.behaviors),
        event_map(part, "../api/events.js"),
    ]
    return "\n".join(
        [f"{HEADING}import {{ EngineBehavior }} from './behavior.js';\n", *part.interfaces.values(), *blocks]
    )


def engine_file(api: Api) -> str:
    part = read_part(api, "engine")
    on_entities = calls_by_subject(part, Variable("", "sage_entity"))
    blocks = [
        behavior_class(part, symbol, on_entities.pop(symbol.removeprefix("sage_"), []))
        for symbol in part.behaviors
    ]
    methods = "".join(
        method(part, name, camel_case(verb(name)), "this") for name in on_entities.pop("entity")
    )
    if on_entities:
        raise Unreadable(
            f"{next(iter(on_entities.values()))[0]}: no behavior has the name that it starts with"
        )
    blocks.append(
        doc("A `GameEntity` with a node, whose mesh comes from the level's mesh source.")
        + f"export class NodeEntity extends GameEntity {{\n    node = behavior(NodeBehavior);\n{methods}}}\n"
    )
    subjects = calls_by_subject(part, SIM)
    for subject, functions in subjects.items():
        methods = "".join(method(part, name, camel_case(verb(name)), "this.#host") for name in functions)
        blocks.append(
            doc(f"`context.{subject}`. A call that makes no sense throws.")
            + f"export class {pascal_case(subject)} {{\n    readonly #host: Host;\n\n"
            + "    /** @internal */\n    constructor(host: Host) {\n        this.#host = host;\n    }\n"
            + f"{methods}}}\n"
        )
    declared = "".join(f"        readonly {subject}: {pascal_case(subject)};\n" for subject in subjects)
    more = f"    interface EngineContext {{\n{declared}    }}\n"
    blocks.append(event_map(part, "@sage-c/core/internal", more))
    body = "\n".join([*part.interfaces.values(), *blocks])
    types = [
        name
        for name in ("Entity", "EntityID", "Host", "LiveState", "Patch", *SHARED_TYPES.values())
        if re.search(rf"\b{name}\b", body)
    ]
    imports = (
        f"import type {{ {', '.join(types)} }} from '@sage-c/core/internal';\n"
        "import { behavior, Call, EngineBehavior, GameEntity } from '@sage-c/core/internal';\n"
        "import * as bindings from '@sage-c/core/internal';\n"
    )
    lint = "/* eslint-disable prefer-rest-params -- `arguments` tells of one too many */\n"
    return f"{HEADING}{lint}{imports}\n{body}"


def context_file(api: Api) -> str:
    names = {subject: pascal_case(subject) for subject in calls_by_subject(read_part(api, "engine"), SIM)}
    made = ", ".join(f"{subject}: new {name}(host)" for subject, name in names.items())
    return (
        f"{HEADING}import type {{ EngineContext, Host }} from '@sage-c/core/internal';\n"
        f"import {{ {', '.join(names.values())} }} from './behaviors.js';\n\n"
        f"export const engineContext = (host: Host): EngineContext => ({{ {made} }});\n"
    )


def files(api: Api) -> dict[Path, str]:
    return {
        ROOT / "web/core/src/script/behaviors.ts": core_file(api),
        ROOT / "web/runtime/src/script/behaviors.ts": engine_file(api),
        ROOT / "web/runtime/src/script/context.ts": context_file(api),
    }
