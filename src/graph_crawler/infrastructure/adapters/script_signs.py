"""Signs in a page's markup that scripts make its content."""

import re

from turbohtml import Document

_SCRIPTS = 'script:is(:not([type]), [type=""], [type=module], [type*=javascript i])'
_MOUNTS = (
    "app-root, [ng-app], [ng-view], router-outlet, router-view, :is(div, main, section)"
    ":is(#app, #root, #__next, #__nuxt, #___gatsby, #svelte, #app-root, #react-root, #main, #content)"
)
# What an inline script does when it navigates, fetches or writes markup.
_BUSY_SCRIPT = re.compile(
    r"\blocation(?:\.href)?\s*=[^=]|\blocation\.(?:replace|assign)\(|\bfetch\(|XMLHttpRequest|\$\.(?:ajax|get)"
    r"|document\.write|\.innerHTML\s*\+?=[^=]|insertAdjacentHTML|createElement\(.a.\)"
)
_LITTLE_TEXT = 80  # characters


def is_shell(tree: Document) -> bool:
    """It has scripts, and either an empty place for an app or next to nothing at all."""
    if tree.select_one(_SCRIPTS) is None:
        return False
    if any(
        len(mount.to_text()) < _LITTLE_TEXT / 3 and not mount.select_one("a, img") for mount in tree.select(_MOUNTS)
    ):
        return True
    excuses = sum(len(notice.text) for notice in tree.select("noscript"))
    return tree.select_one("a[href]:not(noscript *)") is None and len(tree.to_text()) - excuses < _LITTLE_TEXT


def may_need_scripts(tree: Document) -> bool:
    """Wider than `is_shell`, since rendering a page for nothing costs only time."""
    return (
        is_shell(tree)
        or any(_BUSY_SCRIPT.search(script.text) for script in tree.select(_SCRIPTS))
        or tree.select_one('a[href^="#/"], a[href^="#!/"]') is not None
    )
