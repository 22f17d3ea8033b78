// Filtering and keyboard navigation. The table of rules is a single Tab stop, and the arrow keys move within it.

const data = JSON.parse(document.getElementById("data").textContent);
const form = document.getElementById("filters");
const { text, verdict, linker, rule } = form.elements;
const cases = [...document.querySelectorAll(".case")];
const texts = cases.map((element) => element.textContent.toLowerCase());
const matrix = document.querySelector("#rules tbody");
const shown = (elements) => [...elements].filter((element) => !element.hidden);

function applyFilters() {
  const words = text.value.toLowerCase().split(/\s+/);
  const only = linker.selectedIndex - 1;
  const fits = (entry, column) =>
    entry && (only < 0 || column === only) && (!rule.value || entry[1].includes(rule.value)) &&
    (verdict.value === "not pass" ? entry[0] !== "pass" : ["", entry[0]].includes(verdict.value));
  const rules = new Set();
  cases.forEach((element, number) => {
    const entries = words.every((word) => texts[number].includes(word)) ? data.cases[number].filter(fits) : [];
    element.hidden = !entries.length;
    for (const entry of entries) entry[1].forEach((name) => rules.add(name));
  });
  for (const row of matrix.rows) row.hidden = !rules.has(row.dataset.rule);
  const count = shown(cases).length;
  document.getElementById("count").value = `${count} of ${cases.length} cases`;
  document.getElementById("none").hidden = count > 0;
  makeTabStop(matrix.querySelector("tr:not([hidden]) button"));
}

function makeTabStop(button) {
  for (const old of matrix.querySelectorAll("[tabindex='0']")) old.tabIndex = -1;
  if (button) button.tabIndex = 0;
}

function step(items, from, key, back, forward) {
  const to = { [back]: from - 1, [forward]: from + 1, Home: 0, End: items.length - 1 }[key];
  return items[to];
}

matrix.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const cell = event.target.closest("td");
  const line = /Left|Right/.test(event.key)
    ? [...cell.parentElement.querySelectorAll("button")]
    : shown(matrix.rows).map((row) => row.cells[cell.cellIndex].firstElementChild).filter(Boolean);
  const next = step(line, line.indexOf(event.target), event.key.replace("Left", "Up").replace("Right", "Down"), "ArrowUp", "ArrowDown");
  if (!next) return;
  event.preventDefault();
  makeTabStop(next);
  next.focus();
});

matrix.addEventListener("click", (event) => {
  if (!event.target.matches("button")) return;
  const cell = event.target.parentElement;
  rule.value = cell.parentElement.dataset.rule;
  linker.selectedIndex = cell.cellIndex;
  text.value = verdict.value = "";
  applyFilters();
  makeTabStop(event.target);
  const column = cell.cellIndex - 1;
  const wanted = (element, number) => !element.hidden && event.target.classList.contains(data.cases[number][column][0]);
  const first = cases.find(wanted);
  first.open = true;
  first.firstElementChild.focus();
  first.scrollIntoView();
});

cases.forEach((element, number) => {
  element.addEventListener("toggle", () => {
    const entries = data.cases[number];
    const troubled = entries.findIndex((entry) => entry && entry[0] !== "pass");
    element.lastElementChild.append(drawPictures(data, entries, linker.selectedIndex ? linker.selectedIndex - 1 : troubled));
  }, { once: true });
});

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  let next = event.key === "/" && text;
  if (!next && event.target.matches("summary")) {
    const visible = shown(cases);
    next = step(visible, visible.indexOf(event.target.parentElement), event.key, "ArrowUp", "ArrowDown")?.firstElementChild;
  }
  if (!next) return;
  event.preventDefault();
  next.focus();
});

form.addEventListener("input", applyFilters);
form.addEventListener("reset", () => setTimeout(applyFilters));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  shown(cases)[0]?.firstElementChild.focus();
});
new ResizeObserver(([bar]) => document.body.style.setProperty("--bar", `${bar.target.offsetHeight}px`))
  .observe(document.getElementById("bar"));
form.hidden = false;
applyFilters();
