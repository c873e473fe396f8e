// The scripts are joined into one module, in the order that `page.cpp` gives.
//
// Elements are made only here, and a string only ever becomes a text node or an attribute's value,
// so nothing from the data can be taken for markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child != null) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const byId = (id) => document.getElementById(id);
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const unique = (items) => [...new Set(items)];
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const cut = (text, most) => (text.length > most ? `${text.slice(0, Math.max(most - 1, 0))}…` : text);

function indicesWhere(items, test) {
  const indices = [];
  items.forEach((item, index) => test(item, index) && indices.push(index));
  return indices;
}

/** The first of some ascending numbers past `from`, going round at the ends. */
function nextOf(numbers, from, direction) {
  return direction > 0
    ? (numbers.find((number) => number > from) ?? numbers[0])
    : (numbers.findLast((number) => number < from) ?? numbers.at(-1));
}

function bytesText(bytes) {
  const power = clamp(Math.floor(Math.log2(bytes) / 10), 0, 5);
  const unit = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power];
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${unit}`;
}

/** Colours a line by the named groups of a pattern, and marks each `query` in it. */
function coloured(line, pattern, query) {
  const classes = new Array(line.length).fill("");
  for (const match of line.matchAll(pattern)) {
    const name = Object.keys(match.groups).find((group) => match.groups[group] !== undefined);
    classes.fill(name, match.index, match.index + match[0].length);
  }
  const lower = line.toLowerCase();
  for (let at = query ? lower.indexOf(query) : -1; at >= 0; at = lower.indexOf(query, at + 1))
    classes.fill("mark", at, at + query.length);

  const parts = [];
  for (let start = 0, end = 0; start < line.length; start = end) {
    const name = classes[start];
    while (end < line.length && classes[end] === name) ++end;
    const text = line.slice(start, end);
    parts.push(name === "" ? text : html(name === "mark" ? "mark" : "span", { class: name }, text));
  }
  return html("span", { class: "text" }, parts);
}

