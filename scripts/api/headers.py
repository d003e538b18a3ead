"""usage: headers.py FOLDER

Writes a reference page for each public C header into FOLDER, with an index. Fails, naming the place, if a
declaration has no comment, or can fail and does not say how.

A comment covers the declaration below it. One that starts with "These" or "Each" covers the whole run of
lines, and so does any comment on constants. Data and type aliases go with the declaration above them.
"""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).resolve().parents[2]
PARTS = ["core", "engine", "platform/host", "platform/desktop", "net"]
PRIVATE_INSTALLED = ("preprocessor.h", "inline.h", "node_inline.h")
PRIVATE_SECTION = "// ---- Private: what the macros are made of ----"
SCAFFOLD = re.compile(
    r"#(if|else|endif|include|define SAGE_\w+_(H|DECLS)\b|define SAGE_(API|PRINTF)\b|define sage_)"
    r"|SAGE_(BEGIN|END)_DECLS|struct \w+;|// (clang-format|NOLINT)"
)
NAME = re.compile(r"#define (\w+)|(?:typedef )?(?:struct|enum) (\w+) |[^(,;]*?(\w+)[(,;]")


@dataclass
class Entry:
    """A comment, with the declarations that it covers, if any."""

    comment: list[str]
    line: int
    declarations: list[str] = field(default_factory=list)


def read_declaration(lines: list[str], start: int) -> tuple[str, int]:
    """The declaration that starts at this line, without a function's body, and the line after it."""
    end = start
    if lines[start].startswith("#"):
        while lines[end].endswith("\\"):
            end += 1
        call = re.match(r"(#define \w+\(.*?\)).*?( // .*)?$", lines[start])
        return call[1] + (call[2] or "") if call else "\n".join(lines[start : end + 1]), end + 1
    if lines[start].startswith("static inline"):
        return "\n".join(lines[start : lines.index("{", start)]) + ";", lines.index("}", start) + 1
    if lines[start].endswith("{"):
        while not lines[end].startswith("}"):
            end += 1
    while ";" not in lines[end]:
        end += 1
    return "\n".join(lines[start : end + 1]), end + 1


def covers(entry: Entry, declaration: str) -> bool:
    if not entry.declarations or " ".join(entry.comment).startswith(("These ", "Each ")):
        return True
    if declaration.startswith("#define"):
        return entry.declarations[-1].startswith("#define")
    return bool(re.match(r"SAGE_API extern |typedef \w+ \w+_(payload|mutable)\b", declaration))


def read_entries(lines: list[str]) -> list[Entry]:
    entries: list[Entry] = []
    open_entry: Entry | None = None
    at = 0
    while at < len(lines) and lines[at] != PRIVATE_SECTION:
        line, after = lines[at], at + 1
        if not line:
            open_entry = None
        elif SCAFFOLD.match(line):
            pass
        elif line.startswith("//"):
            if not open_entry or open_entry.declarations:
                entries.append(open_entry := Entry([], after))
            open_entry.comment.append(line[3:])
        else:
            declaration, after = read_declaration(lines, at)
            if not open_entry or not covers(open_entry, declaration):
                entries.append(open_entry := Entry([], at + 1))
            open_entry.declarations.append(declaration)
        at = after
    return entries


def name_of(declaration: str) -> str:
    found = NAME.match(declaration)
    return next(name for name in found.groups() if name) if found else declaration


def complaint(entry: Entry) -> str | None:
    if entry.declarations and not entry.comment:
        return f"{name_of(entry.declarations[0])} has no comment"
    for declaration in entry.declarations:
        can_fail = re.match(r"SAGE_API (sage_status|[^;]*sage_error \*error\))", declaration)
        if can_fail and not re.search(r"\b[Ff]ail", " ".join(entry.comment)):
            return f"{name_of(declaration)} does not say how it fails"
    return None


def escape(text: str) -> str:
    """Keeps `code`, and makes the rest plain text."""
    return re.sub(r"(`[^`]*`)|[*<[\]]|\b_", lambda found: found[1] or "\\" + found[0], text)


def prose(comment: list[str]) -> str:
    """A comment as Markdown. Indented lines are code."""
    blocks = re.findall(r"(?:^ .*\n(?:\n(?= ))?)+|(?:^\S.*\n)+", "\n".join(comment) + "\n", re.MULTILINE)
    return "\n".join(f"```\n{dedent(block)}```\n" if block[0] == " " else escape(block) for block in blocks)


def render(entry: Entry) -> str:
    if not entry.declarations:
        section = re.fullmatch(r"---- (.*) ----", entry.comment[0])
        if not section:
            return prose(entry.comment)
        return f"## {section[1]}\n" + ("\n" + prose(entry.comment[1:]) if entry.comment[1:] else "")
    names = [name_of(item) for item in entry.declarations if not re.search(r"_(payload|mutable)\b[,;]", item)]
    title = ", ".join(f"`{name}`" for name in names or [name_of(entry.declarations[0])])
    code = "\n".join(entry.declarations)
    return f"### {title}\n\n```c\n{code}\n```\n\n{prose(entry.comment)}"


def main(folder: Path) -> int:
    index = [
        "# API reference\n",
        "`make reference` writes these pages from the comments in the source.",
        "[base.h](base.md) has the rules that every call follows, and",
        "[Compatibility](../compatibility.md) says what later versions keep.\n",
        "| Page | Part | Holds |\n|---|---|---|",
    ]
    complaints: list[str] = []
    for part in PARTS:
        for path in sorted((ROOT / part / "include/sage").glob("*.h")):
            if path.name in PRIVATE_INSTALLED:
                continue
            entries = read_entries(path.read_text().splitlines())
            place = path.relative_to(ROOT)
            complaints += [f"{place}:{entry.line}: {text}" for entry in entries if (text := complaint(entry))]
            page = [f"# `<sage/{path.name}>`\n", *map(render, entries)]
            (folder / f"{path.stem}.md").write_text("\n".join(page))
            summary = re.split(r"\. |\.$", prose(entries[0].comment).replace("\n", " "))[0]
            index.append(f"| [{path.name}]({path.stem}.md) | `sage::{Path(part).name}` | {summary} |")
    index.append("| [core](core-ts.md) | `@sage-c/core` | Classes and simulations in TypeScript |")
    index.append("| [runtime](runtime.md) | `@sage-c/runtime` | A game in a browser or under Node |")
    index.append("| [server](server.md) | `@sage-c/runtime/server` | A match server under Node |")
    index.append("| [vue](vue.md) | `@sage-c/vue` | Components and composables |\n")
    (folder / "README.md").write_text("\n".join(index))
    for text in complaints:
        print(text, file=sys.stderr)
    return 1 if complaints else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
