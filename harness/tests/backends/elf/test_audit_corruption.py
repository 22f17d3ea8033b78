"""Each corruption that changes a meaning is found, and blamed on a site that it spoils."""

import random

import pytest

import cpu_samplers
from audited import KINDS, build_sampler, link
from corruptions import Output
from crossing import link_for, on, pairs, tool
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


@pytest.mark.usefixtures("in_bulk")
@pytest.mark.parametrize(
    ("linker", "kind"),
    [("ld", "dynamic"), pytest.param("ld.lld", "relaxed", marks=pytest.mark.needs("ld.lld"))],
)
def test_every_corruption_of_a_small_link_after_the_bulk_check(shop, linker, kind):
    check_exhaustively(shop, linker, kind)


@pytest.mark.campaign
@pytest.mark.usefixtures("both_ways")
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


def sample_of(output, count, seed):
    """Most of the kinds have a few hundred. Instructions have thousands of bits."""
    draw = random.Random(seed)
    kinds = [output.fields(), output.slots(), output.dynamic_relocations(), output.stub_bits()]
    shares = [(list(kind), count) for kind in kinds] + [
        (list(output.instruction_bits()), 3 * count)
    ]
    return [one for kind, share in shares for one in draw.sample(kind, min(share, len(kind)))]


def check_sampler(shop, cpu, linker, kind, count):
    arguments = cpu_samplers.build_sampler(shop, cpu, kind)
    output = Output(*link_for(shop, cpu, linker, f"{arguments} -s -z norelro"))
    corruptions = sample_of(output, count, f"{cpu} {linker} {kind}")
    assert len(corruptions) > 2 * count
    assert misjudged(output, corruptions) == []


@pytest.mark.usefixtures("both_ways")
@pytest.mark.parametrize(("cpu", "linker"), pairs("ld", "ld.lld-22"))
def test_a_sample_of_corruptions_on_another_cpu(shop, cpu, linker):
    check_sampler(shop, cpu, linker, "static" if linker == "ld" else "shared", 12)


@pytest.mark.campaign
@pytest.mark.usefixtures("both_ways")
@pytest.mark.parametrize(
    ("cpu", "linker", "kind"),
    [
        pytest.param(cpu, linker, kind, marks=on(cpu, linker))
        for cpu, kinds in cpu_samplers.KINDS.items()
        for kind in kinds
        for linker in cpu_samplers.linkers_of(kind)
    ],
)
def test_corruptions_of_every_small_link_on_another_cpu(shop, cpu, linker, kind):
    check_sampler(shop, cpu, linker, kind, 25)


@pytest.mark.campaign
@pytest.mark.parametrize("name", ["hello-static", "hello-pie"])
@pytest.mark.parametrize(("cpu", "linker"), pairs("ld", "ld.lld-22"))
def test_corruptions_of_a_c_program_on_another_cpu(shop, cpu, linker, name):
    program = PROGRAMS[name]._replace(driver=tool(cpu, "gcc"))
    program.compile(shop.folder)
    arguments = [*program.ld_arguments(shop.folder), "-s", "-z", "norelro"]
    output = Output(*link_for(shop, cpu, linker, arguments))
    count = 1 if name == "hello-static" else 20
    assert misjudged(output, sample_of(output, count, cpu + linker)) == []
