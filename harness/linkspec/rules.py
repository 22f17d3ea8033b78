"""The rule catalogue, which every finding and every shipped spec cites."""

from typing import Literal, NamedTuple

import yaml

from linkspec.shipped import SPECS


class Rule(NamedTuple):
    id: str
    level: Literal["must", "dialect", "free"]
    says: str
    source: str


RULES: dict[str, Rule] = {
    name: Rule(name, **fields)
    for name, fields in yaml.load((SPECS / "rules.yaml").read_bytes(), yaml.CSafeLoader).items()
}
