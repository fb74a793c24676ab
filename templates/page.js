"use strict";
// Everything from the run goes in as text, never as markup.
const run = JSON.parse(document.getElementById("data").textContent);
const byName = new Map(run.cases.map((entry) => [entry.name, entry]));
const byId = (id) => document.getElementById(id);
const ROWS_AT_ONCE = 200;
const MAP_PIXELS = 160;
const URGENCY = ["failed", "not run", "failed as known", "skipped", "passed"];
// Each has a column if any case has a figure for it.
const MEASURES = [
  ["scratch_asked", "Scratch asked (bytes)"],
  ["scratch_touched", "Scratch touched (bytes)"],
  ["peak_stack", "Peak stack (bytes)"],
  ["error", "Largest error"],
].filter(([key]) => run.cases.some((entry) => key in entry));

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), {textContent: text, className}));
}

function addMap(parent, map) {
  const figure = add(parent, "figure");
  const canvas = add(figure, "canvas");
  const counts = [map.rows.length, map.rows[0].length];
  const [high, wide] = counts.map((count) => Math.min(Math.floor(MAP_PIXELS / count), 24));
  Object.assign(canvas, {height: high * counts[0], width: wide * counts[1]});
  const context = canvas.getContext("2d");
  map.rows.forEach((row, y) => [...row].forEach((digit, x) => {
    const shade = Number(digit);
    context.fillStyle = shade ? `hsl(${48 - 5.3 * shade} 90% ${66 - 3 * shade}%)` : "#8883";
    context.fillRect(x * wide, y * high, wide - (wide > 3), high - (high > 3));
  }));
  const span = (axis, y) => {
    const first = y * map.steps[axis];
    const last = Math.min(first + map.steps[axis], map.sizes[axis]) - 1;
    return `${map.axes[axis]} ${first}${last > first ? ` to ${last}` : ""}`;
  };
  canvas.onmousemove = (event) => {
    canvas.title = `${span(0, Math.floor(event.offsetY / high))}, ${span(1, Math.floor(event.offsetX / wide))}`;
  };
  add(figure, "figcaption", `${map.axes[0]} ↓ ${map.sizes[0]}, ${map.axes[1]} → ${map.sizes[1]}`);
}

function addDetail(parent, entry) {
  const detail = add(parent, "div", "", "detail");
  const words = add(detail, "div");
  if (entry.text) add(words, "pre", entry.text);
  if (run.rerun) add(words, "pre", run.rerun + entry.word, "command");
  if (!entry.maps) return;
  const maps = add(detail, "div", "", "maps");
  entry.maps.forEach((map) => addMap(maps, map));
  add(maps, "p", (entry.tensor ? `This is the ${entry.tensor}. ` : "") +
                 `Grey is right. Yellow to dark red is a difference of up to ${entry.largest}, ` +
                 "the largest over the other axes.");
}

function addFinding(finding, index) {
  const article = add(byId("findings"), "article");
  add(article, "h3", `Finding ${index + 1}: ${finding.cases.length} failing case${finding.cases.length === 1 ? "" : "s"}`);
  finding.lines.forEach((line) => add(article, "p", line));
  add(article, "p", `A typical one is ${finding.cases[0]}.`);
  addDetail(article, byName.get(finding.cases[0]));
  add(byId("finding"), "option", `finding ${index + 1}`).value = index;
}

function addLayers() {
  const section = byId("layers");
  add(section, "h2", "Error by layer");
  add(section, "p", "Red is the layer's own largest error, given the device's input. " +
                    "Grey is the largest with all that earlier layers added.");
  const errors = run.layers.flatMap(([, ...both]) => both.map(Number)).filter(Number.isFinite);
  const largest = errors.reduce((a, b) => Math.max(a, b), 0) || 1;
  for (const [name, own, total] of run.layers) {
    const row = add(section, "div", "", "layer");
    add(row, "span", name, byName.get(name).status);
    add(row, "span", total === null ? "not dumped" : `${own ?? "?"} own, ${total} in all`, "number");
    const bars = add(row, "div");
    for (const [error, kind] of [[total, "total"], [own, "own"]]) {
      add(bars, "div", "", kind).style.width = `${error === "inf" ? 100 : 100 * error / largest}%`;
    }
  }
}

function costOf(entry) {
  if (entry.nanoseconds) return `${(entry.nanoseconds / 1000).toPrecision(2) * 1} µs (noisy)`;
  if (entry.cost === undefined) return "";
  const each = entry.each ? `, ${entry.each.toFixed(1)} for each multiplication` : "";
  const change = entry.baseline ? Math.round(100 * (entry.cost / entry.baseline - 1)) : 0;
  const sign = change > 0 ? "+" : "";
  return `${entry.cost.toLocaleString("en")} ${entry.unit}${change ? ` (${sign}${change}%)` : ""}${each}`;
}

function addRow(entry) {
  const row = add(byId("cases"), "tr");
  const name = add(add(row, "td"), "button", entry.name, "link");
  const status = entry.status + (entry.kind ? `: ${entry.kind}` : "");
  add(row, "td", status, entry.status.replaceAll(" ", "-"));
  add(row, "td", entry.what ?? entry.text);
  add(row, "td", costOf(entry), "number");
  MEASURES.forEach(([key]) => add(row, "td", entry[key]?.toLocaleString("en"), "number"));
  let opened = null;
  name.onclick = () => {
    opened?.remove();
    opened = opened ? null : row.insertAdjacentElement("afterend", document.createElement("tr"));
    if (opened) addDetail(Object.assign(add(opened, "td"), {colSpan: row.cells.length}), entry);
    name.ariaExpanded = Boolean(opened);
  };
}

let waiting = [];

function showMore() {
  waiting.splice(0, ROWS_AT_ONCE).forEach(addRow);
  byId("more").hidden = !waiting.length;
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const [status, finding] = [byId("status").value, byId("finding").value];
  waiting = run.cases.filter((entry) =>
    (!status || entry.status === status) && (!finding || entry.finding === Number(finding)) &&
    words.every((word) => `${entry.name} ${entry.what ?? ""} ${entry.kind ?? ""}`.toLowerCase().includes(word)));
  const order = byId("order").value;
  const figure = (entry) => entry[order] === "inf" ? Number.MAX_VALUE : Number(entry[order] ?? -1);
  const rank = order ? (entry) => -figure(entry) : (entry) => URGENCY.indexOf(entry.status);
  waiting.sort((a, b) => rank(a) - rank(b));
  byId("count").textContent = `${waiting.length} of ${run.cases.length}`;
  byId("cases").replaceChildren();
  showMore();
}

document.title = byId("title").textContent = run.title;
Object.assign(byId("summary"), {textContent: run.summary, className: run.good ? "passed" : "failed"});
Object.assign(byId("error"), {textContent: run.error, hidden: !run.error});
for (const [key, heading] of MEASURES) {
  add(byId("headings"), "th", heading, `number measure ${key}`);
  add(byId("order"), "option", `by ${heading.toLowerCase()}`).value = key;
}
run.notes.forEach((note) => add(byId("notes"), "p", note));
if (run.layers.length) addLayers();
if (run.findings.length) add(byId("findings"), "h2", "Findings");
run.findings.forEach(addFinding);
for (const status of URGENCY) {
  if (run.cases.some((entry) => entry.status === status)) add(byId("status"), "option", status);
}
byId("filters").oninput = filter;
byId("filters").onsubmit = (event) => event.preventDefault();
byId("more").onclick = showMore;
filter();
