"""The order of the constructors (rule load.init-order).

A module's initialisers may use the libraries that it needs, so those go first. The ABI leaves the
order of unrelated libraries open, and the two loaders choose opposite ones.
"""

from collections.abc import Callable, Iterator, Mapping

from linkmodel.formats.elf.abi import DF_1, DT
from linkmodel.load.module import Module
from linkmodel.load.scope import Scope

ReadWord = Callable[[int], int]
"""Reads relocated memory, for the arrays hold addresses."""


def dependency_order(scope: Scope) -> list[Module]:
    """Each module after all that it needs, as far as cycles allow. The program is last."""
    order: list[Module] = []
    seen = {scope.program}

    def visit(module: Module) -> None:
        if module not in seen:
            seen.add(module)
            for needed in scope.needs[module]:
                visit(needed)
            order.append(module)

    roots = scope.modules[::-1] if scope.dialect.starts_from_last else scope.needs[scope.program]
    for root in roots:
        visit(root)
    return [*order, scope.program]


def initialisers(
    scope: Scope, bases: Mapping[Module, int], read: ReadWord, *, by_libc: bool
) -> Iterator[tuple[Module, int]]:
    """The functions that run before `main`, each with the module that lists it: those that the
    loader calls, or those that it leaves to libc's start-up code. A module without a base is
    passed over."""
    order, program = [m for m in dependency_order(scope) if m in bases], scope.program
    if by_libc:
        left_to_libc = [program] if scope.dialect.initialises else order
        for module in left_to_libc:
            yield from _constructors(scope, module, bases[module], read)
    elif scope.dialect.initialises:
        urgent = [m for m in scope.modules if m in order[:-1] and _wants_to_be_first(m)]
        for module in urgent[-1:]:  # Only one library can be first.
            order.remove(module)
            yield from _constructors(scope, module, bases[module], read)
        for slot in _array(program, DT.PREINIT_ARRAY, DT.PREINIT_ARRAYSZ):
            yield program, read(bases[program] + slot)
        for module in order[:-1]:
            yield from _constructors(scope, module, bases[module], read)


def finalisers(scope: Scope, bases: Mapping[Module, int], read: ReadWord) -> Iterator[int]:
    for module in [m for m in reversed(dependency_order(scope)) if m in bases]:
        for slot in reversed(_array(module, DT.FINI_ARRAY, DT.FINI_ARRAYSZ)):
            yield read(bases[module] + slot)
        if _calls(scope, module, DT.FINI):
            yield bases[module] + module.image.tags[DT.FINI]


def _wants_to_be_first(module: Module) -> bool:
    return bool(module.image.tags.get(DT.FLAGS_1, 0) & DF_1.INITFIRST)


def _calls(scope: Scope, module: Module, tag: DT) -> bool:
    return tag in module.image.tags and scope.dialect.name not in scope.arch.loading.arrays_only


def _constructors(
    scope: Scope, module: Module, base: int, read: ReadWord
) -> Iterator[tuple[Module, int]]:
    if _calls(scope, module, DT.INIT):
        yield module, base + module.image.tags[DT.INIT]
    for slot in _array(module, DT.INIT_ARRAY, DT.INIT_ARRAYSZ):
        yield module, read(base + slot)


def _array(module: Module, start: DT, size: DT) -> range:
    tags, word = module.image.tags, module.arch.word_size
    if start not in tags:
        return range(0)
    return range(tags[start], tags[start] + tags.get(size, 0) // word * word, word)
