// The parts of the report. `site` is the embedded data, and `open` explains a page by its number.

const LIST_LENGTH = 12;
const TABLE_STEP = 25;

const pageButton = (site, page, open) => el("button.link", { onclick: () => open(page), title: site.pages.paths[page] }, readable(site.pages.paths[page]));
const badge = (site, page) => el(`span.badge.${site.pages.states[page]}`, {}, site.pages.statuses[page] || STATES[site.pages.states[page]].label);

function longList(items, render) {
  const list = el("ul.plain");
  const more = el("button.more", { onclick: () => extend(200) });
  function extend(step) {
    list.append(...items.slice(list.children.length, list.children.length + step).map((item) => el("li", {}, render(item))));
    Object.assign(more, { hidden: list.children.length === items.length, textContent: `${number(items.length - list.children.length)} more` });
  }
  extend(LIST_LENGTH);
  return [list, more];
}

function bars(rows) {
  const most = Math.max(1, ...rows.map((row) => row.value));
  return rows.flatMap(({ label, value, colour }) => [
    el("span", {}, label),
    el("div", {}, el("i", { style: `width:${(100 * value) / most}%;background:${colour}` })),
    el("b", {}, number(value)),
  ]);
}

function overview(site, open) {
  const { paths, weights, states } = site.pages;
  const best = paths.map((_, page) => page).filter((page) => states[page] === "ok").sort((a, b) => weights[b] - weights[a]).slice(0, 14);
  return [
    el("p.muted", {}, "Each dot is a page, sized by its rank and grouped by its folder. Click one to see how it is reached. Drag to move, and scroll up to zoom in."),
    el("h3", {}, "Highest ranked"),
    el("ul.plain", {}, best.map((page) => el("li.row", {}, pageButton(site, page, open), el("span.muted", {}, `${(100 * weights[page]).toFixed(2)}%`)))),
  ];
}

function explanation(site, page, open) {
  const { pages, links } = site;
  const [incoming, outgoing] = [[], []];
  links.sources.forEach((source, link) => (source === page ? outgoing.push(link) : links.targets[link] === page && incoming.push(link)));
  const anchor = (link) => el("small", {}, site.anchors[links.anchors[link]] || "no text", links.isTemplate[link] ? " · template" : "");
  const section = (title, chosen, ends, tone) => [
    el("h3", {}, el(`i.key.${tone}`), `${title} ${count(chosen.length, "page")}`),
    ...longList(chosen.sort((a, b) => links.isTemplate[a] - links.isTemplate[b]), (link) => [pageButton(site, ends[link], open), anchor(link)]),
  ];
  const steps = [];
  let start = page;
  for (; pages.ways[start] >= 0; start = links.sources[pages.ways[start]]) steps.unshift(el("li", {}, pageButton(site, start, open), anchor(pages.ways[start])));
  const path = pages.paths[page];
  const url = path.startsWith("/") ? site.root + path.slice(1) : path;
  return [
    el("button.close", { ariaLabel: "Close", onclick: () => open(-1) }, "×"),
    el("h2", {}, pages.titles[page] || readable(path)),
    el("p", {}, badge(site, page), " ", el("a", { href: /^https?:/.test(url) ? url : "", target: "_blank", rel: "noopener" }, readable(url))),
    el("p.muted", {}, site.reasons[pages.reasons[page]]),
    page in pages.aliases ? el("p.muted", {}, `Also reached as ${pages.aliases[page].join(", ")}`) : "",
    el("h3", {}, steps.length ? `${count(steps.length, "click")} from the start` : pages.depths[page] === 0 ? "A start page" : "No clicks lead here"),
    steps.length ? el("ol.path", {}, el("li", {}, pageButton(site, start, open)), steps) : "",
    ...section("Linked from", incoming, links.sources, "in"),
    ...section("Links to", outgoing, links.targets, "out"),
  ];
}

function finding(site, { check, severity, message, problems, total }, open) {
  const place = (path) => (site.numbers.has(path) ? pageButton(site, site.numbers.get(path), open) : readable(path));
  const problem = ([page, target, detail]) => [place(page), target && " → ", target && place(target), detail && el("small", {}, detail)];
  const rest = total > problems.length && el("p.muted", {}, `The audit command lists all ${number(total)}.`);
  const details = el("details", {}, el("summary", {}, el(`span.badge.${severity}`, {}, check), el("span", {}, message)));
  details.addEventListener("toggle", () => details.append(...longList(problems, problem), rest || ""), { once: true });
  return details;
}

function pageTable(site, table, search, more, open) {
  const { pages } = site;
  const columns = { Page: pages.paths, Title: pages.titles, Status: pages.statuses, Depth: pages.depths, "Links in": pages.linksIn, Rank: pages.weights };
  const all = pages.paths.map((_, page) => page);
  const body = el("tbody");
  let [order, sign, rows, haystack] = ["Rank", -1, all, null];
  const row = (page) => el("tr", {}, [
    pageButton(site, page, open), pages.titles[page], badge(site, page), pages.depths[page] ?? "–", number(pages.linksIn[page]),
    pages.weights[page] ? `${(100 * pages.weights[page]).toFixed(3)}%` : "–",
  ].map((cell) => el("td", {}, cell)));
  function extend() {
    body.append(...rows.slice(body.children.length, body.children.length + TABLE_STEP).map(row));
    more.disabled = body.children.length === rows.length;
    more.textContent = `${number(body.children.length)} of ${number(rows.length)}${more.disabled ? "" : ": show more"}`;
  }
  function refresh() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length) haystack ??= all.map((page) => [readable(pages.paths[page]), pages.titles[page], pages.statuses[page], pages.states[page], pages.aliases[page]].join(" ").toLowerCase());
    const values = columns[order];
    rows = all.filter((page) => words.every((word) => haystack[page].includes(word)));
    rows.sort((a, b) => sign * (values[a] < values[b] ? -1 : +(values[a] > values[b])));
    for (const head of heads) head.ariaSort = head.textContent === order ? (sign > 0 ? "ascending" : "descending") : null;
    body.replaceChildren();
    extend();
  }
  const sortBy = (name) => (([order, sign] = [name, name === order ? -sign : ["Page", "Title"].includes(name) ? 1 : -1]), refresh());
  const heads = Object.keys(columns).map((name) => el("th", {}, el("button", { onclick: () => sortBy(name) }, name)));
  table.append(el("thead", {}, el("tr", {}, heads)), body);
  [search.oninput, more.onclick] = [refresh, extend];
  refresh();
}
