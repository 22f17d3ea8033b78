"""The model of dyld: which images are loaded and where, and what each pointer is bound to.

In the two-level namespace a bind names its library, so no other image can interpose the symbol.
Only weak definitions and flat look-ups search all the images, in the order of loading.
"""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.macho.abi import EXPORT, LC, MH, MH_FLAG, Ordinal
from linkmodel.macho.exports import Export
from linkmodel.macho.image import Image, read_image
from linkmodel.macho.libraries import Read, candidates
from linkmodel.macho.opcodes import Fixup

_FIRST_ADDRESS = 0x2_3456_0000
_GAP = 1 << 32
"""The space between images. It is so large that a wrong 32-bit displacement cannot reach
another."""


class Halted(Exception):
    """dyld aborts the process: a library or a name is missing."""


@dataclass(eq=False)
class Module:
    name: str
    image: Image | None
    """None for libSystem, of which the model has only the exported names."""
    slide: int
    exports: Mapping[str, Export]
    libraries: list["Module | None"] = field(default_factory=list)
    """By ordinal. None for a weak library that is missing."""

    def address(self, name: str) -> int:
        export = self.exports[name]
        if export.flags & (EXPORT.REEXPORT | EXPORT.STUB_AND_RESOLVER):
            raise UnsupportedFormat(f"{self.name} exports {name} as an alias or with a resolver")
        base = self.image.base + self.slide if self.image and not export.is_absolute else 0
        return base + export.value


class Dyld:
    """Loads a program and its libraries. Raises Halted, or FormatError for a damaged image."""

    def __init__(self, program: str, read: Read, system: Mapping[str, Module]) -> None:
        """`system` has the libraries that have no file, by install name."""
        self._read, self._system, self._free = read, system, _FIRST_ADDRESS
        self.modules: list[Module] = []
        self.program = self._map(program, read(program) or b"", MH.EXECUTE)
        self._load_libraries(self.program, [])

    def _map(self, name: str, data: bytes, kind: MH) -> Module:
        image = read_image(name, data)
        if image.file.type != kind:
            raise FormatError(f"{name} is not of the type MH_{kind.name}")
        is_fixed = kind is MH.EXECUTE and not image.file.flags & MH_FLAG.PIE
        slide = 0 if is_fixed else self._free - image.base
        end = max(segment.address + segment.size for segment in image.segments) + slide
        self._free = max(self._free, end + -end % _GAP) + _GAP
        self.modules.append(Module(name, image, slide, image.exports))
        return self.modules[-1]

    def _load_libraries(self, module: Module, inherited: list[str]) -> None:
        """An image's own libraries are all loaded before any that they need."""
        if module.image is None:
            return
        own = module.image.paths(LC.RPATH)
        rpaths = [p for r in own for p in candidates(r, module.name, self.program.name, ())]
        rpaths += inherited
        known = len(self.modules)
        for install_name, command in module.image.libraries:
            library = self._find(install_name, module, rpaths)
            if library is None and command != LC.LOAD_WEAK_DYLIB:
                raise Halted(f"dyld cannot find {install_name}, which {module.name} needs")
            module.libraries.append(library)
        for library in self.modules[known:]:
            self._load_libraries(library, rpaths)

    def _find(self, install_name: str, loader: Module, rpaths: list[str]) -> Module | None:
        if system := self._system.get(install_name):
            if system not in self.modules:
                self.modules.append(system)
            return system
        for module in self.modules:
            if module.image and install_name in module.image.paths(LC.ID_DYLIB):
                return module
        for path in candidates(install_name, loader.name, self.program.name, rpaths):
            path = os.path.basename(path) if os.path.isabs(path) else path
            if loaded := next((module for module in self.modules if module.name == path), None):
                return loaded
            if (data := self._read(path)) is not None:
                return self._map(path, data, MH.DYLIB)
        return None

    def definer(self, module: Module, fixup: Fixup) -> Module | None:
        """The module whose export a bind is bound to."""
        name, ordinal = fixup.name, fixup.ordinal
        if ordinal == Ordinal.WEAK_LOOKUP:
            definers = [m for m in self.modules if name in m.exports and _has_weak_names(m)]
            return min(definers, key=lambda m: m.exports[name].is_weak, default=None)
        if ordinal == Ordinal.FLAT_LOOKUP:
            return next((m for m in self.modules if name in m.exports), None)
        if ordinal in (Ordinal.SELF, Ordinal.MAIN_EXECUTABLE):
            return _exporter(module if ordinal == Ordinal.SELF else self.program, name, [])
        if not 0 < ordinal <= len(module.libraries):
            raise FormatError(f"{module.name}: {name} is bound to no library ({ordinal})")
        return _exporter(module.libraries[ordinal - 1], name, [])

    def value(self, module: Module, fixup: Fixup) -> int | None:
        """The value that a fixup stores, or None if it leaves the pointer as it is."""
        if fixup.kind == "rebase":
            return fixup.addend + module.slide
        if definer := self.definer(module, fixup):
            return definer.address(fixup.name) + fixup.addend
        if fixup.kind == "weak-bind":
            return None
        if fixup.weak_import:
            return fixup.addend
        raise Halted(f"dyld cannot find {fixup.name}, which {module.name} needs")

    def in_order_of_initialising(self) -> Iterator[Module]:
        """Each image after the libraries that it needs."""
        seen = set()

        def visit(module: Module | None) -> Iterator[Module]:
            if module and module not in seen:
                seen.add(module)
                for library in module.libraries:
                    yield from visit(library)
                yield module

        return visit(self.program)


def _has_weak_names(module: Module) -> bool:
    return bool(module.image and module.image.file.flags & MH_FLAG.WEAK_DEFINES)


def _exporter(module: Module | None, name: str, seen: list[Module]) -> Module | None:
    """The module that exports a name: this one, or a library that it re-exports."""
    if module is None or name in module.exports:
        return module
    if module.image is None or module in seen:
        return None
    pairs = zip(module.libraries, module.image.libraries, strict=True)
    inner = (library for library, named in pairs if named.command == LC.REEXPORT_DYLIB)
    return next(filter(None, (_exporter(each, name, [*seen, module]) for each in inner)), None)
