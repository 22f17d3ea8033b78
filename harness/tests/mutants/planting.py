"""Plants a fault in a private copy of the model, by editing its source as it is loaded.

The judge goes on using the real model in the same process, so that one is never touched. The edited
module and all that import it are run afresh, outside `sys.modules`. The rest are shared, and with
them the libraries that they have read already.
"""

import builtins
import importlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace
from typing import NamedTuple

import linkmodel
from linkmodel.arch import ARCHES
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.process import Finished

_ROOT = Path(linkmodel.__file__).parent
_FILES = {
    ".".join(path.relative_to(_ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in _ROOT.rglob("*.py")
}
_IMPORT = re.compile(r"^ *from (linkmodel\S*) import (\([^)]*|.*)", re.MULTILINE)
# Each CPU's modules are found by name, which no import statement shows.
_FOUND_BY_NAME = {
    "linkmodel.arch": [f"linkmodel.arch.{cpu}" for cpu in ARCHES],
    "linkmodel.arch.conventions": [f"linkmodel.arch.{cpu}.conventions" for cpu in ARCHES],
}


class CannotPlant(Exception):
    """The model's code has moved on, and the edit must follow it."""


class Edit(NamedTuple):
    file: str
    """Under `linkmodel/`."""
    old: str
    new: str

    def code(self) -> CodeType:
        path = _ROOT / self.file
        source = path.read_text() if path.exists() else ""
        if (count := source.count(self.old)) != 1:
            raise CannotPlant(f"{self.file} has `{self.old}` {count} times, not once")
        return compile(source.replace(self.old, self.new), f"{path} (edited)", "exec")


@dataclass(frozen=True)
class PlantedLinker(Linker):
    edit: Edit = field(kw_only=True)

    def link(self, arguments: Sequence[str], folder: Path) -> Finished:
        """An exception is not turned into a crash, which would count as a catch."""
        status, *texts = plant(self.edit).run(arguments, folder)
        stdout, stderr = (text.encode(errors="surrogateescape") for text in texts)
        return Finished(status, None, stdout, stderr)


@lru_cache(maxsize=4)
def plant(edit: Edit) -> ModuleType:
    """`linkmodel.ld`, as it is with the edit."""
    code = edit.code()
    edited = next(name for name, path in _FILES.items() if path == _ROOT / edit.file)
    if edited not in _reach("linkmodel.ld"):
        raise CannotPlant(f"the linker does not import {edit.file}")

    @cache
    def load(name: str) -> ModuleType:
        if edited not in _reach(name):
            return importlib.import_module(name)
        module = module_from_spec(find_spec(name))
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": import_copy}
        exec(code if name == edited else _code(name), vars(module))
        return module

    def import_copy(name, scope=None, local_scope=None, wanted=(), level=0):
        if name == "importlib" and wanted == ("import_module",):
            return SimpleNamespace(import_module=load)
        if name not in _FILES:
            return __import__(name, scope, local_scope, wanted, level)
        if not wanted:
            raise CannotPlant(f"`import {name}` would reach the real model; use `from`")
        view = ModuleType(name)
        for word in wanted:
            inner = f"{name}.{word}"
            setattr(view, word, load(inner) if inner in _FILES else getattr(load(name), word))
        return view

    return load("linkmodel.ld")


@cache
def _reach(name: str) -> frozenset[str]:
    """The module, and all of the model that it imports at any depth."""
    reached, work = set(), [name]
    while work:
        if (module := work.pop()) not in reached:
            reached.add(module)
            work += _imports(module)
    return frozenset(reached)


@cache
def _imports(name: str) -> set[str]:
    return set(_FOUND_BY_NAME.get(name, ())) | {
        f"{origin}.{word}" if f"{origin}.{word}" in _FILES else origin
        for origin, words in _IMPORT.findall(_FILES[name].read_text())
        for word in re.findall(r"\w+", words)
    }


@cache
def _code(name: str) -> CodeType:
    return importlib.import_module(name).__loader__.get_code(name)
