"""Reading the Markdown that the plugin writes: blocks apart by a blank line, `#` headings and backtick fences."""

import re

FENCE = re.compile(r"(`{3,})[^`\n]*\n")
_HEADING = re.compile(r"(#{1,6}) (.*)")
_TARGET = r"\([^\s()]*+\)"  # the plugin escapes spaces and brackets in it
_IMAGE = re.compile(rf"!(?<!\\!)\[((?:[^\[\]\\]++|\\.)*+)\]{_TARGET}")
_LINK = re.compile(rf"\[(?<!\\\[)((?:[^\[\]\\]++|\\.|\[[^\[\]]*+\])*+)\]{_TARGET}")
_MARKUP = re.compile(r"(`++)(.+?)\1|\\([!-/:-@\[-`{-~])|\*++|~~")
_SPECIAL = re.compile(r"[\\`*\[\]<~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


def split_blocks(markdown: str) -> list[str]:
    """Joined by blank lines they give the text back. Code is one block, and a list item keeps what it holds."""
    blocks: list[list[str]] = []
    closing = ""
    for piece in markdown.split("\n\n") if markdown else ():
        if closing or (blocks and piece.startswith(" ")):
            blocks[-1].append(piece)
        else:
            blocks.append([piece])
            if fence := FENCE.match(piece + "\n" if piece.startswith("```") else ""):
                closing = fence[1]
                if "\n" not in piece:
                    continue
        if closing and piece.rpartition("\n")[2] == closing:
            closing = ""
    return list(map("\n\n".join, blocks))


def heading_level(block: str) -> int:
    """0 for a block that is no heading."""
    return len(found[1]) if block.startswith("#") and (found := _HEADING.match(block)) else 0


def heading_text(block: str) -> str:
    return plain_text(block.lstrip("#"))


def split_links(block: str) -> list[str]:
    """Text and the labels of links in turn, starting with text. An image stands as its alt text."""
    if "](" not in block:
        return [block]
    return _LINK.split("".join(_IMAGE.split(block)) if "![" in block else block)


def plain_text(block: str) -> str:
    """A heading or paragraph as one line with no markup."""
    text = "".join(split_links(_IMAGE.sub("", block)))
    return " ".join(_MARKUP.sub(lambda found: found[2] or found[3] or "", text).split())


def escape(text: str) -> str:
    """Text as one line that Markdown shows as it is."""
    return _SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))
