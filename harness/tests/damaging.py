"""The damaged-input campaign: ways to damage a file or a text, and the loop that tries them.

LINKSPEC_DAMAGE_SCALE multiplies the number of attempts in the campaign, and LINKSPEC_DAMAGE_SEED
gives the first seed. A failure names the seed that repeats it.
"""

import json
import os
import random
import re
import resource
import traceback
from pathlib import Path

import pytest

from linkspec.suite.alarm import TimeIsUp, alarm

SECONDS, MEMORY = 60, 2 << 30
SCALE = float(os.environ.get("LINKSPEC_DAMAGE_SCALE", 1))
FIRST_SEED = int(os.environ.get("LINKSPEC_DAMAGE_SEED", 0))

_EDGES = (0, 1, 2, 0x7F, 0x80, 0xFF, 0xFF00, 0xFFF1, 0xFFFF, 1 << 31, 1 << 32, 1 << 63, -1, -8)
_ODD_WORDS = (
    *("", "(", ")", "{", "}", ";", ",", "=", "*", '"', "'", "/*", "\\", "\0", "-", "--", "@", "."),
    *(
        "0",
        "-1",
        "0x",
        "08",
        "1K",
        "9" * 30,
        "9" * 5000,
        "1 << 99999",
        "/ 0",
        "[",
        "[z-a]",
        "größe",
    ),
    *("\udcff", "(" * 2000, "-" * 2000, "~" * 2000, "*a" * 60 + "b", "x" * 5000),
)
_ODD_VALUES = (None, True, 0, -1, 1 << 70, 1e300, "", "\udcff\0[/x]", "x" * 5000, [], [[]], {})


def rounds(in_ci, in_campaign):
    """Gives a test its `count`. With 0 for CI, the test is only in the campaign."""
    whole = pytest.param(max(round(in_campaign * SCALE), 1), marks=pytest.mark.campaign)
    return pytest.mark.parametrize("count", [in_ci, whole] if in_ci else [whole])


def failures_of(seeds, attempt):
    """One report for each place at which `attempt` raised, ran out of memory or took too long."""
    failures, before = {}, resource.getrlimit(resource.RLIMIT_AS)
    held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (held + MEMORY, before[1]))
    try:
        for seed in seeds:
            try:
                with alarm(SECONDS):
                    attempt(random.Random(seed))
            except (Exception, TimeIsUp) as error:
                frames = traceback.format_tb(error.__traceback__)[-4:]
                kind = str(error)[:40] if isinstance(error, AssertionError) else frames[-1]
                failures.setdefault(kind, f"seed {seed}: {error!r:.400}\n{''.join(frames)}")
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)
    return list(failures.values())


def survives(count, attempt):
    """`attempt` is called `count` times, each with a random generator of its own."""
    failures = failures_of(range(FIRST_SEED, FIRST_SEED + count), attempt)
    assert not failures, "\n".join(failures)


def damaged_bytes(draw, data, places=None):
    """`places` are the offsets to aim at. By default, those that hold something."""
    if draw.random() < 0.03:
        return data[: draw.randrange(len(data))]
    places = places or [offset for offset, byte in enumerate(data) if byte]
    damaged = bytearray(data)
    for at in draw.choices(places, k=draw.choice([1, 1, 1, 2, 4, 16])):
        how = draw.random()
        if how < 0.35:
            damaged[at] ^= 1 << draw.randrange(8)
        elif how < 0.65:
            damaged[at] = draw.randrange(256)
        else:
            width = draw.choice([1, 2, 4, 8])
            at -= at % width
            number = draw.choice(_EDGES) % 256**width
            damaged[at : at + width] = number.to_bytes(width, "little")
    return bytes(damaged[: len(data)])


def damaged_words(draw, words, stock):
    """`stock` has the words of other sound texts."""
    words = list(words)
    for _ in range(draw.choice([1, 1, 2, 4])):
        at = draw.randrange(len(words) + 1)
        old, new = "".join(words[at : at + 1]), draw.choice(draw.choice([stock, stock, _ODD_WORDS]))
        words[at : at + 1] = draw.choice(
            [[], [new], [new], [old, new], [old, old], [old + new], [old[: len(old) // 2]]]
        )
    return words


def words_of(text):
    """Each with the space before it, so that joining them gives the text again."""
    return re.findall(r"\s*(?:[\w.$]+|\S)", text)


def damaged_text(draw, text, stock):
    words = damaged_words(draw, words_of(text), stock)
    return "".join(words).encode(errors="surrogateescape")


def damaged_json(draw, text):
    """Most damage to the text would only break its syntax, so it mostly goes to the values."""
    if draw.random() < 0.1:
        return damaged_bytes(draw, text.encode())
    root = [json.loads(text)]
    for _ in range(draw.choice([1, 1, 2, 4])):
        places = list(_places_in(root))
        (holder, key), (other, other_key) = draw.choice(places), draw.choice(places)
        if draw.random() < 0.2 and holder is not root:
            del holder[key]
        else:
            value = draw.choice([other[other_key], draw.choice(_ODD_VALUES)])
            holder[key] = json.loads(json.dumps(value))
    return json.dumps(root[0]).encode()


def _places_in(holder):
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list):
            yield from _places_in(value)
