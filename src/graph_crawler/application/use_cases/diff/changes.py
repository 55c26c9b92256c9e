"""What a diff gives. A URL is the new crawl's, unless only the old one has it."""

from msgspec import Struct

from graph_crawler.application.use_cases.analysis.movement import DepthMove, RankMove

KINDS = ("broken", "cut-off", "removed", "moved", "added", "changed", "links")
UNLINKED = "nothing links to it, so only a folder shows it"


class PageNote(Struct, gc=False):
    url: str
    why: str


class Move(Struct, gc=False):
    old_url: str
    new_url: str
    redirects: bool


class ChangedPage(Struct):
    url: str
    diff: list[str]  # lines that begin with "- " or "+ "


class SharedEdit(Struct):
    """One edit that many pages have, as a change to their template makes."""

    before: str
    after: str
    is_date: bool
    urls: list[str]


class LinkChange(Struct, gc=False):
    source_url: str
    target_url: str


class Breakage(Struct):
    url: str
    detail: str
    cause: str
    linked_from: list[str]


class Diff(Struct):
    # Causes
    removed: list[PageNote]
    moved: list[Move]
    added: list[str]
    changed: list[ChangedPage]
    shared_edits: list[SharedEdit]
    links_added: list[LinkChange]
    links_removed: list[LinkChange]
    # Effects
    broken: list[Breakage]
    cut_off: list[PageNote]
    depths: list[DepthMove]
    ranks: list[RankMove]

    unknown: list[PageNote]  # pages that only one crawl got to
    gaps: list[str]  # why a crawl may not be the whole site

    @property
    def is_complete(self) -> bool:
        return not self.gaps and all(note.why == UNLINKED for note in self.unknown)

    def kinds(self) -> set[str]:
        """Those of KINDS that there are. A changed date is none."""
        edits = self.changed or not all(edit.is_date for edit in self.shared_edits)
        found = (
            self.broken,
            self.cut_off,
            self.removed,
            self.moved,
            self.added,
            edits,
            self.links_added + self.links_removed,
        )
        return {kind for kind, any_found in zip(KINDS, found, strict=True) if any_found}
