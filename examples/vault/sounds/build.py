"""Synthesizes Vault's sounds into assets/sounds/. Run by `make sounds`; needs only Python."""

import math
import random
import struct
import wave
from collections.abc import Callable, Sequence
from pathlib import Path

RATE = 16000
FOLDER = Path(__file__).parent.parent / "assets" / "sounds"

Samples = list[float]


def pitch(note: float) -> float:
    """The frequency of a MIDI note."""
    return 440 * math.pow(2, (note - 69) / 12)


def tone(seconds: float, start: float, end: float, harmonics: Sequence[float] = (1,)) -> Samples:
    """Glides from one frequency to another."""
    count, phase, samples = round(seconds * RATE), 0.0, []
    for i in range(count):
        samples.append(sum(level * math.sin(phase * (n + 1)) for n, level in enumerate(harmonics)))
        phase += math.tau * (start + (end - start) * i / count) / RATE
    return samples


def noise(seconds: float, brightness: float) -> Samples:
    source, level, samples = random.Random(1), 0.0, []
    for _ in range(round(seconds * RATE)):
        level += brightness * (source.uniform(-1, 1) - level)
        samples.append(level / math.sqrt(brightness))
    return samples


def shaped(samples: Samples, envelope: Callable[[float], float]) -> Samples:
    """`envelope` gives the level at each share of the length."""
    return [sample * envelope(i / len(samples)) for i, sample in enumerate(samples)]


def struck(samples: Samples) -> Samples:
    return shaped(samples, lambda t: min(1, t * 80) * (1 - t) ** 4)


def swell(samples: Samples) -> Samples:
    return shaped(samples, lambda t: math.sin(math.pi * t) ** 2)


def mix(*parts: tuple[float, float, Samples], loop: float = 0) -> Samples:
    """Adds up (start, level, samples). In a loop of that many seconds, tails wrap round to the start."""
    length = round(loop * RATE) or max(round(start * RATE) + len(samples) for start, _, samples in parts)
    total = [0.0] * length
    for start, level, samples in parts:
        for i, sample in enumerate(samples, round(start * RATE)):
            total[i % length] += level * sample
    return total


def bell(note: int, seconds: float = 0.7) -> Samples:
    return struck(tone(seconds, pitch(note), pitch(note), (1, 0.3, 0, 0.1)))


def chime(notes: Sequence[int], gap: float, ring: float = 0.7) -> Samples:
    return mix(*((i * gap, 1, bell(note, ring)) for i, note in enumerate(notes)))


def music() -> Samples:
    chords = ((50, 57, 65, 69), (46, 53, 62, 69), (53, 60, 64, 69), (48, 55, 64, 67))
    parts = []
    for bar, chord in enumerate(chords):
        parts += [(bar * 4.0, 0.3, swell(tone(6.5, pitch(note), pitch(note), (1, 0.2)))) for note in chord]
        for beat, voice in ((1.5, 3), (2.0, 2), (3.0, 1), (4.0, 2)):
            parts.append((bar * 4 + beat, 0.3, bell(chord[voice] + 12, 2.2)))
    return mix(*parts, loop=16)


def write(name: str, samples: Samples, peak: float) -> None:
    scale = 32767 * peak / max(map(abs, samples))
    with wave.open(str(FOLDER / f"{name}.wav"), "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(RATE)
        file.writeframes(struct.pack(f"<{len(samples)}h", *(round(sample * scale) for sample in samples)))


BUZZ = (1, 0.5, 0.33, 0.25, 0.2)

FOLDER.mkdir(exist_ok=True)
write("jump", struck(tone(0.22, 260, 700, (1, 0.2))), 0.35)
write("crystal", chime((81, 88, 93), 0.06), 0.55)
write("plate", mix((0, 1, struck(tone(0.25, 130, 60))), (0, 0.5, struck(noise(0.08, 0.4)))), 0.8)
write("door", mix((0, 1, swell(noise(1.5, 0.03))), (0, 0.4, swell(tone(1.5, 62, 48, BUZZ)))), 0.8)
write("alarm", mix(*((i * 0.16, 1, swell(tone(0.14, 700, 1100, (1, 0, 0.3)))) for i in range(2))), 0.45)
write("zap", mix((0, 1, struck(tone(0.35, 900, 60, BUZZ))), (0, 0.8, struck(noise(0.25, 0.8)))), 0.7)
write("hum", mix((0, 1, tone(1, 110, 110, BUZZ)), (0, 0.5, tone(1, 114, 114, BUZZ)), loop=1), 0.3)
write("portal", chime((62, 69, 74, 78, 81, 86), 0.09, 1.2), 0.6)
write("lost", chime((62, 58, 55, 50), 0.18, 1.0), 0.6)
write("music", music(), 0.4)
