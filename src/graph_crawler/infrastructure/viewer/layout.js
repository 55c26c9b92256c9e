// Places pages as circles within the circles of their folders. It is instant, and the same site looks the same.

const SMALLEST_GROUP = 4;
const MOST_GROUPS = 250; // in one folder
const DIRECTIONS = 72;

function layOut(paths, radii) {
  const segments = paths.map((path) => path.split("?")[0].replace(/^https?:\/\//, "").split("/").filter(Boolean));
  const root = group("", paths.map((_, page) => page), segments, 0);
  const [x, y] = [0, 1].map(() => new Float32Array(paths.length));
  const places = { x, y, home: [], groups: [], root, sections: sections(root) };
  root.groups = [...places.sections, ...strays(root, places.sections)];
  for (const section of places.sections) {
    const flat = descendants(section, "");
    if (flat.length < 2 * MOST_GROUPS) section.groups = flat; // circles within circles waste much room
  }
  pack(root, radii, 0.6);
  settle(root, 0, 0, null, places);
  return places;
}

function group(name, pages, segments, level) {
  const self = { name, size: pages.length, pages, groups: [] };
  let buckets = level < 12 ? bucket(pages, (page) => segments[page][level], SMALLEST_GROUP) : [];
  self.groups = buckets.map(([key, members]) => group(`${key}/`, members, segments, level + 1));
  self.pages = without(pages, buckets);
  if (self.pages.length > Math.max(60, segments.length / 4)) {
    // A flat site often has its sections in the file names.
    buckets = bucket(self.pages, (page) => segments[page][level]?.match(/^[a-z]+[-_]/i)?.[0], 10);
    if (buckets.flatMap(([, members]) => members).length > self.pages.length / 3) {
      self.groups.push(...buckets.map(([key, members]) => ({ name: `${key}*`, size: members.length, pages: members, groups: [] })));
      self.pages = without(self.pages, buckets);
    }
  }
  const [only] = self.groups;
  return only?.size === self.size ? { ...only, name: name + only.name } : self;
}

function descendants(self, prefix) {
  return self.groups.flatMap((inner) => {
    const name = prefix + inner.name;
    return [...(inner.pages.length ? [{ name, size: inner.pages.length, pages: inner.pages, groups: [] }] : []), ...descendants(inner, name)];
  });
}

// The pages that lie in a folder above the sections.
function strays(self, found) {
  const above = self.groups.filter((inner) => !found.includes(inner));
  return above.flatMap((inner) => [...(inner.pages.length ? [{ ...inner, size: inner.pages.length, groups: [] }] : []), ...strays(inner, found)]);
}

function bucket(pages, keyOf, smallest) {
  const buckets = new Map();
  for (const page of pages) {
    const key = keyOf(page);
    if (key) buckets.get(key)?.push(page) ?? buckets.set(key, [page]);
  }
  const large = [...buckets].filter(([, members]) => members.length >= smallest);
  return large.sort((a, b) => b[1].length - a[1].length || (a[0] < b[0] ? -1 : 1)).slice(0, MOST_GROUPS);
}

function without(pages, buckets) {
  const taken = new Set(buckets.flatMap(([, members]) => members));
  return pages.filter((page) => !taken.has(page));
}

function pack(self, radii, widening = 0) {
  self.groups.forEach((inner) => pack(inner, radii));
  self.disc = rings(self.pages, radii);
  const circles = [...self.groups, ...(self.pages.length ? [self.disc] : [])].sort((a, b) => b.r - a.r);
  const gap = 0.4 + (widening ? 0.1 : 0.02) * Math.sqrt(self.size);
  circles.forEach((circle, at) => {
    placeBeside(circle, circles.slice(0, at), gap, widening);
    if (at < 8) centre(circles.slice(0, at + 1));
  });
  self.r = centre(circles) + gap;
}

// The largest in the middle, and the rest around it in rings.
function rings(pages, radii) {
  const order = [...pages].sort((a, b) => radii[b] - radii[a]);
  const disc = { r: 0, spots: [] };
  for (let at = 0; at < order.length; ) {
    const room = radii[order[at]] + 0.55;
    const distance = at ? disc.r + room : 0;
    const fits = at ? Math.floor(Math.PI / Math.asin(room / distance)) : 1;
    const ring = order.slice(at, at + fits);
    ring.forEach((page, place) => {
      const angle = at + (2 * Math.PI * place) / ring.length;
      disc.spots.push([page, distance * Math.cos(angle), distance * Math.sin(angle)]);
    });
    at += ring.length;
    disc.r = distance + room;
  }
  return disc;
}

// Looks outward in many directions for the first free spot, and takes the nearest.
function placeBeside(circle, others, gap, widening) {
  let best = Infinity;
  for (let turn = 0; turn < DIRECTIONS; turn++) {
    const angle = (2 * Math.PI * turn) / DIRECTIONS + (widening ? 0 : others[0]?.r ?? 0);
    const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
    const blocked = [];
    for (const other of others) {
      const along = other.x * dx + other.y * dy;
      const reach = (other.r + circle.r + gap) ** 2 - (other.x * dy - other.y * dx) ** 2;
      if (reach > 0) blocked.push([along - Math.sqrt(reach), along + Math.sqrt(reach)]);
    }
    let distance = 0;
    for (const [from, to] of blocked.sort((a, b) => a[0] - b[0])) if (from <= distance) distance = Math.max(distance, to);
    const cost = distance * (1 + widening * dy * dy); // screens are wide
    if (cost < best) [best, circle.x, circle.y] = [cost, distance * dx, distance * dy];
  }
}

// Moves the circles so that a small circle about the origin holds them all, and gives its radius.
function centre(circles) {
  const reach = (circle) => Math.hypot(circle.x, circle.y) + circle.r;
  for (let step = 2; step < 60 && circles.length > 1; step++) {
    const far = circles.reduce((a, b) => (reach(b) > reach(a) ? b : a));
    const pull = reach(far) / (Math.hypot(far.x, far.y) || 1) / step;
    const [dx, dy] = [far.x * pull, far.y * pull];
    for (const circle of circles) [circle.x, circle.y] = [circle.x - dx, circle.y - dy];
  }
  return Math.max(0, ...circles.map(reach));
}

function settle(self, x, y, parent, places) {
  Object.assign(self, { x, y, parent });
  places.groups.push(self);
  if (self.pages.length) Object.assign(self.disc, { x: x + self.disc.x, y: y + self.disc.y, owner: self });
  for (const [page, dx, dy] of self.disc.spots) {
    [places.x[page], places.y[page], places.home[page]] = [self.disc.x + dx, self.disc.y + dy, self.disc];
  }
  for (const inner of self.groups) settle(inner, x + inner.x, y + inner.y, self, places);
}

// The groups that get a colour: the top ones, or those within one that holds nearly everything.
function sections(root) {
  const found = root.groups.flatMap((inner) => (inner.size > 0.7 * root.size && inner.groups.length > 1 ? sections(inner) : inner));
  return found.sort((a, b) => b.size - a.size);
}
