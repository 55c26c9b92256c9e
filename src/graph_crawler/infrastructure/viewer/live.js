// The service's page: start a crawl, watch it, and open its report.

const API = new URL("api/v1/crawls", location.href).href;
const MAP_UNTIL = 30000; // pages, beyond which the map waits for the end
const TONES = { running: "fair", queued: "skipped", paused: "fair", completed: "good", stopped: "skipped", failed: "bad" };

const map = new SiteMap(byId("map"));
let watched = null; // { crawl, socket }

async function call(path, method = "GET", body = undefined) {
  const headers = { Authorization: `Bearer ${sessionStorage.token}` };
  const response = await fetch(API + path, { method, headers, body: JSON.stringify(body) });
  byId("start").hidden = !(byId("login").hidden = response.status !== 401);
  if (!response.ok) throw new Error((await response.json()).message);
  return response;
}

const complain = (message) => Object.assign(byId("problem"), { hidden: !message, textContent: message });

// Makes an event handler that shows what goes wrong.
const attempt = (work) => async (event) => {
  event?.preventDefault();
  complain("");
  await work().catch((error) => complain(error.message));
};

const stateBadge = ({ state }) => el(`span.badge.${TONES[state]}`, {}, state);
const nameOf = ({ urls }) => readable(urls[0]).replace(/^https?:\/\/|\/$/g, "");

async function listCrawls() {
  const { items } = await (await call("")).json();
  const entry = (crawl) => el("li", {},
    el("div.row", {}, el("button.link", { onclick: () => watch(crawl) }, nameOf(crawl)), stateBadge(crawl)),
    el("small", {}, new Date(crawl.created_at).toLocaleString(), crawl.state !== "running" && ` · ${count(crawl.pages, "page")}`));
  byId("crawls").replaceChildren(...(items.length ? items.map(entry) : [el("li.muted", {}, "None yet.")]));
  return items;
}

function watch(crawl) {
  watched?.socket?.close();
  const mine = (watched = crawl && { crawl });
  map.clear();
  showCounts(crawl);
  showActions(crawl);
  if (!crawl) return;
  mine.socket = new WebSocket(`${API.replace("http", "ws")}/${crawl.id}/events?token=${encodeURIComponent(sessionStorage.token)}`);
  mine.socket.onmessage = ({ data }) => {
    const before = mine.crawl;
    mine.crawl = JSON.parse(data).crawl;
    showCounts(mine.crawl);
    if (before.state !== mine.crawl.state || !before.pages !== !mine.crawl.pages) showActions(mine.crawl), listCrawls();
  };
  mine.socket.onclose = ({ code }) => code !== 1000 && mine === watched && rejoin(mine);
  keepMapFresh(mine);
}

async function rejoin(mine) {
  await new Promise((done) => setTimeout(done, 2000));
  const crawls = await listCrawls().catch(() => null);
  if (mine !== watched) return;
  complain(crawls ? "" : "The server does not answer. Trying again…");
  crawls ? watch(crawls.find(({ id }) => id === mine.crawl.id)) : rejoin(mine);
}

// It rests for twice as long as a refresh took, so that a large map cannot starve the crawl.
async function keepMapFresh(mine) {
  for (let drawn = ""; mine === watched; ) {
    const { id, state, pages } = mine.crawl;
    const began = performance.now();
    if (pages && drawn !== `${state} ${pages}` && (state !== "running" || pages < MAP_UNTIL)) {
      const site = await call(`/${id}/map`).then((response) => response.json(), () => null);
      if (site && mine === watched) map.show(modelOf(site));
      if (site || state !== "running") drawn = `${state} ${pages}`;
    }
    await new Promise((done) => setTimeout(done, Math.max(300, 2 * (performance.now() - began))));
  }
}

function showCounts({ pages = 0, waiting = 0, broken = 0, seconds = 0 } = {}) {
  byId("tiles").replaceChildren(
    tile(pages, "pages"), tile(waiting, "waiting"), tile(broken, "broken", broken ? "bad" : ""),
    tile(seconds ? Math.round(pages / seconds) : 0, "pages a second"), tile(`${seconds.toFixed(1)} s`, "so far"));
}

function showActions(crawl) {
  if (!crawl) return byId("current").replaceChildren();
  const { id, state } = crawl;
  const action = (label, work, look = "") => el(`button.action.${look}`, { onclick: attempt(work) }, label);
  const order = (label) => action(label, async () => (await call(`/${id}/${label.toLowerCase()}`, "POST"), state === "failed" && watch(crawl)));
  const remove = async () => confirm(`Delete the crawl of ${nameOf(crawl)}?`) && (await call(`/${id}`, "DELETE"), watch((await listCrawls())[0]));
  const isActive = ["queued", "running"].includes(state);
  const ending = { max_pages: "It reached its page limit.", timeout: "It reached its time limit." }[crawl.stop_reason];
  byId("current").replaceChildren(
    el("div.row", {}, el("h2", {}, nameOf(crawl)), stateBadge(crawl)),
    el(`p.${crawl.error ? "bad" : "muted"}`, {}, crawl.error?.message ?? (crawl.needs_credentials ? "Resume it through the API, with its credentials." : ending)),
    el("div.actions", {},
      crawl.pages > 0 && action("Open report", () => openReport(id), "main"),
      isActive && order("Pause"),
      ["paused", "failed"].includes(state) && order("Resume"),
      isActive || state === "paused" ? order("Stop") : action("Delete", remove)));
}

// The tab opens at once, while the click still allows it.
async function openReport(id) {
  const tab = window.open();
  try {
    tab.location = URL.createObjectURL(await (await call(`/${id}/report`)).blob());
  } catch (error) {
    tab?.close();
    throw error;
  }
}

const enter = attempt(async () => {
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  if (linked) sessionStorage.token = linked;
  history.replaceState(null, "", location.pathname);
  watch((await listCrawls())[0]);
});
onhashchange = enter;
setInterval(() => byId("login").hidden && !document.hidden && listCrawls().catch(() => {}), 3000);

byId("login").onsubmit = (event) => ((sessionStorage.token = byId("token").value.trim()), enter(event));
byId("start").onsubmit = attempt(async () => {
  const request = { url: byId("url").value, max_pages: byId("pages").valueAsNumber || undefined, check_assets: true, check_fragments: true };
  watch(await (await call("", "POST", request)).json());
  await listCrawls();
});
showCounts();
enter();
