// Zooms the network, and labels as many nodes as fit without overlap, the most visited first.
import { mount } from "./charts.js";

const FONT_SIZE = 12;
const LINE_HEIGHT = 15;
const MARGIN = 8;
const CUT_COST = 4;
// On a phone, one long label would take the room of several.
const WIDEST_SHARE = 0.42;
// Plotly's name for each place, and which way it lies from the node.
const PLACES = {
  "bottom center": [0, 1],
  "top center": [0, -1],
  "middle right": [1, 0],
  "middle left": [-1, 0],
};

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `${FONT_SIZE}px ${getComputedStyle(document.body).fontFamily}`;

function overlap(a, b) {
  return Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;
}

function labelBox(dot, width, [across, down]) {
  const reach = dot.width / 2 + 1;
  return { x: dot.x + across * (reach + width / 2), y: dot.y + down * (reach + LINE_HEIGHT / 2), width, height: LINE_HEIGHT };
}

// Points along every edge, for labels to keep clear of.
function edgePoints(edgeTraces, toScreen) {
  return edgeTraces.flatMap(({ x, y }) => x.flatMap((_, at) => {
    if (at % 3) return [];
    const [from, to] = [toScreen(x[at], y[at]), toScreen(x[at + 1], y[at + 1])];
    const count = Math.min(40, Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / 10));
    const along = (step, axis) => from[axis] + ((to[axis] - from[axis]) * step) / count;
    return Array.from({ length: count }, (_, step) => ({ x: along(step, "x"), y: along(step, "y"), width: 0, height: 0 }));
  }));
}

// Of a node's labels, longest first, the one that best trades length against clutter.
function bestLabel(dot, labels, isFree, clutter) {
  const options = [...new Set(labels)].flatMap((text, cuts) => {
    const width = ruler.measureText(text).width + 8;
    return Object.entries(PLACES)
      .map(([place, direction]) => ({ text, place, box: labelBox(dot, width, direction) }))
      .filter(({ box }) => isFree(box))
      .map((option, rank) => ({ ...option, cost: cuts * CUT_COST + rank / 2 + clutter(option.box) }));
  });
  return options.sort((a, b) => a.cost - b.cost)[0];
}

function labelTrace(traces, [[left, right], [bottom, top]], plot) {
  const nodes = traces.at(-1);
  const [width, height] = [plot.clientWidth - 2 * MARGIN, plot.clientHeight - 2 * MARGIN];
  const toScreen = (x, y) => ({ x: ((x - left) / (right - left)) * width, y: ((top - y) / (top - bottom)) * height });
  const dots = nodes.marker.size.map((size, node) => ({ ...toScreen(nodes.x[node], nodes.y[node]), width: size, height: size }));
  const [taken, lines] = [[...dots], edgePoints(traces.slice(0, -1), toScreen)];
  const inView = (box) => Math.abs(2 * box.x - width) + box.width <= width && Math.abs(2 * box.y - height) + box.height <= height;
  const isFree = (box) => inView(box) && box.width <= WIDEST_SHARE * width && !taken.some((other) => overlap(box, other));
  // A label that brushes another node would seem to be that one's.
  const halos = dots.map((dot) => ({ ...dot, width: dot.width + 24, height: dot.height + 16 }));
  const clutter = (box) => lines.filter((point) => overlap(point, box)).length + 4 * halos.filter((halo) => overlap(halo, box)).length;
  const labels = [];
  for (const node of new Set([nodes.meta.centre ?? 0, ...dots.keys()])) {
    const label = bestLabel(dots[node], nodes.meta.labels[node], isFree, clutter);
    if (!label) continue;
    labels.push({ ...label, node });
    taken.push(label.box);
  }
  return {
    type: "scatter",
    mode: "markers+text",
    x: labels.map(({ node }) => nodes.x[node]),
    y: labels.map(({ node }) => nodes.y[node]),
    text: labels.map(({ text }) => text),
    textposition: labels.map(({ place }) => place),
    textfont: { size: FONT_SIZE, color: "var(--text)" },
    marker: { size: labels.map(({ node }) => nodes.marker.size[node]), opacity: 0 },
    hoverinfo: "skip",
  };
}

function start(chart) {
  const { data, layout } = chart.figure;
  const whole = [layout.xaxis.range, layout.yaxis.range];
  const ranges = () => [chart.plot.layout.xaxis.range, chart.plot.layout.yaxis.range];

  function show([x, y]) {
    const axes = { xaxis: { ...layout.xaxis, range: x }, yaxis: { ...layout.yaxis, range: y } };
    chart.draw({ data: [...data, labelTrace(data, [x, y], chart.plot)], layout: { ...layout, ...axes } });
  }

  // `anchor` is the point that stays put, as shares of the view.
  function zoom(factor, anchor = [0.5, 0.5]) {
    show(ranges().map(([low, high], axis) => {
      const fixed = low + (high - low) * anchor[axis];
      return [fixed + (low - fixed) * factor, fixed + (high - fixed) * factor];
    }));
  }

  for (const button of document.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => (button.dataset.zoom ? zoom(Number(button.dataset.zoom)) : show(whole)));
  }
  chart.plot.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const box = chart.plot.getBoundingClientRect();
    zoom(event.deltaY > 0 ? 1.15 : 0.87, [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height]);
  }, { passive: false });
  chart.plot.on("plotly_relayout", () => show(ranges()));
  show(whole);
}

const network = document.getElementById("network");
if (network) start(await mount(network));
