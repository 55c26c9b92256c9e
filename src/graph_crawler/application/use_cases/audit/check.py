from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from graph_crawler.application.use_cases.audit.findings import Problem, Severity
from graph_crawler.domain.errors import unknown_name

if TYPE_CHECKING:
    from graph_crawler.application.use_cases.audit.audited_site import AuditedSite

Find = Callable[["AuditedSite"], Iterable[Problem]]


@dataclass(frozen=True)
class Check:
    name: str
    severity: Severity
    find: Find
    noun: str | None = None  # for a check of links, what to call one. Its problems are then grouped by their ends


def check(name: str, severity: str = Severity.ADVICE, noun: str | None = None) -> Callable[[Find], Check]:
    """Makes a check of a function that takes the site and yields problems."""
    if severity not in list(Severity):
        raise unknown_name("severity", severity, Severity)
    return lambda find: Check(name, Severity(severity), find, noun)
