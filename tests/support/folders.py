"""Sites as folders, whose pages give an audit nothing to say unless a test asks for it."""

import random
import string

from graph_crawler import crawl

HOME = "http://localhost"


def prose(seed, words=120):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 8))) for _ in range(words))


def page(name, *hrefs, head="", body="", title=None, description=None, h1=None, text=None, footer=""):
    title, description, h1 = (
        f"{kind} {name}" if given is None else given
        for kind, given in zip("TDH", (title, description, h1), strict=True)
    )
    links = "".join(f'<li><a href="{href}">to {href}</a>\n' for href in hrefs)
    return (
        f'<!DOCTYPE html><meta charset=utf-8><title>{title}</title><meta name=description content="{description}">{head}\n'
        f'<nav><a href="/">Home</a></nav>\n<main><h1>{h1}</h1><p>{prose(name) if text is None else text}</p>{body}\n'
        f"<ul>{links}</ul></main><footer>{footer}</footer>"
    )


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, "utf-8")
    return folder


def linked(links, **more):
    """Files from {name: [names]}. The first is the home page."""
    return {
        f"{name}.html": page(name, *(f"/{target}.html" for target in targets), **more)
        for name, targets in links.items()
    }


def crawled(folder, files, **options):
    return crawl(write(folder, files), **options)


def paths(urls):
    return [url.removeprefix(HOME) for url in urls]
