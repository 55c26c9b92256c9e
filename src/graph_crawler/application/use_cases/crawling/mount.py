from graph_crawler.domain import urls


class Mount:
    """`base_url`: nodes carry the `public` address, while pages are read from under `source`."""

    def __init__(self, public: str, source: str) -> None:
        self.public = public
        self._move_to(source)

    @classmethod
    def for_staging(cls, public: str, target: str) -> "Mount":
        return cls(public, _same_folder(public, target) or urls.folder_of(target))

    @property
    def may_lie_deeper(self) -> bool:
        """A development server's root often only redirects to the path that the public site has."""
        return _is_root(self.source) and not _is_root(self.public)

    def follow_root_to(self, url: str) -> None:
        if url.startswith(self.source) and (folder := _same_folder(self.public, url)):
            self._move_to(folder)

    def _move_to(self, source: str) -> None:
        self.source = source
        authority, path = self.public.split("/", 3)[2:]
        bare = authority.removeprefix("www.")
        spellings = [f"{scheme}://{www}{bare}/{path}" for scheme in ("http", "https") for www in ("", "www.")]
        self._aliases = tuple(prefix for prefix in (*spellings, source) if prefix != self.public)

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


def _is_root(url: str) -> bool:
    return url == urls.origin_of(url) + "/"


def _same_folder(public: str, url: str) -> str | None:
    """The folder on `url`'s host with the path of `public`, if `url` lies in it."""
    folder = urls.origin_of(url) + public.removeprefix(urls.origin_of(public))
    return folder if not _is_root(folder) and (url.partition("?")[0] + "/").startswith(folder) else None
