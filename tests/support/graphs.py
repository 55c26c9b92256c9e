"""Random sites, what a crawl of one must find, and ways to compare graphs."""

import random
from collections import deque

from tests.support.site import html, links, redirect


def shape(graph):
    """All that must be equal between two crawls of one site."""
    timeless = {"fetched_at", "response_time"}
    nodes = {node.url: node.model_dump(exclude=timeless) for node in graph}
    return nodes, {(edge.source_url, edge.target_url): edge.model_dump() for edge in graph.edges}


def outcomes(graph, site):
    return {node.url.removeprefix(site.origin): str(node.outcome) for node in graph}


class RandomSite:
    """Pages, redirects (which may loop) and missing pages, each with a delay of its own."""

    def __init__(self, seed, size=60, slowest=0.02):
        chance = random.Random(seed)
        paths = ["/", *(f"/p{number}" for number in range(size))]
        self.targets, self.redirects, self.routes = {}, set(), {}
        for path in paths:
            kind, delay = chance.random() if path != "/" else 1, chance.random() ** 3 * slowest
            if kind < 0.2:
                self.redirects.add(path)
                self.targets[path] = [chance.choice(paths)]
                self.routes[path] = redirect(self.targets[path][0], chance.choice([301, 302, 307]), delay=delay)
            elif kind < 0.27:
                self.routes[path] = html(status=404, delay=delay)
            else:
                self.targets[path] = chance.choices(paths, k=5 if path == "/" else chance.randint(1, 4))
                self.routes[path] = links(*self.targets[path], delay=delay)

    def breadth_first(self, max_depth):
        """Each path's depth, and the edges."""
        depths, edges, queue = {}, set(), deque([("/", 0)])
        while queue:
            path, depth = queue.popleft()
            if path in depths:
                continue
            depths[path] = depth
            for target in self.targets.get(path, ()) if depth <= max_depth else ():
                if target != path:
                    edges.add((path, target))
                    if path in self.redirects:
                        queue.appendleft((target, depth))
                    else:
                        queue.append((target, depth + 1))
        return depths, edges
