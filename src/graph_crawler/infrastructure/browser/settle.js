// Runs before a page's own scripts, and keeps count of the work that they have yet to finish.
(() => {
  if (window !== top || location.protocol === "about:") return;
  const LONGEST_TIMER = 3000; // a longer one is a clock or a reminder, not part of loading
  const LONGEST_CHAIN = 5; // timers set by timers, beyond which it is polling
  const QUIET = 30;
  const RESTLESS = 1000; // how long changes alone can keep a page unsettled
  const later = setTimeout.bind(window);
  const pause = (ms) => new Promise((resolve) => later(resolve, ms));
  const pending = new Set();
  let chain = 0;
  let changes = 0;

  // A proxy still looks native to the page.
  const wrap = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));

  for (const name of ["setTimeout", "setInterval"]) {
    wrap(window, name, (start, _, [action, delay, ...rest]) => {
      if (typeof action !== "function") return start(action, delay, ...rest);
      const depth = chain + 1;
      const id = start(
        (...values) => {
          pending.delete(id);
          chain = name === "setInterval" ? LONGEST_CHAIN : depth;
          later(() => (chain = 0)); // after its promises too, so that a loop with `await` counts as a chain
          return action.apply(window, values);
        },
        delay,
        ...rest,
      );
      if (depth <= LONGEST_CHAIN && !(delay > LONGEST_TIMER)) pending.add(id);
      return id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(window, name, (clear, _, [id]) => (pending.delete(id), clear(id)));
  }
  wrap(window, "fetch", (send, _, values) => {
    const answer = send(...values);
    const done = () => (pending.delete(answer), changes++);
    pending.add(answer);
    answer.then(done, done);
    return answer;
  });
  new MutationObserver(() => changes++).observe(document, { subtree: true, childList: true, attributeFilter: ["href"] });

  const shadowRoots = (root) =>
    [...root.querySelectorAll("*")].flatMap((each) => (each.shadowRoot ? [each.shadowRoot, ...shadowRoots(each.shadowRoot)] : []));

  const readCookie = () => {
    try {
      return document.cookie;
    } catch {
      return ""; // a sandboxed page has none
    }
  };

  // Waits at most `patience` ms, then describes the page as it is.
  async function settle(patience, selector, scroll) {
    try {
      if (selector) document.querySelector(selector);
    } catch {
      throw Error("wait_for is not a valid selector");
    }
    const deadline = performance.now() + patience;
    const isBusy = () => document.readyState !== "complete" || pending.size || (selector && !document.querySelector(selector));
    let busyAt = performance.now();
    let isSettled = false;
    while (!isSettled && performance.now() < deadline) {
      const before = changes;
      const wasBusy = isBusy();
      await pause(wasBusy ? 10 : QUIET);
      if (wasBusy || isBusy()) busyAt = performance.now();
      else isSettled = before === changes || performance.now() - busyAt > RESTLESS;
    }
    const page = document.scrollingElement;
    if (isSettled && scroll && page && page.scrollTop + innerHeight < page.scrollHeight - 1) {
      const from = page.scrollTop;
      page.scrollBy({ top: innerHeight, behavior: "instant" });
      await Promise.race([new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))), pause(500)]);
      if (page.scrollTop > from) return { scrolled: true };
    }
    const root = document.documentElement;
    const opening = root.cloneNode(false).outerHTML.replace(/<\/html>$/, "");
    return {
      html: (document.doctype ? "<!DOCTYPE html>" : "") + opening + root.getHTML({ shadowRoots: shadowRoots(document) }).toWellFormed(),
      url: location.href,
      charset: document.characterSet,
      cookie: readCookie(),
      refreshes: !!document.querySelector('meta[http-equiv="refresh" i]'),
      hasSelector: !selector || !!document.querySelector(selector),
      isSettled,
    };
  }

  // The page has been read, and stays only until the next one comes.
  function retire() {
    delete window[Symbol.for("settle")];
    for (let id = later(() => {}), least = id - 100000; id > 0 && id > least; id--) clearTimeout(id);
    window.requestAnimationFrame = window.setTimeout = window.setInterval = () => 0;
  }

  for (const action of [settle, retire]) {
    Object.defineProperty(window, Symbol.for(action.name), { value: action, configurable: true });
  }
})();
