"""A diff for people: causes, then effects."""

from collections.abc import Iterator

from graph_crawler.api.cli.output import Paths, count, first_of
from graph_crawler.api.cli.question_commands import depth_lines, rank_lines
from graph_crawler.application.use_cases.diff.changes import Diff, LinkChange, Move
from graph_crawler.application.use_cases.diff.text_edits import shared_length
from graph_crawler.domain.grouped import grouped

_MANY = 3  # from which alike changes are one line
_DIFF_LINES = 6
_WIDTH = 110


def as_text(diff: Diff, path: Paths, limit: int | None) -> list[str]:
    def section(title: str, *kinds: tuple[str, list[str]]) -> list[str]:
        entries = [f"{kind:9} {entry}" for kind, listed in kinds for entry in first_of(listed, limit)]
        return ["", title, *(f"  {line}" for entry in entries for line in entry.split("\0"))] if entries else []

    explained = {*diff.added, *(note.url for note in diff.removed)}
    lines = section(
        "Causes",
        ("removed", [f"{path(note.url)} ({note.why})" for note in diff.removed]),
        ("moved", list(_moves(diff.moved, path))),
        ("added", list(map(path, diff.added))),
        ("unlinked", list(_links(diff.links_removed, explained, path))),
        ("linked", list(_links(diff.links_added, explained, path))),
        (
            "template",
            [f"{_edit(each.before, each.after)} on {count(len(each.urls), 'page')}" for each in diff.shared_edits],
        ),
        ("changed", [_with_diff(path(page.url), page.diff, limit) for page in diff.changed]),
    )
    broken = [f"{path(each.url)}, linked from {_some(each.linked_from, path)}: {each.cause}" for each in diff.broken]
    told = explained | {move.old_url for move in diff.moved}
    cut_off = grouped((note for note in diff.cut_off if note.url not in told), lambda note: note.why)
    lines += section(
        "Effects",
        ("broken", broken),
        ("cut off", [f"{_some([note.url for note in notes], path)}: {why}" for why, notes in cut_off.items()]),
        ("depth", [line[2:] for line in depth_lines(diff.depths, path, None)]),
        ("rank", [line[2:] for line in rank_lines(diff.ranks, path, None)]),
    )
    unknown = [
        f"{_some([note.url for note in notes], path)}: {why}"
        for why, notes in grouped(diff.unknown, lambda note: note.why).items()
    ]
    lines = lines or ["", "No changes" + " in what both crawls saw" * bool(diff.gaps or unknown)]
    return (lines + section("Not compared", ("partial", diff.gaps), ("unknown", unknown)))[1:]


def _some(urls: list[str], path: Paths) -> str:
    return path(urls[0]) + (f" and {len(urls) - 1:,} more" if len(urls) > 1 else "")


def _moves(moves: list[Move], path: Paths) -> Iterator[str]:
    def folders(move: Move) -> tuple[str, str, bool]:
        old, new = path(move.old_url).split("/"), path(move.new_url).split("/")
        while len(old) > 1 < len(new) and old[-1] == new[-1]:
            del old[-1], new[-1]
        return "/".join(old), "/".join(new), move.redirects

    for (old, new, redirects), alike in grouped(moves, folders).items():
        how = "(redirects)" if redirects else "(no redirect)"
        if len(alike) >= _MANY:
            yield f"{count(len(alike), 'page')} {old}/ -> {new}/ {how}"
        else:
            yield from (f"{path(move.old_url)} -> {path(move.new_url)} {how}" for move in alike)


def _links(links: list[LinkChange], explained: set[str], path: Paths) -> Iterator[str]:
    """Those to pages that came or went say nothing more."""
    single = []
    for target, alike in grouped(links, lambda link: link.target_url).items():
        if target not in explained and len(alike) >= _MANY:
            yield f"{count(len(alike), 'page')} -> {path(target)}"
        elif target not in explained:
            single += alike
    for source, alike in grouped(single, lambda link: link.source_url).items():
        yield f"{path(source)} -> {_some([link.target_url for link in alike], path)}"


def _edit(before: str, after: str) -> str:
    was, now = _excerpts(before, after, _WIDTH // 2)
    return f'"{was}" -> "{now}"' if was and now else f'"{was or now}" was {"removed" if was else "added"}'


def _with_diff(name: str, diff: list[str], limit: int | None) -> str:
    """NUL parts the lines, as crawled text holds none."""
    lines = list(diff) or ["(no line differs, but for order or spacing)"]
    for at, line in enumerate(diff if limit else ()):
        if line[0] == "+" and at and diff[at - 1][0] == "-":
            lines[at - 1 : at + 1] = (
                f"{sign} {side}" for sign, side in zip("-+", _excerpts(diff[at - 1][2:], line[2:], _WIDTH), strict=True)
            )
    shown = [line[: limit and _WIDTH + 8] for line in first_of(lines, limit and _DIFF_LINES)]
    return "\0".join([name, *(f"{'':12}{line}" for line in shown)])


def _excerpts(before: str, after: str, width: int) -> list[str]:
    """Around where they begin to differ."""
    start = max(shared_length(before, after) - width // 2, 0) if max(len(before), len(after)) > width else 0
    return [
        "..." * (start > 0) + side[start : start + width] + "..." * (len(side) > start + width)
        for side in (before, after)
    ]
