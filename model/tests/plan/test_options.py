import shlex
from pathlib import Path

import pytest

from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.options.command import Command, Input, Output
from linkmodel.link.options.defsym import parse_defsym
from linkmodel.link.options.parse import parse_command


def parse(line, directory=Path()):
    return parse_command(shlex.split(line), directory)


@pytest.mark.parametrize(
    ("spellings", "meaning"),
    [
        (["-o x", "-ox", "--output x", "--output=x"], {"output_path": "x"}),
        (["-soname x", "--soname=x", "-soname=x", "-h x", "-hx"], {"soname": "x"}),
        (["-z now", "-znow", "-z lazy -z now"], {"bind_now": True}),
        (["-e go", "-ego", "--entry=go", "-entry go"], {"entry": "go"}),
        (["-E", "-export-dynamic"], {"export_dynamic": True}),
        (["-L a -Lb", "--library-path=a -L b"], {"library_paths": ("a", "b")}),
        (["-pie", "-no-pie --pic-executable"], {"output": Output.PIE}),
        (["-pie -no-pie", "-O0 -plugin-opt=-x=y --build-id=none"], {}),
        (["-Ttext-segment=10000", "--image-base 65536"], {"image_base": 0x10000}),
        (["--gc-section", "-gc-sec", "--cref --gc-sections --threads 2"], {"gc_sections": True}),
        (["--sonam x", "-sonam=x"], {"soname": "x"}),
        (["-omagic", "-o magic"], {"output_path": "magic"}),
        (["-lto", "--library to"], {"inputs": (Input("to", is_library=True),)}),
        (["--threads a.o", "--lto-O2 -O 0 a.o", "-assert x a.o"], {"inputs": (Input("a.o"),)}),
        (["-z max-page-size=0x4000"], {"max_page_size": 0x4000}),
    ],
)
def test_spellings_of_an_option(spellings, meaning):
    for spelling in spellings:
        assert parse(spelling) == Command(**meaning), spelling


def test_positional_options_apply_to_what_follows():
    line = "a.o --push-state --as-needed -Bstatic -lx --pop-state -( b.a -l y -) c.o"
    assert parse(line).inputs == (
        Input("a.o"),
        Input("x", is_library=True, as_needed=True, static=True),
        Input("b.a", group=1),
        Input("y", is_library=True, group=1),
        Input("c.o"),
    )


@pytest.mark.parametrize(
    "option",
    [
        *(
            "--frob",
            "--frob 1",
            "-z frob",
            "--sort-section=frob",
            "-emit-frob",
            "--mri-script x.ld",
        ),
        *("--gc-sections=1", "-z now=1", "-z stack-size", "--no-", "-exp", "-undefined-version"),
    ],
)
def test_unknown_options_are_kept_by_name(option):
    command = parse(f"{option} a.o")
    assert (command.unknown, command.inputs) == ((option,), (Input("a.o"),))


def test_response_files_nest_and_quote(shop):
    shop.write({"outer": "-o 'my app'\n@inner", "inner": "a\\ b.o", "loop": "@loop"})
    command = parse("@outer", shop.folder)
    assert (command.output_path, command.inputs) == ("my app", (Input("a b.o"),))
    with pytest.raises(LinkFailed, match="includes itself"):
        parse("@loop", shop.folder)


def test_a_backslash_in_a_response_file_escapes_within_quotes_too(shop):
    shop.write({"words": r"""-o "my\ \"app"'\''s '' """, "open": "'a.o"})
    command = parse("@words", shop.folder)
    assert (command.output_path, command.inputs) == ("my \"app's", (Input(""),))
    with pytest.raises(Unsupported, match="unterminated"):
        parse("@open", shop.folder)


@pytest.mark.parametrize("line", ["-o", "--pop-state", "-z stack-size=big"])
def test_a_malformed_option_is_refused(line):
    with pytest.raises(LinkFailed, match=line.split()[-1]):
        parse(line)


def test_defsym_expressions():
    assert parse_defsym("a=0x10") == ("a", None, 16)
    assert parse_defsym("a = b - 010") == ("a", "b", -8)
    assert parse_defsym("a=b+4-0x10") == ("a", "b", -12)
    assert parse_defsym("a=b1") == ("a", "b1", 0)
    with pytest.raises(Unsupported):
        parse_defsym("a=b*2")
