"""Scripts, in real Chromium."""

import json
import os
import signal
import time
from pathlib import Path

import pytest

from graph_crawler import BaseMiddleware, ConfigError, EventType, crawl
from tests.support import servers
from tests.support.graphs import outcomes, shape
from tests.support.site import html, links, redirect, robots
from tests.test_multiprocessing import descendants

pytestmark = pytest.mark.usefixtures("chromium")

ADD = "const add = (href) => document.body.append(Object.assign(document.createElement('a'), {href, textContent: 'link'}));"


def scripted(code, before="", **more):
    return html(f"<!DOCTYPE html><title>Page</title><body>{before}<script>{ADD}{code}</script>", **more)


def render(site, **options):
    return crawl(site.url, **{"driver": "playwright"} | options)


VUE_APP = """
const Page = {
  data: () => ({ children: [] }),
  template: `<main><h1>{{ $route.path }}</h1>
    <router-link v-for="to in children.filter((to) => to != '/old')" :key="to" :to="to">Go</router-link>
    <a v-if="children.includes('/old')" href="/old">Old</a></main>`,
  created() {
    setTimeout(async () => (this.children = await (await fetch("/api" + this.$route.path)).json()), 300);
  },
};
const routes = [{ path: "/old", redirect: "/a" }, { path: "/:rest(.*)*", component: Page }];
Vue.createApp({ template: "<router-view/>" }).use(VueRouter.createRouter({ history: VueRouter.MODE(), routes })).mount("#app");
"""


@pytest.mark.parametrize(("mode", "driver"), [("history", "playwright"), ("history", "auto"), ("hash", "auto")])
def test_a_vue_app_gives_its_whole_graph(serve, bus, mode, driver):
    def library(name):
        home = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser() / "graph-crawler-vue"
        installed = home.glob(f"node_modules/{name}/dist/{name}.global.prod.js")
        path = servers.find(f"{name}.js", f"npm install --prefix {home} vue@3.5 vue-router@4.5", *installed)
        return html(Path(path).read_bytes(), "text/javascript")

    tree = {"/": ["/a", "/b"], "/a": ["/a/1", "/"], "/b": ["/a/1"], "/a/1": []}
    tree["/b"] += ["/old"] * (mode == "history")
    routes = {"/vue.js": library("vue"), "/router.js": library("vue-router")}
    routes["/app.js"] = html(
        VUE_APP.replace("MODE", "createWebHashHistory" if mode == "hash" else "createWebHistory"), "text/javascript"
    )
    routes["*"] = html('<div id="app"></div>' + "".join(f'<script src="{path}"></script>' for path in routes))
    routes |= {
        f"/api{path}": html(json.dumps(children), "application/json", delay=0.3) for path, children in tree.items()
    }
    site = serve(routes)
    graph = render(site, driver=driver, event_bus=bus)

    def url(path):
        return site / ("/#" + path if mode == "hash" and path != "/" else path)

    expected = {(url(path), url(child)) for path, children in tree.items() for child in children}
    assert set(shape(graph)[1]) == expected | ({(url("/old"), url("/a"))} if mode == "history" else set())
    assert [graph[url(path)].metadata["h1"] for path in tree] == list(tree) and graph[url("/a/1")].depth == 2
    assert site.counts["/vue.js"] == 1 and len(bus.seen(EventType.PAGE_RENDERED)) >= 4


def test_plain_http_says_when_it_meets_a_shell(serve, cli):
    site = serve(
        {"/": html('<nav><a href="/plain">Home</a></nav><div id="root"></div><script src="/app.js"></script>')}
    )
    site.routes["/plain"] = html("<h1>Thanks</h1><a href=/>Back</a><script>count()</script>")
    assert [node.reason and 'driver="auto"' in node.reason for node in crawl(site.url)] == [True, None]
    assert "1 page may be filled in by scripts: try --driver auto" in cli("crawl", site.url).out


def test_auto_renders_only_what_needs_it(serve, bus):
    static = html("<script src=/count.js></script><p>" + "Many words. " * 20 + "<a href=/>Home</a>")
    site = serve({"/": links("/static", "/app"), "/app": scripted("add('/found')"), "*": static})
    graph = render(site, driver="auto", event_bus=bus)
    assert bus.seen(EventType.PAGE_RENDERED) == [{"url": site / "/app"}] and shape(graph)[1] == shape(render(site))[1]


@pytest.mark.parametrize(
    "code",
    ["location.replace('/t')", "setTimeout(() => (location.href = '/t'), 200)", "history.replaceState(0, '', '/t')"],
)
def test_script_navigation_is_a_redirect(serve, code):
    site = serve({"/": links("/s"), "/s": scripted(code), "/t": links()})
    graph = render(site)
    assert outcomes(graph, site) == {"/": "fetched", "/s": "redirect", "/t": "fetched"} and site.counts["/t"] == 1
    assert graph.links_from(site / "/s")[0].link_type == {"internal", "redirect"} and graph[site / "/t"].depth == 1


