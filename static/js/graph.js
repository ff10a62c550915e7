// Zooms the network, and labels as many nodes as fit without overlap, the most visited first.
import { mount } from "./charts.js";

const FONT_SIZE = 12;
const LINE_HEIGHT = 15;
const MARGIN = 8;
// Plotly's name for each place, and which way it lies from the node.
const PLACES = {
  "bottom center": [0, 1],
  "top center": [0, -1],
  "middle right": [1, 0],
  "middle left": [-1, 0],
  "bottom right": [1, 1],
  "bottom left": [-1, 1],
  "top right": [1, -1],
  "top left": [-1, -1],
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

function labelTrace(nodes, [[left, right], [bottom, top]], plot) {
  const [width, height] = [plot.clientWidth - 2 * MARGIN, plot.clientHeight - 2 * MARGIN];
  const dots = nodes.marker.size.map((size, node) => ({
    x: ((nodes.x[node] - left) / (right - left)) * width,
    y: ((top - nodes.y[node]) / (top - bottom)) * height,
    width: size,
    height: size,
  }));
  const taken = dots.map((dot) => ({ ...dot, width: dot.width * 0.8, height: dot.height * 0.8 }));
  const inView = (box) => Math.abs(box.x - width / 2) * 2 + box.width <= width && Math.abs(box.y - height / 2) * 2 + box.height <= height;
  const [text, textposition] = [dots.map(() => ""), dots.map(() => "top center")];
  for (const node of new Set([nodes.meta.centre ?? 0, ...dots.keys()])) {
    const labelWidth = ruler.measureText(nodes.meta.labels[node]).width + 6;
    for (const [place, direction] of Object.entries(PLACES)) {
      const box = labelBox(dots[node], labelWidth, direction);
      if (!inView(box) || taken.some((other) => overlap(box, other))) continue;
      taken.push(box);
      [text[node], textposition[node]] = [nodes.meta.labels[node], place];
      break;
    }
  }
  const marker = { size: nodes.marker.size, opacity: 0 };
  const textfont = { size: FONT_SIZE, color: "var(--text)" };
  return { type: "scatter", mode: "markers+text", x: nodes.x, y: nodes.y, text, textposition, textfont, marker, hoverinfo: "skip" };
}

function start(chart) {
  const { data, layout } = chart.figure;
  const whole = [layout.xaxis.range, layout.yaxis.range];
  const ranges = () => [chart.plot.layout.xaxis.range, chart.plot.layout.yaxis.range];

  function show([x, y]) {
    const axes = { xaxis: { ...layout.xaxis, range: x }, yaxis: { ...layout.yaxis, range: y } };
    chart.draw({ data: [...data, labelTrace(data.at(-1), [x, y], chart.plot)], layout: { ...layout, ...axes } });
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
