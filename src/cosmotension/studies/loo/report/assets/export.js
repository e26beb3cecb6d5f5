// Export of the displayed figures and scores. Files are generated in the browser, so that export
// works in a copy of the page that has no other files beside it.

const EXPORT_WIDTH = 640; // pixels

function downloadFile(fileName, url) {
  Object.assign(document.createElement("a"), { download: fileName, href: url }).click();
}

// Download `figure` with its legend as `fileStem`.`format`, under a title of `titleSentences`.
async function exportFigure(figure, fileStem, format, titleSentences) {
  const titleLines = titleSentences.flatMap((text) => text.match(/.{1,85}(?=\s|$)|\S{1,85}/g) ?? []);
  const titleHeight = 22 + 16 * titleLines.length;
  const legendHeight = 14 + 20 * figure.legendEntries.length;
  const { height: plotHeight, margin } = figure.layout;
  const [width, height] = [EXPORT_WIDTH, plotHeight + titleHeight + legendHeight];
  const layout = {
    ...figure.layout,
    width,
    height,
    margin: { ...margin, t: margin.t + titleHeight, b: margin.b + legendHeight, autoexpand: false },
    title: {
      text: titleLines.map((line) => escapeText(line.trim())).join("<br>"),
      font: { size: 12 },
      x: 0.015,
      xanchor: "left",
      y: 1 - 18 / height,
      yanchor: "top",
    },
    showlegend: true,
    legend: { x: 0, y: -margin.b / (plotHeight - margin.t - margin.b), yanchor: "top" },
  };
  const traces = [
    ...figure.traces.map((trace) => ({ ...trace, showlegend: false })),
    ...figure.legendEntries.map((entry) => ({ x: [null], y: [null], ...entry, name: escapeText(entry.name) })),
  ];
  const options = { format, width, height, scale: format === "png" ? 3 : 1 };
  downloadFile(`${fileStem}.${format}`, await Plotly.toImage({ data: traces, layout }, options));
}

// Text that a spreadsheet would run as a formula gets a leading apostrophe.
function formatCsvCell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${value.replace(/^(?= *[=+\-@\t\r])/, "'").replaceAll('"', '""')}"`;
}

// Download the scores of `view` as `fileStem`.csv.
function exportScores(fileStem, view) {
  const { models, groupScores, withheldScore, keptSum, fitComparison } = computeScores(view);
  const quantity = models.length > 1 ? "delta_elpd" : "elpd";
  const listScoreCells = ({ value, kHat, isRefit }) => [quantity, value, null, kHat, isRefit ? "refit" : "psis"];
  const rows = groupScores.map((score, group) => {
    const scope = view.withheldGroups.includes(group) ? "withheld group" : "kept group";
    return [scope, data.groupNames[group], ...listScoreCells(score)];
  });
  if (keptSum.count) rows.push(["sum over kept groups", "", quantity, keptSum.total, keptSum.error]);
  if (withheldScore) rows.push(["withheld groups together", "", ...listScoreCells(withheldScore)]);
  if (fitComparison?.deltaChi2 != null) rows.push(["fit to kept data", "", "delta_chi2", fitComparison.deltaChi2]);
  if (fitComparison) rows.push(["fit to kept data", "", "ln_b", fitComparison.lnB]);

  const columns = ["scores", "group", "quantity", "value", "error", "k_hat", "method"];
  const viewCells = [data.combinations[view.combinationIndex].name, models[0].name, models[1]?.name];
  const paddedRows = rows.map((row) => [...columns.map((_, index) => row[index]), ...viewCells]);
  const lines = [[...columns, "data", "first", "second"], ...paddedRows].map((row) => row.map(formatCsvCell).join());
  downloadFile(`${fileStem}.csv`, `data:text/csv;charset=utf-8,${encodeURIComponent(lines.join("\n") + "\n")}`);
}
