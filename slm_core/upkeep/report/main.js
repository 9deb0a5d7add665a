
// One selection, made by the search box and the filters, drives all four panels.
const filters = new Map();
const chosenStates = new Set();
let haystack;

const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

function narrow(kind, label, test) {
  if (filters.get(kind)?.label === label) filters.delete(kind);
  else filters.set(kind, { label, test });
  refresh();
}

function filterChip([kind, { label }]) {
  const properties = { className: "chip", title: "Remove this filter" };
  const chip = element("button", properties, label, element("span", {}, "\u00d7"));
  chip.onclick = () => narrow(kind, label);
  return chip;
}

function stateChip(name, state) {
  const count = element("span", {}, figure(data.state.filter((own) => own === state).length));
  const chip = element("button", { className: `chip ${name}`, ariaPressed: false }, name, count);
  chip.onclick = () => {
    if (!chosenStates.delete(state)) chosenStates.add(state);
    chip.ariaPressed = chosenStates.has(state);
    refresh();
  };
  return chip;
}

function selection(words) {
  const tests = [...filters.values()].map((filter) => filter.test);
  if (chosenStates.size) tests.push((memory) => chosenStates.has(data.state[memory]));
  for (const word of words.map(fold)) {
    haystack ??= everything.map((at) => fold(`${data.speaker[at]} ${data.text[at]}`));
    tests.push((memory) => haystack[memory].includes(word) || data.id[memory] === word);
  }
  return everything.filter((memory) => tests.every((test) => test(memory)));
}

function refresh() {
  const words = byId("search").value.split(/\s+/).filter(Boolean);
  const literals = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = words.length ? new RegExp(`(${literals.join("|")})`, "i") : null;
  const memories = selection(words);
  byId("filters").replaceChildren(...[...filters].map(filterChip));
  for (const panel of panels) panel(memories, pattern);
}

const totals = {
  memories: everything.length,
  sessions: data.sessions,
  superseded: staleSpans.size,
};
for (const [name, count] of Object.entries(totals)) {
  const parts = [element("dt", {}, name), element("dd", {}, figure(count))];
  byId("totals").append(element("div", {}, ...parts));
}
byId("states").append(...data.stateNames.map(stateChip));
const panels = [setUpDisc(narrow), setUpGraph(narrow), setUpTimeline(narrow), showChanges];

let pending;
byId("search").oninput = () => {
  clearTimeout(pending);
  pending = setTimeout(refresh, 120);
};
refresh();
