
/** Returns a function that draws the disc with these memories lit and the others faint. */
function setUpDisc(narrow) {
  const canvas = byId("disc");
  const tooltip = byId("tooltip");
  const pen = canvas.getContext("2d");
  const onDisc = (memories) => memories.filter((memory) => data.state[memory] >= 0);
  const ageing = onDisc(everything);
  const xs = data.radius.map((radius, at) => radius * Math.cos(2 * Math.PI * data.turn[at]));
  const ys = data.radius.map((radius, at) => radius * Math.sin(2 * Math.PI * data.turn[at]));
  const colours = [...byId("states").children].map((chip) =>
    getComputedStyle(chip).getPropertyValue("--state"),
  );
  let lit = ageing;

  function circle(x, y, radius, from = 0, to = 2 * Math.PI) {
    pen.beginPath();
    pen.arc(x, y, radius, from, to);
  }

  function drawBands() {
    const edges = [0, ...data.rings, 1];
    colours.forEach((colour, state) => {
      Object.assign(pen, { strokeStyle: colour, globalAlpha: 0.09 });
      pen.lineWidth = edges[state + 1] - edges[state];
      circle(0, 0, (edges[state] + edges[state + 1]) / 2);
      pen.stroke();
      Object.assign(pen, { lineWidth: 0.004, globalAlpha: 0.5 });
      circle(0, 0, edges[state + 1]);
      pen.stroke();
    });
  }

  function drawDots(memories, opacity) {
    const size = Math.min(0.017, Math.max(0.0025, 0.26 / Math.sqrt(memories.length)));
    pen.globalAlpha = opacity;
    colours.forEach((colour, state) => {
      pen.fillStyle = colour;
      for (const at of memories) {
        if (data.state[at] !== state) continue;
        if (size < 0.004) {
          pen.fillRect(xs[at] - size, ys[at] - size, 2 * size, 2 * size); // many times faster
        } else {
          circle(xs[at], ys[at], size);
          pen.fill();
        }
      }
    });
  }

  function draw() {
    canvas.width = canvas.height = Math.round(canvas.clientWidth * Math.max(devicePixelRatio, 2));
    const half = canvas.width / 2;
    pen.setTransform(half * 0.99, 0, 0, half * 0.99, half, half);
    drawBands();
    if (lit.length < ageing.length) drawDots(ageing, ageing.length > 10000 ? 0.03 : 0.13);
    drawDots(lit, lit.length > 10000 ? 0.4 : 0.85);
  }

  function memoryAt({ offsetX, offsetY }) {
    const [x, y] = [offsetX, offsetY].map((at) => ((2 * at) / canvas.clientWidth - 1) / 0.99);
    let [nearest, least] = [null, 0.05 ** 2];
    for (const at of lit) {
      const distance = (xs[at] - x) ** 2 + (ys[at] - y) ** 2;
      if (distance < least) [nearest, least] = [at, distance];
    }
    return nearest;
  }

  canvas.onmousemove = (event) => {
    const memory = memoryAt(event);
    tooltip.hidden = memory === null;
    canvas.style.cursor = memory === null ? "" : "pointer";
    if (memory === null) return;
    tooltip.replaceChildren(card("div", memory));
    const left = Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 8);
    const top = Math.min(event.clientY + 14, innerHeight - tooltip.offsetHeight - 8);
    Object.assign(tooltip.style, { left: `${left}px`, top: `${top}px` });
  };
  canvas.onmouseleave = () => (tooltip.hidden = true);
  canvas.onclick = (event) => {
    const chosen = memoryAt(event);
    if (chosen !== null) narrow("memory", "One memory", (memory) => memory === chosen);
  };
  addEventListener("resize", draw);

  return (memories) => {
    lit = onDisc(memories);
    draw();
  };
}
