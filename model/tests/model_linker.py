"""Links with the model, in this process, in a workshop's folder."""

import shlex

from linkmodel import ld
from linkmodel.link.variance.dialect import pinned


def attempt(shop, arguments, **answers):
    words = shlex.split(arguments) if isinstance(arguments, str) else arguments
    return ld.run(words, shop.folder, pinned({k.replace("_", "-"): v for k, v in answers.items()}))


def link(shop, arguments, **answers):
    outcome = attempt(shop, arguments, **answers)
    assert outcome.status == 0, outcome.stderr
    return outcome


def refusal(shop, arguments, **answers):
    """What the linker says as it refuses."""
    before = set(shop.folder.iterdir())
    outcome = attempt(shop, arguments, **answers)
    assert outcome.status == 1
    assert set(shop.folder.iterdir()) == before
    return outcome.stderr


def drive(shop, command):
    """The link that this `gcc` or `g++` command would make. readelf must find no fault with it."""
    words = [*shlex.split(command), *([f"-Wl,-rpath,{shop.folder}"] if ".so" in command else [])]
    shown = shop.run([*words, "-###", "-fno-use-linker-plugin"]).stderr
    arguments = next(shlex.split(line)[1:] for line in shown.splitlines() if "collect2 " in line)
    outcome = link(shop, arguments)
    output = arguments[arguments.index("-o") + 1] if "-o" in arguments else "a.out"
    assert shop.run(["readelf", "--all", "--wide", output]).stderr == ""
    return outcome


def output_of(shop, command):
    """What the program prints that the driver's command links."""
    drive(shop, command)
    return shop.run("./a.out").stdout


def symbol(shop, file, name):
    return next(symbol for symbol in shop.elf(file).symbols if symbol.name == name)


def section(shop, file, name):
    return next((section for section in shop.elf(file).sections if section.name == name), None)
