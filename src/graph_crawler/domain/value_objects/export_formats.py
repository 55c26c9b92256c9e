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
    if "." not in name:
        return "markdown"
    for format, suffixes in SUFFIXES.items():
        if name.endswith(suffixes):
            return "chunks" if has_chunks and format == "jsonl" else format
    raise ConfigError(f"cannot tell a format from the name {file_name!r}: give one of {', '.join(SUFFIXES)}")
