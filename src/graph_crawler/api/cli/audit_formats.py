"""An audit for people, for GitHub, and for anything that reads JUnit."""

from collections.abc import Iterator

from graph_crawler.api.cli.output import count, printable
from graph_crawler.application.use_cases.audit.findings import Audit, Finding, Problem, Severity
from graph_crawler.domain.urls import path_under
from graph_crawler.infrastructure.exporters.xml_text import DECLARATION, xml

_PLACES = 3  # shown for an error
_JUNIT_PLACES = 100


def as_text(audit: Audit, failing: list[Finding], limit: int | None, verbose: bool) -> Iterator[str]:
    """At most `limit` findings of each check."""
    yield f"{audit.site}: {count(audit.pages, 'page')}, {count(audit.links, 'link')}"
    for title, findings in (("Errors", audit.errors), ("Advice", audit.advice)):
        if findings:
            yield from ["", title]
            width = max(len(finding.check) for finding in findings)
            for check in dict.fromkeys(finding.check for finding in findings):
                own = [finding for finding in findings if finding.check == check]
                for finding in own[:limit]:
                    yield from _finding(audit, finding, width, verbose)
                if limit and len(own) > limit:
                    yield f"  {check:{width}}  and {len(own) - limit:,} more: see --limit all"
    if audit.not_checked:
        yield from ["", "Not checked"]
        for each in audit.not_checked:
            yield f"  {each.what}"
            yield from (f"    {path_under(audit.site, url)}" for url in each.urls[: None if verbose else each.is_gap])
    yield from ["", verdict(audit, failing)]


def verdict(audit: Audit, failing: list[Finding]) -> str:
    word = "Failed" if failing else "Passed" if audit.is_complete else "Incomplete"
    hidden = f", {audit.known:,} in the baseline" * bool(audit.known) + f", {audit.ignored:,} ignored" * bool(
        audit.ignored
    )
    return f"{word}: {count(len(audit.errors), 'error')}, {count(len(audit.advice), 'piece')} of advice{hidden}"


def _finding(audit: Audit, finding: Finding, width: int, verbose: bool) -> Iterator[str]:
    problems, first = finding.problems, finding.problems[0]
    line = f"  {finding.check:{width}}  {finding.message}"
    if not verbose and finding.severity == Severity.ADVICE:
        example = f", such as {path_under(audit.site, first.page):.80}" if len(finding.pages) > 1 else ""
        yield line + example + (f" ({first.detail:.60})" if first.detail else "")
        return
    yield line
    is_one_target = all(problem.target == first.target for problem in problems)
    if len(problems) > 1 or first.file or finding.severity == Severity.ADVICE:
        for problem in problems[: None if verbose else _PLACES]:
            yield f"      {_describe(audit, problem, is_one_target and finding.severity == Severity.ERROR)}"


def _describe(audit: Audit, problem: Problem, place_only: bool = False) -> str:
    place = (problem.file or path_under(audit.site, problem.page)) + (f":{problem.line}" if problem.line else "")
    target = problem.target and f"-> {path_under(audit.site, problem.target):.200}"
    return place if place_only else " ".join(filter(None, (place, target, problem.detail and f"({problem.detail})")))


def as_github(audit: Audit, failing: list[Finding]) -> Iterator[str]:
    """One workflow command for each finding, at its first place, since GitHub shows only ten of a kind."""
    failed = set(map(id, failing))
    for finding in audit.findings:
        first = finding.problems[0]
        about = {"file": first.file, "line": first.line, "title": finding.check}
        properties = ",".join(f"{name}={_property(str(value))}" for name, value in about.items() if value)
        yield f"::{'error' if id(finding) in failed else 'warning'} {properties}::{_message(finding.message)}"
    for each in audit.not_checked:
        yield f"::{'error' if each.is_gap else 'notice'} title=not checked::{_message(each.what)}"
    yield verdict(audit, failing)


def _message(text: str) -> str:
    return printable(text).replace("%", "%25")


def _property(text: str) -> str:
    return _message(text).replace(":", "%3A").replace(",", "%2C")


def as_junit(audit: Audit, failing: list[Finding]) -> str:
    """A test case for each finding, each check that found nothing, and each thing not checked."""
    failed, cases = set(map(id, failing)), list[tuple[str, str, str]]()
    for finding in audit.findings:
        places = xml("\n".join(_describe(audit, problem) for problem in finding.problems[:_JUNIT_PLACES]))
        failure = f'<failure message="{xml(finding.message)}">{places}</failure>'
        cases.append(
            (finding.check, finding.message, failure if id(finding) in failed else f"<system-out>{places}</system-out>")
        )
    quiet = audit.checks.keys() - {finding.check for finding in audit.findings}
    cases += [(check, check, "") for check in sorted(quiet)]
    gaps = sum(each.is_gap for each in audit.not_checked)
    for each in audit.not_checked:
        cases.append(
            ("not-checked", each.what, f'<{"error" if each.is_gap else "skipped"} message="{xml(each.what)}"/>')
        )
    totals = f'tests="{len(cases)}" failures="{len(failing)}" errors="{gaps}" skipped="{len(audit.not_checked) - gaps}"'
    body = "".join(
        f'<testcase classname="{xml(kind)}" name="{xml(name)}">{inner}</testcase>\n' for kind, name, inner in cases
    )
    suite = f'<testsuite name="{xml(audit.site)}" {totals}>\n{body}</testsuite>'
    return f"{DECLARATION}<testsuites {totals}>{suite}</testsuites>\n"