def test_ways_that_links_arrive(serve):
    code = """
        setTimeout(() => setTimeout(() => add('/timer'), 300), 300);
        import('/module.js').then((module) => add(module.href));
        const request = new XMLHttpRequest();
        request.open('GET', '/moved'); request.onload = () => add(request.responseText); request.send();
        fetch('/graphql', {method: 'POST'}).then((answer) => answer.text()).then(add);
        document.body.appendChild(document.createElement('div')).attachShadow({mode: 'open'}).innerHTML = '<a href=/shadow>x</a>';
        (function poll() { setTimeout(poll, 50) })(); setInterval(() => {}, 100); setTimeout(() => add('/never'), 60000);
    """
    site = serve(
        {"/": scripted(code, "<img src=/i.png><video src=/v.mp4></video><link rel=preload as=font href=/f.woff2>")}
    )
    site.routes |= {
        "/module.js": html("export const href = '/module'", "text/javascript", delay=0.2),
        "/moved": redirect("/xhr"),
    }
    site.routes |= {"/xhr": html("/by-xhr", delay=0.2), "/graphql": html("/posted")}
    graph = render(site, max_pages=1)
    assert set(outcomes(graph, site)) == {"/", "/timer", "/module", "/by-xhr", "/posted", "/shadow"}
    assert graph[site.url].reason is None and not {"/i.png", "/v.mp4", "/f.woff2"} & set(site.paths)


def test_waiting_for_a_selector_and_scrolling(serve):
    code = """
        setTimeout(() => { add('/late'); document.body.id = 'ready' }, 3100);
        let loads = 0;
        new IntersectionObserver(([end]) => {
            if (end.isIntersecting && loads < 3) { add('/more' + loads++); tall.style.height = 1500 * (loads + 1) + 'px' }
        }).observe(document.querySelector('hr'));
    """
    site = serve({"/": scripted(code, '<div id=tall style="height: 1500px"></div><hr>')})
    assert len(render(site, max_pages=1)) == 1
    graph = render(site, max_pages=1, driver_config={"wait_for": "#ready", "scroll": True, "settle_timeout": 30})
    assert set(outcomes(graph, site)) == {"/", "/late", "/more0", "/more1", "/more2"}
    with pytest.raises(ConfigError, match="CSS selector"):
        render(site, driver_config={"wait_for": "[["})


def test_a_bad_page_costs_itself_at_most(serve):
    bad = {
        "/dialogs": scripted(
            "alert(1); confirm(2); prompt(3); onbeforeunload = () => 'stay'; open('/popup'); add('/after')"
        ),
        "/clingy": html('<body onbeforeunload="return 1">'),
        "/endless": scripted("for (;;);"),
        "/later": scripted("setTimeout(() => { for (;;); }, 10)"),
        "/download": scripted("location.href = '/file.zip'"),
        "/busy": scripted("fetch('/stall'); add('/seen')"),
        "/throws": scripted("throw Error()"),
    }
    site = serve(
        {
            "/": links(*bad, "/1", "/2"),
            "/file.zip": html("PK", "application/zip"),
            "/stall": html(delay=20),
            "*": links(),
        }
        | bad
    )
    graph = render(site, driver_config={"settle_timeout": 3, "tabs": 3})
    assert {node.url for node in graph if node.outcome == "failed"} == {site / "/endless", site / "/later"}
    assert "never ended" in graph[site / "/endless"].reason and "still busy" in graph[site / "/busy"].reason
    assert {"/after", "/seen", "/file.zip", "/2"} <= set(site.paths) and "/popup" not in site.paths


@pytest.mark.parametrize("victim", ["--type=renderer", "--remote-debugging-pipe"])
def test_a_crash_costs_no_page(serve, bus, victim):
    def crash(asked):
        if asked.count == 1:
            commands = {pid: Path(f"/proc/{pid}/cmdline").read_text() for pid in descendants(os.getpid())}
            for pid, command in commands.items():
                if victim in command and ("--type=" in command) == ("--type=" in victim):
                    os.kill(pid, signal.SIGKILL)
            time.sleep(0.3)
        return html("/found")

    page = scripted("fetch('/crash').then((answer) => answer.text()).then(add)")
    site = serve({"/": links("/1", "/2", "/3"), "/crash": crash, "/found": links(), "*": page})
    graph = render(site, event_bus=bus, retries=0)
    assert (graph.stats.pages, graph.stats.broken) == (5, 0) and bus.seen(EventType.BROWSER_CRASHED)


