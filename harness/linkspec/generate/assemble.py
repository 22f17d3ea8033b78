"""Assembling a scenario's sources and writing its archives, as cheaply as possible.

`prepare` goes through the compiler's driver and a cache on disk, which one-off sources would only
fill. `ar` loads every compiler plugin that is installed, and can take as long as ten links. So this
module calls the assembler directly, and writes archives itself.
"""

import struct
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path

from linkmodel.formats.archive import MAGIC, THIN_MAGIC
from linkmodel.formats.elf.abi import SHN
from linkmodel.formats.elf.records import encode_name
from linkmodel.link.inputs.objects import global_symbols, read_object
from linkspec.generate.render import ASSEMBLER_OPTION
from linkspec.generate.snippets import snippets_of
from linkspec.shipped import CORPUS
from linkspec.spec.format import Spec
from linkspec.spec.names import START_OBJECT
from linkspec.toolchain.build import Build
from linkspec.toolchain.compiler import SECONDS, Compiler
from linkspec.toolchain.errors import BuildError
from linkspec.toolchain.host import gnu_tool
from linkspec.toolchain.process import run_process
from linkspec.toolchain.steps import make_archive, make_step
from linkspec.toolchain.usage import step_usage

_REMEMBERED = 512
_objects: dict[tuple[str, bytes], bytes] = {}
"""Recent objects, by CPU and source. While a scenario shrinks, most of its files stay the same."""


def assemble(spec: Spec, folder: Path, compiler: Compiler) -> Build:
    """Raises BuildError."""
    arch = compiler.arch_name
    _assemble(arch, _start(arch), folder / START_OBJECT)
    for name in spec.steps:
        (folder / name).parent.mkdir(exist_ok=True)
    for name, source in spec.sources.items():
        if name.endswith(".s"):
            _assemble(arch, source.content(), (folder / name).with_suffix(".o"))
        else:
            (folder / name).write_bytes(source.content())
    usage = step_usage(spec, folder)
    steps = tuple(make_step(spec, name, used, compiler) for name, used in usage.items())
    read = (name for name in spec.sources if not name.endswith(".s"))
    own_files = frozenset([*read, *spec.objects, *spec.steps])
    return with_archives_made(Build(folder, (), steps, own_files, arch))


def with_archives_made(build: Build) -> Build:
    """Write the archives once for all linkers. The build that is returned has only links."""
    for step in (step for step in build.steps if step.is_archive):
        if step.plugin:  # Only the compiler's plugin can list the symbols of LTO objects.
            make_archive(step, build.folder)
            continue
        members = {name: (build.folder / name).read_bytes() for name in step.arguments}
        (build.folder / step.output).write_bytes(archive(members, "--thin" in step.own_arguments))
    return replace(build, steps=tuple(step for step in build.steps if not step.is_archive))


@cache
def _start(arch: str) -> bytes:
    return (CORPUS / "runtime" / arch / "start.s").read_bytes()


def _assemble(arch: str, text: bytes, path: Path) -> None:
    if (arch, text) in _objects:
        path.write_bytes(_objects[arch, text])
        return
    source = path.with_suffix(".s")
    source.write_bytes(text)
    cpu = snippets_of(arch)
    command = [gnu_tool("as", cpu.arch), *cpu.assembler_options, ASSEMBLER_OPTION]
    command += [source.name, "-o", path.name]
    done = run_process(command, path.parent, seconds=SECONDS)
    if done.status != 0:
        raise BuildError(f"{source.name} does not assemble: as {done.ending}\n{done.text}")
    if len(_objects) == _REMEMBERED:
        _objects.clear()
    _objects[arch, text] = path.read_bytes()


def archive(members: Mapping[str, bytes], is_thin: bool) -> bytes:
    """What GNU `ar qcDs` writes, for members with short names."""
    long_names = b"".join(f"{name}/\n".encode() for name in members)
    table = _entry("//", _even(long_names, b"\n"), "", "") if is_thin else b""
    entries = []
    for name, data in members.items():
        label = f"/{long_names.index(name.encode())}" if is_thin else f"{name}/"
        entries.append(_entry(label, data, "0", "644")[: 60 if is_thin else None])
    defined = [(at, name) for at, data in enumerate(members.values()) for name in _defined(data)]
    names = _even(b"".join(name + b"\0" for _, name in defined), b"\0")
    first = len(MAGIC) + 60 + 4 * (len(defined) + 1) + len(names) + len(table)
    places = list(accumulate(map(len, entries), initial=first))
    index = struct.pack(f">{len(defined) + 1}I", len(defined), *(places[at] for at, _ in defined))
    head = THIN_MAGIC if is_thin else MAGIC
    return b"".join([head, _entry("/", index + names, "0", "0"), table, *entries])


@lru_cache(maxsize=_REMEMBERED)
def _defined(data: bytes) -> list[bytes]:
    symbols = global_symbols(read_object("a member", data))
    return [encode_name(symbol.name) for symbol in symbols if symbol.shndx != SHN.UNDEF]


def _entry(label: str, body: bytes, zero: str, mode: str) -> bytes:
    header = f"{label:16}{zero:12}{zero:6}{zero:6}{mode:8}{len(body):<10}`\n"
    return header.encode() + _even(body, b"\n")


def _even(data: bytes, padding: bytes) -> bytes:
    return data + padding * (len(data) % 2)
