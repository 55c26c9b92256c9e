import json
import random
from xml.etree import ElementTree

import pytest

from graph_crawler import ConfigError, GraphCrawlerError, Problem, audit, check, crawl
from graph_crawler.application.use_cases.audit.auditor import BUILT_IN
from graph_crawler.application.use_cases.audit.similarity import similar_texts
from tests.support.folders import linked, page, prose, write
from tests.support.site import html, links, redirect

BASE = "https://docs.test/v1/"


def at_base(markup):
    return html(markup.replace('<nav><a href="/">', '<nav><a href="/v1/">'))


def clean_site():
    names = ["a", "b", "de", "stub"]
    languages = '<link rel=alternate hreflang=en href="a"><link rel=alternate hreflang=de-AT href="de">'
    pages = {
        "": page(
            "home",
            *names,
            "moved",
            "a#part",
            "index.html",
            "a?utm_source=x",
            "https://other.test/",
            body="<img src=logo.png>",
        ),
        "a": page("a", BASE + "b", "https://docs.test/v2/", head=languages, body="<p id=part>"),
        "de": page("de", head=languages, title="T a"),
        "b": page(
            "b", head=f'<link rel=canonical href="{BASE}b">', title="FileNotFoundError: 404 not found, explained"
        ),
        "stub": page("b", head="<meta name=robots content=noindex>"),
    }
    pages |= {"index.html": pages[""], "a?utm_source=x": pages["a"]}
    routes = {name: at_base(markup) for name, markup in pages.items()}
    return routes | {
        "moved": redirect("b", 301),
        "logo.png": html("png", "image/png"),
        "sitemap.xml": sitemap("a", "b"),
    }


def sitemap(*names):
    return html("<urlset>" + "".join(f"<url><loc>{BASE}{name}</loc></url>" for name in names) + "</urlset>", "text/xml")


def faulty(*hrefs, **more):
    return {"x": at_base(page("x", *hrefs, **more))}


FAULTS = {
    "broken-link": faulty("missing"),
    "broken-asset": faulty(body="<img src=missing.png>"),
    "broken-fragment": faulty("a#missing"),
    "redirect-loop": faulty("ping") | {"ping": redirect("pong"), "pong": redirect("ping")},
    "escapes-base-url": faulty("/a"),
    "soft-404": faulty(title="Page not found | Docs"),
    "unusable-link": faulty("file:///home/me/a.pdf"),
    "mixed-content": faulty(body="<script src=http://cdn.test/a.js></script>"),
    "redirect-chain": faulty("hop") | {"hop": redirect("moved")},
    "orphan": faulty() | {"lost": at_base(page("lost")), "sitemap.xml": sitemap("a", "lost")},
    "dead-end": {"x": html(page("x").replace('<a href="/">Home</a>', ""))},
    "deep-page": faulty("d2")
    | {f"d{depth}": at_base(page(f"d{depth}", f"d{min(depth + 1, 5)}")) for depth in range(2, 6)},
    "sitemap": faulty() | {"sitemap.xml": sitemap("a", "missing")},
    "canonical": faulty(head="<link rel=canonical href=missing>"),
    "noindex": faulty(head='<link rel=canonical href=b><meta name=robots content="follow, NOINDEX">'),
    "hreflang": faulty(head="<link rel=alternate hreflang=fr href=b>"),
    "missing-title": faulty(title=""),
    "missing-description": faulty(description=""),
    "missing-h1": faulty(h1=""),
    "duplicate-title": faulty(title="T home"),
    "duplicate-description": faulty(description="D b"),
    "duplicate-h1": faulty(h1="H b"),
    "duplicate-content": faulty("y", "z") | dict.fromkeys("yz", at_base(page("y"))),
    "near-duplicate": faulty(text=prose("b") + " and more"),
}


def audit_with(serve, changes):
    routes = clean_site() | changes
    if changes:
        routes["b"] = html(routes["b"].body.replace(b"</nav>", b"</nav><a href=x></a>"))
        routes[""] = routes["index.html"] = html(routes[""].body.replace(b"</nav>", b"</nav><a href=x></a>"))
    return audit(serve({f"/v1/{name}": answer for name, answer in routes.items()}) / "/v1/", base_url=BASE)


def test_a_clean_site_has_no_findings(serve):
    result = audit_with(serve, {})
    assert (result.findings, result.passed, result.pages) == ([], True, 5)


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_gives_that_finding_alone(serve, name):
    assert [finding.check for finding in audit_with(serve, FAULTS[name]).findings] == [name]


