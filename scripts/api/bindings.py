"""usage: bindings.py types | build FOLDER SUPPORT | check

Binds the C headers to @sage-c/core and @sage-c/runtime.

  types  writes the TypeScript types of every function, struct and enum, and what behaviors.py makes
  build  writes what a game's WebAssembly holds: the exports and layouts that the packages' source names
  check  fails if those types are stale, or if Emscripten disagrees with a signature or a layout
"""

import json
import re
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

import behaviors
from c_types import (
    SCALARS,
    Api,
    Function,
    Unreadable,
    Variable,
    camel_case,
    enum_words,
    is_string,
    is_text,
    read_api,
    resolve,
)
from headers import PRIVATE_INSTALLED, ROOT

WEB = ROOT / "platform/web"
RUNTIME = ROOT / "web/runtime/src"
CORE = ROOT / "web/core/src"
TYPES = CORE / "native/bindings.ts"
# With these go the public headers, and the internal ones that these include.
PRIVATE_HEADERS = [*sorted(WEB.glob("src/*.h")), ROOT / "engine/src/physics/loading.h"]
IMPORT_PREFIX = "sg_js_"


def find_headers() -> list[Path]:
    public = [path for part in ("core", "engine") for path in sorted(ROOT.glob(f"{part}/include/sage/*.h"))]
    included = "".join(path.read_text(encoding="utf-8") for path in PRIVATE_HEADERS)
    names = sorted(set(re.findall(r"<(sage/internal/\w+\.h)>", included)))
    internal = [path for name in names for path in ROOT.glob(f"*/internal/{name}")]
    return [path for path in public if path.name not in PRIVATE_INSTALLED] + internal + PRIVATE_HEADERS


# ---- The calling convention ----


def passed(api: Api, variable: Variable) -> Variable:
    """How a value crosses a call: a struct of one scalar as that scalar, and any other by its address."""
    value = resolve(api, variable)
    if value.stars or value.base not in api.structs:
        return value
    first, *others = api.structs[value.base]
    if others or first.length:
        return replace(value, stars=1)
    return passed(api, replace(first, name=value.name))


def lower(api: Api, function: Function) -> Function:
    """The function as WebAssembly has it, where a struct is returned through a first parameter."""
    result = passed(api, function.result)
    parameters = [passed(api, item) for item in function.parameters]
    if result.stars and result.base in api.structs and not resolve(api, function.result).stars:
        return Function(Variable("", "void"), [replace(result, name="returned"), *parameters])
    return Function(result, parameters)


def wasm_type(value: Variable) -> str:
    if value.stars:
        return "i32"
    return "" if value.base == "void" else SCALARS.get(value.base, SCALARS["int"])[2]


# ---- TypeScript ----


def value_type(value: Variable, to_c: bool) -> str:
    if value.stars:
        return "Pointer"
    if value.base == "bool":
        return "boolean" if to_c else "Flag"
    return {"": "void", "i64": "bigint"}.get(wasm_type(value), "number")


def signature(api: Api, name: str) -> str:
    function, to_c = lower(api, api.functions[name]), not name.startswith(IMPORT_PREFIX)
    # Unlike other reserved words, these two are names in C.
    names = [re.sub(r"^(arguments|function)$", r"\1_", camel_case(item.name)) for item in function.parameters]
    types = [value_type(item, to_c) for item in function.parameters]
    parameters = ", ".join(map("{}: {}".format, names, types))
    # As a property, because TypeScript lets a method's parameters differ.
    return f"    {name}: ({parameters}) => {value_type(function.result, not to_c)};"


def member_type(api: Api, member: Variable) -> str:
    if is_string(member):
        return "string"
    if member.stars:
        item = "string | null" if is_text(member) else "Pointer"
    elif member.base in SCALARS:
        item = SCALARS[member.base][1]
    else:
        item = f"{'Records' if member.base in api.structs else 'Enums'}['{member.base}']"
    return f"ReadonlyArray<{item}>" if member.length else item


