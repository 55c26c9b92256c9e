"""The job that every Python peer is given, on the lxml tree that it has built anyway."""

from hashlib import sha256
from urllib.parse import urljoin, urlsplit


class Collector:
    def __init__(self, start):
        self.site = "{}://{}/".format(*urlsplit(start))
        self.known, self.pages = {start}, {}

    def collect(self, url, tree):
        """Note the title, the text's hash and the links with their texts. Returns the URLs to visit."""
        first_links = {}
        for anchor in tree.iter("a"):
            first_links.setdefault(anchor.get("href", "").split("#")[0], anchor)
        links = {urljoin(url, href): anchor.text_content() for href, anchor in first_links.items()}
        self.pages[url] = tree.findtext(".//title"), sha256(tree.text_content().encode()).digest(), links
        fresh = [link for link in links if link not in self.known and link.startswith(self.site)]
        self.known.update(fresh)
        return fresh
