"""What checks report, and the one function that turns it into a verdict."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum
from typing import TYPE_CHECKING, NamedTuple, Self

if TYPE_CHECKING:
    from linkmodel.formats.elf.tables import Numbers

_ADDRESS = re.compile(r"(?<![\w+])0x[0-9a-f]+\b")  # After a plus sign it is an offset in an input.


def mask_addresses(text: str) -> str:
    """Addresses are the linker's to choose, so they do not tell two findings apart."""
    return _ADDRESS.sub("0x...", text)


class Harm(StrEnum):
    """What a finding's fault does. Only grading asks, so only its audit tells them apart."""

    PROGRAM = "program"
    FORM = "form"
    """The file breaks a rule, but what is loaded from it is right."""
    UNUSED_DATA = "unused-data"
    """It touches only data that nothing refers to."""


@dataclass(frozen=True)
class Finding:
    """One broken rule, or one stated fact that does not hold."""

    rule: str
    """An id in the rule catalogue."""
    message: str
    """One line: where, and what is wrong."""
    details: tuple[str, ...] = ()
    """Further lines, such as `reaches ...` and `should ...`."""
    fact: str | None = None
    """The spec's statement that it contradicts, such as `app.resolves.level` or `run.exit`."""
    subject: str = field(default="", compare=False)
    """Names this instance, whatever the layout. By default the fact or the message does."""
    others: tuple["Finding", ...] = field(default=(), compare=False)
    """One finding may stand for many instances. These are the rest, which may have other causes."""
    kind: str = field(default="", compare=False)
    """Findings of one rule and kind are taken to have one cause, in any link."""
    harm: Harm = field(default=Harm.PROGRAM, compare=False)

    @property
    def key(self) -> str:
        return self.subject or self.fact or mask_addresses(self.message)

    @property
    def instances(self) -> set[tuple[str, str]]:
        return {(self.rule, each.key) for each in (self, *self.others)}

    def is_among(self, others: Iterable["Finding"]) -> bool:
        """Whether the others have every one of its instances, by rule and subject."""
        return self.instances <= {instance for other in others for instance in other.instances}


def summary_of(instances: Sequence[Finding]) -> Finding:
    """One finding for several that are alike: the first, with a count of the rest."""
    first, *rest = instances
    details = (*first.details, f"and {len(rest)} more like it") if rest else first.details
    return replace(first, details=details, others=tuple(rest))


class Verdict(StrEnum):
    PASS = "pass"
    PARTIAL = "partial"
    FAIL = "fail"
    XFAIL = "xfail"
    XPASS = "xpass"
    ERROR = "error"
    SKIP = "skip"


class Code(StrEnum):
    """The kinds of reason. docs/results.md describes each."""

    BAD_INPUT = "bad-input"
    SPEC_CONTRADICTED = "spec-contradicted"
    INTERNAL_ERROR = "internal-error"
    DISAGREEMENT = "disagreement"

    KNOWN_FAILURE = "known-failure"
    NO_LONGER_FOUND = "no-longer-found"
    FIXED = "fixed"

    OTHER_CPU = "other-cpu"
    OTHER_FORMAT = "other-format"
    MISSING_TOOL = "missing-tool"
    MISSING_OPTION = "missing-option"
    PERMITTED_REFUSAL = "permitted-refusal"
    NOT_JUDGED = "not-judged"
    UNCHECKED_FACT = "unchecked-fact"
    NO_SECTION_HEADERS = "no-section-headers"
    NO_SYMBOL_TABLE = "no-symbol-table"

    NO_PLAN = "no-plan"
    UNCHECKED_RELOCATIONS = "unchecked-relocations"
    UNCHECKED_SECTION = "unchecked-section"
    UNCHECKED_TABLE = "unchecked-table"
    UNCHECKED_BYTES = "unchecked-bytes"
    UNCHECKED_INPUT = "unchecked-input"
    UNCHECKED_OPTION = "unchecked-option"
    UNCHECKED_SCRIPT = "unchecked-script"
    AMBIGUOUS_SYMBOL = "ambiguous-symbol"
    UNBLAMED_FINDING = "unblamed-finding"

    UNCONFIRMED_SPEC = "unconfirmed-spec"
    REQUIRED_REFUSAL = "required-refusal"
    EXEMPTION = "exemption"
    UNCONFIRMED_RUN = "unconfirmed-run"
    NOTE = "note"


