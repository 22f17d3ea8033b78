import pytest
import yaml

from linkmodel.link.options.parse import parse_command
from linkmodel.link.planner import make_plan
from linkspec.backends.elf.plan_facts import check_plan_facts
from linkspec.judge.examine import check_error_fact
from linkspec.spec.format import FileFacts
from spec_bench import linked

SPEC = """
runtime: libc
sources:
  api.map: 'V1 { global: get; table; alias; local: *; };'
  lib.c: |
    int table[2] = {1, 2};
    extern int alias[2] __attribute__((weak, alias("table")));
    int detail(void) { return 1; }
    int get(void) { return detail(); }
  used.c: int used(void) { return 1; }
  spare.c: int spare;
  wrap.c: 'int __real_used(void); int __wrap_used(void) { return __real_used(); }'
  main.c: |
    extern int table[];
    int get(void), used(void), puts(const char *);
    __attribute__((weak)) int maybe(void);
    __attribute__((visibility("hidden"))) int private = 1;
    static int own = 1;
    int main(void) { return get() + used() + table[1] + !maybe + own++ + puts(""); }
link:
  libx.so: -shared -soname libx.so.1 --version-script api.map lib.o
  sub/libs.a: spare.o used.o
  libidle.so: -shared spare.o
  wrapped: --wrap=used main.o wrap.o used.o libx.so
  app: main.o -Lsub -L. -ls -lx libidle.so
"""

STATEMENTS = [
    ("app", "resolves", "{main: main.o}", "{main: used.o}", "{main: zero}"),
    ("app", "resolves", "{used: sub/libs.a(used.o)}", "{used: used.o}", "{used: sub/libs.a}"),
    ("app", "resolves", "{get: libx.so, table: libx.so.1}", "{get: libidle.so}", "{table: app}"),
    ("app", "resolves", "{maybe: zero}", "{maybe: main.o}", "{nobody: zero}"),
    ("app", "resolves", "{puts: libc.so.6}", "{puts: libx.so}"),
    ("app", "resolves", "{own: main.o}", "{own: used.o}", "{main.c: main.o}"),
    ("wrapped", "resolves", "{used: wrap.o, __real_used: used.o}", "{used: used.o}"),
    (
        *("app", "members", "[sub/libs.a(used.o)]"),
        *("[]", "[sub/libs.a(spare.o)]", "[sub/libs.a(used.o), sub/libs.a(spare.o)]"),
    ),
    ("app", "needed", "[libx.so, libidle.so]", "[libidle.so, libx.so]", "[libx.so]", "[]"),
    ("app", "needed", "[libx.so.1, libidle.so]", "[libx.so, libidle.so, libc.so.6]"),
    ("libx.so", "exports", "{get: true, detail: false}", "{get: false}", "{detail: true}"),
    ("libx.so", "exports", "{get: '@@V1'}", "{get: '@V1'}", "{get: '@@V2'}"),
    ("app", "exports", "{table: true, alias: true}", "{table: false}", "{get: true}"),
    ("app", "symbols", "{main: {bind: global}}", "{main: {bind: local}}", "{main: {bind: weak}}"),
    ("app", "symbols", "{private: {bind: local}}", "{private: {visibility: default}}"),
    ("app", "symbols", "{private: {visibility: hidden}}", "{main: {visibility: hidden}}"),
]


def facts_of(text):
    return FileFacts.model_validate(yaml.load(text, yaml.BaseLoader))


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    build = linked(SPEC, tmp_path_factory.mktemp("plans"))
    steps = (step for step in build.steps if not step.is_archive)
    return build, {s.output: make_plan(parse_command(s.arguments, build.folder)) for s in steps}


@pytest.mark.parametrize("row", STATEMENTS, ids=lambda row: f"{row[1]} {row[2]}")
def test_the_model_contradicts_only_false_statements(planned, row):
    build, plans = planned
    name, key, true, *false = row

    def findings(text):
        facts = facts_of(f"{key}: {text}")
        return check_plan_facts(name, facts, plans[name], build.own_files)

    assert findings(true) == []
    for text in false:
        (finding,) = findings(text)
        assert finding.fact.startswith(f"{name}.{key}")


@pytest.mark.parametrize(
    ("inputs", "stated", "is_contradicted"),
    [
        ("a.o b.o", "error: {kind: duplicate}", False),
        ("a.o b.o", "error: {kind: duplicate, symbol: main}", False),
        ("a.o b.o", "error: {kind: duplicate, symbol: other}", True),
        ("a.o b.o", "error: {kind: undefined, symbol: main}", True),
        ("a.o b.o", "resolves: {main: a.o}", True),
        ("a.o b.o", None, True),
        ("a.o", "error: {kind: duplicate}", True),
        ("a.o", None, False),
    ],
)
def test_an_error_is_stated_exactly_if_it_is_predicted(shop, inputs, stated, is_contradicted):
    shop.compile({"a.c": "int main(void) { return 0; }", "b.c": "int main, other;"})
    plan = shop.plan(f"start.o {inputs}")
    findings = check_error_fact("app", stated and facts_of(stated).error, plan.errors)
    assert [finding.fact for finding in findings] == ["app.error"] * is_contradicted
