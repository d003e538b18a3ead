"""Follows docs/tutorial.md word for word in an empty folder, against an installed SAGE."""

import argparse
import atexit
import functools
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from pages import ROOT, TUTORIAL, Block, read_blocks

HERE = Path(__file__).parent
PICTURES = ROOT / "build/tutorial"
HOT_RELOAD = re.compile(b"sg_reload_|edited files wait|the edit cannot take over|sage:remount")


def add_file(folder: Path, block: Block) -> None:
    if not block.file_name:
        sys.exit(f"{block.place}: a block is commands, an edit, or a file with its name on the first line")
    with (folder / block.file_name).open("x", encoding="utf-8") as file:
        file.write(block.text)


def apply_edit(folder: Path, block: Block) -> None:
    for hunk in re.split(r"^@@ ", block.text, flags=re.MULTILINE)[1:]:
        name, *lines = hunk.splitlines(keepends=True)
        before = "\n" + "".join(line[1:] for line in lines if line[0] != "+")
        after = "\n" + "".join(line[1:] for line in lines if line[0] != "-")
        file = folder / name.strip()
        text = file.read_text(encoding="utf-8")
        if text.count(before) != 1:
            sys.exit(f"{block.place}: {name.strip()} has these lines {text.count(before)} times:{before}")
        file.write_text(text.replace(before, after), encoding="utf-8")


def install_without_registry(web: Path) -> None:
    """Unpacks the engine's tarballs, and links what they and the game declare to this tree's packages."""
    modules = web / "node_modules"
    manifest = json.loads((web / "package.json").read_bytes())
    wanted = list((manifest["dependencies"] | manifest["devDependencies"]).items())
    for name, version in wanted:
        package = modules / name
        package.parent.mkdir(parents=True, exist_ok=True)
        if not version.startswith("file:"):
            package.symlink_to(ROOT / "node_modules" / name)
            continue
        with tarfile.open(web / version.removeprefix("file:")) as archive:
            archive.extractall(modules)
        (modules / "package").rename(package)
        wanted.extend(json.loads((package / "package.json").read_bytes()).get("dependencies", {}).items())
    (modules / ".bin").symlink_to(ROOT / "node_modules/.bin")
    (modules / ".installed").touch()