def typescript(api: Api) -> str:
    lines = [
        "// Generated from the C headers by `make bindings`. A struct argument is a pointer to a copy,",
        "// a struct result goes through a first pointer argument, and a 64-bit integer is a bigint.\n",
        "/** An address in the game's memory. */\nexport type Pointer = number;",
        "/** A C bool as it comes from C. */\ntype Flag = number;\n",
        "/** What TypeScript can call. A game exports those that the runtime's source names. */",
        "export interface Functions {",
        "    malloc: (size: number) => Pointer;",
        "    free: (block: Pointer) => void;",
        *(signature(api, name) for name in api.functions if not name.startswith(IMPORT_PREFIX)),
        "}\n\n/** What C calls. None may throw, since that would unwind through C. */",
        "export interface Imports {",
        *(signature(api, name) for name in api.functions if name.startswith(IMPORT_PREFIX)),
        "}\n\n/** A game has the layout of each struct that the runtime's source names in quotes. */",
        "export interface Records {",
    ]
    for name, members in api.structs.items():
        lines.append(f"    {name}: {{")
        lines += [
            f"        {camel_case(item.name)}: {member_type(api, resolve(api, item))};" for item in members
        ]
        lines.append("    };")
    words = {name: [f"'{word}'" for word in enum_words(items).values()] for name, items in api.enums.items()}
    lines += [
        "}\n\nexport interface Enums {",
        *(f"    {name}: {' | '.join(words[name])};" for name in words),
        "}",
    ]
    lines.append("\n// The words of each enum that counts from zero, by value.")
    for name, items in api.enums.items():
        if "=" not in "".join([items[0].removesuffix("= 0"), *items[1:]]):
            lines.append(f"export const {name.upper()} = [{', '.join(words[name])}] as const;")
    return "\n".join(lines) + "\n"


# ---- C ----


@dataclass
class Layouts:
    """What sg_web_record_names and sg_web_record_numbers give: see platform/web/src/web.h."""

    names: dict[str, dict[str, str] | list[str]] = field(default_factory=dict)
    numbers: list[str] = field(default_factory=list)


def add_layout(api: Api, name: str, layouts: Layouts) -> None:
    """Adds a struct or an enum, after those that it holds."""
    if name in layouts.names:
        return
    if name in api.enums:
        words = enum_words(api.enums[name])
        layouts.names[name] = list(words.values())
        layouts.numbers += words
        return
    types: dict[str, str] = {}
    numbers: list[str] = []
    for member in (resolve(api, item) for item in api.structs[name]):
        if is_string(member):
            kind = "string"
        elif member.stars:
            kind = "text" if is_text(member) else "u32"
        elif member.base in SCALARS:
            kind = SCALARS[member.base][0]
        else:
            add_layout(api, kind := member.base, layouts)
        types[camel_case(member.name)] = kind
        star, count = ("*", member.length) if member.length and kind != "string" else ("", "0")
        numbers.append(f"offsetof({name}, {member.name}), sizeof {star}(({name} *)0)->{member.name}, {count}")
    layouts.names[name] = types
    layouts.numbers += [*numbers, f"sizeof({name})"]


def records(api: Api, names: list[str], getter: str = "sg_web_record") -> str:
    layouts = Layouts()
    for name in names:
        add_layout(api, name, layouts)
    lines = [
        "// Generated by scripts/api/bindings.py.",
        *(f'#include "{path}"' for path in find_headers()),
        "static const int32_t numbers[] = {",
        *(f"    {item}," for item in layouts.numbers),
        "};",
        f"const int32_t *{getter}_numbers(void) {{ return numbers; }}",
        f"const char *{getter}_names(void)",
        f"{{ return {json.dumps(json.dumps(layouts.names, separators=(',', ':')))}; }}\n",
    ]
    return "\n".join(lines)


