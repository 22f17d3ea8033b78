"""Damage to a sound Mach-O output is found, and no damage gives a traceback."""

import random
import shutil
from contextlib import suppress
from dataclasses import replace

import pytest

from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.macho.abi import LC
from linkmodel.macho.cpus import CODE
from linkmodel.macho.file import HEADER
from linkmodel.macho.image import read_image
from linkmodel.macho.indirect import indirect_entries
from linkspec.backends.macho.audit import audit_image
from linkspec.backends.macho.backend import BACKEND
from linkspec.backends.macho.run import check_run
from linkspec.explain.macho import CHAPTERS
from linkspec.toolchain.linker import find_linker
from macho_bench import CPUS, EVERY_FORM, LLD, NEEDS, sample, sample_text, spec_of

pytestmark = NEEDS
SOME_OR_ALL = pytest.mark.parametrize("stride", [7, pytest.param(1, marks=pytest.mark.campaign)])


def flipped(data, offset, bit):
    return data[:offset] + bytes([data[offset] ^ 1 << bit]) + data[offset + 1 :]


def offset_of(image, address):
    segment = image.segment_at(address)
    return segment.offset + address - segment.address


def telling_bytes(layout):
    """The addresses of the stored bytes on which a run depends."""
    image = layout.image
    spans = [(at, atom.size) for atom, at in layout.places.items() if atom.data]
    made = ("__stubs", "__la_symbol_ptr", "__got", "__mod_init_func", "__init_offsets")
    spans += [(s.address, s.size) for s in image.file.sections if s.name in made]
    addresses = {at + n for at, size in spans for n in range(size)}
    for lazy in image.lazy_binds:
        helper = image.number(lazy.address, 8)
        addresses.update(range(helper, helper + (10 if image.file.cpu == "x86_64" else 12)))
    overwritten = (f for f in image.fixups if f.kind == "bind" and not image.is_chained)
    return sorted(addresses - {f.address + n for f in overwritten for n in range(8)})


def reading(data):
    """What dyld and a debugger would take from the tables, or None if they could not."""
    with suppress(FormatError, UnsupportedFormat):
        image = read_image("app", data)
        named = [(entry.address, entry.name) for entry in indirect_entries(image.file)]
        starts = (image.number(lazy.address, 8) for lazy in image.lazy_binds)
        helpers = [CODE[image.file.cpu].helper(image, start) for start in starts]
        return image.fixups, image.lazy_binds, image.exports, named, helpers
    return None


