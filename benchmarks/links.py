"""The links that are timed. Each function fills a folder, and returns GNU ld and its arguments."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "model" / "tests"))

from real_programs import LARGE_PROGRAMS, PROGRAMS, SOURCES

REAL = PROGRAMS | LARGE_PROGRAMS

CXX = """
#include <filesystem>
#include <future>
#include <iostream>
#include <map>
#include <regex>
#include <unordered_map>
namespace NAME {
struct Item { std::string text; std::vector<double> values; };
int run(const std::string &text) {
  std::map<std::string, Item> sorted;
  std::unordered_map<int, std::shared_ptr<Item>> hashed;
  hashed[1] = std::make_shared<Item>(sorted[text]);
  auto later = std::async([&] { return std::regex_search(text, std::regex("a+b*")); });
  std::cout << std::filesystem::path(text).stem() << later.get() << '\\n';
  return hashed.size();
}
}
"""
RUST = """
use std::collections::HashMap;
fn main() {
    let worker = std::thread::spawn(|| std::env::args().map(|a| (a.len(), a)).collect());
    let lengths: HashMap<usize, String> = worker.join().unwrap();
    println!("{lengths:?} {}", std::backtrace::Backtrace::capture());
}
"""
GO = """
package main

// static int answer(void) { return 42; }
import "C"
import ("encoding/json"; "fmt"; "net/http")

func main() {
    text, _ := json.Marshal(int(C.answer()))
    fmt.Println(string(text), http.DefaultClient)
}
"""


def _run(folder: Path, *command: str | Path, **environment: str) -> None:
    subprocess.run(command, cwd=folder, check=True, env=os.environ | environment)


def _real(name: str, folder: Path, prefix: str = "") -> list[str]:
    program = REAL[name]._replace(driver=prefix + REAL[name].driver)
    program.compile(folder)
    return [f"{prefix}ld.bfd", *program.ld_arguments(folder)]


def _recorder(folder: Path) -> str:
    """An option for gcc, with which the link's arguments are left in a file."""
    (folder / "bin").mkdir()
    record = f'printf "%s\\n" "$@" > {folder}/arguments'
    for script in (folder / "bin/ld", folder / "bin/ld.bfd"):
        script.write_text(f'#!/bin/sh\n{record}\nexec {shutil.which("ld.bfd")} "$@"\n')
        script.chmod(0o755)
    return f"-B{folder}/bin"


def _recorded(folder: Path) -> list[str]:
    return ["ld.bfd", *(folder / "arguments").read_text().splitlines()]


def _cxx_with_debug(folder: Path) -> list[str]:
    parts = [f"part{number}" for number in range(4)]
    for part in parts:
        (folder / f"{part}.cc").write_text(CXX.replace("NAME", part))
    (folder / "main.cc").write_text("int main() {}")
    _run(folder, "g++", "-std=c++17", "-g", "-c", "main.cc", *(f"{part}.cc" for part in parts))
    objects = ["main.o", *(f"{part}.o" for part in parts)]
    _run(folder, "g++", _recorder(folder), "-fno-use-linker-plugin", *objects, "-o", "app")
    return _recorded(folder)


def _rust(folder: Path) -> list[str]:
    (folder / "main.rs").write_text(RUST)
    words = (_recorder(folder), "-fuse-ld=bfd", "-fno-use-linker-plugin")
    options = (f"-Clink-arg={word}" for word in words)
    _run(folder, "rustc", "-g", "-Csave-temps", *options, "main.rs", "-o", "app")
    return _recorded(folder)


def _go(folder: Path) -> list[str]:
    (folder / "main.go").write_text(GO)
    (folder / "objects").mkdir()
    external = f"-extldflags '{_recorder(folder)} -fno-use-linker-plugin'"
    flags = f"-ldflags=-linkmode=external -tmpdir {folder}/objects {external}"
    _run(folder, "go", "build", flags, "-o", "app", "main.go", CGO_ENABLED="1", CC="gcc")
    command = _recorded(folder)
    command[command.index("-o") + 1] = "app"  # Go has removed the folder that it named.
    return command


def look_alikes(folder: Path, count: int = 100_000) -> list[str]:
    """Functions that nothing calls and that differ only in an addend, as a C++ archive leaves."""
    text = f".data; .globl table; table: .zero {count}\n" + "".join(
        f'.section .text.get{n},"ax"; .globl get{n}; get{n}: lea table+{n}(%rip),%rax; ret\n'
        for n in range(count)
    )
    (folder / "many.s").write_text(text)
    _run(folder, "gcc", "-Wa,--noexecstack", "-c", "many.s", SOURCES / "hello.c")
    _run(
        folder, "gcc", _recorder(folder), "-fno-use-linker-plugin", "hello.o", "many.o", "-o", "app"
    )
    return _recorded(folder)


LINKS: dict[str, Callable[[Path], list[str]]] = {name: partial(_real, name) for name in REAL} | {
    "c++-debug": _cxx_with_debug,
    "rust": _rust,
    "go-cgo": _go,
    "aarch64-static": partial(_real, "throw-static", prefix="aarch64-linux-gnu-"),
    "riscv64-static": partial(_real, "throw-static", prefix="riscv64-linux-gnu-"),
    "look-alikes": look_alikes,
}
