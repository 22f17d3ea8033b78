"""The three strategies of archive extraction, against the linkers that they describe."""

import random
import re
from itertools import product

import pytest

from linkmodel.link.inputs.search import Inputs
from linkmodel.link.options.parse import parse_command
from linkmodel.link.resolve.extraction.collect import collect
from linkmodel.link.resolve.extraction.lazy_symbols import LazySymbols
from linkmodel.link.resolve.extraction.left_to_right import LeftToRight
from linkmodel.link.resolve.extraction.table import SymbolTable
from linkmodel.link.resolve.extraction.whole_command_line import WholeCommandLine
from linkmodel.link.variance.dialect import CHOICES, pinned
from workshop import Workshop

RANKING = {
    "archive-vs-later-object": "object",
    "archive-vs-later-library": "member",
    "member-vs-earlier-member": "earlier",
    "weak-offer": "strong",
}
STRATEGIES = {
    "ld.bfd": (LeftToRight, {}),
    "ld.gold": (LeftToRight, {}),
    "ld.lld": (LazySymbols, {"archive-search": "all"}),
    "ld.mold": (WholeCommandLine, {"archive-search": "all", **RANKING}),
}
SOURCES = {
    "use": ".quad f",
    "use_g": ".quad g",
    "strong": ".globl f; f: .byte 1",
    "weak": ".weak f; f: .byte 2",
    "common": ".comm f,1; .byte 3",
    "weak_and_g": ".weak f; .globl g; f: g: .byte 4",
}
# For each choice, a link in which it alone decides whether the member is extracted.
DECIDED_BY = {
    "archive-vs-later-object": ("use.o strong.a weak.o", "strong.a", "member"),
    "archive-vs-later-library": ("strong.a strong.so use.o", "strong.a", "member"),
    "member-vs-earlier-member": ("use_g.o weak.a weak_and_g.a use.o", "weak.a", "earlier"),
    "weak-offer": ("use.o weak.a strong.a", "weak.a", "first"),
}
LINKS = [
    *(link for link, _, _ in DECIDED_BY.values()),
    "use.o strong.a",
    "strong.a use.o",
    "use.o weak.o strong.a",
    "use.o weak.so strong.a",
    "use.o weak.so strong.so strong.a",
    "use.o common.a weak.a",
    "use_g.o weak_and_g.a use.o strong.a",
    "use_g.o weak_and_g.a use.o strong.a weak.o",
    "use_g.o weak.a weak_and_g.a use.o strong.a",
]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("extraction"))
    shop.compile({f"{name}.s": f".data; {text}\n" for name, text in SOURCES.items()})
    for name in SOURCES:
        shop.run(f"ar rcs {name}.a {name}.o")
        shop.run(f"ld -shared {name}.o -o {name}.so")
    return shop


def extracted(shop, link, dialect):
    command = parse_command(["-shared", *link.split()], shop.folder)
    return {member.archive for member in collect(command, Inputs(command).found, dialect).members}


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize(
    "linker", [pytest.param(name, marks=pytest.mark.needs(name)) for name in STRATEGIES]
)
def test_a_strategy_and_its_answers_extract_what_the_linker_does(shop, linker, link):
    link_map = shop.run(f"{linker} -shared -M {link}").stdout
    real = set(re.findall(r"(\w+\.a)\(", link_map))
    strategy, answers = STRATEGIES[linker]
    command = parse_command(["-shared", *link.split()], shop.folder)
    table = SymbolTable(command, Inputs(command).found, pinned())
    strategy(table).run()
    assert {member.archive for member in table.extracted} == real
    assert extracted(shop, link, pinned(answers)) == real


def test_each_answer_holds_in_every_mixture(shop):
    for mixture in product(*(CHOICES[choice].answers for choice in RANKING)):
        answers = {"archive-search": "all", **dict(zip(RANKING, mixture, strict=True))}
        for choice, (link, archive, extracting) in DECIDED_BY.items():
            is_extracted = archive in extracted(shop, link, pinned(answers))
            assert is_extracted == (answers[choice] == extracting), (choice, answers)


@pytest.mark.parametrize(
    ("link", "questions"),
    [
        ("use.o strong.a", set()),
        ("use.o strong.a weak.a strong.so", set()),
        ("strong.o use.o strong.a", set()),
        ("strong.a use.o", {"archive-search"}),
        ("use.o weak.a strong.a", {"weak-offer"}),
    ],
)
def test_a_question_is_asked_only_where_the_strategies_disagree(shop, link, questions):
    asked = set()

    def dialect(choice):
        asked.add(choice)
        return pinned()(choice)

    extracted(shop, link, dialect)
    assert asked == questions


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_members_that_need_earlier_ones_cost_no_more_passes(tmp_path, monkeypatch, seed):
    """Without a seed, each needs only the one before it. The order is still GNU ld's."""
    shop, count, draw = Workshop(tmp_path), 24, random.Random(seed)
    needs = [[n - 1, *(draw.sample(range(count), 1) if seed else ())] for n in range(count)]
    sources = {
        f"m{n}.s": f".data; .globl f{n}; f{n}: .quad {', '.join(f'f{max(k, 0)}' for k in own)}\n"
        for n, own in enumerate(needs)
    }
    shop.compile(sources | {"use.s": f".data; .quad f{count - 1}\n"})
    shop.run(["ar", "rc", "chain.a", *(name.replace(".s", ".o") for name in sources)])
    asked, calls_for = [], SymbolTable.calls_for
    monkeypatch.setattr(SymbolTable, "calls_for", lambda *a: asked.append(a) or calls_for(*a))
    taken = [member.file.name for member in shop.plan("-e 0 use.o chain.a").members]
    shop.run("ld.bfd -e 0 use.o chain.a -Map map")
    assert taken == re.findall(r"^chain\.a\(\w+\.o\)", (shop / "map").read_text(), re.M)
    assert len(asked) < 8 * count
