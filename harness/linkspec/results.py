"""The types in which checks report their results, and `decide`, which turns those into a
verdict."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

if TYPE_CHECKING:
    from linkmodel.formats.elf.tables import Numbers

# A number after a plus sign is an offset within an input, and is not masked.
_ADDRESS = re.compile(r"(?<![\w+])0x[0-9a-f]+\b")


def mask_addresses(text: str) -> str:
    """Replace each address by `0x...`, so that findings can be compared across layouts."""
    return _ADDRESS.sub("0x...", text)


class Harm(StrEnum):
    """What effect a finding has. Only the audit for grading tells these apart."""

    PROGRAM = "program"
    """The loaded program is wrong."""
    FORM = "form"
    """The file breaks a rule of the format, but the loaded program is right."""
    UNUSED_DATA = "unused-data"
    """Only data that nothing refers to is wrong."""


AddressKind = Literal["start", "end", "load address", "symbol", "input"]


class Bounds(NamedTuple):
    """The addresses between which a linker script requires something to be."""

    kind: AddressKind
    name: str
    """The name of the output section, the symbol or the input section."""
    low: int
    high: int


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
    """Identifies this instance independently of the layout. If it is empty, `fact` or the message
    is used."""
    others: tuple["Finding", ...] = field(default=(), compare=False)
    """The further instances that this finding summarises. They may have other causes."""
    kind: str = field(default="", compare=False)
    """Findings with the same rule and kind are assumed to have the same cause, in any link."""
    harm: Harm = field(default=Harm.PROGRAM, compare=False)
    bounds: Bounds | None = field(default=None, compare=False)
    """For a misplaced address: where it should be. A reproducer's script tests that."""
    details_without_offset: tuple[str, ...] = field(default=(), compare=False)
    """For a site that means `symbol+offset`: the details as they would be with no offset. The
    signatures of known bugs match these, so that one signature serves for any offset."""

    @property
    def key(self) -> str:
        """The text that identifies this instance among the findings of its rule."""
        return self.subject or self.fact or mask_addresses(self.message)

    @property
    def instances(self) -> set[tuple[str, str]]:
        return {(self.rule, each.key) for each in (self, *self.others)}

    def is_among(self, others: Iterable["Finding"]) -> bool:
        """Whether every instance of this finding is also in `others`, by rule and key."""
        return self.instances <= {instance for other in others for instance in other.instances}


def summary_of(instances: Sequence[Finding]) -> Finding:
    """Summarise similar findings as the first of them, with a count of the rest."""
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
    """The kinds of `Reason`. The manual describes each."""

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
"""The codes that lead to each verdict, in order of precedence. Other codes are only informative."""


@dataclass(frozen=True)
class Reason:
    """A remark about a link that is not a finding. Only its code affects the verdict."""

    code: Code
    message: str
    subject: str = ""
    """What it is about: a stated fact, an option, a symbol, an output or an exemption's id."""

    def __str__(self) -> str:
        return f"unchecked: {self.message}" if self.code in FACT_CODES else self.message


def exempt(exemption: str, rule: str, message: str) -> Reason:
    """Make the reason for a broken rule that an entry of specs/exemptions.toml tolerates."""
    return Reason(Code.EXEMPTION, f"exemption {exemption}: {rule}: {message}", exemption)


def unblamed(rule: str, message: str, details: Iterable[str] = ()) -> Reason:
    """Make the reason that shows a finding for which the linker is not blamed."""
    lines = (f"not blamed: {rule}: {message}", *details)
    return Reason(Code.UNBLAMED_FINDING, "\n  ".join(lines), rule)


def decide(
    findings: Collection[Finding], reasons: Iterable[Reason], known: Collection[int] = ()
) -> Verdict:
    """Work out a verdict. `known` holds the indexes of the findings that are known failures."""
    codes = {reason.code for reason in reasons}
    if len(known) < len(findings) and codes.isdisjoint(_NOT_THE_LINKERS):
        return Verdict.FAIL
    return next((verdict for verdict, own in CODES.items() if codes & {*own}), Verdict.PASS)


class Standing(IntEnum):
    """How a byte of the output is accounted for. If checks disagree, the highest value wins."""

    CHECKED = 0
    FREE = 1
    UNCHECKED = 2


class Owned(NamedTuple):
    """Bytes of the output that a check accounts for: one range, or NumPy columns of ranges."""

    standing: Standing
    why: str
    start: "int | Numbers"
    size: "int | Numbers"
    in_file: bool
    """Whether `start` is a file offset. Otherwise it is an address."""


UNCHECKED_RELOCATION = "an unchecked relocation fills them, or may lead to them"
"""The `why` of such bytes. They get no `Reason` of their own, so that `--max-unchecked` can allow
them."""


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
    """The number of free bytes, by the reason that they are free."""
    unchecked: int
    unchecked_loaded: int
    """How many of the unchecked ones a segment loads."""
    ranges: tuple[ByteRange, ...]
    """The first few unchecked ranges: loaded ones, then those of relocations, then the rest."""
    file: str = ""

    def __str__(self) -> str:
        free = sum(self.free.values())
        counts = f"{self.checked:,} bytes checked, {free:,} free, {self.unchecked:,} unchecked"
        return f"{counts}, {self.unchecked_loaded:,} of them loaded" if self.unchecked else counts


@dataclass(eq=False)
class Observations:
    """The results of some checks. Who is to blame for each finding is decided later."""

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
        """Return a copy that names `output`, since a case may have several outputs."""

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
    """How many relocations of live, loaded sections were checked, whether right or wrong."""
    unchecked: Counter[str] = field(default_factory=Counter)
    """How many were not checked, by cause."""
    account: ByteAccount | None = field(default=None, kw_only=True)
    """None if the bytes were not accounted for."""

    def observations(self) -> Observations:
        """Return the observations, with added reasons for unchecked relocations and loaded
        bytes."""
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
    """Collect the byte accounts of some audits, which are keyed by their outputs' names."""
    accounts = {name: audit.account for name, audit in audits.items() if audit}
    return tuple(replace(each, file=name) for name, each in accounts.items() if each)


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """Everything that is concluded about one case or one captured link."""

    findings: tuple[Finding, ...] = ()
    reasons: tuple[Reason, ...] = ()
    checked: int = 0
    unchecked: int = 0
    """`checked` and `unchecked` count relocations."""
    bytes: tuple[ByteAccount, ...] = ()
    dialect: Mapping[str, str] = field(default_factory=dict)
    """The linker's dialect answers on which the judgement depends."""
    assumed: Mapping[str, str] = field(default_factory=dict)
    """The dialect answers that had to be assumed, because the linker's own are unknown."""

    @classmethod
    def because(cls, code: Code, *messages: str, subject: str = "") -> Self:
        return cls(reasons=tuple(Reason(code, message, subject) for message in messages))

    @property
    def verdict(self) -> Verdict:
        return decide(self.findings, self.reasons)
