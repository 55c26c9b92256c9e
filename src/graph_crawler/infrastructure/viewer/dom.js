// Elements are made only here, and strings go in only as text.

const byId = (id) => document.getElementById(id);

function el(description, properties = {}, ...children) {
  const [tag, ...classes] = description.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes.filter(Boolean));
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

const number = (value) => value.toLocaleString("en");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

function readable(path) {
  try {
    return decodeURI(path);
  } catch {
    return path;
  }
}

function tile(value, label, tone = "") {
  return el(`div.tile.${tone}`, {}, el("b", {}, typeof value === "number" ? number(value) : value), el("span", {}, label));
}

const STATES = {
  ok: { label: "OK", colour: "#3ecf8e" },
  redirect: { label: "Redirect", colour: "#f5b841" },
  broken: { label: "Broken", colour: "#ff5d6c" },
  file: { label: "Not a page", colour: "#e8edf7" },
  skipped: { label: "Not crawled", colour: "#7d8799" },
};
