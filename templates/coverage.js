// Annotated source. It follows page.js, and a file is drawn when it is first opened.
function addSource(parent, file) {
  const listing = add(parent, "div", "", "source");
  if (!file.source.length) add(parent, "p", "The source is not on this machine.");
  const numbers = file.source.length ? file.source.map((_, index) => index + 1) : Object.keys(file.lines);
  for (const number of numbers) {
    const [count, branches] = [file.lines[number], file.branches[number]];
    const isPartial = branches && branches[0] < branches[1];
    const state = count === undefined ? "" : !count ? "unreached" : isPartial ? "partial" : "reached";
    const row = add(listing, "div", "", state);
    add(row, "span", number);
    add(row, "span", count === 0 ? "never" : count?.toLocaleString("en"));
    add(row, "span", branches?.join("/"));
    add(row, "code", file.source[number - 1]);
  }
}

if (run.coverage.length) {
  add(byId("coverage"), "h2", "Coverage");
  add(byId("coverage"), "p", "Beside each line: its number, how often it ran, and its branches that were taken.");
}
for (const file of run.coverage) {
  const details = add(byId("coverage"), "details");
  add(details, "summary", `${file.name}: ${file.summary}`);
  details.open = run.coverage.length === 1;
  if (details.open) addSource(details, file);
  else details.addEventListener("toggle", () => addSource(details, file), {once: true});
}
