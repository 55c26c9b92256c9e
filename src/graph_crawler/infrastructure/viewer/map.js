// The map of a site. Its model is { paths, states, weights, sources, targets, isTemplate }, all by number.

const PALETTE = ["#5aa9ff", "#f5b841", "#3ecf8e", "#c58bff", "#ff8f5e", "#4fd6e0", "#f08bc6", "#b5d65a", "#8f9bff", "#e0c9a0"];
const OTHER = "#a3aec2";
const LINKS_A_FRAME = 4000; // the rest follow over later frames, so that dragging stays smooth
const CURVE_STEPS = 8;
const MOST_LINKS_DRAWN = 40000;
const MOST_LINKS_LIT = 1500;

const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16) / 255);

const modelOf = ({ pages, links }) => {
  links.sources = links.counts.flatMap((held, page) => Array(held).fill(page));
  return { ...pages, ...links };
};

class SiteMap {
  constructor(holder, onSelect = () => {}) {
    Object.assign(this, { holder, onSelect, selected: -1, hovered: -1, colourBy: "section", showsTemplate: false, isFitted: true });
    [this.canvas, this.overlay, this.legend] = [el("canvas"), el("canvas"), el("div.legend")];
    const gl = this.canvas.getContext("webgl", { preserveDrawingBuffer: true, alpha: false });
    this.painter = gl && new Painter(gl);
    holder.append(this.canvas, this.overlay, this.legend, this.controls());
    if (!gl) holder.append(el("p.notice", {}, "The map needs WebGL, which this browser has turned off."));
    this.listen();
    new ResizeObserver(() => this.resize()).observe(holder);
  }

  show(model) {
    const total = model.weights.reduce((sum, weight) => sum + weight, 0) || 1;
    this.selected = model.paths.indexOf(this.model?.paths[this.selected]);
    Object.assign(this, { model, hovered: -1 });
    this.radii = model.weights.map((weight) => Math.min(0.55 + 0.5 * Math.sqrt((weight * model.paths.length) / total), 7));
    this.places = layOut(model.paths, this.radii);
    this.byWeight = model.paths.map((_, page) => page).sort((a, b) => model.weights[b] - model.weights[a]);
    this.restyle();
    this.resize();
  }

  clear() {
    this.isFitted = true;
    this.show({ paths: [], states: [], weights: [], sources: [], targets: [], isTemplate: [] });
  }

  select(page, centreOnIt = false) {
    const { sources, targets, isTemplate } = this.model;
    this.selected = page;
    this.lit = [];
    for (let link = 0; page >= 0 && link < sources.length; link++) {
      if ((sources[link] === page || targets[link] === page) && (this.showsTemplate || !isTemplate[link])) this.lit.push(link);
    }
    if (centreOnIt && !this.isFitted) [this.x, this.y] = [this.places.x[page], this.places.y[page]];
    this.redraw();
  }

  controls() {
    const change = (settings) => (Object.assign(this, settings), this.model && this.restyle());
    const choices = ["section", "status"].map((value) => el("option", { value }, `Colour by ${value}`));
    return el("div.controls", {},
      el("select", { ariaLabel: "Colour", onchange: (event) => change({ colourBy: event.target.value }) }, choices),
      el("label", {}, el("input", { type: "checkbox", onchange: (event) => change({ showsTemplate: event.target.checked }) }), "Template links"),
      el("button", { ariaLabel: "Zoom in", onclick: () => this.zoom(1.6) }, "+"),
      el("button", { ariaLabel: "Zoom out", onclick: () => this.zoom(1 / 1.6) }, "−"),
      el("button", { onclick: () => ((this.isFitted = true), this.resize()) }, "Fit"));
  }

  restyle() {
    const { model, places } = this;
    places.sections.forEach((section, at) => (section.colour = PALETTE[at]));
    for (const each of places.groups) each.colour ??= each.parent?.colour;
    const bySection = this.colourBy === "section";
    const colours = model.states.map((state, page) => (bySection && state === "ok" ? places.home[page].owner.colour ?? OTHER : STATES[state].colour));
    const known = new Map([...new Set(colours)].map((colour) => [colour, channels(colour)]));
    const tints = (this.tints = colours.map((colour) => known.get(colour)));
    this.dots = Float32Array.from(tints.flatMap((tint, page) => [places.x[page], places.y[page], this.radii[page], ...tint]));
    const links = [];
    for (let link = 0; link < model.sources.length; link++) if (this.showsTemplate || !model.isTemplate[link]) links.push(link);
    // Taken at a stride, so that any first part of them is a fair picture of the whole.
    const stride = links.length % 7919 ? 7919 : 1;
    this.links = Array.from({ length: Math.min(links.length, MOST_LINKS_DRAWN) }, (_, at) => links[(at * stride) % links.length]);
    this.curves = [];
    const states = Object.entries(STATES).filter(([state]) => model.states.includes(state) && (!bySection || state === "broken"));
    const entries = bySection ? places.sections.slice(0, PALETTE.length).map(({ name, colour }) => ({ label: readable(name), colour })) : [];
    const keys = [...entries, ...states.map(([, state]) => state)].map(({ label, colour }) => el("span", {}, el("i", { style: `background:${colour}` }), label));
    const sample = this.links.length < links.length ? ` (${number(this.links.length)} drawn)` : "";
    this.legend.replaceChildren(...keys, el("span.tally", {}, count(links.length, "link") + sample));
    this.select(this.selected);
  }

