"""What an audit gives."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct


class Severity(StrEnum):
    ERROR = "error"
    ADVICE = "advice"


class Problem(Struct, gc=False, omit_defaults=True):
    """One fault on one page."""

    page: str
    target: str | None = None  # of the link at fault
    detail: str = ""
    cause: str = ""  # what it may share with others, which makes them one finding
    in_template: bool = False
    file: str | None = None  # if a folder was crawled
    line: int | None = None


class Finding(Struct):
    """The problems that have one cause."""

    check: str
    severity: Severity
    message: str
    problems: list[Problem]

    @property
    def pages(self) -> list[str]:
        return list(dict.fromkeys(problem.page for problem in self.problems))


class Unchecked(Struct):
    """Something that the audit cannot vouch for."""

    what: str
    urls: list[str] = []
    is_gap: bool = False  # it was meant to be checked, so the audit cannot pass


class Audit(Struct):
    site: str
    pages: int
    links: int
    findings: list[Finding]  # errors first
    not_checked: list[Unchecked]
    checks: dict[str, Severity]  # that ran
    is_complete: bool
    ignored: int = 0  # problems that a rule hid
    known: int = 0  # problems that the baseline hid

    @property
    def errors(self) -> list[Finding]:
        return self.failing([Severity.ERROR])

    @property
    def advice(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == Severity.ADVICE]

    @property
    def passed(self) -> bool:
        return self.is_complete and not self.errors

    def failing(self, fail_on: Iterable[str]) -> list[Finding]:
        """The findings of these checks or severities. "advice" takes in errors too."""
        named = set(fail_on)
        return [each for each in self.findings if not named.isdisjoint((each.check, each.severity, Severity.ADVICE))]
