"""Hypothesis strategies for whole scenarios.

Each scenario has a few themes, and is plain in everything else. If every scenario could have every
feature, nearly all links would be refused, and rare combinations would never be linked.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import cycle
from string import ascii_lowercase, digits
from typing import TypeVar

from hypothesis import strategies as st

from linkspec.generate import themes as pools
from linkspec.generate.contents import places_of
from linkspec.generate.render import VERSIONS
from linkspec.generate.scenario import (
    Definition,
    File,
    Fragment,
    Input,
    Scenario,
    Settings,
    Sort,
    Use,
    sort_of,
)
from linkspec.generate.scripts import CLAUSES
from linkspec.generate.snippets import Reach, Snippets, snippets_of
from linkspec.generate.themes import Output
from linkspec.toolchain.host import HOST_ARCH

T = TypeVar("T")
OUTPUTS: tuple[Output, ...] = ("program", "program", "pie", "pie", "shared")


@st.composite
def scenarios(
    draw: st.DrawFn,
    themes: Sequence[str] = (),
    outputs: Sequence[Output] = OUTPUTS,
    arch: str = HOST_ARCH,
) -> Scenario:
    """Every scenario has the `themes` given, and may have others."""
    cpu = snippets_of(arch)
    if unknown := set(themes) - set(cpu.all_themes):
        raise ValueError(f"there is no theme {min(unknown)}; there are {', '.join(cpu.all_themes)}")
    return _Drawing(draw, cpu, themes, outputs).scenario()


@cache
def _index(length: int) -> st.SearchStrategy[int]:
    return st.integers(0, length - 1)


class _Drawing:
    """Draws one scenario. Each list of choices starts with the simplest, as Hypothesis expects."""

    def __init__(
        self, draw: st.DrawFn, cpu: Snippets, themes: Sequence[str], outputs: Sequence[Output]
    ) -> None:
        self.draw, self.tags = draw, cycle(ascii_lowercase + digits)
        self.cpu, self.known = cpu, cpu.all_themes
        self.themes = {*themes, *self.some(cpu.weighted_themes, 2, 4)}
        for theme in reversed(self.ordered):
            outputs = [kind for kind in self.known[theme].outputs if kind in outputs] or outputs
        self.output = self.pick(outputs)
        names = [name for theme in self.ordered for name in self.known[theme].names]
        self.names = self.some(names, 1, 3) + self.some(pools.NAMES, 0 if names else 1, 2)
        self.chain = pools.CHAIN[: self.pick(range(1, 6))] if "chains" in self.themes else ()
        """Each of these is referred to only by the definition of the one before it."""
        self.names = list(dict.fromkeys([*self.names, *self.chain]))
        self.definitions: dict[str, list[Definition]] = {}
        self.spent: tuple[str, ...] = ()
        """The costly fragments, once one file has had any."""
        self.modules: dict[str, str] = {}
        """For each file, its module: `main`, or the name of its library's first file."""

    @property
    def ordered(self) -> list[str]:
        return [theme for theme in self.known if theme in self.themes]

    def pick(self, options: Sequence[T]) -> T:
        return options[self.draw(_index(len(options)))] if len(options) > 1 else options[0]

    def one_in(self, number: int, theme: str = "") -> bool:
        return (not theme or theme in self.themes) and self.draw(_index(number)) == number - 1

    def some(self, options: Sequence[T], least: int, most: int) -> list[T]:
        count = self.pick(range(least, most + 1)) if options else 0
        return list(dict.fromkeys(self.pick(options) for _ in range(count)))

    def themed(self, theme: str, options: Sequence[T]) -> T:
        return self.pick(options) if theme in self.themes else options[0]

    def scenario(self) -> Scenario:
        inputs = self.inputs()
        for name in self.names:
            self.define(name)
        filled = tuple(self.fill(given) for given in inputs)
        return Scenario(
            self.file("main", "objects"),
            filled,
            self.output,
            self.settings(self.output, is_last=True),
            is_grouped=self.one_in(3, "archives") or self.one_in(2, "chains"),
            is_partial=self.one_in(2, "partial"),
            shows_tags=self.output != "shared",
            change=self.pick(pools.CHANGES) if self.one_in(3) else "",
            arch=self.cpu.name,
        )

    def inputs(self) -> list[Input]:
        """Their files have only names so far, and `fill` adds the contents."""
        kinds = [kind for theme in self.ordered for kind in self.known[theme].inputs]
        usual = pools.KINDS[:-1] if "script" in self.themes else pools.KINDS
        kinds += [self.pick(usual) for _ in range(self.pick((0, 1, 1)) + (not kinds))]
        alphabet = ascii_lowercase.replace("c", "")  # No libc.
        letters, inputs = iter(alphabet[:: self.pick((1, -1))]), []
        self.modules["main"] = "main"
        while kinds:
            kind = kinds.pop(self.pick(range(len(kinds))))
            names = [next(letters) for _ in range(self.pick((1, 2, 3)) if kind == "archive" else 1)]
            self.modules |= dict.fromkeys(names, names[0] if kind == "library" else "main")
            inputs.append(Input(tuple(map(File, names)), kind))
        self.members = {f.name for given in inputs if given.kind == "archive" for f in given.files}
        return inputs

    def define(self, name: str) -> None:
        """Most names get one definition. A further one is usually weak or in an archive."""
        if sort_of(name) is Sort.LINKER_DEFINED or name.startswith("__real_"):
            return
        if self.one_in(3, "weak") or self.one_in(5, "mistakes"):
            return
        files = list(self.modules)[sort_of(name) is Sort.ABSOLUTE :]
        if name in self.chain or ("copies" in self.themes and sort_of(name) is Sort.VARIABLE):
            files += [file for file in files if self.is_apart(file, name)] * 3
        has_rivals = any(self.known[theme].has_rivals for theme in self.themes)
        group = self.themed("comdat", ("", name, name, "shared"))
        strong: set[str] = set()
        for file in self.some(files, 1 + has_rivals, 3 if has_rivals else 1):
            definition, module = self.definition(name, file, group), self.modules[file]
            if definition.bind == "globl" and not definition.group and file not in self.members:
                if module in strong and not self.one_in(2, "mistakes"):
                    definition = replace(definition, bind="weak")
                strong.add(module)
            if not any(name == other.alias for other in self.definitions.get(file, ())):
                self.definitions.setdefault(file, []).append(definition)
            if definition.version == "@V1":
                newer = replace(definition, tag=next(self.tags), version="@@V2")
                self.definitions.setdefault(file, []).append(newer)

    def is_apart(self, file: str, name: str) -> bool:
        return self.modules[file] != "main" or (file in self.members and name in self.chain)

    def definition(self, name: str, file: str, group: str) -> Definition:
        sort = sort_of(name)
        made = Definition(
            name,
            next(self.tags),
            self.themed("rivals", ("globl", "globl", "weak", "weak", "local")),
            self.themed("visibility", pools.VISIBILITIES),
        )
        if sort is Sort.ABSOLUTE:
            return replace(made, value=self.pick(self.cpu.numbers))
        if self.themes & {"alignment", "copies"}:
            made = replace(made, align=self.pick(pools.ALIGNMENTS))
        if sort is not Sort.FUNCTION:
            made = replace(made, size=self.pick(pools.SIZES))
        if sort is Sort.VARIABLE and "common" in self.themes:
            made = replace(made, bind=self.pick(("common", "common", "common", "weak", "globl")))
            if made.bind == "common":
                return replace(made, align=self.pick(pools.ALIGNMENTS))
        places = list(places_of(self.cpu.name)[sort])
        place = self.pick(places if "sections" in self.themes else places[:4])
        liked = [key for theme in self.ordered for key in self.known[theme].places if key in places]
        place = self.pick(liked) if liked and not self.one_in(3) else place
        if made.bind != "local" and group:
            made, place = replace(made, group=group), self.pick(("own", ""))
            if sort is Sort.VARIABLE and self.one_in(4):
                made = replace(made, bind="unique")
        elif self.one_in(6, "sections"):
            return replace(made, place=place, is_untyped=True)
        elif made.bind != "local" and self.kind_of(file) == "shared" and "versions" in self.themes:
            made = replace(made, version=self.pick(("", "", "@@V1", "@V1")))
        elif self.one_in(2, "aliases") and made.bind != "local":
            made = replace(made, alias=f"{name}_{file}")
        if sort is Sort.FUNCTION:
            made = replace(made, is_indirect=self.one_in(2, "ifunc"))
            made = replace(made, has_frame=self.one_in(2, "frames"))
            if "folding" in self.themes:
                made, place = replace(made, tag="z"), "own"
        return replace(made, place="own" if "garbage" in self.themes else place)

    def kind_of(self, file: str) -> Output:
        return self.output if self.modules[file] == "main" else "shared"

    def fill(self, given: Input) -> Input:
        given = replace(given, files=tuple(self.file(f.name, given.kind) for f in given.files))
        given = replace(given, is_before_main=self.one_in(8))
        if given.kind == "archive":
            switch = "whole-archive" if self.one_in(5) else ""
            given = replace(given, decoy=self.pick(("beside", "later")) if self.one_in(8) else "")
            return replace(given, switch=switch, is_searched=self.one_in(4), is_thin=self.one_in(8))
        if given.kind == "library":
            return replace(
                given,
                settings=self.settings("shared"),
                switch="as-needed" if self.one_in(2, "libraries") else "",
                is_searched=self.one_in(4),
                needs_later=self.one_in(3),
            )
        return given

    def file(self, name: str, kind: str) -> File:
        own = self.definitions.get(name, [])
        # The assembler itself resolves references to the file's own absolute symbols.
        names = [n for n in self.names if sort_of(n) != "abs" or all(d.name != n for d in own)]
        names += [d.alias for each in self.definitions.values() for d in each if d.alias]
        if self.chain:
            names = [n for n in names if n not in self.chain[1:]]
            if name == "main":
                names.append("fn1")
        count = self.pick((2, 3, 4) if name == "main" else (0, 1, 2)) if names else 0
        uses = tuple(self.use(self.pick(names), name) for _ in range(count))
        pool = [kind for theme in self.ordered for kind in self.known[theme].fragments]
        pool = [k for k in pool if k != ".preinit_array" or self.kind_of(name) != "shared"]
        kinds = self.some([kind for kind in pool if kind not in self.spent], 0, 3)
        if not set(kinds).isdisjoint(pools.CROWDS):
            self.spent = pools.CROWDS
        return File(
            name,
            tuple(self.with_reference(definition, name, names) for definition in own),
            uses,
            tuple(Fragment(kind, next(self.tags)) for kind in kinds),
            is_called=bool(uses) and name != "main" and self.one_in(4) == (kind == "archive"),
        )

    def with_reference(self, definition: Definition, file: str, names: list[str]) -> Definition:
        is_code = sort_of(definition.name) is Sort.FUNCTION
        can_point = definition.place in ("", "own", "relro") and definition.bind != "common"
        names = [name for name in names if is_code or sort_of(name) is not Sort.THREAD_LOCAL]
        is_wanted = self.themes & {"archives", "garbage", "folding"} and names
        if definition.name in self.chain[:-1]:
            names = [self.chain[self.chain.index(definition.name) + 1]]
        elif not is_wanted or sort_of(definition.name) is Sort.ABSOLUTE or not self.one_in(2):
            return definition
        if is_code:
            return replace(definition, refers=(self.use(self.pick(names), file),))
        use = Use(self.pick(names))
        return replace(definition, refers=(use,) if can_point else ())

    def use(self, name: str, file: str) -> Use:
        sort, output = sort_of(name), self.kind_of(file)
        rivals = [
            (self.modules[home], definition)
            for home, each in self.definitions.items()
            for definition in each
            if name in (definition.name, definition.alias)
            and (definition.bind != "local" or home == file)
        ]
        own = [definition for module, definition in rivals if module == self.modules[file]]
        reaches = {Reach.ANY, *([Reach.FIXED] if output == "program" else [])}
        if output != "shared" and own:
            reaches |= {Reach.NEAR, Reach.PROGRAM}
        elif (
            (output != "shared" and rivals and sort is not Sort.THREAD_LOCAL)
            or (sort is Sort.LINKER_DEFINED and output != "shared")
            or any(d.visibility for d in own)
        ):
            reaches |= {Reach.NEAR}
        if self.one_in(3, "mistakes"):
            reaches = set(Reach) - {Reach.ANY}
        known = self.cpu.ways.items()
        ways = [key for key, way in known if sort in way.sorts and way.reach in reaches]
        ways += [key for key in ways if self.cpu.ways[key].odds == "usual"] * 2
        if not self.one_in(4):
            ways = [key for key in ways if self.cpu.ways[key].odds != "rare"]
        apt = (self.known[theme] for theme in self.ordered if output in self.known[theme].outputs)
        liked = [key for theme in apt for key in theme.ways if sort in self.cpu.ways[key].sorts]
        ways = liked if liked and self.one_in(2) else ways
        is_supplied = sort is Sort.LINKER_DEFINED or name.startswith("__real_")
        is_missing = not rivals and not is_supplied
        versions = [d.version.lstrip("@") for _, d in rivals if d.version and not own]
        return Use(
            name,
            self.pick(ways),
            weak=sort is not Sort.THREAD_LOCAL
            and (self.one_in(2, "weak") or (is_missing and not self.one_in(2, "mistakes"))),
            visibility=self.pick(pools.VISIBILITIES) if self.one_in(4, "visibility") else "",
            addend=self.pick(self.cpu.addends) if sort in (Sort.VARIABLE, Sort.ABSOLUTE) else 0,
            version=self.pick(["", *versions]),
        )

    def settings(self, output: Output, is_last: bool = False) -> Settings:
        pool = [*pools.OPTIONS, *pools.OPTIONS_OF[output]]
        options = self.some(pool, 0, 4 if "options" in self.themes else 1)
        for theme in (self.known[name] for name in self.ordered):
            if (is_last or theme.is_for_libraries) and theme.options and not self.one_in(3):
                options.append(self.pick(theme.options))
        names = [name for name in self.names if sort_of(name) is not Sort.LINKER_DEFINED] or ["fn1"]
        options = [o.replace("{name}", self.pick(names)) if "{name}" in o else o for o in options]
        versions = []
        if output == "shared" and "versions" in self.themes:
            for pattern in self.some([*names, *names, *pools.PATTERNS], 0, 4):
                scope = self.pick(("global", "global", "global", "local"))
                versions.append((self.pick(VERSIONS), scope, pattern))
        return Settings(
            tuple(dict.fromkeys(options)),
            tuple(versions),
            tuple(self.some(names, 1, 2)) if self.one_in(3, "exports") else (),
            tuple(self.some(list(CLAUSES), 1, 6)) if is_last and "script" in self.themes else (),
        )
