"""The first level: climb for the crystals, weigh down the plate, and slip past the drone."""

from . import props, scene
from .masonry import Mason
from .palette import srgb


def build() -> None:
    mason = Mason(seed=1)
    mason.island((0, 0, 0), 18, 20)
    mason.island((0, 0, -14), 6, 8)

    mason.wall((-8.3, 0, 9.65), (8.3, 0, 9.65), 0.9)
    for side in (-1, 1):
        mason.wall((side * 8.65, 0, -9), (side * 8.65, 0, 10), 0.9)
        mason.wall((side * 2, 0, -9.5), (side * 5.8, 0, -9.5), 5.2, thickness=1)
        mason.wall((side * 5.8, 0, -9.5), (side * 9, 0, -9.5), 3.4, thickness=1)
        mason.wall((side * 2.7, 0, -18), (side * 2.7, 0, -10), 0.9, thickness=0.6)
        mason.column((side * 2.5, 0, -8.9), 4.2)
        mason.banner((side * 4.5, 4.7, -8.92), 2.4)
        mason.brazier((side * 3.9, 0, -7.8))
        for z in (-6, -1.5, 3):
            mason.column((side * 8.5, 0, z), 3.4)
        for z in (-3.75, 0.75):
            mason.arch((side * 8.5, 0, z), 4.5, 3.4, turn=90)
        for x, z in ((7.4, -8.3), (5.6, -8.6), (7.7, 8.6), (7.9, 4.4)):
            mason.bush((side * x, 0, z))
    mason.arch((0, 0, -8.9), 5, 4.2, depth=1.1)
    for x, z, height in ((5, 2.6, 0.75), (6, -0.4, 1.5), (5, -3.4, 2.25)):
        mason.pedestal((x, 0, z), height)
    for top, width in (((-13, 0, -14), 7), ((14, 2, -17), 7), ((-17, -2, 1), 6), ((18, -3, -2), 6)):
        mason.islet(top, width)
    for top, width in (((-27, 7, -38), 9), ((8, 12, -48), 8), ((36, 5, -36), 10), ((-6, 1, 30), 9)):
        mason.islet(top, width)

    props.start((0, 0, 6))
    for at in ((0, 1, 2), (5, 3.25, -3.4), (-6.8, 1, -5), (0, 1, -12.5)):
        props.crystal(at)
    props.crate((-4, 0, 1.5))
    props.plate(mason, (-4, 0, -2.5), [(-4, -5), (0, -5), (0, -9.3)])
    props.door((0, 0, -9.5))
    props.drone((3.5, 1.7, -6.2), (-7, 0, 0))
    props.portal(mason, (0, 0, -16.5), next_level="spire")

    scene.place(mason.shape)
    scene.sun(srgb(0xFFC890), 3.2, elevation=30, bearing=-62)