def test_every_check_has_a_planted_fault():
    assert {each.name for each in BUILT_IN} == {*FAULTS, "broken-external"}


def test_a_folder_under_a_prefix_has_its_faults_named_by_file_and_line(tmp_path, monkeypatch):
    body = f'<a href="a.html">ok</a>\n<a href="{BASE}nope.html">1</a>\n<!-- <a href="/a.html"> -->\n<a\nhref="/a.html">2</a>\n<a href="../up.html">3</a>'
    write(tmp_path / "out", {"index.html": body, "a.html": '<a href="./#x">\n<img src="no%20such.png">'})
    monkeypatch.chdir(tmp_path)
    errors = audit("out", base_url=BASE).errors
    assert [(each.check, each.problems[0].file, each.problems[0].line, each.problems[0].detail) for each in errors] == [
        ("broken-link", "out/index.html", 2, "404 Not Found"),
        ("broken-asset", "out/a.html", 2, "404 Not Found"),
        ("broken-fragment", "out/a.html", 1, "no such id"),
        ("escapes-base-url", "out/index.html", 4, "lacks the prefix /v1/"),
        ("escapes-base-url", "out/index.html", 6, "leaves /v1/"),
    ]


def test_one_cause_is_one_finding(tmp_path):
    names = [f"p{number}" for number in range(30)]
    graph = {"index": [*names, "dump"], "dump": [f"dead{number}" for number in range(400)]}
    graph |= {name: [f"old/docs/{name}"] for name in names}
    result = audit(write(tmp_path, linked(graph, description="", footer="<a href=/terms>Terms</a>")))
    assert [finding.message for finding in result.findings] == [
        "400 broken links on /dump.html",
        "/terms (404 Not Found), in the template of all 32 pages",
        "30 broken links under /old/, on 30 pages",
        "no description: all 32 pages",
    ]
    assert len(result.findings[1].pages) == 32


def test_what_could_not_be_read_is_neither_broken_nor_passed(serve):
    site = serve({"/": links("/big", "/login"), "/big": html("x" * 5000), "/login": html(status=401)})
    result = audit(site.url, max_body_bytes=1000)
    assert (result.errors, result.passed) == ([], False)
    assert [each.what for each in result.not_checked] == ["1 URL that could not be read", "1 URL behind a login"]


def test_a_saved_crawl_says_what_it_did_not_record(tmp_path):
    crawl(write(tmp_path / "site", linked({"index": []}))).save(tmp_path / "s.db")
    assert [each.what.split()[0] for each in audit(tmp_path / "s.db").not_checked] == ["assets", "fragments"]
    with pytest.raises(ConfigError, match="check_external is an option of a crawl"):
        audit(tmp_path / "s.db", check_external=True)


def test_a_baseline_holds_on_another_host_and_hides_nothing_new(serve, tmp_path):
    def site(*more):
        names = ["a", *more]
        return serve(
            {
                "/": html(page("home", "/gone", *names)),
                **{
                    f"/{name}": html(page(name, *["/gone"][: name == "c"], footer="<a href=/terms>t</a>"))
                    for name in names
                },
            }
        ).url

    baseline = tmp_path / "known.txt"
    with pytest.raises(ConfigError, match="--update-baseline"):
        audit(site(), baseline=baseline)
    assert audit(site(), baseline=baseline, update_baseline=True).known == 2
    assert "127.0.0.1" not in baseline.read_text()
    baseline.write_bytes(b"\xef\xbb\xbf\r\n" + baseline.read_bytes().replace(b"\n", b" \r\n"))
    assert audit(site("b"), baseline=baseline).findings == []
    assert [each.message for each in audit(site("c"), baseline=baseline).findings] == ["/gone (404 Not Found), on /c"]
    with pytest.raises(GraphCrawlerError, match="left as it is"):
        audit(site(), baseline=baseline, update_baseline=True, max_pages=1)


def test_ignore_rules_and_checks_of_ones_own(tmp_path):
    @check("shouting", "error")
    def shouting(site):
        return (Problem(each.url, cause="a loud title") for each in site.pages if each.title.isupper())

    graph = crawl(write(tmp_path, linked({"index": ["A", "x", "y"], "A": []}, h1="")))

    def found(**options):
        return [finding.message.split()[0] for finding in audit(graph, checks=[shouting], **options).findings]

    assert found() == ["/x.html", "/y.html", "a", "no"]
    assert found(ignore=["missing-h1", "broken-link:/x", r"/A\."]) == ["/y.html"]
    assert found(within="/A") == ["a", "no"]
    with pytest.raises(ConfigError, match="did you mean 'broken-link'"):
        found(ignore=["broken-links"])


