from dataclasses import replace
from pathlib import Path

import pytest

from auditing import audit
from bench import invoke
from linkspec.report.page import as_html
from linkspec.report.pictures import GotHistory, MemoryMap, Pictures, SlotHistory, Span
from linkspec.report.result import BuildRecord, LinkerRecord, Report, Result
from linkspec.report.stored import read_report
from linkspec.results import Code, Finding, Reason, Verdict
from linkspec.shipped import SPECS

pytestmark = pytest.mark.needs("chromium")
STORED = read_report(Path(__file__).parents[1] / "stored/0.1.0/reports/two-linkers.json")
VISIBLE = ".case:not([hidden])"


def show(page, shop, report):
    (shop / "page.html").write_text(as_html(report))
    page.goto((shop / "page.html").as_uri())


def open_case(page, text):
    page.fill("[name=text]", text)
    page.click(f"{VISIBLE} summary")
    return page.locator(f"{VISIBLE} .pictures")


def test_a_real_run_has_its_got_memory_map_and_dialect(page, shop):
    cases = ["plt/lazy-binding", "pages/copy-on-write", "dialect/archive-search"]
    done = invoke("run", *(SPECS / f"{case}.yaml" for case in cases), "--html", shop / "p.html")
    assert done.exit_code == 0, done.output
    page.goto((shop / "p.html").as_uri())
    assert "earlier" in page.inner_text("#dialects tr:has-text('archive-search')")
    pictures = open_case(page, "lazy-binding")
    slot = pictures.locator(".history tr:has(th:has-text('greet'):has-text('in app')) td")
    assert slot.first.inner_text() == "lazy"
    assert slot.last.inner_text() == "greet in libgreet.so"
    assert "main.o:.text" in pictures.locator(".segment.X").last.inner_text()
    assert "pages at the end: copied" in open_case(page, "copy-on-write").inner_text()


def test_a_loaded_byte_with_no_owner_is_listed_stored_and_drawn(page, shop):
    shop.compile(
        {"main.s": '.globl main; main: ret; .data; .long 1; .section .b,"aw"; .p2align 6; .long 2'}
    )
    shop.run("ld start.o main.o -o app")
    assert audit(shop, "--existing -- start.o main.o -o app").verdicts == {"app": "pass"}
    data = bytearray((shop / "app").read_bytes())
    gap = next(s.offset for s in shop.elf("app").sections if s.name == ".data") + 9
    data[gap : gap + 11] = b"not padding"
    (shop / "app").write_bytes(data)

    done = audit(shop, "-v --html p.html --existing -- start.o main.o -o app")
    assert (done.status, done.verdicts) == (3, {"app": "partial"})
    assert f"unchecked at offset {gap:#x} +11, loaded at " in done.text
    (result,) = read_report(shop.folder.with_suffix(".json")).results
    (account,) = result.bytes
    assert result.has(Code.UNCHECKED_BYTES)
    assert account.unchecked_loaded == 11
    assert account.checked + sum(account.free.values()) + account.unchecked == len(data)

    page.goto((shop / "p.html").as_uri())
    drawn = open_case(page, "app").locator(".bytes")
    assert f"{account.checked:,} checked" in drawn.inner_text()
    assert drawn.locator(".track .unchecked").count() == 1 + len(account.ranges)


def test_filters_and_findings_by_keyboard_alone(page, shop):
    show(page, shop, STORED)
    keys = page.keyboard
    keys.press("/")
    keys.type("no such text")
    assert page.is_visible("#none")
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
        keys.press(key)
    page.wait_for_selector("#count:has-text('2 of 2')")
    for key in ("Tab", "ArrowDown", "ArrowRight", "Enter"):
        keys.press(key)
    assert page.input_value("[name=linker]") == "ld.mold"
    assert page.input_value("[name=rule]") == "resolution.common-beats-weak"
    assert page.locator(VISIBLE).count() == 1
    assert page.locator("summary:focus").count() == 1
    story = page.inner_text(VISIBLE)
    assert all(part in story for part in ("reaches", "should exit with 5", "known: ", "again: "))


def test_every_word_stays_text(page, shop):
    bad = "</script><img src=x onerror=alert(1)>\"'<!--\x1b\udcff"
    span = Span(1 << 63, 8, bad)
    got = GotHistory((bad,), (SlotHistory(bad, bad, bad, (bad,)),), (bad,))
    pictures = Pictures((MemoryMap(bad, (span,), (span,), (span,)),), got)
    reasons = (Reason(Code.UNCONFIRMED_SPEC, bad), Reason(Code.NOTE, bad))
    texts = {"reasons": reasons, "command": (bad,), "title": bad, "rule": bad, "again": bad}
    findings = (Finding(bad, bad, (bad,)),)
    result = Result(bad, bad, bad, Verdict.FAIL, findings, known={0: bad}, **texts)
    result = replace(result, dialect={bad: bad}, assumed={bad: bad}, pictures=pictures)
    linker = LinkerRecord((bad,), {bad: bad}, False, bad, (bad,))
    show(
        page,
        shop,
        Report([result], {bad: bad}, {bad: linker}, bad, builds=(BuildRecord((bad,), (bad,), 2),)),
    )
    page.click("#rules button")
    assert "0x8000000000000008" in page.inner_text(".pictures")
    assert "<img src=x" in page.inner_text("pre")
    assert page.locator("img").count() == 0


def test_a_thousand_cases_by_seven_linkers(page, shop):
    failed, passed = STORED.results[1], STORED.results[-1]
    results = [
        replace(failed if (case, n) == (876, 5) else passed, id=f"case-{case}", linker=f"ld{n}")
        for case in range(1000)
        for n in range(7)
    ]
    show(page, shop, Report(results))
    assert (shop / "page.html").stat().st_size < 3 << 20
    assert page.inner_text("#count") == "1000 of 1000 cases"
    assert "case-876" in page.locator(VISIBLE).first.text_content()
    page.select_option("[name=verdict]", "not pass")
    assert page.locator(VISIBLE).count() == 1
    page.select_option("[name=linker]", "ld4")
    assert page.locator(VISIBLE).count() == 0


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_each_verdict_can_be_read(page, shop, scheme):
    page.emulate_media(color_scheme=scheme)
    show(page, shop, Report([Result("a", verdict, "x86_64", verdict) for verdict in Verdict]))
    *chips, (_, paper) = page.evaluate("""() => {
      const pen = document.createElement("canvas").getContext("2d");
      const light = (colour) => {
        pen.fillStyle = colour;
        pen.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((v) => (v / 255) ** 2.2);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
      };
      return [...document.querySelectorAll("#rules .chip"), document.body]
        .map((element) => getComputedStyle(element))
        .map((style) => [light(style.color), light(style.backgroundColor)]);
    }""")
    assert len(chips) == len(Verdict)
    assert all(max(pair) / min(pair) >= 4.5 for pair in chips)
    assert (paper < 0.2) == (scheme == "dark")
