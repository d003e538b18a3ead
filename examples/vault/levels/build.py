"""Builds Vault's levels and its hero in Blender, and exports them to assets/. Run by `make levels`."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

from art import courtyard, hero, scene, spire

ASSETS = Path(__file__).parent.parent / "assets"

for name, build in (("courtyard", courtyard.build), ("spire", spire.build), ("hero", hero.build)):
    scene.clear()
    build()
    scene.export(ASSETS / f"{name}.glb")
