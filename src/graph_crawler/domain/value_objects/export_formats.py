from graph_crawler.domain.errors import ConfigError

SUFFIXES = {
    "csv": (".csv",),
    "jsonl": (".jsonl", ".ndjson"),
    "parquet": (".parquet",),
    "graphml": (".graphml",),
    "gexf": (".gexf",),
    "dot": (".dot", ".gv"),
    "sitemap": (".xml",),
    "llms": (".txt",),
    "chunks": (".jsonl",),
    "markdown": (),  # a folder
}


def format_of(file_name: str, has_chunks: bool = False) -> str:
    name = file_name.lower()
    if has_chunks or "." not in name:
        return "chunks" if has_chunks else "markdown"
    for format, suffixes in SUFFIXES.items():
        if name.endswith(suffixes):
            return format
    raise ConfigError(f"cannot tell a format from the name {file_name!r}: give one of {', '.join(SUFFIXES)}")
