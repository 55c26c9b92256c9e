import sys
import tempfile
from pathlib import Path

import graph_crawler
from benchmarks import search_questions
from benchmarks.real_sites import site_folder
from benchmarks.timing import compare, ours

SETS = ("FIRST", "SECOND", "THIRD", "FOURTH", "GERMAN", "UKRAINIAN")
TIMED = "How do I read a file line by line?"
SEARCH = [sys.executable, "-m", "graph_crawler", "search"]
FIRST_LINE = ["bash", "-c", 'set -o pipefail; "$@" | sed -n 1p', "bash"]


def search(rounds, model=None):
    """[MODEL]: how many questions about `python` find their page, and the command's time from a saved file."""
    with tempfile.TemporaryDirectory() as folder:
        vectors = {"name": "vectors"} | ({"model": model} if model else {})
        crawls = {"python": ("python", []), "python, vectors": ("python", [vectors]), "java": ("java", [])}
        files = {name: str(Path(folder, f"{name}.db")) for name in crawls}
        commands = {
            f"crawl {name}": ours(
                str(site_folder(site)), plugins=plugins, storage="sqlite", storage_config={"path": files[name]}
            )
            for name, (site, plugins) in crawls.items()
        }
        compare(commands, 1)  # embedding takes minutes
        for name in ("python, vectors", "python"):
            graph = graph_crawler.load(files[name])
            for title in SETS:
                print_score(title.lower(), graph, getattr(search_questions, title))
        compare({f"search {name}": [*FIRST_LINE, *SEARCH, file, TIMED] for name, file in files.items()}, rounds)


def print_score(title, graph, questions):
    missed, first = [], 0
    for question, page in questions.items():
        found = graph_crawler.search(graph, question, limit=5)
        pages = [result.url.removeprefix("http://localhost/") for result in found]
        first += pages[:1] == [page]
        if page not in pages:
            missed.append(question)
    total = len(questions)
    print(f"{title}, by {found.method}: {total - len(missed)} of {total} in the top five, {first} first")
    for question in missed:
        print(f"    missed: {question}")
