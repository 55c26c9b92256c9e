from collections.abc import Collection, Mapping
from typing import Any

from graph_crawler.domain.errors import ConfigError, unknown_name
from graph_crawler.domain.value_objects.option_checks import Check, Unacceptable, optional, whole

REQUIRED: Any = object()
LIMIT = {"limit": optional(whole(1))}  # on the length of an answer


def settings(
    kind: str, defaults: Mapping[str, Any], config: Mapping[str, Any] | None, more: Mapping[str, Any]
) -> dict[str, Any]:
    """The settings of a driver, storage or mode, given as one dict, as keywords, or both."""
    given = {**(config or {}), **more}
    if given and not defaults:
        raise ConfigError(f"this {kind} takes no settings: name the {kind} that {kind}_config is meant for")
    for name in given.keys() - defaults.keys():
        raise unknown_name(f"{kind} setting", name, defaults)
    chosen = {**defaults, **given}
    for name in (name for name, value in chosen.items() if value is REQUIRED):
        raise ConfigError(f"this {kind} needs {kind}_config={{{name!r}: ...}}")
    return chosen


def checked(chosen: dict[str, Any], checks: Mapping[str, Check]) -> dict[str, Any]:
    for name in chosen.keys() & checks.keys():
        try:
            chosen[name] = checks[name](chosen[name])
        except Unacceptable as error:
            raise ConfigError(f"{name} {error}") from None
    return chosen


def plugin_settings(plugin: str, known: Collection[str], config: object, more: Mapping[str, Any]) -> dict[str, Any]:
    """Those that were given, as one dict, as keywords, or both."""
    if not isinstance(config, Mapping | None):
        raise ConfigError(f"the {plugin} plugin takes its settings as a dict or as keywords, not {config!r}")
    given = {**(config or {}), **more}
    for name in given.keys() - set(known):
        if not known:
            raise ConfigError(f"the {plugin} plugin has no settings, but was given {name!r}")
        raise unknown_name(f"{plugin} setting", name, known)
    return given
