
/** Returns a function that dims the names which none of these memories mention. */
function setUpGraph(narrow) {
  const { nodes, edges } = data.graph;
  const svg = byId("graph");
  const [width, height, margin] = [580, 440, 24];
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.toggleAttribute("hidden", !nodes.length);
  byId("no-names").hidden = nodes.length > 0;

  function shape(parent, tag, attributes, text = "") {
    const made = parent.appendChild(document.createElementNS(svg.namespaceURI, tag));
    for (const name in attributes) made.setAttribute(name, attributes[name]);
    made.textContent = text;
    return made;
  }

  function stretch(axis, length) {
    const values = nodes.map((node) => node[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const used = length * Math.min(0.8, 0.25 * Math.sqrt(nodes.length));
    for (const node of nodes) {
      node[axis] = length / 2 + ((node[axis] - (low + high) / 2) / Math.max(high - low, 0.5)) * used;
    }
  }

  /** Pushes apart nodes whose labels would overlap, and keeps all inside the picture. */
  function separate() {
    const within = (value, edge, length) => Math.min(Math.max(value, edge), length - edge);
    for (const a of nodes) {
      for (const b of nodes) {
        const overlapX = a.reach + b.reach - Math.abs(a.x - b.x);
        const overlapY = a.size + b.size + 18 - Math.abs(a.y - b.y);
        if (a === b || overlapX <= 0 || overlapY <= 0) continue;
        const axis = overlapX < overlapY ? "x" : "y";
        const push = (Math.min(overlapX, overlapY) / 3) * (Math.sign(a[axis] - b[axis]) || 1);
        a[axis] += push;
        b[axis] -= push;
      }
      a.x = within(a.x, a.reach, width);
      a.y = within(a.y, a.size + margin, height);
    }
  }

  for (const node of nodes) {
    node.size = 3 + 12 * Math.sqrt(node.memories.length / nodes[0].memories.length);
    node.reach = Math.max(node.size, 3.5 * node.name.length) + 4;
  }
  stretch("x", width);
  stretch("y", height);
  for (let round = 0; round < 60; round++) separate();

  const strongest = Math.max(2, ...edges.map(([, , shared]) => shared));
  const lines = edges.map(([a, b, shared]) => {
    const ends = { x1: nodes[a].x, y1: nodes[a].y, x2: nodes[b].x, y2: nodes[b].y };
    return shape(svg, "line", { ...ends, "stroke-width": 0.7 + (2.3 * shared) / strongest });
  });
  const groups = nodes.map(({ name, memories, x, y, size }) => {
    const group = shape(svg, "g", { tabindex: 0, role: "button" });
    shape(group, "title", {}, `${name}: ${figure(memories.length)}`);
    shape(group, "circle", { cx: x, cy: y, r: size });
    shape(group, "text", { x, y: y + size + 12 }, name);
    const members = new Set(memories);
    group.onclick = () => narrow("name", name, (memory) => members.has(memory));
    group.onkeydown = (event) => event.key === "Enter" && group.onclick();
    return group;
  });

  return (memories) => {
    const shown = new Set(memories);
    const lit = nodes.map((node) => node.memories.some((memory) => shown.has(memory)));
    groups.forEach((group, at) => group.classList.toggle("dim", !lit[at]));
    edges.forEach(([a, b], at) => lines[at].classList.toggle("dim", !(lit[a] && lit[b])));
  };
}