# ---- Commands ----


def read_code(path: Path) -> str:
    return re.sub(r"(?m)^\s*(//|/?\*).*", "", path.read_text(encoding="utf-8"))


def write_if_changed(path: Path, text: str) -> None:
    """So that an edit to the runtime links no game again, unless it names something new."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


def build(api: Api, folder: Path, support: Path) -> None:
    paths = [
        path for path in [*CORE.rglob("*.ts"), *RUNTIME.rglob("*.ts"), *WEB.glob("*.mjs")] if path != TYPES
    ]
    code = {path: read_code(path) for path in paths}
    exportable = {name for name in api.functions if not name.startswith(IMPORT_PREFIX)} | {"malloc", "free"}

    def quoted(files: set[Path]) -> set[str]:
        return {word for path in files for word in re.findall(r"'(\w+)'", code[path])}

    def named(files: set[Path]) -> set[str]:
        words = {word for path in files for word in re.findall(r"\w+", code[path])}
        return words & exportable | quoted(files) & api.data

    def write_module(prefix: str, exports: set[str], files: set[Path]) -> None:
        write_if_changed(folder / f"{prefix}exports.txt", "".join(f"{name}\n" for name in sorted(exports)))
        structs = [name for name in api.structs if name in quoted(files)]
        write_if_changed(folder / f"{prefix}records.c", records(api, structs))

    core = {path for path in code if CORE in path.parents}
    write_module("core-", named(core), core)
    standalone = set(CORE.glob("standalone/*.ts"))
    server = set(RUNTIME.glob("server/*.ts"))
    optional = {
        "debug": {RUNTIME / "engine/debug.ts"},
        "reload": set(RUNTIME.glob("dev/*.ts")),
        "server": server,
    }
    always = named(set(code).difference(standalone, *optional.values()))
    page = set(code) - standalone - server
    write_module("", always, page)
    # A page links neither the server's calls nor these layouts.
    served = [name for name in api.structs if name in quoted(server) - quoted(page)]
    write_if_changed(folder / "server-records.c", records(api, served, "sg_web_server_record"))
    for group, files in optional.items():
        options = "".join(f"-Wl,--export={name}\n" for name in sorted(named(files) - always))
        write_if_changed(support / f"{group}-options.txt", options)


def generated(api: Api) -> dict[Path, str]:
    return {TYPES: typescript(api), **behaviors.files(api)}


def check(api: Api) -> list[str]:
    """What is wrong, if anything."""
    source = f"{records(api, list(api.structs))}void *functions[] = {{{', '.join(api.functions)}}};\n"
    folders = [f"-I{folder}" for kind in ("include", "internal") for folder in ROOT.glob(f"*/{kind}")]
    command = ["emcc", "-xc", "-", "-std=c17", "-Werror", "-S", "-o", "-", *folders]
    assembly = subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout
    compiled = dict(re.findall(r"\.functype\s+(\w+) (.*)", assembly))
    stale = [path for path, text in generated(api).items() if path.read_text(encoding="utf-8") != text]
    complaints = [f"{path.relative_to(ROOT)} is out of date. Run: make bindings" for path in stale]
    for name, declared in api.functions.items():
        function = lower(api, declared)
        ours = f"({', '.join(map(wasm_type, function.parameters))}) -> ({wasm_type(function.result)})"
        if ours != compiled.get(name):
            complaints.append(f"{name} is bound as {ours}, and compiled as {compiled.get(name)}")
    return complaints


def main(arguments: list[str]) -> str | None:
    api = read_api(find_headers())
    match arguments:
        case ["types"]:
            for path, text in generated(api).items():
                write_if_changed(path, text)
        case ["build", folder, support]:
            build(api, Path(folder), Path(support))
        case ["check"]:
            return "\n".join(check(api)) or None
        case _:
            return __doc__
    return None


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except Unreadable as cause:
        sys.exit(f"cannot bind {cause}")