@EVERY_FORM
@SOME_OR_ALL
def test_a_flipped_bit_of_code_data_a_stub_or_a_pointer_is_found(cpu, form, stride):
    found, missed, tried = sample(cpu, form), [], 0
    for name, audit in found.audits.items():
        image = audit.layout.image
        encoded = {f.address + n for f in image.fixups for n in range(8) if image.is_chained}
        for helpers in (s for s in image.file.sections if s.name == "__stub_helper"):
            encoded.update(range(helpers.address, helpers.address + helpers.size))
        for number, address in enumerate(telling_bytes(audit.layout)[::stride]):
            damaged = flipped(image.file.data, offset_of(image, address), number % 8)
            if address in encoded and reading(damaged) == reading(image.file.data):
                continue  # A reserved bit, or another word with the same offset in it.
            tried += 1
            if not audit_image(found.plans[name], damaged).findings:
                missed.append((name, hex(address), number % 8))
    print(f"{tried} tried")
    assert (missed, tried > 300 // stride) == ([], True)


@EVERY_FORM
@SOME_OR_ALL
def test_a_flipped_bit_that_changes_what_a_table_says_is_found(cpu, form, stride):
    found, missed, tried = sample(cpu, form), [], 0
    for name, audit in found.audits.items():
        image = audit.layout.image
        data, sound = image.file.data, reading(image.file.data)
        tables = set(image.tables()) - set(image.file.symbol_tables[:2])
        offsets = sorted(start + n for start, size in tables for n in range(size))
        for number, offset in enumerate(offsets[::stride]):
            damaged = flipped(data, offset, number % 8)
            if reading(damaged) != sound:
                tried += 1
                if not audit_image(found.plans[name], damaged).findings:
                    missed.append((name, hex(offset), number % 8))
    print(f"{tried} tried")
    assert (missed, tried > 150 // stride) == ([], True)


def in_command(kind, at, nth=0):
    def offset(image):
        commands = image.file.commands
        number = [n for n, command in enumerate(commands) if command.kind == kind][nth]
        return HEADER.size + sum(len(command.data) for command in commands[:number]) + at

    return offset


def in_symbol(name, at):
    def offset(image):
        number = [symbol.name for symbol in image.file.symbols].index(name)
        return image.file.symbol_tables[0][0] + 16 * number + at

    return offset


@pytest.mark.parametrize(
    ("offset", "bit", "says"),
    [
        (lambda _: 12, 2, "is not an MH_EXECUTE"),
        (lambda _: 24, 7, "lacks MH_TWOLEVEL"),
        (lambda _: 26, 5, "lacks MH_PIE"),
        (in_command(LC.MAIN, 8), 2, "_main"),
        (in_command(LC.LOAD_DYLINKER, 14), 0, "LC_LOAD_DYLINKER"),
        (in_command(LC.LOAD_DYLIB, 26), 0, "names the libraries"),
        (in_command(LC.LOAD_DYLIB, 17), 0, "records the versions 2.0.0"),
        (in_command(LC.BUILD_VERSION, 14), 0, "-platform_version"),
        (in_command(LC.DYSYMTAB, 20), 0, "does not delimit the defined"),
        (in_command(LC.DYLD_INFO_ONLY, 9), 6, "outside __LINKEDIT"),
        (in_command(LC.SEGMENT_64, 36), 0, "no __PAGEZERO"),
        (in_command(LC.SEGMENT_64, 56, 1), 2, "maxprot"),
        (in_command(LC.SEGMENT_64, 60, 1), 1, "writable and executable"),
        (in_command(LC.SEGMENT_64, 60, 1), 2, "lies in __TEXT, which is R"),
        (in_command(LC.SEGMENT_64, 24, 3), 4, "off a page boundary"),
        (in_command(LC.SEGMENT_64, 49, 3), 4, "beyond the bytes that its segment stores"),
        (in_command(LC.SEGMENT_64, 72 + 18, 1), 0, "in the segment __TEXT"),
        (in_symbol("_work", 8), 0, "has _work at"),
        (in_symbol("_work", 6), 7, "has _work as weak"),
        (in_symbol("_work", 5), 1, "where it does not lie"),
        (in_symbol("_work", 4), 0, "lacks _work"),
        (in_symbol("_greet", 7), 1, "has _greet from"),
    ],
)
def test_damage_to_a_command_or_a_symbol_is_named(offset, bit, says):
    found = sample()
    image = found.audits["app"].layout.image
    audit = audit_image(found.plans["app"], flipped(image.file.data, offset(image), bit))
    assert says in "\n".join(finding.message for finding in audit.findings)


@pytest.mark.parametrize("cpu", CPUS)
def test_a_stale_signature_is_found(cpu):
    found = sample(cpu, signed=True)
    image = found.audits["app"].layout.image
    for offset in (in_command(LC.UUID, 8)(image), len(image.file.data) - 1):
        audit = audit_image(found.plans["app"], flipped(image.file.data, offset, 0))
        assert [finding.rule for finding in audit.findings] == ["macho.code-signature"]


def damages(data, count, seed):
    """Mostly in the load commands and the tables, which lie at the two ends."""
    chance = random.Random(seed)
    for _ in range(count):
        offset = chance.choice([1, -1]) * chance.randrange(min(1500, len(data))) % len(data)
        filler = chance.choice([b"\xff" * 4, bytes(4), chance.randbytes(1), chance.randbytes(8)])
        is_cut = chance.random() < 0.05
        yield data[:offset] + (filler + data[offset + len(filler) :]) * (not is_cut)


def copy_of(found, folder):
    shutil.copytree(found.build.folder, folder / "build")
    return replace(found, build=replace(found.build, folder=folder / "build"))


FEW_OR_MANY = pytest.mark.parametrize("count", [25, pytest.param(400, marks=pytest.mark.campaign)])
FACTS = """expect:
  app:
    header: {entry: _main}
    commands: {load_dylib: libgreet.dylib}
    segments: [{holds: _main}]
    sections: {__got: {indirect: [_counter]}}
    symbols: {_greet: {library: libgreet.dylib}}
    relocations: [{type: rebase, symbol: _nothing}]
    needed: []
    exports: {_main: true}
"""


@EVERY_FORM
@FEW_OR_MANY
def test_a_damaged_output_gives_no_traceback(cpu, form, count, tmp_path):
    found = copy_of(sample(cpu, form), tmp_path)
    facts, linker = spec_of(sample_text() + FACTS, tmp_path).expect["app"], find_linker(LLD)
    for number, damaged in enumerate(damages(found.links["app"].output, count, cpu + form)):
        (found.build.folder / "app").write_bytes(damaged)
        found.audits = found.audits | {"app": audit_image(found.plans["app"], damaged)}
        seen = BACKEND.check_file("app", facts, found.build.folder)
        assert seen.findings or seen.unchecked_facts
        if number % 4 == 0:
            _, found.trace = check_run(found)
            _, *after_compiling = CHAPTERS.tell(found, linker)
            assert [line for _, lines in after_compiling for line in lines]


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("name", ["main.o", "libparts.a", "libgreet.dylib", "libSystem.tbd"])
@FEW_OR_MANY
def test_a_damaged_input_gives_no_traceback(cpu, name, count, tmp_path):
    found, refused = copy_of(sample(cpu), tmp_path), 0
    build = found.build
    for damaged in damages((build.folder / name).read_bytes(), count, cpu + name):
        (build.folder / name).write_bytes(damaged)
        try:
            plan = BACKEND.plan(build.steps[-1], build, None)
        except (LinkFailed, Unsupported):
            refused += 1
        else:
            if not plan.errors:
                audit_image(plan, found.links["app"].output)
    assert refused
