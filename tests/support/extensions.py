"""What a user might write. It is in a module of its own so that other processes can import it."""

import asyncio
import os
import signal
import threading
import time
from datetime import date

from pydantic import BaseModel

from graph_crawler import BaseNodePlugin, Edge, Node, NodePluginType


class Hook(BaseNodePlugin):
    """A plugin from a function."""

    def __init__(self, action, hook=NodePluginType.ON_HTML_PARSED):
        self.action, self.hook = action, hook

    @property
    def plugin_type(self):
        return self.hook

    def execute(self, context):
        self.action(context)
        return context


class SoupTitle(BaseNodePlugin):
    def execute(self, context):
        context.user_data["title"] = context.html_tree.title.string
        return context


class SlowWelcome(BaseNodePlugin):
    plugin_type = NodePluginType.ON_NODE_CREATED

    async def execute(self, context):
        await asyncio.sleep(0.002)
        context.user_data["welcomed"] = context.user_data.get("welcomed", 0) + 1
        context.should_scan = context.should_scan and not context.url.endswith("/p7")


class Stamp(BaseNodePlugin):
    """It has settings, a setup, and data that JSON lacks."""

    plugin_type = NodePluginType.ON_AFTER_SCAN

    def __init__(self, label):
        self.label = label

    def setup(self):
        self.lock = threading.Lock()

    async def execute(self, context):
        with self.lock:
            context.user_data["stamp"] = (self.label, {len(context.text)})
        if context.url.endswith("/p3"):
            raise ValueError("not this one")


class Poison(BaseNodePlugin):
    """Kills or hangs its process on pages that ask for it."""

    def execute(self, context):
        context.user_data["pid"] = os.getpid()
        if context.url.endswith("/crash"):
            os.kill(os.getpid(), signal.SIGKILL)
        if context.url.endswith("/hang"):
            time.sleep(600)


class Author(BaseModel):
    name: str
    born: date


class Article(Node):
    words: int = 0
    author: Author | None = None

    def _update_from_context(self, context):
        super()._update_from_context(context)
        self.words = len(context.text.split())
        self.author = Author(name=context.metadata.get("title", ""), born=date(1990, 1, 2))


class WeightedEdge(Edge):
    weight: float = 1.0


def weigh(source_node_id, target_node_id, anchor_text, link_type):
    ends = {"source_node_id": source_node_id, "target_node_id": target_node_id}
    return WeightedEdge(**ends, anchor_text=anchor_text, link_type=link_type, weight=len(anchor_text))
