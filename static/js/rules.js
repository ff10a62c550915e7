// A box drawn on the scatter becomes limits on support and confidence.
import { mount } from "./charts.js";

// Rounded outwards, so that no rule inside the box is lost.
function percent(share, round) {
  const step = 10 ** (Math.floor(Math.log10(share)) - 2);
  return `${Number((round(share / step) * step * 100).toPrecision(4))}%`;
}

function select(selection) {
  if (!selection?.range || !selection.points.length) return;
  const address = new URL(location);
  address.searchParams.delete("p");
  for (const [measure, range] of [["support", selection.range.x], ["confidence", selection.range.y]]) {
    const [low, high] = [Math.min(...range), Math.max(...range)];
    if (low > 0) address.searchParams.set(`min_${measure}`, percent(low, Math.floor));
    if (high < 1) address.searchParams.set(`max_${measure}`, percent(high, Math.ceil));
  }
  location.assign(address);
}

// The usual columns need no mention in the address.
document.addEventListener("formdata", ({ target, formData }) => {
  const boxes = [...target.querySelectorAll("[name=column]")];
  if (boxes.every((box) => box.checked === box.hasAttribute("data-default"))) formData.delete("column");
});

const scatter = document.getElementById("scatter");
if (scatter) (await mount(scatter)).plot.on("plotly_selected", select);
