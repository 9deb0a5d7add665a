"use strict";

// Memories are columns in the order they were said; a memory is its place in them.
// Their text enters the page only as text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const everything = data.id.map((_, memory) => memory);
const PAGE = 50;
const EXCERPT = 500;

const byId = (id) => document.getElementById(id);
const figure = (number) => number.toLocaleString("en");
const stateOf = (memory) => data.stateNames[data.state[memory]] ?? "";
const dayFormat = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const day = (minute) => dayFormat.format(minute * 60000);

const staleSpans = new Map();
for (const { old, span } of data.changes) {
  staleSpans.set(old, [...(staleSpans.get(old) ?? []), span]);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Fills a list a page at a time. */
function paged(list, items, render, whenEmpty) {
  const addPage = (start) => {
    list.append(...items.slice(start, start + PAGE).map(render));
    if (start + PAGE >= items.length) return;
    const more = element("li", {}, element("button", { className: "more" }, "Show more"));
    more.onclick = () => {
      more.remove();
      addPage(start + PAGE);
    };
    list.append(more);
  };
  list.replaceChildren(...(items.length ? [] : [element("li", { className: "empty" }, whenEmpty)]));
  list.scrollTop = 0;
  addPage(0);
}

/** A memory's text with stale parts struck out and search words marked. A long one is cut. */
function textOf(memory, pattern, stale, whole = false) {
  const text = data.text[memory];
  const focus = Math.max(pattern ? text.search(pattern) : (stale[0]?.[0] ?? 0), 0);
  const start = whole || focus < EXCERPT - 100 || text.length <= EXCERPT ? 0 : focus - 100;
  const end = whole ? text.length : Math.min(start + EXCERPT, text.length);
  const inner = stale.flat().filter((cut) => start < cut && cut < end);
  const cuts = [...new Set([start, ...inner, end])].sort((a, b) => a - b);
  const paragraph = element("p", { className: "text" }, start ? "\u2026" : "");
  cuts.slice(1).forEach((to, at) => {
    const from = cuts[at];
    const part = element(stale.some(([a, b]) => a <= from && to <= b) ? "del" : "span", {});
    const pieces = pattern ? text.slice(from, to).split(pattern) : [text.slice(from, to)];
    pieces.forEach((piece, place) => part.append(place % 2 ? element("mark", {}, piece) : piece));
    paragraph.append(part);
  });
  if (end - start < text.length) {
    const onclick = () => paragraph.replaceWith(textOf(memory, pattern, stale, true));
    paragraph.append("\u2026 ", element("button", { className: "more", onclick }, "Show all"));
  }
  return paragraph;
}

function card(tag, memory, pattern) {
  const facts = [day(data.minute[memory]), data.speaker[memory], data.label[memory]];
  if (staleSpans.has(memory)) facts.push("superseded");
  const about = element(
    "p",
    { className: `about ${stateOf(memory)}`, title: stateOf(memory) },
    facts.filter(Boolean).join(" \u00b7 "),
    element("code", { title: data.id[memory] }, data.id[memory]),
  );
  return element(tag, {}, about, textOf(memory, pattern, staleSpans.get(memory) ?? []));
}
