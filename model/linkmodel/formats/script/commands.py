"""Reads the commands of a linker script, other than those that list inputs."""

from linkmodel.formats.elf.abi import PT
from linkmodel.formats.elf.records import encode_name
from linkmodel.formats.errors import FormatError
from linkmodel.formats.script.expressions import read_expression, read_parenthesised, read_statement
from linkmodel.formats.script.sections import read_overwrites, read_sections
from linkmodel.formats.script.syntax import CrossReferences, Expression, MemoryRegion, SegmentRule
from linkmodel.formats.script.tokens import PATH, SYMBOL, ScriptTokens

_SETTINGS = ("ENTRY", "OUTPUT", "STARTUP", "TARGET", "LD_FEATURE")
_SWITCHES = ("FORCE_COMMON_ALLOCATION", "INHIBIT_COMMON_ALLOCATION", "FORCE_GROUP_ALLOCATION")
_WITH_ARGUMENTS = (
    *("SEARCH_DIR", "OUTPUT_ARCH", "EXTERN", "REGION_ALIAS", "NOCROSSREFS", "NOCROSSREFS_TO"),
    *_SETTINGS,
)
_SEGMENT_TYPES: dict[str, int] = {
    **PT.__members__,
    "SHLIB": 5,
    "OPENBSD_SYSCALLS": 0x65A3DBE9,
    "OPENBSD_BOOTDATA": 0x65A41BE6,
}
_EXTENSIONS = {
    *("OUTPUT", "STARTUP", "TARGET", "LD_FEATURE", "REGION_ALIAS", "VERSION", "OVERWRITE_SECTIONS"),
    *("NOCROSSREFS", "NOCROSSREFS_TO", *_SWITCHES),
}


def read_command(tokens: ScriptTokens) -> None:
    script, where, command = tokens.script, tokens.where, tokens.peek()
    if statement := read_statement(tokens):
        script.statements.append(statement)
        return
    if command in _EXTENSIONS:
        tokens.note_extension(command)
    tokens.take()
    if command in _WITH_ARGUMENTS and tokens.peek() != "(":
        raise tokens.syntax_error("'('")
    match command:
        case "SECTIONS":
            read_sections(tokens)
        case "OVERWRITE_SECTIONS":
            read_overwrites(tokens)
        case "MEMORY":
            _memory(tokens)
        case "PHDRS":
            _segments(tokens)
        case "VERSION":
            script.versions.append((where, encode_name(tokens.take_block())))
        case "SEARCH_DIR":
            script.library_paths.append(tokens.take_argument(PATH))
        case "OUTPUT_ARCH":  # The CPU is taken from the objects.
            tokens.take_arguments()
        case "EXTERN":
            script.externs += tokens.take_arguments()
        case "REGION_ALIAS":
            _alias(tokens, where)
        case "NOCROSSREFS" | "NOCROSSREFS_TO":
            names = tuple(tokens.take_arguments())
            targets = names[:1] if command == "NOCROSSREFS_TO" else names
            script.cross_references.append(CrossReferences(where, names, targets))
        case _ if command in _SETTINGS:
            script.settings[command] = tokens.take_argument(PATH)
        case _ if command in _SWITCHES:
            script.settings[command] = ""
        case _ if command.isupper():  # A newer linker may have more commands.
            raise tokens.unsupported(command)
        case _:
            raise FormatError(f"{tokens.name} is not an object, an archive, a library or a script")


def _memory(tokens: ScriptTokens) -> None:
    tokens.expect("{")
    while tokens.has_item_before("}"):
        where, name = tokens.where, tokens.take_name()
        attributes = "".join(tokens.take_arguments()) if tokens.peek() == "(" else ""
        if set(attributes.lower()) - set("rwxa!"):
            tokens.note_extension(f"the region attributes {attributes}")
        tokens.expect(":")
        origin = _bound(tokens, "ORIGIN", "org", "o")
        _check_is_new(tokens, where, name)
        length = _bound(tokens, "LENGTH", "len", "l")
        tokens.script.regions[name] = MemoryRegion(origin, length, attributes.lower())


def _bound(tokens: ScriptTokens, *spellings: str) -> Expression:
    """Reads a region's `ORIGIN = value` or `LENGTH = value`."""
    if not any(map(tokens.accept, spellings)):
        is_other_bound = tokens.is_at(rf"{SYMBOL}\s*=")
        raise (tokens.syntax_error if is_other_bound else tokens.unexpected)(spellings[0])
    tokens.expect("=")
    value = read_expression(tokens)
    tokens.accept(",")
    return value


def _alias(tokens: ScriptTokens, where: str) -> None:
    names, script = tokens.take_arguments(), tokens.script
    if len(names) != 2:
        raise FormatError(f"{where}: REGION_ALIAS takes a new name and a region")
    alias, region = names[0], script.region_aliases.get(names[1], names[1])
    _check_is_new(tokens, where, alias)
    if region not in script.regions:
        raise FormatError(f"{where}: the region {region} is not declared")
    script.region_aliases[alias] = region


def _check_is_new(tokens: ScriptTokens, where: str, name: str) -> None:
    if name in tokens.script.regions or name in tokens.script.region_aliases:
        raise FormatError(f"{where}: the region {name} is declared twice")


def _segments(tokens: ScriptTokens) -> None:
    tokens.expect("{")
    while tokens.has_item_before("}"):
        where, name, kind = tokens.where, tokens.take_name(), read_expression(tokens)
        if isinstance(kind, str) and kind.startswith("PT_"):
            kind = _SEGMENT_TYPES.get(kind.removeprefix("PT_"), kind)
        if not isinstance(kind, int):
            raise tokens.unsupported(f"the segment type {kind}")
        if kind > PT.TLS:
            tokens.note_extension(f"the segment type {kind:#x}")
        rule = SegmentRule(where, name, kind)
        while not tokens.accept(";"):
            if tokens.accept("FILEHDR"):
                rule = rule._replace(has_file_header=True)
            elif tokens.accept("PHDRS"):
                rule = rule._replace(has_program_headers=True)
            elif tokens.accept("AT"):
                rule = rule._replace(load_address=read_parenthesised(tokens))
            else:
                tokens.expect("FLAGS")
                rule = rule._replace(flags=read_parenthesised(tokens))
        tokens.script.segments.append(rule)
        tokens.script.has_sections = True  # Like SECTIONS, PHDRS takes over the layout.
