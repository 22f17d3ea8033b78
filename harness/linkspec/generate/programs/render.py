"""Writing a program as a spec, with its sources and links but no stated outcome."""

from collections import defaultdict
from dataclasses import dataclass, field
from textwrap import indent

from linkspec.generate.programs.program import (
    PARTIAL_LINK,
    Module,
    Part,
    Place,
    Program,
    Unit,
)
from linkspec.generate.programs.tables import settings
from linkspec.generate.programs.toolchain import runtime_for
from linkspec.generate.render import Document

_ASSERT = "#include <assert.h>\n"
_ASSERT_WITHOUT_LIBC = "#define assert(holds) ((holds) ? (void)0 : __builtin_trap())\n"
_C_LINKAGE = {"c": "", "c++": 'extern "C" '}


@dataclass
class _Source:
    place: Place
    language: str
    text: str = ""
    flags: list[str] = field(default_factory=list)
    """Those that its features need."""

    @property
    def stem(self) -> str:
        return self.place.unit.name + ("" if self.language == "c" else "xx")

    @property
    def name(self) -> str:
        return self.stem + (".c" if self.language == "c" else ".cc")


def render_program(program: Program) -> Document:
    return _Renderer(program).document()


class _Renderer:
    def __init__(self, program: Program) -> None:
        self.program, self.has_libc = program, "libc" in program.properties
        self.has_cxx = any(part.feature.language == "c++" for part in program.parts)
        self.sources: dict[tuple[Place, str], _Source] = {}
        self.files: dict[str, str] = {}
        """The scripts and lists."""
        self.options: dict[Module, list[str]] = defaultdict(list)
        """Those that the features need. They follow the inputs, as some name libraries."""
        self.calls: dict[str, Module] = {}
        """The functions that `main` calls, each with its module."""

    def document(self) -> Document:
        program = self.program
        for part in program.parts:
            self._add_part(part)
        self._add_main()
        links: dict[str, str] = {}
        for module in reversed(program.modules):
            links |= {name: " ".join(words) for name, words in self._links(module).items()}
        head = {
            "title": "A generated program",
            "arch": program.compiler.arch_name,
            "runtime": "libc" if self.has_libc else "bare",
            "lto": program.lto,
            "cflags": " ".join(program.without_lto().flags),
        }
        sources = {source.name: self._stated(source) for source in self.sources.values()}
        stated = {key: value for key, value in head.items() if value}
        return stated | {"sources": sources | self.files, "link": links}

    def _source(self, place: Place, language: str) -> _Source:
        return self.sources.setdefault((place, language), _Source(place, language))

    def _stated(self, source: _Source) -> str | dict[str, str]:
        text = source.text
        if "assert(" in text:
            text = (_ASSERT if self.has_libc else _ASSERT_WITHOUT_LIBC) + text
        flags = " ".join(dict.fromkeys([*source.place.unit.flags, *source.flags]))
        return {"cflags": flags, "text": text} if flags else text

    def _add_part(self, part: Part) -> None:
        program, feature = self.program, part.feature
        places, properties = program.places(part), program.properties_for(part)
        user = places["user"].module
        for role, place in places.items():
            source, module = self._source(place, feature.language), place.module
            source.text += part.expand(feature.all + getattr(feature, role), properties)
            source.flags += feature.cflags.split()
            if options := part.expand(feature.options.get(role, "")):
                self.options[module].append(options)
                self.files |= {name: text for name, text in part.files.items() if name in options}
            if role == "user":
                name = part.expand(f"check_{part.name.replace('-', '_')}$")
                self._add_call(source, name, part.expand(feature.check, properties))
                continue
            # Linkers differ in what they extract or keep for the sake of a library alone.
            is_unreferenced = feature.is_anchored or user not in (module, program.main)
            if is_unreferenced and (place.unit.is_member or module not in (user, program.main)):
                self._add_call(source, f"anchor_{source.stem}", "")
            if user.is_plugin and module == program.main:
                self.options[module].append("--export-dynamic")

    def _add_call(self, source: _Source, name: str, body: str) -> None:
        if name not in self.calls:
            self.calls[name] = source.place.module
            block = f"{{\n{indent(body, '  ')}}}" if body else "{}"
            source.text += f"{_C_LINKAGE[source.language]}void {name}(void) {block}\n"

    def _add_main(self) -> None:
        """It is in C++ if any source is, so that the program is linked as g++ would link it."""
        main, language = self.program.main, "c++" if self.has_cxx else "c"
        source, statements = self._source(Place(main, Unit("main")), language), []
        plugins = [module for module in self.program.libraries if module.is_plugin]
        if plugins:
            source.text += "#include <dlfcn.h>\n"
            self.options[main].append("-ldl")
        for plugin in plugins:
            statements.append(f'void *{plugin.name} = dlopen("./{plugin.output}", RTLD_LAZY);')
            statements.append(f"assert({plugin.name});")
        for name, module in self.calls.items():
            if module.is_plugin:
                statements.append(f'((void (*)(void))dlsym({module.name}, "{name}"))();')
                continue
            if f"void {name}(" not in source.text:
                source.text += f"{_C_LINKAGE[language]}void {name}(void);\n"
            statements.append(f"{name}();")
        body = "".join(f"  {statement}\n" for statement in (*statements, "return 0;"))
        source.text += f"int main(void) {{\n{body}}}\n"

    def _links(self, module: Module) -> dict[str, list[str]]:
        """The steps that make a module, in order."""
        program, is_program = self.program, module == self.program.main
        own = sorted(
            (source for source in self.sources.values() if source.place.module == module),
            key=lambda source: source.stem,
        )
        inputs = [f"{source.stem}.o" for source in own if not source.place.unit.is_member]
        links = {}
        if PARTIAL_LINK in module.options and inputs:
            links[f"{module.name}-r.o"] = [PARTIAL_LINK, *inputs]
            inputs = list(links)
        if members := [f"{source.stem}.o" for source in own if source.place.unit.is_member]:
            links[archive := f"lib{module.name}.a"] = members
            whole = ["--whole-archive", archive, "--no-whole-archive"]
            inputs += [archive] if is_program else whole
        inputs += [library.output for library in program.linked_against(module)]
        options = [option for option in module.options if option != PARTIAL_LINK]
        for option in options:
            self.files |= settings("link")[option].files
        words = [*options, *inputs, *dict.fromkeys(self.options[module])]
        for flags in (flags for flags in program.flags if settings("program")[flags].has_runtime):
            mode = program.mode if is_program else "-shared"
            before, after = runtime_for(program.compiler, flags, mode, self.has_cxx)
            words = [*before, *words, *after]
        return links | {module.output: [*(program.kind if is_program else ["-shared"]), *words]}
