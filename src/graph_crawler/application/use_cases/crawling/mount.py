from graph_crawler.domain import urls


class Mount:
    """`base_url`: nodes carry the `public` address, while pages are read from under `source`."""

    def __init__(self, public: str, source: str) -> None:
        self.public = public
        self.source = source
        authority, path = public.split("/", 3)[2:]
        bare = authority.removeprefix("www.")
        spellings = [f"{scheme}://{www}{bare}/{path}" for scheme in ("http", "https") for www in ("", "www.")]
        self._aliases = tuple(prefix for prefix in (*spellings, source) if prefix != public)

    def to_source(self, url: str) -> str:
        return self.source + url.removeprefix(self.public) if url.startswith(self.public) else url

    def to_public(self, url: str) -> str:
        return self.public + url.removeprefix(self.source) if url.startswith(self.source) else url

    def meant_by(self, url: str) -> str | None:
        """The public URL that `url` is another spelling of, if it is one."""
        if url.startswith(self.public):
            return None
        path, mark, query = url.partition("?")
        for prefix in (self.public, *self._aliases):
            if url.startswith(prefix):
                return self.public + url.removeprefix(prefix)
            if path + "/" == prefix:
                return self.public + mark + query
        return None

    def covers(self, url: str) -> bool:
        return url.startswith(self.public) or self.meant_by(url) is not None

    def shares_host_with(self, url: str) -> bool:
        return urls.authority_of(url) == urls.authority_of(self.public)