def test_the_gate(cli, tmp_path):
    write(tmp_path / "fine", linked({"index": ["a"], "a": ["b"], "b": []}, h1=""))
    write(tmp_path / "a,b", {"index.html": page("home", "/50%25::x<y>"), "x\n.html": page("x")})
    codes = {
        "fine": 0, "fine --fail-on advice": 1, "fine --fail-on error,missing-h1": 1, "fine --fail-on orphan": 0,
        "fine --max-pages 1": 3, "fine --max-depth 1": 3, "fine --fail-on typo": 2, "a,b": 1, "a,b --fail-on none": 0,
    }  # fmt: skip
    assert {words: cli("audit", *words.split(), "--no-progress").returncode for words in codes} == codes
    lines = cli("audit", "a,b", "--format", "github", "--junit", "j.xml").out.splitlines()
    assert (
        lines[0]
        == "::error file=a%2Cb/index.html,line=4,title=broken-link::/50%2525::x%253Cy%253E (404 Not Found), on /"
    )
    assert lines[1].startswith("::warning file=a%2Cb/x\\n.html,title=orphan::")
    suite = ElementTree.parse(tmp_path / "j.xml").find("testsuite")
    assert (suite.get("failures"), int(suite.get("tests"))) == ("1", len(suite))
    assert "index.html:4" in suite.find("testcase/failure").text
    assert json.loads(cli("audit", "a,b", "--json").out)["passed"] is False
    assert "a,b/index.html:4" in cli("audit", "a,b").out


@pytest.mark.parametrize("seed", range(5))
def test_near_copies_are_found_whatever_the_template(seed):
    chance, menu = random.Random(seed), prose("menu", 600)
    texts = [prose(f"{seed} {number}", chance.randint(100, 900)) for number in range(60)]
    copied = chance.sample(range(60), 8)
    texts += [texts[number].replace(" ", " changed ", 1) for number in copied]
    found = similar_texts(len(texts), lambda number: f"{menu}\n{texts[number]}".encode())
    assert sorted(pair[:2] for pair in found) == list(enumerate(copied, 60))


def stub(target):
    return f'<link rel=canonical href="{target}"><meta name=robots content=noindex><meta http-equiv=refresh content="0; url={target}">'


def test_a_refresh_stub_is_a_redirect(tmp_path):
    files = {"index.html": page("home", "old.html#part", "ping.html"), "new.html": page("new", body="<p id=part>")}
    result = audit(
        write(
            tmp_path,
            files | {"old.html": stub("new.html"), "ping.html": stub("pong.html"), "pong.html": stub("ping.html")},
        )
    )
    assert ([finding.check for finding in result.findings], result.pages) == (["redirect-loop"], 2)


def test_a_templates_fault_is_one_finding_and_one_baseline_line_wherever_it_points(tmp_path):
    def site(pages):
        graph = {"index": [f"d{number}/p" for number in range(pages)]} | {f"d{number}/p": [] for number in range(pages)}
        return write(
            tmp_path / str(pages), linked(graph, footer="<a href=#main>m</a><a href=/#team>t</a><img src=img/logo.png>")
        )

    assert [finding.message for finding in audit(site(6)).errors] == [
        "7 broken assets named logo.png, on all 7 pages",
        "/#team (no such id), on all 7 pages",
        "7 broken fragments named #main, on all 7 pages",
    ]
    audit(site(6), baseline=tmp_path / "known", update_baseline=True)
    assert audit(site(7), baseline=tmp_path / "known", ignore=["broken-asset"]).errors == []


def test_a_folder_is_audited_at_the_address_that_it_declares(tmp_path):
    write(
        tmp_path,
        {
            "index.html": page("home", BASE + "привіт/", head=f'<link rel=canonical href="{BASE}">').replace(
                '"/"', '"./"'
            )
        },
    )
    assert [finding.message for finding in audit(tmp_path).errors] == ["/привіт/ (404 Not Found), on /"]
    assert audit(tmp_path, ignore=["/привіт/"]).errors == audit(tmp_path, ignore=["^/пр"]).errors == []
