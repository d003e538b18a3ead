"""Warm stone against a cold dusk. Whatever glows has a meaning: teal is a goal, and red is a danger."""

from dataclasses import dataclass

Color = tuple[float, float, float]


def srgb(code: int) -> Color:
    """The linear color of a 0xRRGGBB code."""
    red, green, blue = ((code >> shift & 255) / 255 for shift in (16, 8, 0))
    return (red**2.2, green**2.2, blue**2.2)


@dataclass(frozen=True)
class Finish:
    """A material. Its base color comes from the vertices, so one finish serves many paints."""

    name: str
    roughness: float
    metallic: float = 0.0
    glow: Color = (0.0, 0.0, 0.0)
    strength: float = 0.0


@dataclass(frozen=True)
class Paint:
    finish: Finish
    color: Color

    def shade(self, by: float) -> "Paint":
        red, green, blue = (min(1.0, channel * by) for channel in self.color)
        return Paint(self.finish, (red, green, blue))


def glowing(name: str, code: int, strength: float) -> Paint:
    return Paint(Finish(name, 0.25, glow=srgb(code), strength=strength), srgb(code)).shade(0.4)


MATTE = Finish("Matte", 0.85)
GLOSS = Finish("Gloss", 0.4)
METAL = Finish("Metal", 0.4, metallic=0.3)

SAND = Paint(MATTE, srgb(0xD9B38C))
IVORY = Paint(MATTE, srgb(0xEEDDC0))
CLAY = Paint(MATTE, srgb(0xC0795A))
PAVING = Paint(MATTE, srgb(0xA8A2B0))
SLATE = Paint(MATTE, srgb(0x55597F))
ROCK = Paint(MATTE, srgb(0x5E4C6E))
INK = Paint(MATTE, srgb(0x23233A))
WOOD = Paint(MATTE, srgb(0xB5763F))
LEAF = Paint(MATTE, srgb(0x3F8F7A))
BLOSSOM = Paint(MATTE, srgb(0xF08A94))
CORAL = Paint(MATTE, srgb(0xE8503F))
SAFFRON = Paint(MATTE, srgb(0xFFC247))
ENAMEL = Paint(GLOSS, srgb(0xF2EEE6))
IRON = Paint(GLOSS, srgb(0x33364F))
GOLD = Paint(METAL, srgb(0xF2B84B))

CRYSTAL = Paint(Finish("Crystal", 0.15, glow=srgb(0x00D0D8), strength=0.7), srgb(0x30C8E0))
GLINT = Finish("Glint", 0.15, glow=srgb(0x50F8F0), strength=1.7)
RUNE = glowing("Rune", 0x30F0E0, 3.0)
FLAME = glowing("Flame", 0xFF9A10, 2.2)
ALARM = glowing("Alarm", 0xFF1420, 5.0)