class Reader:
    """Types the commands, and in place of a person plays what they start."""

    def __init__(self, prefix: Path, folder: Path, quick: bool) -> None:
        self.folder = folder
        self.quick = quick
        self.pictures = 0
        self.dev: subprocess.Popen[str] | None = None
        # A reader's shell is not inside this tree's make.
        self.environment = {
            name: value for name, value in os.environ.items() if not re.match("MAKE|MFLAGS|ARGS$", name)
        }
        self.environment["PATH"] = f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"
        self.environment["XDG_DATA_HOME"] = str(folder / "saves")

    def follow(self, block: Block) -> None:
        if self.dev and (block.language != "diff" or "@@ web/" in block.text):
            self.close_dev()
        if block.language == "sh":
            for command in block.text.splitlines():
                print(f"{block.place}: {command}", flush=True)
                self.enter(command)
        elif block.language == "diff":
            apply_edit(self.folder, block)
            if self.dev:
                self.await_dev(" in all" if "@@ src/" in block.text else "files are in the game")
        else:
            add_file(self.folder, block)

    def enter(self, command: str) -> None:
        words = shlex.split(command)
        if words[0] == "cd":
            self.folder /= words[1]
            if self.quick:
                install_without_registry(self.folder / "web")
        elif command == "make run":
            self.play_desktop(command + ' ARGS="$FLAGS"')
        elif command == "make dev":
            self.open_dev(command)
        elif command == "make web":
            self.play_served(command, "play-page.mjs")
        elif command == "make dev-web" and self.quick:
            self.run(["cmake", "--build", "build/web", "--target", "sg_live_sky-coins"])
        elif command == "make dev-web":
            self.play_served(command, "edit-page.mjs")
        else:
            self.run(["bash", "-c", command])

    def run(self, command: list[str], **variables: str) -> str:
        result = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        if result.returncode or re.search("warning:|CMake Warning", result.stdout):
            sys.exit(f"{result.stdout}\n{shlex.join(command)} warned or failed (exit {result.returncode})")
        return result.stdout

    def next_picture(self, kind: str) -> str:
        self.pictures += 1
        return str(PICTURES / f"{self.pictures}-{kind}.png")

    def play_desktop(self, command: str) -> None:
        if self.quick:
            output = self.run(["bash", "-c", command], FLAGS="--json --headless --frames 30")
        else:
            picture = shlex.quote(self.next_picture("desktop"))
            flags = f"--json --mute --size 640x360 --fps 15 --frames 120 --screenshot {picture}"
            output = self.run([str(HERE / "play-window"), "Sky Coins", command], FLAGS=flags)
        outcome = json.loads(output[output.index("{") :])
        if not outcome["ticks"] or (outcome["coins"] == 0) != self.quick:
            sys.exit(f"{output}\nthe game did not end with the coins that its keys should give")

    def open_dev(self, command: str) -> None:
        """Leaves it running for the edits that follow. Each version that starts lists its entities."""
        self.dev = subprocess.Popen(
            ["timeout", "600", "bash", "-c", command + " ARGS='--headless --console list'"],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        )
        atexit.register(self.close_dev)
        self.await_dev(" in all")

    def await_dev(self, text: str) -> None:
        output = ""
        for line in (self.dev and self.dev.stdout) or ():
            output += line
            if text in line:
                return
            if re.search("error|crashed|cannot", line):
                break
        sys.exit(f'{output}\nmake dev did not say "{text}"')

    def close_dev(self) -> None:
        if self.dev and self.dev.poll() is None:
            os.killpg(self.dev.pid, signal.SIGTERM)
            self.dev.communicate()
        self.dev = None

    def play_page(self, address: str, script: str = "play-page.mjs") -> None:
        print(self.run(["node", str(HERE / script), address, self.next_picture("web")]), end="")

    def play_served(self, command: str, script: str) -> None:
        if self.quick:
            return
        with subprocess.Popen(
            ["bash", "-c", command],
            cwd=self.folder,
            env=self.environment | {"NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        ) as server:
            try:
                addresses = (re.search(r"http://localhost:\d+/", line) for line in server.stdout or ())
                address = next(filter(None, addresses), None)
                if not address:
                    sys.exit(f"{command} printed no address")
                self.play_page(address[0], script)
            finally:
                os.killpg(server.pid, signal.SIGINT)

    def play_shipped(self, elsewhere: Path) -> None:
        """Moves the bundles away and deletes the project, so that they can lean on nothing in it."""
        dist = (self.folder / "dist").rename(elsewhere / "shipped")
        shutil.rmtree(self.folder)
        self.folder = elsewhere
        self.play_desktop('eval "shipped/sky-coins/sky-coins $FLAGS"')
        site = dist / "sky-coins-web"
        for pattern in ("index.html", "game*.wasm", "jolt*.wasm"):
            if not any(site.rglob(pattern)):
                sys.exit(f"the site has no {pattern}")
        for file in dist.rglob("*"):
            if file.is_file() and HOT_RELOAD.search(file.read_bytes()):
                sys.exit(f"{file} holds hot reload")
        if self.quick:
            return
        handler = functools.partial(SimpleHTTPRequestHandler, directory=elsewhere)
        with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            self.play_page(f"http://127.0.0.1:{server.server_port}/shipped/sky-coins-web/")
            server.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where SAGE is installed, with its web parts")
    parser.add_argument("--quick", action="store_true", help="use no registry, window or browser")
    arguments = parser.parse_args()

    install, *steps = read_blocks(TUTORIAL)
    if not install.text.startswith("make install PREFIX="):
        sys.exit(f"{install.place}: the first block should install SAGE, which the caller has done")
    PICTURES.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="sage-tutorial-"))
    print(f"Working in {folder}, which a failure leaves behind")
    reader = Reader(arguments.prefix.resolve(), folder, arguments.quick)
    for block in steps:
        reader.follow(block)
    reader.play_shipped(folder)
    shutil.rmtree(folder)
    if not arguments.quick:
        print(f"The screenshots are in {PICTURES}")


if __name__ == "__main__":
    main()
