// The only module that hands anything to Plotly, so the only place where chart text is escaped.

// Plotly reads these as markup or as data to hand back. Templates must never hold text from a log.
const UNESCAPED_KEYS = new Set(["hovertemplate", "texttemplate", "links", "meta"]);
const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": "<br>" };
const SERIES_COLOURS = [1, 2, 3, 4, 5, 6, 7, 8].map((n) => `var(--chart-${n})`);
const CONFIG = { responsive: true, displayModeBar: false, displaylogo: false, showSendToCloud: false, showTips: false };

const AXIS = { gridcolor: "var(--line)", linecolor: "var(--line)", zeroline: false, automargin: true, fixedrange: true, separatethousands: true, ticklabelstandoff: 4, title: { standoff: 8, font: { size: 12 } } };
const THEME = {
  colorway: SERIES_COLOURS,
  paper_bgcolor: "rgba(0,0,0,0)",
  plot_bgcolor: "rgba(0,0,0,0)",
  font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "var(--muted)" },
  margin: { l: 8, r: 8, t: 8, b: 8 },
  hoverlabel: { bgcolor: "var(--surface)", bordercolor: "var(--line-strong)", font: { color: "var(--text)" }, align: "left", namelength: -1 },
  legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
  showlegend: false,
  xaxis: { ...AXIS, showgrid: false },
  yaxis: { ...AXIS, rangemode: "tozero" },
};

let plotlyLoaded;
const charts = new Map();

function loadPlotly(src) {
  plotlyLoaded ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
  return plotlyLoaded;
}

function colourResolver() {
  const known = new Map();
  return (variable) => {
    if (!known.has(variable)) {
      const probe = document.body.appendChild(document.createElement("i"));
      probe.style.color = variable;
      known.set(variable, getComputedStyle(probe).color);
      probe.remove();
    }
    return known.get(variable);
  };
}

// A copy of `value` with text escaped and CSS colour variables resolved.
function prepare(value, resolve, key = "") {
  if (UNESCAPED_KEYS.has(key)) return value;
  if (Array.isArray(value)) return value.map((item) => prepare(item, resolve, key));
  if (value && typeof value === "object") {
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, prepare(item, resolve, name)]));
  }
  if (typeof value !== "string") return value;
  if (key.includes("color") && value.startsWith("var(")) return resolve(value);
  return value.replace(/[&<>\n]/g, (character) => ENTITIES[character]);
}

class Chart {
  constructor(element) {
    this.element = element;
    this.plot = element.querySelector(".plot");
    this.figure = JSON.parse(element.querySelector("script").textContent);
  }

  async start() {
    await loadPlotly(this.element.dataset.plotly);
    await this.draw();
    this.plot.on("plotly_click", ({ points: [point] }) => {
      const isSankeyLink = "source" in point;
      const link = this.figure.data[point.curveNumber].links?.[point.pointNumber];
      if (link && !isSankeyLink) location.assign(link);
    });
    this.element.dataset.drawn = "";
    return this;
  }

  draw(figure = this.figure) {
    this.figure = figure;
    const themed = { data: figure.data, layout: { template: { layout: THEME }, ...figure.layout } };
    const { data, layout } = prepare(themed, colourResolver());
    return Plotly.react(this.plot, data, layout, CONFIG);
  }
}

// Draws a `{% chart %}` element, once. Resolves to its Chart.
export function mount(element) {
  if (!charts.has(element)) charts.set(element, new Chart(element).start());
  return charts.get(element);
}

function redrawAll() {
  charts.forEach(async (chart) => (await chart).draw());
}

document.addEventListener("themechange", redrawAll);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redrawAll);
