from collections.abc import Callable, Sequence

from graph_crawler.application.use_cases.crawling.logouts import logs_out
from graph_crawler.application.use_cases.crawling.scope import Verdict
from graph_crawler.application.use_cases.crawling.traps import trap_reason
from graph_crawler.domain.errors import ConfigError, describe
from graph_crawler.domain.interfaces.filter import IFilter
from graph_crawler.domain.value_objects.outcome import Outcome
from graph_crawler.domain.value_objects.url_rule import URLRule


class URLPolicy:
    """The user's rules and filters, then the trap check."""

    def __init__(self, rules: Sequence[URLRule], filters: Sequence[IFilter]) -> None:
        self._rules = rules
        self._filters = filters
        self.is_logged_in = False
        self.is_file: Callable[[str], object] = lambda url: False  # a folder's files are not endless
        self.forbids_edges = any(rule.create_edge is False for rule in rules)

    def rule_for(self, url: str) -> URLRule | None:
        for rule in self._rules:
            try:
                if rule.matches(url):
                    return rule
            except TimeoutError:
                raise ConfigError(f"the pattern {rule.pattern!r} takes too long on {url:.200}: simplify it") from None
        return None

    def allows_edge_to(self, url: str) -> bool:
        rule = self.rule_for(url)
        return rule is None or rule.create_edge is not False

    def logs_out(self, url: str, anchor_text: str, rule: URLRule | None) -> bool:
        return self.is_logged_in and not (rule and rule.should_scan) and logs_out(url, anchor_text)

    def refusal(self, url: str, rule: URLRule | None, is_start: bool) -> Verdict | None:
        if rule and rule.should_scan is False:
            return Verdict(Outcome.EXCLUDED, f"the rule '{rule.pattern}' excludes it")
        for url_filter in self._filters:
            try:
                if not url_filter.should_scan(url):
                    return Verdict(Outcome.EXCLUDED, f"the filter {type(url_filter).__name__} excludes it")
            except Exception as error:
                return Verdict(Outcome.EXCLUDED, f"the filter {type(url_filter).__name__} raised {describe(error)}")
        if is_start or (rule and rule.should_scan):
            return None
        reason = trap_reason(url)
        return None if reason is None or self.is_file(url) else Verdict(Outcome.TRAP, reason)
