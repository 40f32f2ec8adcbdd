// Sort and search every row, but lay out only the first few: that is the slow step.
const table = document.getElementById("students");
const [search, count, all] = ["search", "count", "all"].map((id) => document.getElementById(id));
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const rows = Array.from(table.tBodies[0].rows, (element) => {
  const cells = Array.from(element.cells, (cell) => cell.textContent.trim());
  return { element, cells, text: plain([...cells, element.dataset.ids].join(" ")) };
});

function show(most = 200) {
  const words = plain(search.value).split(/\s+/);
  const found = rows.filter((row) => words.every((word) => row.text.includes(word)));
  const shown = found.slice(0, most);
  const body = document.createElement("tbody");
  table.tBodies[0].replaceChildren();
  for (const row of shown) body.append(row.element);
  table.tBodies[0].replaceWith(body);
  all.hidden = shown.length === found.length;
  count.textContent = `${found.length} of ${rows.length}` + (all.hidden ? "" : `, showing the first ${most}`);
}

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const compare = heading.classList.contains("figure")
    ? (a, b) => a - b
    : new Intl.Collator(undefined, { numeric: true }).compare;
  const column = heading.cellIndex;
  rows.sort((first, second) => {
    const [a, b] = [first.cells[column], second.cells[column]];
    return !a - !b || sign * compare(a, b); // blanks go last either way
  });
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  show();
}

for (const heading of table.tHead.rows[0].cells) heading.onclick = () => sortBy(heading);
search.oninput = () => show();
all.onclick = () => show(Infinity);
window.onbeforeprint = () => show(Infinity);
show();
