"""Building a spec that is given as text, for tests of the format, the toolchain and the facts."""

import subprocess
import textwrap
from functools import cache

from linkmodel.arch.x86_64 import X86_64
from linkspec.spec.load import parse_spec
from linkspec.toolchain.build import prepare
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.steps import make_archive

MAIN = "sources: {main.c: 'int main(void) { return 7; }'}\n"


@cache
def compiler(cc="gcc"):
    return find_compiler(cc, X86_64)


def spec_of(text, folder):
    return parse_spec(("title: t\n" + textwrap.dedent(text)).encode(), folder / "case.yaml")


def prepared(text, folder, cc="gcc"):
    return prepare(spec_of(text, folder), folder, compiler(cc))


def linked(text, folder, cc="gcc", linker="ld"):
    build = prepared(text, folder, cc)
    for step in build.steps:
        if step.is_archive:
            make_archive(step, folder)
        else:
            subprocess.run([linker, *step.arguments], cwd=folder, check=True)
    return build


def exit_status(build, *arguments, **env):
    program = build.folder / build.steps[-1].output
    env = {"LD_LIBRARY_PATH": str(build.folder), **env}
    return subprocess.run([program, *arguments], cwd=build.folder, env=env).returncode
