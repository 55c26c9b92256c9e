"""Embedding functions that need no model. They are at the top of a module, so that workers can import them."""

import re
import time

TOPICS = [("tea", "brew", "drink"), ("car", "engine", "drive"), ("cat", "kitten", "pet"), ("fox", "dog", "the")]


def by_topic(texts):
    """Words of one topic mean the same."""
    return [[sum(word in topic for word in re.findall(r"\w+", text.lower())) for topic in TOPICS] for text in texts]


def by_topic_reversed(texts):
    return [vector[::-1] for vector in by_topic(texts)]


def by_topic_slowly(texts):
    until = time.process_time() + 0.06 * len(texts)
    while time.process_time() < until:
        pass
    return by_topic(texts)
