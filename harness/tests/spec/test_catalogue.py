import ast
import re
from pathlib import Path

import linkmodel
import linkspec
from linkspec.rules import RULES


def test_every_rule_that_the_code_cites_is_in_the_catalogue():
    areas = "|".join({name.partition(".")[0] for name in RULES})
    cited = {
        node.value
        for package in (linkmodel, linkspec)
        for path in Path(package.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant)
        and re.fullmatch(rf"({areas})\.[a-z-]{{3,}}", str(node.value))
    }
    assert len(cited) > 80
    assert cited - set(RULES) == {"link.exe"}


def test_every_rule_has_a_level_a_sentence_and_a_source():
    for rule in RULES.values():
        assert rule.level in ("must", "dialect", "free")
        assert rule.says.endswith(".")
        assert ", " in rule.source
