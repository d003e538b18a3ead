"""Compiles the manual's C blocks, or writes out its TypeScript and Vue blocks for the type checker.

A page's C is one translation unit: declarations stay at file scope, and loose statements go into one
function, in order. What a page uses without showing is in context/PAGE.h or context/PAGE.ts.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from pages import ROOT, TUTORIAL, TYPESCRIPT_TUTORIAL, Block, read_blocks

CONTEXT = Path(__file__).parent / "context"
OUTPUT = ROOT / "build/samples"

CODE = {"c", "ts", "vue"}
NOT_CODE = {"sh", "make", "cmake", "json", "yaml", "mermaid"}
FILE_SCOPE = re.compile(
    r"(//.*\n)*(#|static |typedef |extern |int main\(|const sage_(app|level_class) "
    r"|SAGE_(STRUCT|ENUM|EVENT|ACTION|BEHAVIOR|SYSTEM|OPERATION|MACHINE|CLASS|GAME|DECLARE_\w+)\()"
)
# Samples show part of a function, so they may leave things unused.
FLAGS = "-std=c17 -fsyntax-only -Wall -Wextra -Wconversion -Werror -Wno-unused -Wno-unused-parameter"


def pages() -> list[Path]:
    """All but the tutorials, whose every block is followed, and the reference, which is the headers."""
    patterns = ("*.md", "docs/*.md", "web/*/README.md", "examples/*/README.md", "templates/*/README.md")
    found = (page for pattern in patterns for page in sorted(ROOT.glob(pattern)))
    return [page for page in found if page not in (TUTORIAL, TYPESCRIPT_TUTORIAL)]


def code_blocks(page: Path, *languages: str) -> list[Block]:
    blocks = read_blocks(page)
    for block in blocks:
        plain = block.language in ("", "text") and not re.search(r"[;{]\s*$", block.text, re.MULTILINE)
        if not plain and block.language not in CODE | NOT_CODE:
            sys.exit(f"{block.place}: mark this block as one of {', '.join(sorted(CODE | NOT_CODE))}")
    return [block for block in blocks if block.language in languages]


def name_of(page: Path) -> str:
    return "-".join(page.relative_to(ROOT).with_suffix("").parts).removeprefix("docs-")


def context_of(page: Path, suffix: str) -> str:
    file = CONTEXT / (name_of(page) + suffix)
    return file.read_text(encoding="utf-8") if file.exists() else ""


def translation_unit(page: Path, blocks: list[Block]) -> str:
    declarations = body = ""
    for block in blocks:
        # A scope inside the last one, so that a block may use earlier variables, or declare them anew.
        body += "{\n"
        line = block.line
        for paragraph in re.split(r"(?<=\n\n)(?=\S)", block.text):
            text = f'#line {line} "{page.relative_to(ROOT)}"\n{paragraph}'
            line += paragraph.count("\n")
            if FILE_SCOPE.match(paragraph):
                declarations += text
            else:
                body += text
    whole_program = "#include" in blocks[0].text and not context_of(page, ".h")
    headers = "" if whole_program else "#include <sage/sage.h>\n#include <stdio.h>\n"
    statements = f"static int samples(void) {{\n{body}{'}' * len(blocks)} return 0; }}\n"
    return headers + context_of(page, ".h") + declarations + statements


def compile_c() -> bool:
    includes = [
        f"-I{folder}" for pattern in ("*/include", "platform/*/include") for folder in ROOT.glob(pattern)
    ]
    command = [os.environ.get("CC", "cc"), *FLAGS.split(), *includes, "-x", "c", "-"]
    count = failures = 0
    for page in pages():
        if blocks := code_blocks(page, "c"):
            count += len(blocks)
            unit = translation_unit(page, blocks).encode()
            failures += subprocess.run(command, input=unit, cwd=ROOT, check=False).returncode != 0
    print(f"{count} C blocks, {failures} pages failed")
    return count > 0 and failures == 0


def write_web() -> None:
    shutil.rmtree(OUTPUT, ignore_errors=True)
    for page in pages():
        for block in code_blocks(page, "ts", "vue"):
            file = OUTPUT / name_of(page) / (block.file_name or f"line-{block.line}.{block.language}")
            file.parent.mkdir(parents=True, exist_ok=True)
            # The padding keeps the page's line numbers, and imports count wherever they stand.
            ending = context_of(page, ".ts") + "export {};\n" if block.language == "ts" else ""
            file.write_text("\n" * (block.line - 1) + block.text + ending, encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=("c", "web"))
    if parser.parse_args().kind == "web":
        write_web()
    elif not compile_c():
        sys.exit(1)
