"""Android's packed dynamic relocations, as lld writes them."""

import pytest

from audited import patched, rules, text
from crossing import WITH_LIBC, audit_for, compile_for, cpus, link_for
from linkmodel.arch.read import read_image
from linkmodel.formats.elf.elf_class import ELF64
from linkmodel.formats.elf.packed import decode_android
from linkmodel.formats.errors import FormatError
from linkspec.backends.elf.audit.output import audit_output
from model_linker import refusal

pytestmark = pytest.mark.needs("ld.lld-22")

LIBRARY = """
    extern int far[], call(int);
    static int own[20];
    int *run[] = {own, own + 1, own + 2, own + 3, own + 4, own + 5, own + 6, own + 7, own + 9};
    int *others[] = {0, own + 8, far, far, far, far, far + 3, far - 1};
    int use(void) { return call(*far); }
"""
PLAIN = "-shared lib.o"
ANDROID = f"{PLAIN} --pack-dyn-relocs=android"
BOTH = f"{ANDROID}+relr --use-android-relr-tags"


def build(shop, cpu="x86_64"):
    compile_for(shop, cpu, {"lib.c": LIBRARY}, "-O1 -fPIC")


@pytest.mark.parametrize("cpu", cpus(*WITH_LIBC))
def test_a_packed_table_has_the_relocations_of_a_plain_one(shop, cpu):
    build(shop, cpu)
    results = []
    for arguments in (PLAIN, ANDROID, f"{ANDROID}+relr", BOTH):
        plan, data = link_for(shop, cpu, "ld.lld-22", arguments)
        image, result = read_image("app", data), audit_output(plan, data)
        assert (result.findings, result.unchecked, plan.unknowns) == ([], {}, ())
        assert (image.android_table is None) == (arguments == PLAIN)
        assert result.account.unchecked_loaded == 0
        count = len(image.relocations) + len(image.relr)
        results.append((count, result.checked))
    assert len(set(results)) == 1


def test_a_change_to_the_table_is_noticed_unless_the_entries_are_the_same(shop):
    build(shop)
    plan, data = link_for(shop, "x86_64", "ld.lld-22", ANDROID)
    image = read_image("app", data)
    start = image.tags[image.relocation_format.android_tag]
    for address in range(start, start + image.android_table.size):
        for bit in (1, 4, 0x80):
            changed = patched(image, address, bytes([image.read(address, 1)[0] ^ bit]))
            result = audit_output(plan, changed)
            if not (result.findings or result.account.unchecked_loaded):
                assert list(read_image("app", changed).relocations) == list(image.relocations)


@pytest.mark.parametrize(
    ("asked", "given", "words"),
    [
        (PLAIN, ANDROID, "DT_ANDROID_RELA, though"),
        (f"{ANDROID}+relr", BOTH, "DT_ANDROID_RELR, though"),
        (BOTH, f"{ANDROID}+relr", "there is a DT_RELR"),
    ],
)
def test_a_table_that_the_loader_would_pass_over_is_a_finding(shop, asked, given, words):
    build(shop)
    result = audit_for(shop, "x86_64", "ld.lld-22", asked, linked_as=given)
    assert set(rules(result)) == {"structure.dynamic"}
    assert words in text(result)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"APS1\0\0", "does not start"),
        (b"APS2\1\0\1\0\x08", "cut short"),
        (b"APS2\xff\xff\xff\x3f\0\xff\xff\xff\x3f\3\x08\x08", "impossible number"),
        (b"APS2\1\0\2\3\x08\x08", "impossible size"),
        (b"APS2\1\0\1\x0b\x08\x08\0", "has addends"),
    ],
)
def test_a_damaged_table_is_an_error(data, words):
    with pytest.raises(FormatError, match=words):
        decode_android(ELF64, ELF64.rel, "app", data, most=1000)


def test_the_model_refuses_to_write_one(shop):
    build(shop)
    assert "--pack-dyn-relocs=android" in refusal(shop, ANDROID)
