import os
import threading
import time
from contextlib import suppress
from typing import Any

from pymongo.collection import Collection
from pymongo.errors import DuplicateKeyError, PyMongoError

_BEAT_SECONDS = 0.25
_DEAD_AFTER_SECONDS = 3.0


class Lease:
    """The right to write one crawl. MongoDB has no lock that ends with its holder, so ours shows a heartbeat.

    Every commit is conditional on `held`, so a writer that was wrongly taken for dead can do no harm.
    """

    def __init__(self, heads: Collection[dict[str, Any]], name: str) -> None:
        self._heads = heads
        self._name = name
        self._ended = threading.Event()
        self._heart = threading.Thread(target=self._beat, name="graph-crawler-lease", daemon=True)
        self.held = {"_id": name, "owner": os.urandom(8).hex()}

    def acquire(self) -> bool:
        seen, deadline = self._pulse(), time.monotonic() + _DEAD_AFTER_SECONDS
        while seen["owner"] and time.monotonic() < deadline:
            time.sleep(_BEAT_SECONDS / 2)
            if (now := self._pulse()) != seen and now["owner"]:
                return False
            seen = now
        try:
            self._heads.update_one({"_id": self._name, **seen}, {"$set": self.held}, upsert=True)
        except DuplicateKeyError:  # another was quicker
            return False
        self._heart.start()
        return True

    def release(self) -> None:
        self._ended.set()
        self._heart.join()
        with suppress(PyMongoError):  # then it will expire
            if not self._heads.delete_one(self.held | {"version": None}).deleted_count:
                self._heads.update_one(self.held, {"$set": {"owner": None}})

    def _pulse(self) -> dict[str, Any]:
        head = self._heads.find_one({"_id": self._name}, ["owner", "beat"]) or {}
        return {"owner": head.get("owner"), "beat": head.get("beat")}

    def _beat(self) -> None:
        while not self._ended.wait(_BEAT_SECONDS):
            with suppress(PyMongoError):  # the next write will report it
                self._heads.update_one(self.held, {"$set": {"beat": time.time()}})
