"""Ways to damage a file or a text, as a bad disk, a buggy tool or a slip of the hand would."""

import re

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
