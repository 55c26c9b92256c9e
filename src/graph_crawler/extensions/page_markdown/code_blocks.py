"""Code as a fence wants it: the language where the converter looks for it, and no line numbers."""

import re
from itertools import islice

from turbohtml import Element

# As highlighters name it: Prism and highlight.js, Sphinx and GitHub, SyntaxHighlighter, Pandoc.
_LANGUAGE = re.compile(r"(?<!\S)(?:lang(?:uage)?-|highlight-(?:source-)?|brush:\s*|sourceCode\s+)([\w+#.-]+)")
_NO_LANGUAGE = frozenset(("default", "none", "plaintext", "undefined"))
_LINE_NUMBERS = ".linenos, .lineno, .gutter, .rouge-gutter, .line-number, .line-numbers-rows, .lnt, .ln"
_NUMBERS = re.compile(r"(?: *+\d++ *+\n?|\n)++")
_WRAPPERS = 6  # as many as a table of numbered lines puts around its code


def remove_highlighting(page: Element) -> None:
    """Most of a manual's elements are these spans, so every later step is quicker without them."""
    for code in page.select("pre, code"):
        for numbers in code.select(_LINE_NUMBERS) if code.tag == "pre" else ():
            if _NUMBERS.fullmatch(numbers.text):  # some highlighters give such a name to the line itself
                numbers.extract()
        code.strip_tags("span")


def tidy_code(content: Element) -> None:
    for block in content.select("pre"):
        if not block.text.strip():
            cell = block.closest("td")
            (cell if cell and not cell.text.strip() else block).extract()
        elif gutter := _gutter(block):
            gutter.extract()
        else:
            code = block.select_one("code")
            language = _language([code or block, block, *islice(block.ancestors, _WRAPPERS)])
            for element in filter(None, (block, code)):
                element.attrs["class"] = f"language-{language}" if language else ""


def _gutter(block: Element) -> Element | None:
    """A block of nothing but numbers, or the cell that holds it, if there is code right beside it."""
    if not _NUMBERS.fullmatch(block.text):
        return None
    gutter = block.closest("td") or block
    beside = next((node for node in gutter.next_siblings if isinstance(node, Element)), None)
    is_code = beside and beside.tag == gutter.tag and (beside.tag == "pre" or beside.select_one("pre"))
    return gutter if is_code else None


def _language(nearest_first: list[object]) -> str:
    for element in nearest_first:
        if isinstance(element, Element):
            declared = element.attr("data-language") or element.attr("data-lang")
            if found := _LANGUAGE.search(f"lang-{declared}" if declared else element.attr("class") or ""):
                return "" if found[1] in _NO_LANGUAGE else found[1]
    return ""
