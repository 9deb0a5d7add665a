
/** Lists the supersessions that these memories have a part in. */
function showChanges(memories, pattern) {
  const shown = new Set(memories);
  const changes = data.changes.filter((change) => shown.has(change.old) || shown.has(change.new));
  const line = (memory, stale) =>
    element("div", {}, element("time", {}, day(data.minute[memory])), textOf(memory, pattern, stale));
  const render = (each) => element("li", {}, line(each.old, [each.span]), line(each.new, []));
  byId("changed").textContent = `${figure(changes.length)} of ${figure(data.changes.length)}`;
  paged(byId("changes"), changes, render, "None of these was superseded.");
}
