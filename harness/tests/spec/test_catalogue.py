import ast
import re
from pathlib import Path

import yaml

import linkmodel
import linkspec
from linkspec.rules import RULES, documents
from linkspec.shipped import SPECS

FOLLOWERS = {
    "GNU ld",
    "gold",
    "lld",
    "mold",
    "lld-link",
    "ld64",
    "ld64.lld",
    "Linux",
    "glibc",
    "musl",
}


def test_every_rule_that_the_code_cites_is_in_the_catalogue():
    areas = "|".join({name.partition(".")[0] for name in RULES})
    cited = {
        node.value
        for package in (linkmodel, linkspec)
        for path in Path(package.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant)
        and re.fullmatch(rf"({areas})\.[a-z-]{{2,}}[a-z]", str(node.value))  # Not a prefix.
    }
    assert len(cited) > 80
    assert cited - set(RULES) == {"link.exe", "lto.tmp"}  # These are names of files.


def test_every_rule_has_a_level_a_sentence_and_no_other_keys():
    for name, fields in yaml.load((SPECS / "rules.yaml").read_bytes(), yaml.CSafeLoader).items():
        assert set(fields) <= {"level", "says", "cites", "practice"}, name
        assert set(fields.get("practice", ())) <= {"by", "part"}, name
        assert fields["level"] in ("must", "dialect", "free"), name
        assert fields["says"].endswith("."), name


def test_every_rule_cites_a_section_or_names_those_whose_practice_it_is():
    for rule in RULES.values():
        assert rule.cites or rule.practice, rule.id
        if rule.practice:
            assert set() < set(rule.practice.by) <= FOLLOWERS, rule.id
            # Beside citations, it must say which part of the rule they leave out.
            assert bool(rule.practice.part) == bool(rule.cites), rule.id


def test_the_cited_sections_are_the_listed_ones_and_each_has_a_heading_and_a_url():
    citations = {citation for rule in RULES.values() for citation in rule.cites}
    listed = {(key, section) for key, each in documents().items() for section in each["sections"]}
    assert {(citation.document, citation.section) for citation in citations} == listed
    for citation in citations:
        assert documents()[citation.document]["sections"][citation.section][0]
        assert re.fullmatch(r"https://[a-z0-9.-]+/\S+", citation.url)


def test_a_source_gives_the_section_and_sets_practice_apart():
    rule = RULES["link.static-takes-no-library"]
    assert rule.source == (
        "GNU ld, Command-line Options (-static); "
        "Refusing a library that is given by its path: the practice of GNU ld, gold, lld"
    )
    assert rule.cites[0].url == "https://sourceware.org/binutils/docs/ld/Options.html"
    assert RULES["archive.index"].source == "Common practice: GNU ld, gold"
