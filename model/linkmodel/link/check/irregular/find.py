"""Runs all the checks for irregular inputs."""

from linkmodel.link.check.irregular import files, sections, sites, symbols
from linkmodel.link.check.irregular.results import Irregularities
from linkmodel.link.plan import Plan


def irregularities(plan: Plan) -> Irregularities:
    for file in plan.objects:
        yield from files.check_object(file)
        yield from symbols.check_symbols(plan, file)
    for library in plan.libraries:
        yield from files.check_library(library)
    yield from files.check_archives(plan)
    yield from files.check_version_scripts(plan)
    yield from symbols.check_names(plan)
    yield from sections.check_sections(plan)
    yield from sites.check_sites(plan)
