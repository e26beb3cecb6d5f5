// A heading sorts the whole table, and again reverses it. The LaTeX link follows what is shown.
// The sort orders and the escaped rows are precomputed, in a JSON script beside each table.
function makeSortable(container) {
  const table = container.querySelector("table");
  const link = container.querySelector(".latex");
  const moreButton = container.querySelector(".more");
  const headings = [...table.tHead.rows[0].cells];
  const readData = () => JSON.parse(container.querySelector("script").textContent);
  let rowCount = table.tBodies[0].rows.length;

  function renderRows() {
    const { rows, order, orders, frame, lines } = readData();
    const sorted = headings.find((heading) => heading.ariaSort);
    const rowOrder = sorted ? orders[sorted.cellIndex][+(sorted.ariaSort === "descending")] : order;
    const shown = rowOrder.slice(0, rowCount);
    table.tBodies[0].innerHTML = shown.map((row) => rows[row]).join("");
    container.querySelector(".count")?.replaceChildren(shown.length);
    if (sorted) {
      const by = `${sorted.ariaSort} ${sorted.textContent.trim()}`;
      container.querySelector(".which")?.replaceChildren(`the first of the whole table by ${by}`);
    }
    if (link) {
      const text = frame.flatMap((part, block) => [part, ...shown.map((i) => lines[i][block] ?? "")]);
      URL.revokeObjectURL(link.href);
      link.href = URL.createObjectURL(new Blob(text, { type: "application/x-tex" }));
      link.download = `${table.dataset.name}.tex`;
    }
    pinKeyColumns();
  }

  // Keep the last key columns visible while the table scrolls, up to 60% of its width.
  function pinKeyColumns() {
    const keys = headings.filter((heading) => heading.classList.contains("key"));
    const sumWidths = (cells) =>
      cells.reduce((sum, cell) => sum + cell.getBoundingClientRect().width, 0);
    const first = keys.findIndex(
      (_, i) => i === keys.length - 1 || sumWidths(keys.slice(i)) < 0.6 * container.clientWidth,
    );
    const lefts = keys.map((_, i) => (i < first ? "" : `${sumWidths(keys.slice(first, i))}px`));
    for (const row of table.rows) lefts.forEach((left, i) => (row.cells[i].style.left = left));
  }

  for (const heading of headings) {
    heading.querySelector("button").addEventListener("click", () => {
      const direction = heading.ariaSort === "ascending" ? "descending" : "ascending";
      for (const other of headings) other.ariaSort = other === heading ? direction : null;
      renderRows();
    });
  }
  moreButton?.addEventListener("click", () => {
    rowCount = Infinity;
    moreButton.parentElement.hidden = true;
    renderRows();
  });
  table.parentElement.addEventListener("scroll", pinKeyColumns, { passive: true });
}

document.querySelectorAll(".table").forEach(makeSortable);
