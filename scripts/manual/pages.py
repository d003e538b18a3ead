"""Reads the code blocks of the manual's pages."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TUTORIAL = ROOT / "docs/tutorial.md"
TYPESCRIPT_TUTORIAL = ROOT / "docs/tutorial-typescript.md"

FENCE = re.compile(r"^ *(```+|~~~+)([^\n]*)\n(.*?)^ *\1 *$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?://|<!--) ([\w/.-]+\.\w+)(?: -->)?\n")


@dataclass(frozen=True)
class Block:
    page: Path
    line: int  # of the first line of code
    language: str
    text: str

    @property
    def place(self) -> str:
        return f"{self.page.relative_to(ROOT)}:{self.line}"

    @property
    def file_name(self) -> str | None:
        """What a first line such as `// src/guard.c` says."""
        match = FILE_NAME.match(self.text)
        return match[1] if match else None


def read_blocks(page: Path) -> list[Block]:
    text = page.read_text(encoding="utf-8")
    return [
        Block(page, text.count("\n", 0, match.start(3)) + 1, match[2].strip(), textwrap.dedent(match[3]))
        for match in FENCE.finditer(text)
    ]
