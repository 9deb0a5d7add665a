
/** Returns a function that charts and lists these memories, the newest first. */
function setUpTimeline(narrow) {
  const [BARS, DAY] = [60, 1440];
  const days = data.minute.map((minute) => Math.floor(minute / DAY));
  const first = days.reduce((a, b) => Math.min(a, b), days[0]);
  const last = days.reduce((a, b) => Math.max(a, b), days[0]);
  const daysInBar = Math.ceil((last - first + 1) / BARS);
  const barOf = (memory) => Math.floor((days[memory] - first) / daysInBar);
  const barCount = days.length ? Math.floor((last - first) / daysInBar) + 1 : 0;
  const kinds = [...data.stateNames, ""];
  if (barCount) {
    byId("axis").append(...[first, last].map((end) => element("span", {}, day(end * DAY))));
  }

  function bar(counts, place, tallest) {
    const start = (first + place * daysInBar) * DAY;
    const period = dayFormat.formatRange(start * 60000, (start + (daysInBar - 1) * DAY) * 60000);
    const made = element("button", {
      title: `${period}: ${figure(counts.reduce((a, b) => a + b))}`,
      tabIndex: -1,
      onclick: () => narrow("period", period, (memory) => barOf(memory) === place),
    });
    counts.forEach((count, kind) => {
      if (!count) return;
      const part = made.appendChild(element("i", { className: kinds[kind] }));
      part.style.height = `${Math.max((100 * count) / tallest, 2)}%`;
    });
    return made;
  }

  return (memories, pattern) => {
    const counts = Array.from({ length: barCount }, () => kinds.map(() => 0));
    for (const memory of memories) counts[barOf(memory)][kinds.indexOf(stateOf(memory))]++;
    const tallest = Math.max(...counts.map((own) => own.reduce((a, b) => a + b)));
    byId("bars").replaceChildren(...counts.map((own, place) => bar(own, place, tallest)));
    byId("matching").textContent = `${figure(memories.length)} of ${figure(everything.length)}`;
    const render = (memory) => card("li", memory, pattern);
    paged(byId("memories"), memories.toReversed(), render, "No memories.");
  };
}
