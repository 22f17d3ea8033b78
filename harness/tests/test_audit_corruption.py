"""Each corruption that changes a meaning is found, and blamed on a site that it spoils."""

import random

import pytest

from audited import KINDS, build_sampler, link
from corruptions import Output
from real_programs import PROGRAMS
from workshop import LINKERS

SQLITE = PROGRAMS["sqlite-static"]


def every_corruption(output):
    return [*output.fields(), *output.slots(), *output.dynamic_relocations()]


def misjudged(output, corruptions):
    return [verdict for corruption in corruptions if (verdict := output.misjudged(corruption))]


def check_exhaustively(shop, linker, kind):
    output = Output(*link(shop, linker, build_sampler(shop, kind) + " -s"))
    corruptions = every_corruption(output)
    assert len(corruptions) > 150
    assert misjudged(output, corruptions) == []


@pytest.mark.parametrize(
    ("linker", "kind"),
    [
        ("ld", "static"),
        ("ld", "shared"),
        pytest.param("ld.gold", "dynamic", marks=pytest.mark.needs("ld.gold")),
        pytest.param("ld.lld", "relaxed", marks=pytest.mark.needs("ld.lld")),
        pytest.param("ld.mold", "pie", marks=pytest.mark.needs("ld.mold")),
    ],
)
def test_every_corruption_of_a_small_link(shop, linker, kind):
    check_exhaustively(shop, linker, kind)


@pytest.mark.campaign
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("linker", LINKERS)
def test_every_corruption_of_every_small_link(shop, linker, kind):
    check_exhaustively(shop, linker, kind)


@pytest.mark.needs(*SQLITE.archives)
@pytest.mark.parametrize("count", [1, pytest.param(20, marks=pytest.mark.campaign)])
def test_a_sample_of_corruptions_of_stripped_static_sqlite(shop, count):
    SQLITE.compile(shop.folder)
    output = Output(*link(shop, "ld", [*SQLITE.ld_arguments(shop.folder), "-s"]))
    draw = random.Random(count)
    kinds = output.fields(), output.slots(), output.dynamic_relocations()
    sample = [corruption for kind in kinds for corruption in draw.sample(list(kind), count)]
    assert misjudged(output, sample) == []
