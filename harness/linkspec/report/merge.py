"""Splits a run into shards, and merges reports. A missing shard is an error, and never a pass."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, groupby, zip_longest

from linkspec.report.result import BadReport, LinkerRecord, Report, Shard, elf_cpus
from linkspec.spec.discover import SpecFile
from linkspec.toolchain.store import digest


def take_shard(
    specs: Sequence[SpecFile], linkers: Sequence[str], number: int, of: int
) -> tuple[list[SpecFile], Shard]:
    """Cases are assigned round-robin, so that a slow area is spread over all shards."""
    whole = digest([spec.id for spec in specs], list(linkers))
    return list(specs[number - 1 :: of]), Shard(number, of, whole)


def merge(reports: Sequence[Report]) -> Report:
    reports = sorted(reports, key=lambda report: report.shard.number if report.shard else 0)
    cpus = [elf_cpus(report.results) for report in reports]
    for cpu in set().union(*cpus) or {""}:
        own = (report for report, has in zip(reports, cpus, strict=True) if has <= {cpu})
        _check_shards([report.shard for report in own if report.shard])
    if len(set().union(*cpus)) > 1:
        reports = [*map(_named_for_its_cpu, reports)]
    first = reports[0]
    tools: dict[str, str] = {}
    linkers: dict[str, LinkerRecord] = {}
    for report in reports:
        _check_same("the seed", first.seed, report.seed)
        _check_same("the pinned dialect", first.pins, report.pins)
        for tool, version in report.tools.items():
            _check_same(f"the version of {tool}", tools.setdefault(tool, version), version)
        for name, linker in report.linkers.items():
            linkers[name] = _join(name, linkers.get(name, linker), linker)
    # Taking one case from each shard in turn restores the order of an unsharded run.
    by_case = ([list(case) for _, case in groupby(r.results, lambda r: r.id)] for r in reports)
    results = [r for case in chain(*zip_longest(*by_case, fillvalue=[])) for r in case]
    for (name, linker_name, _), count in Counter((r.id, r.linker, r.arch) for r in results).items():
        if count > 1:
            raise BadReport(f"there are {count} results for {name} with {linker_name}")
    builds = tuple(build for report in reports for build in report.builds)
    return Report(results, tools, linkers, first.seed, first.pins, builds=builds)


def _named_for_its_cpu(report: Report) -> Report:
    """Adds the CPU to the names of the linkers and tools. For another CPU the same command may run
    another program, and even the same program may have another dialect."""
    cpus = elf_cpus(report.results)
    if len(cpus) != 1:
        return report
    ending = f" ({min(cpus)})"
    return replace(
        report,
        results=[replace(result, linker=result.linker + ending) for result in report.results],
        tools={
            tool if tool == "linkspec" else tool + ending: v for tool, v in report.tools.items()
        },
        linkers={name + ending: linker for name, linker in report.linkers.items()},
    )


def _check_shards(shards: Sequence[Shard]) -> None:
    for whole, of in dict.fromkeys((shard.whole, shard.of) for shard in shards):
        numbers = {shard.number for shard in shards if (shard.whole, shard.of) == (whole, of)}
        if missing := next((n for n in range(1, of + 1) if n not in numbers), None):
            raise BadReport(f"shard {missing}/{of} is missing, or ran other cases or linkers")


def _check_same(what: str, one: object, other: object) -> None:
    if one != other:
        raise BadReport(f"the reports differ in {what}: `{one}` and `{other}`")


def _join(name: str, one: LinkerRecord, other: LinkerRecord) -> LinkerRecord:
    """Shards may run on several machines, so a linker's paths may differ, but not its contents."""
    _check_same(f"the files of {name}", sorted(one.files.values()), sorted(other.files.values()))
    if one.version and other.version:
        _check_same(f"the version of {name}", one.version, other.version)
    for choice in one.dialect.keys() & other.dialect.keys():
        _check_same(f"the answer of {name} to {choice}", one.dialect[choice], other.dialect[choice])
    return replace(
        one,
        unchanged=one.unchanged and other.unchanged,
        version=one.version or other.version,
        marks=tuple(sorted({*one.marks, *other.marks})),
        dialect=dict(sorted({**one.dialect, **other.dialect}.items())),
    )