FACT_CODES = (Code.UNCHECKED_FACT, Code.NO_SECTION_HEADERS, Code.NO_SYMBOL_TABLE)
"""The subject of such a reason is a stated fact that could not be checked."""
_NOT_THE_LINKERS = (Code.BAD_INPUT, Code.SPEC_CONTRADICTED, Code.INTERNAL_ERROR)

CODES: Mapping[Verdict, tuple[Code, ...]] = {
    Verdict.ERROR: (*_NOT_THE_LINKERS, Code.DISAGREEMENT),
    Verdict.XPASS: (Code.NO_LONGER_FOUND,),
    Verdict.XFAIL: (Code.KNOWN_FAILURE,),
    Verdict.SKIP: (
        *(Code.OTHER_CPU, Code.OTHER_FORMAT, Code.MISSING_TOOL, Code.MISSING_OPTION),
        *(Code.PERMITTED_REFUSAL, Code.NOT_JUDGED, *FACT_CODES),
    ),
    Verdict.PARTIAL: (
        *(Code.NO_PLAN, Code.UNCHECKED_RELOCATIONS, Code.UNCHECKED_SECTION, Code.UNCHECKED_TABLE),
        *(Code.UNCHECKED_OPTION, Code.UNCHECKED_SCRIPT, Code.AMBIGUOUS_SYMBOL),
        *(Code.UNCHECKED_BYTES, Code.UNCHECKED_INPUT, Code.UNBLAMED_FINDING),
    ),
}
"""The codes that lead to each verdict, in order of precedence. The other codes only inform."""


@dataclass(frozen=True)
class Reason:
    """Anything that is said of a link, other than a finding. Only its code affects the verdict."""

    code: Code
    message: str
    subject: str = ""
    """What it is about: a stated fact, an option, a symbol, an output or an exemption's id."""

    def __str__(self) -> str:
        return f"unchecked: {self.message}" if self.code in FACT_CODES else self.message


def exempt(exemption: str, rule: str, message: str) -> Reason:
    """The output breaks a rule in a way that an entry of specs/exemptions.toml tolerates."""
    return Reason(Code.EXEMPTION, f"exemption {exemption}: {rule}: {message}", exemption)


def decide(
    findings: Collection[Finding], reasons: Iterable[Reason], known: Collection[int] = ()
) -> Verdict:
    """Every verdict comes from here. `known` has the positions of the known failures."""
    codes = {reason.code for reason in reasons}
    if len(known) < len(findings) and codes.isdisjoint(_NOT_THE_LINKERS):
        return Verdict.FAIL
    return next((verdict for verdict, own in CODES.items() if codes & {*own}), Verdict.PASS)


class Standing(IntEnum):
    """Of a byte of the output. Where checks differ, the highest holds."""

    CHECKED = 0
    FREE = 1
    UNCHECKED = 2


class Owned(NamedTuple):
    """Bytes of the output that a check accounts for: one span, or columns of them."""

    standing: Standing
    why: str
    start: "int | Numbers"
    size: "int | Numbers"
    in_file: bool
    """The start is a file offset, and not an address."""


UNCHECKED_RELOCATION = "an unchecked relocation fills them, or may lead to them"
"""Such bytes give no reason of their own, so that `--max-unchecked` can allow them."""


@dataclass(frozen=True)
class ByteRange:
    offset: int
    size: int
    address: int | None
    """None if no segment loads it."""
    why: str

    def __str__(self) -> str:
        where = "not loaded" if self.address is None else f"loaded at {self.address:#x}"
        return f"offset {self.offset:#x} +{self.size}, {where}: {self.why}"


