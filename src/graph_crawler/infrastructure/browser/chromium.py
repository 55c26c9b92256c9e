import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, BrowserContext, Error, Playwright, async_playwright

from graph_crawler.domain.errors import ConfigError
from graph_crawler.infrastructure.browser.tab import Tab

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_ARGUMENTS = [
    "--host-resolver-rules=MAP * ~NOTFOUND",  # whatever is not intercepted, such as a WebSocket, reaches nothing
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--blink-settings=imagesEnabled=false",
    "--block-new-web-contents",
    "--disable-gpu",
]
_HOW_TO_INSTALL = "install Chromium (apt-get install chromium, or playwright install chromium), or set CHROMIUM_PATH"


class Chromium:
    """One browser with a pool of tabs. It starts on first use, and again after a crash."""

    def __init__(self, config: Mapping[str, Any], disguise: Any = None) -> None:
        self._config = config
        self._disguise = disguise
        self._slots = asyncio.Semaphore(config["tabs"])
        self._starting = asyncio.Lock()
        self._opening = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._context: BrowserContext | None = None
        self._idle: list[Tab] = []
        self.user_agent = ""  # its own, less the word that gives it away

    async def context(self) -> BrowserContext:
        async with self._starting:
            if self._context is None or self._browser is None or not self._browser.is_connected():
                self._idle, self._context = [], None
                self._context = await self._start()
            return self._context

    @asynccontextmanager
    async def tab(self) -> AsyncIterator[Tab]:
        """A tab that was left by an exception may be stuck, so it is closed rather than used again."""
        async with self._slots:
            context = await self.context()
            async with self._while_connected():
                tab = self._idle.pop() if self._idle else await self._another_tab(context)
                try:
                    yield tab
                except Exception:
                    await tab.close()
                    raise
                if await tab.clear() and context is self._context:
                    self._idle.append(tab)

    async def _another_tab(self, context: BrowserContext) -> Tab:
        """One at a time: a tab costs as much as several pages, and one may come free meanwhile."""
        async with self._opening:
            return self._idle.pop() if self._idle else await Tab.open(context)

    @asynccontextmanager
    async def _while_connected(self) -> AsyncIterator[None]:
        """Some calls to a browser that dies are never answered."""
        browser = self._browser
        assert browser is not None

        def give_up(_: Browser) -> None:
            lifeline.reschedule(0)

        browser.on("disconnected", give_up)
        try:
            async with asyncio.timeout(None) as lifeline:
                yield
        except TimeoutError:
            if lifeline.expired():
                raise Error("the browser crashed") from None
            raise
        finally:
            browser.remove_listener("disconnected", give_up)

    async def close(self) -> None:
        async with self._starting:
            with suppress(Exception):  # Ctrl-C reaches its processes too
                if self._browser:
                    await asyncio.wait_for(self._browser.close(), 5)
            if self._playwright:
                await self._playwright.stop()

    async def _start(self) -> BrowserContext:
        self._playwright = self._playwright or await async_playwright().start()
        found = self._config["executable_path"] or os.environ.get("CHROMIUM_PATH")
        program = found or next(filter(None, map(shutil.which, _PROGRAMS)), self._playwright.chromium.executable_path)
        if not shutil.which(program):
            raise ConfigError(f"no browser was found{f' at {found}' if found else ''}: {_HOW_TO_INSTALL}")
        try:
            self._browser = browser = await self._playwright.chromium.launch(
                executable_path=Path(program),
                headless=self._config["headless"],
                chromium_sandbox=self._config["sandbox"],
                args=_ARGUMENTS + ["--disable-blink-features=AutomationControlled"] * bool(self._disguise),
                handle_sigint=False,
            )
        except Error as error:
            advice = (
                "where it cannot have a sandbox, set driver_config sandbox=False"
                if self._config["sandbox"]
                else _HOW_TO_INSTALL
            )
            raise ConfigError(f"{program} did not start ({error.message.splitlines()[0]}): {advice}") from None
        about = await (await browser.new_browser_cdp_session()).send("Browser.getVersion")
        self.user_agent = about["userAgent"].replace("HeadlessChrome", "Chrome")
        agent = self.user_agent if self._disguise else None
        context = await browser.new_context(service_workers="block", accept_downloads=False, user_agent=agent)
        await context.add_init_script((files(__package__) / "settle.js").read_text("utf-8"))
        if self._disguise:
            await self._disguise.apply_stealth_async(context)
        return context
