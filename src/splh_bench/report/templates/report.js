// Sorts a table when a column's heading is clicked. Cells without a number go last.
for (const heading of document.querySelectorAll(".sortable th[scope=col]")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  button.addEventListener("click", () => {
    const isNumber = heading.classList.contains("n");
    const before = heading.getAttribute("aria-sort");
    const ascending = before ? before === "descending" : !isNumber;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const compare = (first, second) => {
      const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
      const sign = ascending ? 1 : -1;
      if (!isNumber) return sign * a.textContent.localeCompare(b.textContent);
      if (!a.dataset.value || !b.dataset.value) return !a.dataset.value - !b.dataset.value;
      return sign * (a.dataset.value - b.dataset.value);
    };
    for (const body of heading.closest("table").tBodies) body.append(...[...body.rows].sort(compare));
  });
}

// Shows the ranking that the address names, so that a choice survives Back and can be linked to.
// Each list offers only what the lists before it leave possible.
const views = [...document.querySelectorAll(".view")];
const lists = [...document.querySelectorAll(".choices select")];
function showChosenView() {
  const asked = new URLSearchParams(location.search);
  let possible = views;
  for (const list of lists) {
    const values = [...new Set(possible.map((view) => view.dataset[list.name]))];
    const chosen = [asked.get(list.name), list.dataset.usual, values[0]].find((v) => values.includes(v));
    list.replaceChildren(...values.map((value) => new Option(value, value, false, value === chosen)));
    possible = possible.filter((view) => view.dataset[list.name] === chosen);
  }
  for (const view of views) view.hidden = view !== possible[0];
}
for (const list of lists) {
  list.addEventListener("change", () => {
    const choice = new URLSearchParams(lists.map((one) => [one.name, one.value]));
    history.replaceState(null, "", `?${choice}#ranking`);
    showChosenView();
  });
}
for (const event of ["pageshow", "popstate"]) addEventListener(event, showChosenView);
showChosenView();

// Says so above a table or figure that is wider than the page.
const widths = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    target.previousElementSibling.hidden = target.scrollWidth <= target.clientWidth + 1;
  }
});
for (const box of document.querySelectorAll(".scroll")) {
  box.insertAdjacentHTML("beforebegin", '<p class="more" hidden>Scroll sideways for the rest →</p>');
  widths.observe(box);
}

// A link to a section, such as report.html#claims, unfolds it and all that holds it.
function unfoldLinkedSection() {
  const target = document.getElementById(location.hash.slice(1));
  for (let box = target?.closest("details"); box; box = box.parentNode.closest("details")) box.open = true;
  target?.scrollIntoView();
}
addEventListener("hashchange", unfoldLinkedSection);
unfoldLinkedSection();
