"""Compiling a PE spec and making its link commands, for a linker like link.exe or like GNU ld.

For the first kind the compiler is clang with Microsoft's ABI, and for the second MinGW's gcc.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from linkmodel.pe.command import as_option
from linkspec.backends.pe.gnu_style import NoSuchOption, translate
from linkspec.shipped import CORPUS
from linkspec.spec.format import Spec
from linkspec.spec.names import ARCHIVE_OPTIONS, START_OBJECT
from linkspec.toolchain import build, store
from linkspec.toolchain.build import Build, Compilation
from linkspec.toolchain.compiler import Compiler, cross_compiler
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.host import find_llvm_tool
from linkspec.toolchain.steps import Step, make_archive

RUNTIME_LIBRARY, SYSTEM_LIBRARY = "linkspec-runtime.lib", "linkspec-kernel32.lib"

_MINGW = "x86_64-w64-mingw32"
_BINUTILS = "binutils-mingw-w64-x86-64"
_MICROSOFT_TARGET = "x86_64-pc-windows-msvc"
_RUNTIME = CORPUS / "runtime" / "pe"
_MEMBERS = ("dll-start.s", "dll-main.s", "support.s", "memcpy.s", "memset.s", "delay.c")
# By default lld-link drops and folds sections, and GNU ld does not. These make them agree.
_PINNED = ("/opt:noref", "/opt:noicf", "/subsystem:console", "/nodefaultlib")


@dataclass(frozen=True)
class PeStep(Step):
    is_gnu: bool
    meant: tuple[str, ...] = ()
    """The same link as a link.exe command line, which is what the model reads."""


def microsoft_compiler(cc: str, cpu: str) -> Compiler:
    name = cc if cc != "gcc" else find_llvm_tool("clang") or "clang"
    compiler = cross_compiler(name, _MICROSOFT_TARGET, cpu, "clang")
    if _is_gnu(compiler):
        raise MissingTool(f"a compiler for Microsoft's ABI (`{cc}` is not clang)", "clang")
    return compiler


def gnu_compiler(cc: str, cpu: str) -> Compiler:
    name = cc if cc != "gcc" else f"{_MINGW}-gcc"
    return cross_compiler(name, _MINGW, cpu, "gcc-mingw-w64-x86-64-win32")


def _is_gnu(compiler: Compiler) -> bool:
    return f"--target={_MICROSOFT_TARGET}" not in compiler.argv


def prepare(spec: Spec, folder: Path, compiler: Compiler) -> Build:
    files = build.lay_sources(spec, folder, compiler, "g++-mingw-w64-x86-64-win32")
    compilations = build.compile_sources(spec, folder, compiler, files)
    if spec.runtime == "bare":
        compilations.insert(0, _compile_runtime("start.s", folder, compiler))
        _write_libraries(folder, compiler)
    steps = tuple(_steps(spec, folder, _is_gnu(compiler)))
    return Build(folder, tuple(compilations), steps, spec.own_files, compiler.arch_name)


def _steps(spec: Spec, folder: Path, is_gnu: bool) -> Iterator[PeStep]:
    delayed = {dll for words in spec.steps.values() for dll in _delayed(words) if is_gnu}
    for output, own in spec.steps.items():
        if output.endswith(spec.ARCHIVES):
            if set(own) & set(ARCHIVE_OPTIONS):
                raise BuildError(f"{output}: --thin and --no-index are only for ELF archives")
            yield PeStep(output, True, own, own, is_gnu)
            continue
        libraries, has_runtime = spec.by_products(output), spec.runtime == "bare"
        is_dll = bool(libraries)
        meant = [f"/out:{output}", *(f"/implib:{name}" for name in libraries)]
        if not any(word.lower()[1:].startswith(("entry:", "noentry")) for word in own):
            meant.append("/entry:_DllMainCRTStartup" if is_dll else "/entry:mainCRTStartup")
            if has_runtime and not is_dll:
                meant.append(START_OBJECT)
        meant += [*_PINNED, *own]
        if has_runtime:
            meant += [RUNTIME_LIBRARY, SYSTEM_LIBRARY]
        words = _for_gnu(spec, output, meant, folder) if is_gnu else meant
        is_delayed = os.path.basename(output).lower() in delayed
        if is_delayed:
            words += ["--output-def", f"{output}.def"]
        yield PeStep(output, False, tuple(words), own, is_gnu, tuple(meant), by_products=libraries)
        if is_delayed:
            how = ("-d", f"{output}.def", "-D", os.path.basename(output), "-y")
            yield PeStep(_delay_library(output), True, how, (), is_gnu)


def _delayed(words: Sequence[str]) -> list[str]:
    return [o.value.lower() for o in map(as_option, words) if o and o.name == "delayload"]


def _delay_library(dll: str) -> str:
    return f"{dll}.delay.lib"


def _for_gnu(spec: Spec, output: str, meant: Sequence[str], folder: Path) -> list[str]:
    def_file = f"{output}.exports.def"
    arguments, definitions = translate(meant, def_file)
    if definitions:
        (folder / def_file).write_text(f"EXPORTS\n{definitions}")
    own_dlls = {os.path.basename(name).lower(): name for name in spec.steps}
    for dll in _delayed(meant):
        libraries = spec.by_products(own_dlls.get(dll, ""))
        if not {*libraries} & {*arguments}:
            raise NoSuchOption(f"/delayload:{dll} without that DLL's own import library", "")
        arguments = [_delay_library(own_dlls[dll]) if w in libraries else w for w in arguments]
    return arguments


def archive_command(step: Step) -> list[str]:
    """A library whose only input is a `.def` file is an import library, which is made without a
    DLL."""
    assert isinstance(step, PeStep)
    words, output = step.arguments, step.output
    is_from_def = len(words) == 1 and words[0].endswith(".def")
    if step.is_gnu and (is_from_def or words[-1:] == ("-y",)):
        how = ("-d", *words, "-l") if is_from_def else words
        return [_tool(_BINUTILS, f"{_MINGW}-dlltool"), *how, output]
    if is_from_def:
        return [_tool("lld", "lld-link"), "/machine:x64", f"/def:{words[0]}", f"/out:{output}"]
    # Debian's clang and lld come without llvm-ar. GNU ar is second choice, as it leaves weak
    # definitions out of the index.
    archiver = _tool(_BINUTILS, f"{_MINGW}-ar") if step.is_gnu else _tool("llvm", "llvm-ar", "ar")
    return [archiver, "qcsD", output, *words]


def _tool(package: str, *names: str) -> str:
    found = next(filter(None, map(find_llvm_tool, names)), None)
    if found is None:
        raise MissingTool(names[0], package)
    return found


def _compile_runtime(name: str, folder: Path, compiler: Compiler) -> Compilation:
    return build.compile_runtime(_RUNTIME / name, folder, compiler, "-O1", "-fno-stack-protector")


def _write_libraries(folder: Path, compiler: Compiler) -> None:
    """Writes the runtime library and kernel32's import library. Both are cached."""
    texts = [(_RUNTIME / name).read_text() for name in (*_MEMBERS, "kernel32.def")]
    for name in (RUNTIME_LIBRARY, SYSTEM_LIBRARY):
        key = store.digest("pe runtime", name, compiler.identity, texts)
        if cached := store.fetch(key):
            (folder / name).write_bytes(cached)
            continue
        if name == RUNTIME_LIBRARY:
            members = tuple(_compile_runtime(each, folder, compiler).object for each in _MEMBERS)
        else:
            members = ("linkspec-kernel32.def",)
            (folder / members[0]).write_text(texts[-1])
        make_archive(PeStep(name, True, members, (), _is_gnu(compiler)), folder, archive_command)
        store.keep(key, (folder / name).read_bytes())
