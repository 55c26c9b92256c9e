"""Code as a fence wants it: the language where the converter looks for it, and no line numbers."""

import re
from itertools import islice

from turbohtml import Element

# As highlighters name it: Prism and highlight.js, Sphinx and GitHub, SyntaxHighlighter, Pandoc.
_LANGUAGE = re.compile(r"(?<!\S)(?:lang(?:uage)?-|highlight-(?:source-)?|brush:\s*|sourceCode\s+)([\w+#.-]+)")
_NO_LANGUAGE = frozenset(("default", "none", "plaintext", "undefined"))
_LINE_NUMBERS = ".linenos, .lineno, .gutter, .rouge-gutter, .line-number, .line-numbers-rows, .lnt, .ln"
_NUMBERS = re.compile(r"(?: *+\d++ *+\n?|\n)++")
_GUTTER = re.compile("line-?n|gutter")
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
        if not block.text.strip() or _is_gutter(block):
            block.extract()
        else:
            code = block.select_one("code")
            language = _language([code or block, block, *islice(block.ancestors, _WRAPPERS)])
            for element in filter(None, (block, code)):
                element.attrs["class"] = f"language-{language}" if language else ""


def _is_gutter(block: Element) -> bool:
    """Whether it only numbers the lines of the code beside it."""
    if not _NUMBERS.fullmatch(block.text):
        return False
    cell = block.closest("td")
    is_named = any(_GUTTER.search(each.attr("class") or "") for each in (block, cell) if each)
    return is_named or bool(cell and cell.matches("tr:only-child > td:first-child:not(:last-child)"))


def _language(nearest_first: list[object]) -> str:
    for element in nearest_first:
        if isinstance(element, Element):
            declared = element.attr("data-language") or element.attr("data-lang")
            if found := _LANGUAGE.search(f"lang-{declared}" if declared else element.attr("class") or ""):
                return "" if found[1] in _NO_LANGUAGE else found[1]
    return ""
