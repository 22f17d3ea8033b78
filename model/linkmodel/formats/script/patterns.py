"""Reads the rules that choose input sections, such as `KEEP(*crt0.o(SORT(.text.*)))`."""

from dataclasses import replace
from itertools import count

from linkmodel.formats.errors import FormatError
from linkmodel.formats.script.syntax import InputRule, SectionPattern
from linkmodel.formats.script.tokens import ScriptTokens

_WILDCARD = r'[^\s(){},;="]+'
_SORTS = {
    "SORT": "name",
    "SORT_BY_NAME": "name",
    "SORT_BY_ALIGNMENT": "alignment",
    "SORT_BY_INIT_PRIORITY": "priority",
    "SORT_NONE": "none",
    "REVERSE": "reverse",
}
_COMMON_NESTINGS = (("name", "alignment"), ("alignment", "name"))
_FLAGS = {
    "SHF_WRITE": 0x1,
    "SHF_ALLOC": 0x2,
    "SHF_EXECINSTR": 0x4,
    "SHF_MERGE": 0x10,
    "SHF_STRINGS": 0x20,
    "SHF_INFO_LINK": 0x40,
    "SHF_LINK_ORDER": 0x80,
    "SHF_OS_NONCONFORMING": 0x100,
    "SHF_GROUP": 0x200,
    "SHF_TLS": 0x400,
    "SHF_COMPRESSED": 0x800,
    "SHF_ARM_PURECODE": 0x20000000,
    "SHF_EXCLUDE": 0x80000000,
}


def read_input_rules(tokens: ScriptTokens) -> list[InputRule]:
    """Reads one input section description.

    That is one rule, except that a `CLASS` may stand for several, and `CONSTRUCTORS` stands for
    none in ELF."""
    if tokens.accept("KEEP"):
        tokens.expect("(")
        rules = [replace(rule, keeps=True) for rule in read_input_rules(tokens)]
        tokens.expect(")")
        return rules
    if tokens.accept("INPUT_SECTION_FLAGS"):
        wanted, unwanted = _flags(tokens)
        rules = read_input_rules(tokens)
        return [
            replace(r, with_flags=r.with_flags | wanted, without_flags=r.without_flags | unwanted)
            for r in rules
        ]
    if tokens.accept("CLASS"):
        if (name := tokens.take_argument()) not in tokens.classes:
            raise FormatError(f"{tokens.where}: the class {name} is not defined")
        tokens.unplaced_classes.discard(name)
        return [replace(rule) for rule in tokens.classes[name]]

    where, excluded = tokens.where, _excluded_files(tokens)
    if excluded:
        tokens.note_extension("EXCLUDE_FILE before a file pattern")
    sort = _SORTS.get(tokens.peek(word=_WILDCARD))
    if sort:
        tokens.take()
        tokens.expect("(")
        excluded += _excluded_files(tokens)
    file = tokens.take_name(_WILDCARD)
    if sort:
        tokens.expect(")")
    if file == "CONSTRUCTORS":
        return []
    if sort not in (None, "name", "none") or (file.isidentifier() and file.isupper()):
        raise tokens.unsupported(f"files in the order of {sort}" if sort else file)
    if sort or ":" in file:
        tokens.note_extension("SORT of files" if sort else "a pattern for an archive's members")
    patterns = [SectionPattern("*", excluded)]
    if tokens.accept("("):
        patterns = _patterns(tokens, SectionPattern("", excluded), count(1))
    tokens.script.rule_count += 1
    rank = tokens.script.rule_count
    return [InputRule(where, file, (*patterns,), rank, sorts_files=sort == "name")]


def _patterns(
    tokens: ScriptTokens, outer: SectionPattern, groups: "count[int]"
) -> list[SectionPattern]:
    """Reads section patterns up to a closing bracket. `outer` has the sorts and the excluded files
    of the enclosing keywords."""
    patterns: list[SectionPattern] = []
    earlier: tuple[str, ...] = ()
    while not tokens.accept(")"):
        if tokens.accept(","):
            tokens.note_extension("a comma between patterns")
            continue
        if patterns and outer.sorts:
            tokens.note_extension("several patterns in one SORT")
        excluded = _excluded_files(tokens)
        own = outer._replace(
            excluded_files=outer.excluded_files + excluded, excluded_before=excluded or earlier
        )
        earlier = own.excluded_before
        word = tokens.take_name(_WILDCARD)
        if word in _SORTS and tokens.accept("("):
            own = own._replace(sorts=(*own.sorts, _SORTS[word]), group=own.group or next(groups))
            is_odd_nesting = len(own.sorts) > 1 and own.sorts not in _COMMON_NESTINGS
            if word in ("SORT_NONE", "REVERSE") or is_odd_nesting:
                tokens.note_extension(word if len(own.sorts) == 1 else f"a nested {word}")
            patterns += _patterns(tokens, own, groups)
            earlier = ()
        else:
            patterns.append(own._replace(name=word))
    return patterns


def _excluded_files(tokens: ScriptTokens) -> tuple[str, ...]:
    files = []
    if tokens.accept("EXCLUDE_FILE"):
        tokens.expect("(")
        while not tokens.accept(")"):
            files.append(tokens.take_name(_WILDCARD))
    return tuple(files)


def _flags(tokens: ScriptTokens) -> tuple[int, int]:
    """Reads `INPUT_SECTION_FLAGS`: the flags that a section must have, and those that it must
    lack."""
    tokens.note_extension("INPUT_SECTION_FLAGS")
    masks = [0, 0]
    tokens.expect("(")
    while True:
        is_negated = tokens.accept("!")
        if tokens.peek() in ("&", ")"):
            raise tokens.syntax_error("a section flag")
        word = tokens.take()
        try:
            masks[is_negated] |= _FLAGS.get(word) or int(word, 0)
        except ValueError:
            raise tokens.unsupported(f"the section flag {word}") from None
        if not tokens.accept("&"):
            tokens.expect(")")
            return masks[0], masks[1]
