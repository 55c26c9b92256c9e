// Puts the report together.

const site = JSON.parse(byId("data").textContent);
site.numbers = new Map(site.pages.paths.map((path, page) => [path, page]));

const explain = (page) => {
  byId("about").replaceChildren(...(page < 0 ? overview(site, open) : explanation(site, page, open)));
  byId("about").scrollTop = 0;
};
const map = new SiteMap(byId("map"), explain);

function open(page) {
  map.select(page, page >= 0);
  explain(page);
  byId("map").scrollIntoView({ block: "nearest" });
}

const { summary } = site;
byId("site").textContent = site.pages.titles[site.pages.depths.indexOf(0)] || readable(site.root);
byId("when").textContent = [readable(site.root), summary.about].filter(Boolean).join(" · ");
byId("notes").append(...summary.notes.map((note) => el("p.warning", {}, note)));
byId("tiles").append(
  tile(summary.pages, "pages"),
  tile(summary.links, "links"),
  tile(summary.depth ?? "–", "clicks at most"),
  tile(summary.broken, "broken URLs", summary.broken ? "bad" : "good"),
  tile(summary.errors, summary.errors === 1 ? "error" : "errors", summary.errors ? "bad" : "good"),
  tile(summary.advice, summary.advice === 1 ? "piece of advice" : "pieces of advice", summary.advice ? "fair" : "good"),
);
byId("statuses").append(...bars(site.statuses.map(([label, state, value]) => ({ label, value, colour: STATES[state === "file" ? "skipped" : state].colour }))));
byId("depths").append(...bars(site.depths.map(([label, value]) => ({ label, value, colour: "var(--accent)" }))));
byId("findings").append(...(site.findings.length ? longList(site.findings, (each) => finding(site, each, open)) : ["Nothing was found."]));
if (site.notChecked.length) byId("findings").append(el("p.muted", {}, `Not checked: ${site.notChecked.join("; ")}.`));
pageTable(site, byId("pages"), byId("search"), byId("more"), open);
explain(-1);
map.show(modelOf(site));
