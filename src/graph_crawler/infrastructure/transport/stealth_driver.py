import re
import sys
from dataclasses import replace
from typing import Any

from graph_crawler.domain.value_objects.request import USER_AGENT, Request
from graph_crawler.infrastructure.transport.playwright import PlaywrightDriver

_PLATFORMS = {"darwin": ("MacIntel", "macOS"), "win32": ("Win32", "Windows")}
_PLATFORM, _SYSTEM = _PLATFORMS.get(sys.platform, ("Linux x86_64", "Linux"))


class StealthDriver(PlaywrightDriver):
    """PlaywrightDriver without the usual marks of automation. It obeys the same rules, and solves no challenge."""

    needs = ("playwright_stealth", "stealth")

    def _disguise(self) -> Any:
        from playwright_stealth import Stealth

        return Stealth(navigator_platform_override=_PLATFORM)

    async def _dress(self, request: Request) -> Request:
        """The browser's own headers, unless the user chose an agent."""
        if request.header("user-agent") not in (None, USER_AGENT):
            return request
        chromium = self._open_renderer().chromium
        await chromium.context()
        version = "".join(re.findall(r"Chrome/(\d+)", chromium.user_agent))
        usual = {
            "Accept-Language": "en-US,en;q=0.9",
            "Sec-CH-UA": f'"Chromium";v="{version}", "Not_A Brand";v="24"',
            "Sec-CH-UA-Mobile": "?0",
            "Sec-CH-UA-Platform": f'"{_SYSTEM}"',
        }
        return replace(request, headers=usual | request.headers | {"User-Agent": chromium.user_agent})
