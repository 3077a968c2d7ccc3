"""What someone wants to be told of."""

from typing import TypeAlias

from tracker.options import NonNegative, Options


class Rule(Options, frozen=True):
    """One alert: a visit to a zone, or a crossing of a line."""

    zone: str | None = None
    line: str | None = None
    direction: str | None = None
    """Across the line, by its heading or its name. Null takes both."""
    label: str = "person"
    after: NonNegative = 0.0
    """Seconds that the visit must have lasted."""
    cooldown: NonNegative = 0.0
    """Seconds after an alert in which this rule raises no other."""


Rules: TypeAlias = dict[str, Rule]


def check_rule(name: str, rule: Rule) -> None:
    """A ValueError says what makes no sense."""
    if (rule.zone is None) == (rule.line is None):
        raise ValueError(f"alert '{name}' needs either a zone or a line")
    if rule.line is None and rule.direction is not None:
        raise ValueError(f"alert '{name}' has a direction, which only a line has")
    if rule.zone is None and rule.after:
        raise ValueError(f"alert '{name}' has `after`, but only a zone is stayed in")