@pytest.mark.parametrize("allow_private", [False, True])
def test_middleware_credentials_and_the_guard_hold_for_scripts(serve, allow_private):
    class Mark(BaseMiddleware):
        def process(self, context):
            context.headers["X-Mark"] = "1"

    other = serve({"*": html("", "text/javascript", Access_Control_Allow_Origin="*")})
    code = f"""
        fetch('/api'); fetch('/forbidden'); fetch('/hop'); fetch('{other.url}fetch'); import('{other.url}script');
        new WebSocket('ws://127.0.0.1:{other.port}/socket'); navigator.sendBeacon('{other.url}beacon');
        new Worker(URL.createObjectURL(new Blob([`fetch('{other.url}worker')`]))); navigator.serviceWorker.register('/sw.js');
        setTimeout(() => {{}}, 500);
    """
    site = serve(
        {
            "/": scripted(code, f"<iframe src={other.url}frame></iframe>"),
            "/hop": redirect(other / "/hop"),
            "/api": html(),
        }
    )
    site.routes["/robots.txt"] = robots("User-agent: *\nDisallow: /forbidden")
    graph = render(site, auth=("u", "p"), middleware=[Mark()], allow_private=allow_private)
    assert sorted(site.paths) == ["/", "/api", "/hop"] and "robots.txt forbids" in graph[site.url].reason
    assert all("authorization" in asked.headers and "x-mark" in asked.headers for asked in site.log)
    assert set(other.paths) - {"/worker"} == ({"/fetch", "/script", "/hop"} if allow_private else set())
    assert all("authorization" not in asked.headers and "x-mark" in asked.headers for asked in other.log)
    assert allow_private or not other.connections


def test_scripts_and_requests_share_cookies_and_a_saved_login(serve, tmp_path):
    site = serve({"/next": links(), "/api": html()})
    code = "document.cookie = 'script=3'; fetch('/api'); document.title = [document.cookie, localStorage.token]; add('/next')"
    site.routes["/"] = scripted(code, Set_Cookie="server=1")
    stored = [{"origin": site.origin, "localStorage": [{"name": "token", "value": "t"}]}]
    (tmp_path / "state.json").write_text(
        json.dumps({"cookies": [{"name": "saved", "value": "2", "domain": "127.0.0.1"}], "origins": stored})
    )
    title, expected = (
        render(site, cookies=tmp_path / "state.json")[site.url].metadata["title"],
        ["saved=2", "script=3", "server=1"],
    )
    assert sorted(title.removesuffix(",t").split("; ")) == expected
    assert [sorted(asked.headers["cookie"].split("; ")) for asked in site.log[2:]] == [expected] * 2


def test_a_script_that_sets_a_cookie_and_reloads_reaches_the_page(serve):
    gate = scripted("document.cookie = 'k=1'; location.reload()")
    site = serve({"/": lambda asked: links("/in") if "cookie" in asked.headers else gate, "/in": links()})
    assert render(site).stats.pages == 2


def test_a_folder_is_rendered_too(tmp_path):
    (tmp_path / "index.html").write_text('<div id="app"></div><script type="module" src="app.js"></script>')
    (tmp_path / "app.js").write_text("app.innerHTML = '<h1>' + location.hash + '</h1><a href=\"#!/a\">a</a>'")
    assert crawl(tmp_path, driver="auto")["http://localhost/#!/a"].metadata["h1"] == "#!/a"


def test_stealth_leaves_out_the_usual_marks(serve):
    marks = "[navigator.webdriver, /Headless/.test(navigator.userAgent), !window.chrome, !navigator.plugins.length]"
    site = serve({"/": scripted(f"document.title = {marks}.map(Boolean)")})
    assert render(site)[site.url].metadata["title"].startswith("true,true")
    assert render(site, driver="stealth")[site.url].metadata["title"] == "false,false,false,false"
    assert "Chrome/" in (agent := site.log[-1].headers["user-agent"]) and "Headless" not in agent


@pytest.mark.parametrize("mode", ["multiprocessing", "celery"])
def test_the_browser_works_in_every_mode(serve, request, mode):
    site = serve({"/": scripted("fetch('/api').then((answer) => answer.text()).then(add)"), "/api": html("#/a")})
    settings = {"broker": request.getfixturevalue("cluster").url} if mode == "celery" else {}
    assert outcomes(render(site, mode=mode, mode_config=settings), site) == {"/": "fetched", "/#/a": "fetched"}


def test_a_missing_browser_is_one_line(serve, cli):
    done = cli("crawl", serve({"/": links()}).url, "--driver=playwright", "--driver-config=executable_path=/nowhere")
    assert (done.returncode, done.err.count("\n")) == (2, 1) and "apt-get install chromium" in done.err
