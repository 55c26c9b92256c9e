"""A piece of a page as Markdown."""

import regex
from turbohtml import Element, Markdown

from graph_crawler.extensions.page_markdown.code_blocks import tidy_code
from graph_crawler.extensions.page_markdown.links import Resolve, tidy_links
from graph_crawler.extensions.page_markdown.tables import tidy_tables

_OPTIONS = Markdown(tables=Markdown.Tables(cell_blocks="text"), inline=Markdown.Inline(sup="^"))
_BUT_NOT_IN_CODE = r"|(?:\\.|(?P<ticks>`++)(?s:.*?)(?<!`)(?P=ticks)(?!`))(*SKIP)(*FAIL)"
_WIDE_SPACE = r"&\#(?:160|819\d|820[0-2]|8239|12288);"
# The converter is exact where that only costs a reader tokens: it writes a tag for emphasis that Markdown cannot
# say, an entity for a wide space, and an escape for an underscore inside a word.
_TAG = r"</?(?:strong|em|code)>"
_PEDANTRY = regex.compile(
    rf"(?=[<&\\`])(?:(?<![^\n])(?P<before_markup>{_TAG}|{_WIDE_SPACE} ?)++(?=[\#>])"
    rf"|{_TAG}|(?<=[^\W_])\\(?=_[^\W_])|\\(?=\n)"
    rf"|(?<!\S)(?:{_WIDE_SPACE} ?)+|(?P<between_words>{_WIDE_SPACE})+{_BUT_NOT_IN_CODE})"
)
_INSTEAD: dict[str | None, str] = {"before_markup": "\\", "between_words": " "}
# Blank lines, and headings and items with nothing in them.
_GAPS = regex.compile(r"(?=[\n\\`])(?:\n(?:(?:#{1,6}|[-*])? *\n)+" + _BUT_NOT_IN_CODE + ")")
_HAS_GAPS = regex.compile(r"\n(?:\n|#{1,6} *|[-*] *)\n").search
_SECTION_LISTS = "ul:has(> li > :is(section, h1, h2, h3))"


def render(content: Element, resolve: Resolve) -> str:
    """It changes the element."""
    _tidy_formulas(content)
    _tidy_layout(content)
    tidy_code(content)
    tidy_tables(content)
    tidy_links(content, resolve)
    markdown = _PEDANTRY.sub(lambda found: _INSTEAD.get(found.lastgroup, ""), content.to_markdown(_OPTIONS))
    markdown = f"\n{markdown}\n".replace("\xa0", " ")
    return (_GAPS.sub("\n\n", markdown) if _HAS_GAPS(markdown) else markdown).strip()


def _tidy_layout(content: Element) -> None:
    """Wrappers that are only there for their looks would hide the headings and the code in them."""
    for code in content.select("pre"):
        if (wrapper := code.parent) and isinstance(wrapper, Element) and _only_wraps(wrapper, code):
            wrapper.tag = "div"
    for block in content.select(f"center, {_SECTION_LISTS}"):
        for each in (block, *block):
            if isinstance(each, Element) and each.tag in ("center", "ul", "li"):
                each.tag = "div"


def _only_wraps(wrapper: Element, code: Element) -> bool:
    is_indent = wrapper.tag == "blockquote" and len(wrapper) <= 3 and wrapper.text.strip() == code.text.strip()
    return is_indent or wrapper.tag == "code"


def _tidy_formulas(content: Element) -> None:
    """MathML's text is a jumble, so its TeX source takes its place, as code so that nothing in it is escaped."""
    for formula in content.select("math"):
        source = formula.select_one('annotation[encoding*="tex" i]')
        if tex := (source.text if source else formula.attr("alttext") or "").strip():
            code = Element("code")
            code.text = f"${tex}$"
            (formula.closest(".katex") or formula).replace_with(code)