  // A link bends through the middles of its ends' folders, so that links between two folders run together.
  bends(link) {
    const { x, y, home } = this.places;
    const [from, to] = [this.model.sources[link], this.model.targets[link]];
    const pull = home[from] === home[to] ? 0.25 : 0.75;
    const [dx, dy] = [home[to].x - home[from].x, home[to].y - home[from].y];
    const bend = (page, ahead) => [x[page] + pull * (home[page].x - x[page]) + ahead * dx + 0.08 * dy, y[page] + pull * (home[page].y - y[page]) + ahead * dy - 0.08 * dx];
    return [x[from], y[from], ...bend(from, 0.25), ...bend(to, -0.25), x[to], y[to]];
  }

  curveVertices(links) {
    const vertices = new Float32Array(links.length * CURVE_STEPS * 2 * VERTEX_FLOATS);
    let at = 0;
    for (const link of links) {
      const p = this.bends(link);
      const [from, to] = [this.tints[this.model.sources[link]], this.tints[this.model.targets[link]]];
      for (let end = 1; end <= 2 * CURVE_STEPS; end++, at += VERTEX_FLOATS) {
        const t = (end >> 1) / CURVE_STEPS, s = 1 - t;
        for (let axis = 0; axis < 2; axis++) vertices[at + axis] = s * s * (s * p[axis] + 3 * t * p[2 + axis]) + t * t * (3 * s * p[4 + axis] + t * p[6 + axis]);
        for (let part = 0; part < 3; part++) vertices[at + 3 + part] = 0.55 * (s * from[part] + t * to[part]);
      }
    }
    return vertices;
  }

  resize() {
    [this.width, this.height] = [this.holder.clientWidth, this.holder.clientHeight];
    for (const canvas of [this.canvas, this.overlay]) [canvas.width, canvas.height] = [this.width, this.height].map((side) => side * devicePixelRatio);
    if (this.model && this.isFitted) {
      const { root } = this.places;
      const circles = [...root.groups, ...(root.pages.length ? [root.disc] : [])];
      const span = (axis) => [Math.min(0, ...circles.map((c) => c[axis] - c.r)), Math.max(0, ...circles.map((c) => c[axis] + c.r))];
      const [[left, right], [top, bottom]] = [span("x"), span("y")];
      [this.x, this.y] = [(left + right) / 2, (top + bottom) / 2];
      this.fitScale = this.scale = Math.max(Math.min((this.width - 40) / (right - left), (this.height - 120) / (bottom - top), 26), 0.01);
    }
    this.redraw();
  }

  redraw(batch = 0) {
    cancelAnimationFrame(this.frame);
    if (!this.model || !this.painter) return;
    this.frame = requestAnimationFrame(() => {
      const isDimmed = this.selected >= 0;
      if (!batch) this.painter.begin(this.x, this.y, this.scale * devicePixelRatio);
      const links = isDimmed ? [] : this.links.slice(batch * LINKS_A_FRAME, (batch + 1) * LINKS_A_FRAME);
      const opacity = Math.min(Math.max(7 / Math.sqrt(this.links.length), 0.025), 0.8);
      if (links.length) this.painter.draw((this.curves[batch] ??= this.curveVertices(links)), false, opacity);
      this.painter.draw(this.dots, true, isDimmed ? 0.28 : 1);
      if (!batch) this.annotate();
      this.holder.dataset.drawn = links.length < LINKS_A_FRAME ? "all" : "some";
      if (links.length === LINKS_A_FRAME) this.redraw(batch + 1);
    });
  }

