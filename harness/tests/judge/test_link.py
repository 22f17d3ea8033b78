"""How a link ended, and what control links say of a linker's options."""

import pytest

from linkmodel.arch import ARCHES
from linkmodel.link.emit.phases import link_output
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.options.command import read_from_disk
from linkmodel.link.options.parse import parse_command
from linkmodel.link.planner import make_plan
from linkspec.backends.auditor import Attempt, Request
from linkspec.backends.elf.auditor import AUDITOR
from linkspec.judge.control.links import OptionControl
from linkspec.judge.link import examine_link
from linkspec.judge.messages import names_symbol, quote
from linkspec.toolchain.linker import find_linker
from linkspec.toolchain.process import Finished
from workshop import LINKERS

LINKED, REFUSED = Finished(0, None, b"", b""), Finished(1, None, b"", b"/tmp/x1/ld: no\n")
SOURCES = {
    "main.c": "int level(void); int main(void) { return level(); }",
    "level.c": "int level(void) { return 1; }",
}


def ended(shop, inputs, finished, writes=False):
    """The rules that are broken, and the codes of the reasons."""
    shop.compile(SOURCES)
    request = Request(inputs.split(), shop.folder, read_from_disk)
    try:
        prediction = make_plan(parse_command(*request))
    except LinkFailed as failure:
        prediction = failure
    output = None
    if writes:
        output = b"" if prediction.errors else link_output(prediction)
    seen = examine_link(Attempt(AUDITOR, request, finished, output), prediction)
    return [finding.rule for finding in seen.findings] + [reason.code for reason in seen.reasons]


def test_a_sound_link_must_succeed_and_write(shop):
    sound = "start.o main.o level.o"
    assert ended(shop, sound, LINKED, writes=True) == []
    assert ended(shop, sound, LINKED) == ["link.sound-link-succeeds"]
    assert ended(shop, sound, REFUSED) == ["link.sound-link-succeeds"]
    assert quote(REFUSED) == ("it said: ld: no",)


def test_an_unsound_link_must_be_refused(shop):
    assert ended(shop, "start.o main.o", LINKED, writes=True) == ["resolution.no-undefined"]
    assert ended(shop, "start.o main.o", REFUSED) == ["required-refusal"]
    assert ended(shop, "start.o absent.o", LINKED, writes=True) == ["link.input-exists"]


@pytest.mark.parametrize("inputs", ["start.o main.o", "start.o --no-such", "a.o --no-such"])
@pytest.mark.parametrize(
    "finished",
    [Finished(None, "SIGABRT", b"", b""), Finished(None, None, b"", b"", "ran for more than 1 s")],
)
def test_a_signal_or_a_time_out_is_no_refusal(shop, finished, inputs):
    request = Request(inputs.split(), shop.folder, read_from_disk)
    shop.compile(SOURCES)
    try:
        prediction = make_plan(parse_command(*request))
    except Unsupported as unknown:
        prediction = unknown
    seen = examine_link(Attempt(AUDITOR, request, finished, None), prediction)
    assert [finding.rule for finding in seen.findings] == ["link.ends-cleanly"]


@pytest.mark.parametrize(
    "inputs",
    ["main.o level.o", "start.o main.o level.o --fatal-warnings", "start.o main.o --no-such"],
)
def test_a_refusal_that_is_not_required_is_no_pass(shop, inputs):
    assert ended(shop, inputs, REFUSED) == ["permitted-refusal"]


@pytest.mark.parametrize(
    ("text", "symbol", "is_named"),
    [
        ("undefined reference to `level'", "level", True),
        ("duplicate symbol: b.o: a.o: level", "level", True),
        ("undefined: \x1b[1;31mlevel\x1b[0m.", "level", True),
        ("cannot find level@@V1", "level@V1", True),
        ("undefined symbol: ns::f(char const *, int)", "_ZN2ns1fEPKci", True),
        ("undefined symbol: _ZN2ns1fEPKci", "_ZN2ns1fEPKci", True),
        ("undefined symbol: ns::f(int)", "_ZN2ns1fEPKci", False),
        ("error in level.o", "level", False),
        ("error in libx.a(level.o)", "level", False),
        ("/tmp/level/ld: error", "level", False),
        ("top-level error: levels, sublevel, level_2, .text.level", "level", False),
        ("error in (my level)", "level", False),
    ],
)
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_whether_a_refusal_names_the_symbol(text, symbol, is_named, stream):
    finished = Finished(1, None, **{"stdout": b"", "stderr": b"", stream: text.encode()})
    assert names_symbol(finished, symbol, ["level.o", "my level"]) == is_named


def control(linker, arguments, folder):
    command = parse_command(arguments.split(), folder)
    return OptionControl(find_linker(linker).link, ARCHES["x86_64"], command)


@pytest.mark.parametrize("linker", [*LINKERS, "model"])
def test_a_control_tells_unknown_options_from_those_about_inputs(tmp_path, linker):
    known = (
        "-o app -e begin -u other --defsym=a=b --version-script gone.map --dynamic-list=gone.list"
        " -Lgone -lgone --start-group a.o --end-group --push-state --as-needed --pop-state -z now"
    )
    assert control(linker, known, tmp_path).refused_options() == []
    assert control(linker, f"{known} --no-such", tmp_path).refused_options() == ["--no-such"]


def test_a_linker_that_links_nothing_has_no_excuse(tmp_path):
    assert control("false", "a.o -z now", tmp_path).refused_options() == []


def test_a_keyword_that_draws_only_a_warning_is_ignored(tmp_path):
    assert control("ld", "a.o -z now -z nosuch", tmp_path).ignored_options() == [("-z", "nosuch")]