@dataclass(frozen=True)
class ByteAccount:
    """How many of an output's bytes were checked, are free to hold anything, or are unchecked."""

    checked: int
    free: Mapping[str, int]
    """By reason."""
    unchecked: int
    unchecked_loaded: int
    """How many of the unchecked ones a segment loads."""
    ranges: tuple[ByteRange, ...]
    """The first few that are unchecked: loaded ones, then those of relocations, then the rest."""
    file: str = ""

    def __str__(self) -> str:
        free = sum(self.free.values())
        counts = f"{self.checked:,} bytes checked, {free:,} free, {self.unchecked:,} unchecked"
        return f"{counts}, {self.unchecked_loaded:,} of them loaded" if self.unchecked else counts


@dataclass(eq=False)
class Observations:
    """What some checks saw. Who is to blame for a finding is decided later."""

    findings: list[Finding] = field(default_factory=list)
    reasons: list[Reason] = field(default_factory=list)
    owned: list[Owned] = field(default_factory=list, kw_only=True)

    def add(self, other: "Observations") -> None:
        self.findings += other.findings
        self.reasons += other.reasons
        self.owned += other.owned

    def note(self, code: Code, message: str, subject: str = "") -> Self:
        self.reasons.append(Reason(code, message, subject))
        return self

    def leave_fact(self, fact: str, why: str, code: Code = Code.UNCHECKED_FACT) -> Self:
        """Record that a stated fact could not be checked."""
        return self.note(code, f"{fact}: {why}", fact)

    def messages(self, *codes: Code) -> list[str]:
        return [reason.message for reason in self.reasons if reason.code in codes]

    @property
    def unchecked_facts(self) -> list[str]:
        return self.messages(*FACT_CODES)

    def about(self, output: str, is_one_of_several: bool) -> "Observations":
        """The same, for a case that may have other outputs too."""

        def located(finding: Finding) -> Finding:
            message = finding.message
            if is_one_of_several and output not in message:
                message = f"{output}: {message}"
            others = tuple(map(located, finding.others))
            return replace(
                finding, message=message, subject=f"{output}: {finding.key}", others=others
            )

        reasons = [replace(each, message=f"{output}: {each.message}") for each in self.reasons]
        return Observations([*map(located, self.findings)], reasons)


@dataclass(eq=False)
class AuditResult(Observations):
    """The audit of one output. Each backend adds the layout that it recovered."""

    checked: int = 0
    """How many relocations of live, loaded sections were judged, right or wrong."""
    unchecked: Counter[str] = field(default_factory=Counter)
    """The other relocations, by cause."""
    account: ByteAccount | None = field(default=None, kw_only=True)
    """None if the bytes were not accounted for."""

    def observations(self) -> Observations:
        """With a reason for each group of unchecked relocations, and for other loaded bytes."""
        seen = Observations([*self.findings], [*self.reasons])
        for why, count in (+self.unchecked).items():
            seen.note(Code.UNCHECKED_RELOCATIONS, f"{count:,} relocations unchecked: {why}", why)
        if self.account and self.account.unchecked_loaded:
            count, first = self.account.unchecked_loaded, self.account.ranges[0]
            if first.why != UNCHECKED_RELOCATION or not self.unchecked.total():
                message = f"{count:,} loaded bytes unchecked, first at {first}"
                seen.note(Code.UNCHECKED_BYTES, message, first.why)
        return seen


def accounts_of(audits: Mapping[str, AuditResult | None]) -> tuple[ByteAccount, ...]:
    """From the audit of each output, by the output's name."""
    accounts = {name: audit.account for name, audit in audits.items() if audit}
    return tuple(replace(each, file=name) for name, each in accounts.items() if each)


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """All that is concluded about one case or one captured link."""

    findings: tuple[Finding, ...] = ()
    reasons: tuple[Reason, ...] = ()
    checked: int = 0
    unchecked: int = 0
    """Relocations."""
    bytes: tuple[ByteAccount, ...] = ()
    dialect: Mapping[str, str] = field(default_factory=dict)
    """The linker's answers that it depended on."""
    assumed: Mapping[str, str] = field(default_factory=dict)
    """The answers that it depended on, and that were assumed because the linker's are unknown."""

    @classmethod
    def because(cls, code: Code, *messages: str, subject: str = "") -> Self:
        return cls(reasons=tuple(Reason(code, message, subject) for message in messages))

    @property
    def verdict(self) -> Verdict:
        return decide(self.findings, self.reasons)
