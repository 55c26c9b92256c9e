"""llms.txt, as llmstxt.org describes it: an H1, a summary in a quote, and H2 sections that list `[name](url): note`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from os.path import commonprefix
from typing import NamedTuple
from urllib.parse import unquote

from graph_crawler.application.use_cases.content.blocks import escape, plain_text, split_blocks, split_links
from graph_crawler.application.use_cases.content.site_markdown import MarkdownPage
from graph_crawler.domain import urls

_NOTE = 200  # characters at most
_SENTENCE = 40  # characters outside links, at least
_IN_TARGET = str.maketrans({char: f"%{ord(char):02X}" for char in "()\\`<> "})
_IN_NAME = str.maketrans("[]", "()")  # the format's own parser ends a name at the first bracket, escaped or not


class Entry(NamedTuple):
    url: str
    title: str
    description: str
    opening: str

    @classmethod
    def of(cls, page: MarkdownPage) -> "Entry":
        return cls(page.url, page.title, _shortened(page.description), _shortened(_opening(page.markdown)))


def llms_lines(entries: list[Entry], home: Entry) -> Iterator[str]:
    yield f"# {escape(home.title)}"
    if summary := home.description or home.opening:
        yield f"\n> {escape(summary)}"
    uses = Counter(entry.description for entry in entries)
    for name, section in _sections(entries):
        yield f"\n## {escape(name)}\n"
        for entry in section:
            # A description that other pages share is about the site.
            note = (entry.description if uses[entry.description] == 1 else "") or entry.opening
            link = f"- [{escape(entry.title.translate(_IN_NAME))}]({entry.url.translate(_IN_TARGET)})"
            yield f"{link}: {escape(note)}" if note else link


def _sections(entries: list[Entry]) -> Iterable[tuple[str, list[Entry]]]:
    """By the first folder in which the URLs differ. A page that is alone in its folder is listed with the top's."""
    folders = [urls.folder_of(entry.url).partition("//")[2] for entry in entries]
    shared = commonprefix(folders).rfind("/") + 1  # noqa: RUF071  (these are not file paths)
    names = [unquote(folder[shared:].partition("/")[0]).strip() for folder in folders]
    sizes = Counter(names)
    sections = defaultdict(list)
    for entry, name in zip(entries, names, strict=True):
        sections[name if sizes[name] > 1 else ""].append(entry)
    return [(name or "Pages", sections[name]) for name in sorted(sections)]


def _opening(markdown: str) -> str:
    """The first paragraph that says something."""
    for block in split_blocks(markdown):
        is_paragraph = not block.startswith(("#", "```", "|", "- ", "* ", "1. ", "> ", "!["))
        if is_paragraph and sum(map(len, split_links(block)[::2])) >= _SENTENCE:
            return plain_text(block)
    return ""


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    if len(text) <= _NOTE:
        return text
    end = text.rfind(". ", _SENTENCE, _NOTE)
    return text[: end + 1] if end > 0 else text[: _NOTE - 1].rsplit(" ", 1)[0] + "…"
