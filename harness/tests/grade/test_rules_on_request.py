"""One RWX segment costs points only where a rubric asks for that by name."""

import pytest

from grading import HEAD, SPECS, grade, write_rubric
from stand_ins import build_stand_in

pytestmark = pytest.mark.needs("bwrap")


def test_one_rwx_segment_counts_only_where_its_rule_is_named(shop):
    cases = (
        "{spec: call.yaml, form: true}, {spec: one.yaml, enforce: layout.*},"
        " {spec: two.yaml, enforce: layout.least-permissions}"
    )
    rubric = HEAD + f"stages: {{only: {{cases: [{cases}]}}}}"
    write_rubric(shop, rubric, one=SPECS["call.yaml"], two=SPECS["call.yaml"])
    graded = grade(shop, build_stand_in(shop.folder, "ONE_SEGMENT")).cases("ONE_SEGMENT")
    assert [case["status"] for case in graded.values()] == ["pass", "pass", "fail"]
    assert graded["only/two"]["findings"][0]["rule"] == "layout.least-permissions"
