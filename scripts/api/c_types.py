"""The functions, structs and enums in the declarations that headers.py reads, with their types."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from headers import read_entries

VARIABLE = re.compile(r"(?P<base>[\w ]*?\w)(?P<stars>[ *]+)(?P<name>\w+)(?:\[(?P<length>[^][]+)\])?")
FUNCTION = re.compile(r"(?:SAGE_API |SG_SHARED )?([^(]+)\((.*?)\)(?: SAGE_PRINTF\(\d+\))?;")
BODY = re.compile(r"(?:typedef )?(struct|enum) (\w+) \{(.*)\} ?\w*;")
# Macros, inline functions, data, opaque structs, function types and loose constants: none needs a type.
SKIPPED = re.compile(r"#|static |(\w+ )?extern |typedef struct (\w+) \2;|typedef [^{]*\(|enum \{")

# For each C type on wasm32: its sage_kind, its TypeScript as a member, and its WebAssembly.
SCALARS = {
    "bool": ("bool", "boolean", "i32"),
    "char": ("i8", "number", "i32"),
    "int": ("i32", "number", "i32"),
    "unsigned": ("u32", "number", "i32"),
    "size_t": ("u32", "number", "i32"),
    "va_list": ("u32", "Pointer", "i32"),
    "float": ("f32", "number", "f32"),
    "double": ("f64", "number", "f64"),
    "int64_t": ("i64", "bigint", "i64"),
    "uint64_t": ("u64", "bigint", "i64"),
    **{f"int{bits}_t": (f"i{bits}", "number", "i32") for bits in (8, 16, 32)},
    **{f"uint{bits}_t": (f"u{bits}", "number", "i32") for bits in (8, 16, 32)},
    "sage_id": ("id", "number", "i64"),
    "sage_status": ("u32", "number", "i32"),
}


class Unreadable(Exception):
    """A declaration in a form that cannot be bound."""


@dataclass(frozen=True)
class Variable:
    """A member, a parameter or a result."""

    name: str
    base: str  # the type without its stars and qualifiers
    stars: int = 0
    length: str | None = None  # of an array, as written
    constant: bool = False  # whether the base is


@dataclass
class Function:
    result: Variable
    parameters: list[Variable]


@dataclass
class Api:
    functions: dict[str, Function] = field(default_factory=dict)
    structs: dict[str, list[Variable]] = field(default_factory=dict)
    enums: dict[str, list[str]] = field(default_factory=dict)  # enumerators, each with its "= value", if any
    aliases: dict[str, Variable] = field(default_factory=dict)
    data: set[str] = field(default_factory=set)


def split(text: str, separator: str) -> list[str]:
    """Splits outside parentheses."""
    parts, depth = [""], 0
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        if letter == separator and not depth:
            parts.append("")
        else:
            parts[-1] += letter
    return [part.strip() for part in parts if part.strip()]


def read_variable(text: str) -> Variable:
    if callback := re.fullmatch(r"[^(]+\(\*(\w+)\)\(.*\)", text):
        return Variable(callback[1], "void", 1)
    found = VARIABLE.fullmatch(re.sub(r"\b(const|struct) ", "", text))
    if not found:
        raise Unreadable(f'"{text}" is not a type and a name')
    stars = found["stars"].count("*")
    return Variable(found["name"], found["base"], stars, found["length"], text.startswith("const "))


def read_variables(text: str) -> list[Variable]:
    """Such as `float x, *y, z[3]`."""
    first, *others = split(text, ",")
    variable = read_variable(first)
    base = "const " * variable.constant + variable.base
    return [variable, *(read_variable(f"{base} {other}") for other in others)]


def read_parameter(text: str) -> Variable:
    if text == "...":
        return Variable("rest", "void", 1)
    variable = read_variable(text)
    return Variable(variable.name, variable.base, variable.stars + 1) if variable.length else variable


def add_declaration(api: Api, text: str) -> None:
    if data := re.fullmatch(r"SAGE_API extern const \w+ ([\w, ]+);", text):
        api.data.update(split(data[1], ","))
    if SKIPPED.match(text):
        return
    if body := BODY.fullmatch(text):
        if body[1] == "enum":
            api.enums[body[2]] = split(body[3], ",")
        else:
            api.structs[body[2]] = [item for line in split(body[3], ";") for item in read_variables(line)]
    elif text.startswith("typedef "):
        api.aliases |= {item.name: item for item in read_variables(text.removeprefix("typedef ")[:-1])}
    elif function := FUNCTION.fullmatch(text):
        result = read_variable(function[1])
        parameters = [read_parameter(item) for item in split(function[2], ",") if item != "void"]
        api.functions[result.name] = Function(result, parameters)
    else:
        raise Unreadable("this is no function, struct, enum or alias")


def read_api(paths: list[Path]) -> Api:
    api = Api()
    for path in paths:
        for entry in read_entries(path.read_text(encoding="utf-8").splitlines()):
            for declaration in entry.declarations:
                try:
                    add_declaration(api, " ".join(re.sub(r"//.*", "", declaration).split()))
                except Unreadable as cause:
                    raise Unreadable(f"{path}:{entry.line}: {cause}") from None
    return api


def camel_case(name: str) -> str:
    return re.sub(r"_(.)", lambda found: found[1].upper(), name)


def resolve(api: Api, variable: Variable) -> Variable:
    """The same with no alias."""
    while variable.base not in SCALARS and (alias := api.aliases.get(variable.base)):
        stars, length = variable.stars + alias.stars, variable.length or alias.length
        variable = replace(variable, base=alias.base, stars=stars, length=length)
    if variable.stars or any(variable.base in known for known in (SCALARS, api.structs, api.enums, ["void"])):
        return variable
    raise Unreadable(f"{variable.name} has the type {variable.base}, which no bound header defines")


def enum_words(enumerators: list[str]) -> dict[str, str]:
    """From each enumerator to its word: what follows the start that all share, in lower case."""
    names = [item.split()[0] for item in enumerators if not item.endswith("_COUNT")]
    shared = os.path.commonprefix(names).rfind("_") + 1
    # SAGE_OK alone lacks it.
    return {name: name.replace("SAGE_ERROR_", "SAGE_")[shared:].lower() for name in names}


def is_text(member: Variable) -> bool:
    return member.base == "char" and member.stars == 1 and member.constant


def is_string(member: Variable) -> bool:
    return member.base == "char" and not member.stars and member.length is not None
