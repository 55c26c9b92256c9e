from inspect import isawaitable
from typing import Any


async def call_hook(owner: object, name: str) -> Any:
    """Call a method that the user's object may lack, and that may be sync or async."""
    method = getattr(owner, name, None)
    result = method() if method else None
    return await result if isawaitable(result) else result
