"""Writing an assembly scenario as a spec, with its sources and links but no stated outcome."""

from collections.abc import Iterable, Mapping
from itertools import takewhile
from typing import Any

import yaml

from linkspec.generate.scenario import File, Input, Scenario, Settings
from linkspec.generate.scripts import script_text
from linkspec.generate.snippets import Snippets, snippets_of
from linkspec.generate.source import source, tls_source

Document = dict[str, Any]
"""What a spec's YAML holds."""

ASSEMBLER_OPTION = "--noexecstack"
PARTIAL = "partial.o"
VERSIONS = ("V1", "V2")
_YAML_OPTIONS: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "width": 1000}
_KINDS = {"program": [], "pie": ["-pie"], "shared": ["-shared"]}


def last_output(scenario: Scenario) -> str:
    return "libmain.so" if scenario.output == "shared" else "app"


def output_of(given: Input) -> str:
    return f"lib{given.files[0].name}{'.so' if given.kind == 'library' else '.a'}"


def render(scenario: Scenario) -> Document:
    cpu = snippets_of(scenario.arch)
    sources = {f"{file.name}.s": source(scenario, file) for file in scenario.files}
    links: dict[str, list[str]] = {}
    inputs = [given for given in scenario.inputs if given.files]
    later: list[str] = []
    for given in reversed(inputs):
        if given.kind == "archive":
            members = _objects(given.files)
            links[output_of(given)] = ["--thin", *members] if given.is_thin else members
            if given.decoy:
                sources["decoy.s"] = "nop\n"
                folder = "later/" if given.decoy == "later" else ""
                links[f"{folder}lib{given.files[0].name}.so"] = ["-shared", "decoy.o"]
        elif given.kind == "library":
            name = output_of(given)
            words = _settings(cpu, given.settings, name, given.files, sources, is_shared=True)
            links[name] = ["-shared", *words, *_objects(given.files)]
            if given.needs_later:
                links[name] += later
            later.insert(0, name)
    before = [given for given in inputs if given.is_before_main]
    after = [given for given in inputs if not given.is_before_main]
    first = ["main.o"]
    if scenario.is_partial:
        joined = list(takewhile(lambda given: given.kind == "objects", after))
        links[PARTIAL] = ["-r", *first, *_words(joined)]
        first, after = [PARTIAL], after[len(joined) :]
    files = [*_words(before), *first, *_words(after)]
    if scenario.is_grouped:
        files = ["--start-group", *files, "--end-group"]
    own = [scenario.main, *(f for given in inputs if given.kind != "library" for f in given.files)]
    name, is_shared = last_output(scenario), scenario.output == "shared"
    words = _settings(cpu, scenario.settings, name, own, sources, is_shared)
    if any(given.is_searched or given.decoy for given in inputs):
        words.append("-L.")
    if any(given.decoy == "later" for given in inputs):
        words.append("-Llater")
    links[name] = [*_KINDS[scenario.output], *words, *files]
    return {
        "title": "A generated link",
        "arch": scenario.arch,
        "cflags": f"-Wa,{ASSEMBLER_OPTION}",
        "sources": sources,
        "link": {name: " ".join(words) for name, words in links.items()},
    }


def _objects(files: Iterable[File]) -> list[str]:
    return [f"{file.name}.o" for file in files]


def _words(inputs: Iterable[Input]) -> list[str]:
    words = []
    for given in inputs:
        if given.kind == "objects":
            words += _objects(given.files)
            continue
        name = f"-l{given.files[0].name}" if given.is_searched or given.decoy else output_of(given)
        name = f"-Bstatic {name} -Bdynamic" if given.decoy == "beside" else name
        words += [f"--{given.switch}", name, f"--no-{given.switch}"] if given.switch else [name]
    return words


def _settings(
    cpu: Snippets,
    settings: Settings,
    output: str,
    files: Iterable[File],
    sources: dict[str, str],
    is_shared: bool,
) -> list[str]:
    """The link's options. The files that they name are added to `sources`."""
    files, stem = list(files), output.removesuffix(".so")
    words = [option.replace("{output}", output) for option in settings.options]
    has_versions = any(d.version for file in files for d in file.definitions)
    if is_shared and (settings.versions or has_versions):
        sources[f"{stem}.map"] = _version_script(settings)
        words.append(f"--version-script={stem}.map")
    if settings.listed:
        sources[f"{stem}.list"] = f"{{ {'; '.join(settings.listed)}; }};\n"
        words.append(f"--dynamic-list={stem}.list")
    if settings.script:
        sources[f"{stem}.ld"] = script_text(settings.script)
        words.append(f"-T {stem}.ld")
    ways = (cpu.ways[use.way] for file in files for use in file.all_uses if use.way)
    if any(cpu.arch.tls_get_addr in way.code for way in ways):
        sources["tls.s"] = tls_source(cpu)
        words.append("tls.o")
    return words


def _version_script(settings: Settings) -> str:
    nodes = []
    for version in VERSIONS:
        words = [version, "{"]
        for scope in ("global", "local"):
            patterns = [f"{p};" for v, s, p in settings.versions if (v, s) == (version, scope)]
            words += [f"{scope}:", *patterns] if patterns else []
        nodes.append(" ".join([*words, "};"]))
    return " ".join(nodes) + "\n"


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def as_yaml(document: Mapping[str, Any]) -> str:
    """Sources and links are written in block style, and facts in the shorter flow style."""
    text = ""
    for key, value in document.items():
        is_short = isinstance(value, dict | list) and key not in ("sources", "link")
        style = None if is_short else False
        text += yaml.dump({key: value}, Dumper=_Dumper, default_flow_style=style, **_YAML_OPTIONS)
    return text
