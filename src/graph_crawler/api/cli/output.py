import json
import re
from enum import IntEnum

_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class ExitCode(IntEnum):
    DONE = 0
    USAGE = 2
    FAILED = 3
    INTERRUPTED = 130


def printable(text: str) -> str:
    """One line in which crawled text cannot steer the terminal."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def print_lines(lines: list[str]) -> None:
    print("\n".join(map(printable, lines)))


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=str))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
