// Behaviour that any page can ask for with a data attribute.
const POLL_MILLISECONDS = 1000;

function toggleTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  document.cookie = `theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
  document.dispatchEvent(new Event("themechange"));
}

async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  // Plain HTTP has no clipboard; the text is then left selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(source.textContent);
  button.textContent = "Copied";
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

// Refills the element from its address until that answers 204, then reloads the page.
async function poll(element) {
  const response = document.hidden ? null : await fetch(element.dataset.poll).catch(() => null);
  if (response?.status === 204 || response?.redirected) return location.reload();
  if (response?.ok) element.innerHTML = await response.text();
  setTimeout(poll, POLL_MILLISECONDS, element);
}

// Fills a box's <datalist data-suggest="URL"> with the names that match what has been typed.
async function suggest(input) {
  const typed = input.value;
  const address = new URL(input.list.dataset.suggest, location);
  address.searchParams.set("q", typed);
  const { names } = await fetch(address).then((response) => response.json()).catch(() => ({ names: [] }));
  if (input.value === typed) input.list.replaceChildren(...names.map((name) => new Option("", name)));
}

for (const type of ["focusin", "input"]) {
  document.addEventListener(type, ({ target }) => target.list?.dataset.suggest && suggest(target));
}

// Keeps addresses short: a filter left empty is not sent.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get") return;
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});

document.addEventListener("click", ({ target }) => {
  closeMenus(target);
  if (target.closest("[data-theme-toggle]")) toggleTheme();
  if (target.closest("[data-copy]")) copy(target.closest("[data-copy]"));
});

document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape") return;
  target.closest("details.menu")?.querySelector("summary").focus();
  closeMenus(null);
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

for (const element of document.querySelectorAll("[data-poll]")) setTimeout(poll, POLL_MILLISECONDS, element);

// A table that scrolls sideways must be reachable by keyboard.
const scrollers = new ResizeObserver((entries) => {
  for (const { target } of entries) target.tabIndex = target.scrollWidth > target.clientWidth ? 0 : -1;
});
document.querySelectorAll(".table-wrap").forEach((wrap) => scrollers.observe(wrap));

const figures = document.querySelectorAll("figure.chart");
if (figures.length) import("./charts.js").then(({ mount }) => figures.forEach(mount));
