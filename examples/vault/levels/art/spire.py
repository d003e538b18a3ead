"""The second level: ride the lift to the terrace, lower the bridge, and cross to the last portal."""

from . import props, scene
from .masonry import Mason
from .palette import srgb

TERRACE = 4


def build() -> None:
    mason = Mason(seed=2)
    mason.island((0, 0, 5), 10, 10)
    mason.island((0, TERRACE, -9), 14, 12)
    mason.island((0, TERRACE, -24.2), 8, 8)

    mason.wall((-4.3, 0, 9.65), (4.3, 0, 9.65), 0.9)
    for side in (-1, 1):
        mason.wall((side * 4.65, 0, 0), (side * 4.65, 0, 10), 0.9)
        mason.brazier((side * 2.1, 0, 0.6), lit=side < 0)
        mason.bush((side * 3.6, 0, 1))
        mason.wall((side * 6.65, TERRACE, -15), (side * 6.65, TERRACE, -3), 0.9)
        for z in (-3.35, -14.65):
            mason.wall((side * 1.9, TERRACE, z), (side * 6.3, TERRACE, z), 0.9)
        mason.column((side * 2.2, TERRACE, -14.4), 4.2)
        mason.brazier((side * 3.7, TERRACE, -13.5))
        mason.bush((side * 5.6, TERRACE, -13.6))
        mason.brazier((side * 2.6, TERRACE, -21), lit=False)
        mason.column((side * 3.3, TERRACE, -26.7), 4.5)

    mason.arch((0, TERRACE, -14.4), 4.4, 4.2)
    mason.arch((0, TERRACE, -26.7), 6.6, 4.5)
    mason.pedestal((3, 0, 5), 0.75)
    for top, width in (((-12, 1, -1), 6), ((13, 3, -19), 7), ((-13, 6, -25), 8), ((14, -2, 4), 6)):
        mason.islet(top, width)
    for top, width in (((-30, 2, -44), 10), ((22, 12, -50), 9), ((0, 0, 32), 9)):
        mason.islet(top, width)

    props.start((0, 0, 6))
    for at in ((3, 1.75, 5), (-4.8, TERRACE + 1, -10), (0, TERRACE + 1, -22)):
        props.crystal(at)
    props.lift((0, 0, -1.5), TERRACE)
    props.crate((4, TERRACE, -6.5))
    props.plate(mason, (4, TERRACE, -10), [(0, -10), (0, -14.8)])
    props.bridge((0, TERRACE - 0.12, -15.15), 5)
    props.drone((-3.5, TERRACE + 1.7, -12), (0, 0, 6))
    props.portal(mason, (0, TERRACE, -26.7), next_level="")

    scene.place(mason.shape)
    scene.sun(srgb(0xB8D4FF), 2.0, elevation=38, bearing=48)
