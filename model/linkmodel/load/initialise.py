"""The order of the constructors and destructors (rule load.init-order).

Once every module is relocated, each may run code of its own before `main`: C++ constructors of
global objects, and functions with `__attribute__((constructor))`. A module lists these initialisers
in its dynamic section. The function at DT_INIT is called first, and then each that DT_INIT_ARRAY
points to. A program may also have DT_PREINIT_ARRAY, which runs before any of those.

An initialiser may use the libraries that its module needs, so they are initialised first, and the
program is last. The ABI leaves the order of unrelated libraries open, and glibc and musl choose
opposite ones. At exit the finalisers, in DT_FINI_ARRAY and DT_FINI, run in the reverse order.
"""

from collections.abc import Callable, Iterator, Mapping

from linkmodel.formats.elf.abi import DF_1, DT
from linkmodel.load.module import Module
from linkmodel.load.scope import Scope

ReadWord = Callable[[int], int]
"""Reads a word of memory. The arrays hold addresses, so they must be read after relocation."""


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
    """The functions that run before `main`, each with its module.

    The loader calls some, and leaves the others to libc's start-up code: `by_libc` chooses which
    are wanted. A module that is not in `bases` is skipped."""
    order, program = [m for m in dependency_order(scope) if m in bases], scope.program
    if by_libc:
        left_to_libc = [program] if scope.dialect.initialises else order
        for module in left_to_libc:
            yield from _constructors(scope, module, bases[module], read)
    elif scope.dialect.initialises:
        flagged = [m for m in scope.modules if m in order[:-1] and _has_initfirst(m)]
        if flagged:  # Of those with `-z initfirst`, only the last one goes first.
            order.remove(first := flagged[-1])
            yield from _constructors(scope, first, bases[first], read)
        for slot in _array(program, DT.PREINIT_ARRAY, DT.PREINIT_ARRAYSZ):
            yield program, read(bases[program] + slot)
        for module in order[:-1]:
            yield from _constructors(scope, module, bases[module], read)


def finalisers(scope: Scope, bases: Mapping[Module, int], read: ReadWord) -> Iterator[int]:
    for module in [m for m in reversed(dependency_order(scope)) if m in bases]:
        for slot in reversed(_array(module, DT.FINI_ARRAY, DT.FINI_ARRAYSZ)):
            yield read(bases[module] + slot)
        if _is_called(scope, module, DT.FINI):
            yield bases[module] + module.image.tags[DT.FINI]


def _has_initfirst(module: Module) -> bool:
    return bool(module.image.tags.get(DT.FLAGS_1, 0) & DF_1.INITFIRST)


def _is_called(scope: Scope, module: Module, tag: DT) -> bool:
    """Whether the module has this tag, DT_INIT or DT_FINI, and this CPU's loader calls it."""
    return tag in module.image.tags and scope.dialect.name not in scope.arch.loading.arrays_only


def _constructors(
    scope: Scope, module: Module, base: int, read: ReadWord
) -> Iterator[tuple[Module, int]]:
    if _is_called(scope, module, DT.INIT):
        yield module, base + module.image.tags[DT.INIT]
    for slot in _array(module, DT.INIT_ARRAY, DT.INIT_ARRAYSZ):
        yield module, read(base + slot)


def _array(module: Module, start: DT, size: DT) -> range:
    tags, word = module.image.tags, module.arch.word_size
    if start not in tags:
        return range(0)
    return range(tags[start], tags[start] + tags.get(size, 0) // word * word, word)
