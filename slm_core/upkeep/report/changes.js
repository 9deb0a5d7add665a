
/** Lists the supersessions that these memories have a part in. */
function showChanges(memories, pattern) {
  const shown = new Set(memories);
  const changes = data.changes.filter((change) => shown.has(change.old) || shown.has(change.new));
  const line = (memory) =>
    element("div", {}, element("time", {}, day(data.minute[memory])), textOf(memory, pattern));
  const render = (change) => element("li", {}, line(change.old), line(change.new));
  byId("changed").textContent = `${figure(changes.length)} of ${figure(data.changes.length)}`;
  paged(byId("changes"), changes, render, "Nothing has been superseded.");
}
