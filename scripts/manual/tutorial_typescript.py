"""Follows docs/tutorial-typescript.md word for word, in a folder that has only the npm tarball."""

import argparse
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from pages import ROOT, TYPESCRIPT_TUTORIAL, Block, read_blocks
from tutorial import PICTURES, add_file, apply_edit

HOT_RELOAD = re.compile(b"sg_reload_|edited files wait|the edit cannot take over|sage:edits|sage\\.modules")
SERVERS = ("npm run dev", "npm run server")


def pin_versions(game: Path) -> None:
    """Starts from this tree's lock file, so that npm finds every package in its cache."""
    lock = json.loads((ROOT / "package-lock.json").read_bytes())
    lock["packages"] = {
        path: package
        for path, package in lock["packages"].items()
        if path.startswith("node_modules/") and not package.get("link")
    }
    (game / "package-lock.json").write_text(json.dumps(lock), encoding="utf-8")


class Reader:
    """Types the commands, and has typescript-pages.mjs play what they serve."""

    def __init__(self, folder: Path, quick: bool, stack: ExitStack) -> None:
        self.folder = folder
        self.quick = quick
        self.stack = stack
        self.dev: subprocess.Popen[str] | None = None
        self.environment = os.environ | {"NO_COLOR": "1", "npm_config_update_notifier": "false"}
        self.environment |= {"npm_config_audit": "false", "npm_config_prefer_offline": str(quick).lower()}
        script = str(Path(__file__).with_name("typescript-pages.mjs"))
        self.player = self.start(["node", script, str(PICTURES), *(["--quick"] if quick else [])])

    def start(self, command: list[str]) -> "subprocess.Popen[str]":
        process = subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        )
        self.stack.callback(self.stop, process)
        return process

    @staticmethod
    def stop(process: "subprocess.Popen[str]") -> None:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGINT)
            process.wait()

    @staticmethod
    def await_line(process: "subprocess.Popen[str]", pattern: str) -> re.Match[str]:
        for line in process.stdout or ():
            if found := re.search(pattern, line):
                return found
        sys.exit(f"{process.args!r} ended, and did not print {pattern}")

    def play(self, *request: str) -> None:
        print(json.dumps(request), file=self.player.stdin, flush=True)
        print(self.await_line(self.player, "^done: (.*)")[1], flush=True)

    def race(self, server: "subprocess.Popen[str]", address: str) -> None:
        self.play("race", address)
        self.play("compare", *self.await_line(server, r"player1 won at tick (\d+), hash (\w+)").groups())

    def follow(self, block: Block) -> None:
        if block.language == "sh":
            self.close_dev()
            for command in block.text.splitlines():
                print(f"{block.place}: {command}", flush=True)
                self.enter(command)
        elif block.language == "diff":
            apply_edit(self.folder, block)
            self.play("edited", block.text)
        else:
            add_file(self.folder, block)

    def enter(self, command: str) -> None:
        words = shlex.split(command)
        if words[0] == "cd":
            self.folder /= words[1]
            if self.quick:
                pin_versions(self.folder)
        elif command in SERVERS:
            self.serve(command)
        else:
            result = subprocess.run(
                words, cwd=self.folder, env=self.environment, capture_output=True, text=True, check=False
            )
            if result.returncode or re.search(r"warn|\(!\)", result.stdout + result.stderr, re.IGNORECASE):
                sys.exit(f"{result.stdout}{result.stderr}\n{command} warned or failed")

    def serve(self, command: str) -> None:
        if command == "npm run server":
            self.shorten_race("public", "dist")
        server = self.start([*command.split(), "--", "--port", "0"])
        self.address = self.await_line(server, r"http://localhost:\d+/")[0]
        if command == "npm run dev":
            self.dev = server
            self.play("open", self.address, str(self.folder))
        else:
            self.race(server, self.address)
            self.stop(server)

    def shorten_race(self, *folders: str) -> None:
        """Leaves three coins, straight ahead of the second player."""
        for folder in folders:
            file = self.folder / folder / "level.yaml"
            level = file.read_text(encoding="utf-8").split("  - { <<: *coin")[0]
            level = level.replace("position: [0, 1, 0]", "position: [1.5, 1, 0]")
            coins = "".join(f"  - {{ <<: *coin, position: [1.5, 1, {z}] }}\n" for z in (2, -2))
            file.write_text(level + coins, encoding="utf-8")

    def close_dev(self) -> None:
        if not self.dev:
            return
        self.play("mistakes")
        if not self.quick:
            level = (self.folder / "public/level.yaml").read_bytes()
            self.shorten_race("public")
            self.race(self.dev, self.address)
            (self.folder / "public/level.yaml").write_bytes(level)
        self.stop(self.dev)
        self.dev = None

    def check_site(self) -> None:
        files = [file for file in (self.folder / "dist").rglob("*") if file.is_file()]
        if sum(file.suffix == ".wasm" for file in files) != 2:
            sys.exit("the site should hold the engine and Jolt, and no other WebAssembly")
        for file in files:
            if HOT_RELOAD.search(file.read_bytes()):
                sys.exit(f"{file} holds hot reload")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tarball", type=Path, help="of @sage-c/create")
    parser.add_argument("folder", type=Path, help="a new one to work in")
    parser.add_argument("--quick", action="store_true", help="use cached packages, small pages and one match")
    arguments = parser.parse_args()

    PICTURES.mkdir(parents=True, exist_ok=True)
    arguments.folder.mkdir()
    shutil.copy(arguments.tarball, arguments.folder / "sage-c-create.tgz")
    with ExitStack() as stack:
        reader = Reader(arguments.folder.resolve(), arguments.quick, stack)
        for block in read_blocks(TYPESCRIPT_TUTORIAL):
            reader.follow(block)
        reader.check_site()


if __name__ == "__main__":
    main()
