"""From problems to findings: one for each cause."""

from collections.abc import Iterator

from graph_crawler.application.use_cases.analysis.site import Site
from graph_crawler.application.use_cases.audit.check import Check
from graph_crawler.application.use_cases.audit.findings import Finding, Problem
from graph_crawler.domain.grouped import grouped
from graph_crawler.domain.wording import count

Group = tuple[str, list[Problem]]

MANY = 5  # targets, from which what they share is the better thing to name


def findings_of(check: Check, problems: list[Problem], site: Site) -> list[Finding]:
    """The largest first."""
    groups = _by_ends(problems, check.noun, site) if check.noun else _by_cause(problems, check.name, site)
    ordered = sorted(groups, key=lambda group: (-len(group[1]), group[0]))
    return [Finding(check.name, check.severity, message, members) for message, members in ordered]


def _by_cause(problems: list[Problem], name: str, site: Site) -> Iterator[Group]:
    for cause, members in grouped(problems, lambda problem: problem.cause).items():
        yield f"{cause or name}: {_pages(members, site)}", members


def _by_ends(problems: list[Problem], noun: str, site: Site) -> Iterator[Group]:
    """Many targets with one cause, then many that the same pages hold, then each target alone."""
    targets = list[list[Problem]]()
    for cause, members in grouped(problems, lambda problem: problem.cause).items():
        by_target = grouped(members, lambda problem: problem.target)
        if cause and len(by_target) >= MANY:
            yield f"{count(len(by_target), noun)} {cause}, on {_pages(members, site)}", members
        else:
            targets += by_target.values()
    for alike in grouped(targets, lambda members: tuple(problem.page for problem in members)).values():
        if len(alike) >= MANY:
            members = [problem for target in alike for problem in target]
            yield f"{count(len(alike), noun)} on {_pages(members, site)}", members
            continue
        for members in alike:
            first = members[0]
            about = f"{site.path(first.target or first.page):.200}" + (f" ({first.detail})" if first.detail else "")
            place = "in the template of" if len(members) > 1 and all(each.in_template for each in members) else "on"
            yield about + ("" if first.target == first.page else f", {place} {_pages(members, site)}"), members


def _pages(members: list[Problem], site: Site) -> str:
    pages = len({problem.page for problem in members})
    if pages == 1:
        return f"{site.path(members[0].page):.200}"
    return f"{'all ' * (pages == int(site.is_page.sum()))}{count(pages, 'page')}"
