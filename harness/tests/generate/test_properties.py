"""What holds of the model for every scenario. Seeded, so that CI meets the same ones each time."""

import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from fuzzing import CPUS, scenarios_of, target_for
from linkmodel.arch import ARCHES
from linkmodel.arch.read import read_elf, read_image
from linkmodel.formats.elf.abi import SHT
from linkmodel.formats.elf.elf_class import class_of
from linkmodel.formats.elf.records import SectionHeader
from linkmodel.formats.elf.write import write_elf
from linkmodel.link.variance.dialect import pinned
from linkspec.backends.elf.backend import BACKEND
from linkspec.generate.assemble import assemble
from linkspec.generate.render import as_yaml, render
from linkspec.generate.strategies import scenarios
from linkspec.generate.trial import try_on_all
from linkspec.spec.format import Spec
from linkspec.spec.load import parse_spec
from linkspec.toolchain.host import HOST_ARCH
from linkspec.toolchain.links import make_links

QUICK = settings(
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
    max_examples=40,
)


@pytest.fixture(scope="module", params=CPUS)
def model(request, tmp_path_factory):
    return target_for("model", tmp_path_factory.mktemp("model"), request.param)


def test_the_models_output_passes_the_audit_and_runs_as_predicted(model):
    arch, endings = model.probes.compiler.arch_name, Counter()
    count = 120 if arch == HOST_ARCH else 48
    for scenario in scenarios_of(1, count, arch):
        for outcome in try_on_all([model], scenario)[0]:
            assert not outcome.findings, as_yaml(outcome.document)
            endings[outcome.ending] += 1
    assert endings["ran"] > count / 4
    assert endings["refused"] > count / 12


@seed(2)
@settings(QUICK, max_examples=20)
@given(data=st.data())
def test_the_models_output_survives_a_write_and_a_read(model, data):
    scenario = data.draw(scenarios(arch=model.probes.compiler.arch_name))
    with tempfile.TemporaryDirectory() as folder:
        build = assemble(Spec.model_validate(render(scenario)), Path(folder), model.probes.compiler)
        for name, link in make_links(build, model.probes.linker).items():
            if link.output is None:
                continue
            assert rewritten(name, link.output) == link.output
            if not name.endswith(".o"):
                plan, image = (
                    BACKEND.plan(link.step, build, pinned()),
                    read_image(name, link.output),
                )
                assert list(image.needed) == [library.needed_name for library in plan.needed]
                defined = {symbol.name for symbol in image.symbols if symbol.is_defined}
                assert defined >= {target.name for target in plan.exports}


def rewritten(name, data):
    file = read_elf(name, data)
    elf = class_of(file.header)
    headers = [SectionHeader._make(row) for row in elf.shdr.iter_unpack(data[file.header.shoff :])]
    written = write_elf(
        elf=elf,
        flags=file.header.flags,
        file_type=file.header.type,
        machine=file.header.machine,
        entry=file.header.entry,
        uses_gnu_symbols=bool(file.header.ident[7]),
        segments=() if name.endswith(".o") else read_image(name, data).segments,
        sections=[
            (h, s.data) for h, s in zip(headers, file.sections, strict=True) if h.type != SHT.NULL
        ],
    )
    return bytes(written)


@seed(3)
@QUICK
@given(st.one_of([scenarios(arch=name) for name in ARCHES]))
def test_a_scenario_survives_being_saved_as_a_spec(scenario):
    document = render(scenario)
    assert parse_spec(as_yaml(document).encode(), Path("x.yaml")) == Spec.model_validate(document)


@seed(4)
@settings(QUICK, max_examples=10)
@given(scenarios(themes=["libraries"], outputs=["pie"]))
def test_a_strategy_can_be_narrowed(scenario):
    assert scenario.output == "pie"
    assert any(given.kind == "library" for given in scenario.inputs)