  // Outlines, the selected page's links, and as many names as fit.
  annotate() {
    const { places, model, scale, radii } = this;
    const pen = this.overlay.getContext("2d");
    const [left, top] = [this.width / 2 - this.x * scale, this.height / 2 - this.y * scale];
    const screen = (x, y) => [left + x * scale, top + y * scale];
    const circle = (x, y, r) => (pen.beginPath(), pen.arc(...screen(x, y), Math.max(r * scale, 1.6), 0, 2 * Math.PI));
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    const groups = places.groups.filter((each) => each.parent && each.r * scale > (each.parent.parent ? 22 : 8));
    for (const each of groups) (pen.strokeStyle = `${each.colour ?? OTHER}38`), circle(each.x, each.y, each.r), pen.stroke();
    const neighbours = new Set();
    for (const link of this.lit.slice(0, MOST_LINKS_LIT)) {
      const [p, isOut] = [this.bends(link), model.sources[link] === this.selected];
      const other = isOut ? model.targets[link] : model.sources[link];
      pen.strokeStyle = pen.fillStyle = isOut ? "#f5b841" : "#6cc4ff";
      pen.globalAlpha = Math.min(0.12 + 4 / Math.sqrt(this.lit.length), 0.8);
      pen.beginPath(), pen.moveTo(...screen(p[0], p[1])), pen.bezierCurveTo(...screen(p[2], p[3]), ...screen(p[4], p[5]), ...screen(p[6], p[7])), pen.stroke();
      pen.globalAlpha = 1;
      circle(places.x[other], places.y[other], radii[other]), pen.fill();
      neighbours.add(other);
    }
    const taken = [];
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 4, strokeStyle: "#0d111ce6" });
    const label = (text, [x, y], font, colour) => {
      if (x < 0 || y < 0 || x > this.width || y > this.height || taken.length > 70) return;
      pen.font = `${font} system-ui, sans-serif`;
      const half = pen.measureText(text).width / 2 + 5;
      x = Math.min(Math.max(x, half), this.width - half);
      if (taken.some((box) => Math.abs(box.x - x) < box.half + half && Math.abs(box.y - y) < 17)) return;
      taken.push({ x, y, half });
      (pen.fillStyle = colour), pen.strokeText(text, x, y), pen.fillText(text, x, y);
    };
    const name = (page, text, font, lift) => label(readable(text).slice(-70), screen(places.x[page], places.y[page] - lift), font, "#fff");
    for (const page of [this.hovered, this.selected].filter((each) => each >= 0)) {
      (pen.fillStyle = "#fff"), circle(places.x[page], places.y[page], radii[page] + 1 / scale), pen.fill();
      name(page, model.paths[page], "600 13px", radii[page] + 10 / scale);
    }
    for (const each of groups.sort((a, b) => b.r - a.r)) {
      const isSection = places.sections.includes(each);
      if (each.r * scale > (isSection ? 18 : 34)) label(readable(each.name), screen(each.x, each.y - each.r), isSection ? "600 13px" : "11px", isSection ? each.colour ?? OTHER : "#c9d1e0");
    }
    for (const page of this.byWeight) {
      if (radii[page] * scale < 8 || taken.length > 70) break;
      if (this.selected < 0 || neighbours.has(page)) name(page, model.paths[page].match(/[^/]*\/?$/)[0].replace(/\.html?$/, "") || "/", "11px", radii[page] * scale > 14 ? 0 : -radii[page] - 6 / scale);
    }
  }

  pageAt({ offsetX, offsetY }) {
    const [x, y] = [this.x + (offsetX - this.width / 2) / this.scale, this.y + (offsetY - this.height / 2) / this.scale];
    let [nearest, least] = [-1, 5 / this.scale];
    this.radii?.forEach((radius, page) => {
      const distance = Math.hypot(this.places.x[page] - x, this.places.y[page] - y) - radius;
      if (distance < least) [nearest, least] = [page, distance];
    });
    return nearest;
  }

  zoom(factor, dx = 0, dy = 0) {
    const scale = Math.min(Math.max(this.scale * factor, this.fitScale / 2), 60);
    this.x += dx / this.scale - dx / scale;
    this.y += dy / this.scale - dy / scale;
    Object.assign(this, { scale, isFitted: false }).redraw();
  }

  listen() {
    const { overlay } = this;
    let last = null;
    let dragged = 0;
    overlay.onpointerdown = (event) => ((last = event), (dragged = 0), overlay.setPointerCapture(event.pointerId));
    overlay.onpointercancel = () => (last = null);
    overlay.onpointerup = (event) => {
      last = null;
      if (dragged < 5 && this.model) this.select(this.pageAt(event)), this.onSelect(this.selected);
    };
    overlay.onpointermove = (event) => {
      if (last) {
        const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
        [last, dragged] = [event, dragged + Math.hypot(dx, dy)];
        Object.assign(this, { x: this.x - dx / this.scale, y: this.y - dy / this.scale, isFitted: false }).redraw();
      } else if (this.hovered !== (this.hovered = this.pageAt(event))) {
        overlay.style.cursor = this.hovered < 0 ? "" : "pointer";
        this.annotate();
      }
    };
    const onWheel = (event) => {
      if (this.isFitted && event.deltaY > 0 && !event.ctrlKey) return; // scrolling past the map
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 400), event.offsetX - this.width / 2, event.offsetY - this.height / 2);
    };
    overlay.addEventListener("wheel", onWheel, { passive: false });
  }
}
