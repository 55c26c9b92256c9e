"""Ignore rules and the baseline."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import compress

from graph_crawler.application.use_cases.analysis.site import Site
from graph_crawler.application.use_cases.audit.check import Check
from graph_crawler.application.use_cases.audit.findings import Problem
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.urls import authority_of, origin_of, path_under
from graph_crawler.domain.value_objects.url_rule import URLRule


class IgnoreRules:
    """Each is a check's name, a pattern for the URL of the page or its target, or `check:pattern`."""

    def __init__(self, rules: Iterable[str], checks: Collection[str]) -> None:
        self.skipped = set[str]()
        self._patterns: list[tuple[str | None, URLRule]] = []
        for rule in rules:
            name, _, pattern = rule.strip().partition(":")
            if name in checks and pattern:
                self._patterns.append((name, URLRule(pattern)))
            elif name in checks:
                self.skipped.add(name)
            elif not name or (close := get_close_matches(name.lower(), checks, 1, 0.85)):
                raise ConfigError(f"there is no check {name!r}" + (f": did you mean {close[0]!r}?" if name else ""))
            else:
                self._patterns.append((None, URLRule(rule.strip())))

    def kept(self, check: Check, problems: list[Problem], site: Site) -> list[Problem]:
        for name, rule in self._patterns:
            if name in (None, check.name):
                urls = list({url for each in problems for url in (each.page, each.target) if url})
                ignored = set(compress(urls, site.finds(rule, urls)))
                problems = [each for each in problems if each.page not in ignored and each.target not in ignored]
        return problems


def baseline_key(check: str, problem: Problem, root_url: str) -> str:
    """The same on any host, port or checkout. A link in the template is one problem, however many pages there are."""
    page = "*" if problem.in_template else _portable(problem.page, root_url)
    target = problem.target or ""
    if problem.in_template and target.startswith(f"{problem.page}#"):
        target = target.removeprefix(problem.page)
    return " ".join(f"{check} {page} {_portable(target, root_url)}".split())


def _portable(url: str, root_url: str) -> str:
    if url.startswith("file:"):
        return "file:"  # the path is the build machine's
    if not url.startswith(root_url) and url.startswith(("http://", "https://")):
        is_same_host = authority_of(url) == authority_of(root_url)
        return "//*" + url.removeprefix(origin_of(url)) if is_same_host else url
    return path_under(root_url, url)
