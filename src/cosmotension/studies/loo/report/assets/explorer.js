// The event handlers, and the rendering of the current view into the page.

const MAX_POINTER_DISTANCE = 30; // pixels, horizontally from a measurement's marker
// The id of the <select> element that sets each index field of a view.
const SELECT_IDS = {
  combinationIndex: "data-combination",
  comparedModelIndex: "compared-model",
  posteriorModelIndex: "posterior-model",
};
const FIGURE_FACTORIES = {
  measurements: createMeasurementsFigure,
  posterior: createPosteriorFigure,
  predictions: createPredictionsFigure,
  scores: createScoresFigure,
};
const groupButtons = [...document.querySelectorAll("[data-group]")];
let view = readViewFromUrl();
let plotWidth; // measured only in renderPage, since measuring forces a layout of the page

const getElement = (id) => document.getElementById(id);
const getMarkers = () => [...document.querySelectorAll("#measurements .trace:last-child .point")];
const getMeasurements = () => getRuns(view)[0].measurements;

function setText(id, text) {
  const element = getElement(id);
  if (element.textContent !== text) element.replaceChildren(text);
}

function updateView(changes) {
  view = { ...view, ...changes, unknownNames: [] };
  writeViewToUrl(view);
  if ("combinationIndex" in changes) renderPage();
  else renderSelection();
}

function toggleGroup(group) {
  const otherGroups = view.withheldGroups.filter((other) => other !== group);
  const withheldGroups = view.withheldGroups.includes(group)
    ? otherGroups
    : [...(data.hasAllSubsets ? otherGroups : []), group];
  updateView({ withheldGroups: sortAscending(withheldGroups) });
}

function renderPage() {
  plotWidth = Math.min(getElement("measurements").parentElement.clientWidth, MAX_PLOT_WIDTH);
  for (const [field, id] of Object.entries(SELECT_IDS)) getElement(id).value = view[field];
  renderFigure("measurements", createMeasurementsFigure({ ...view, withheldGroups: [] }, plotWidth), plotWidth);
  renderSelection();
}

// Render everything that depends on the withheld groups or on the selected models.
function renderSelection() {
  const [scores, posteriorFigure] = [computeScores(view), createPosteriorFigure(view)];
  markWithheldMeasurements();
  renderFigure("posterior", posteriorFigure, plotWidth);
  renderFigure("predictions", createPredictionsFigure(view), plotWidth);
  groupButtons.forEach((button, group) => (button.ariaPressed = view.withheldGroups.includes(group)));
  renderScoreTable(scores);
  getElement("url-warning").hidden = !view.unknownNames.length;
  setText("url-warning", `The address asks for ${view.unknownNames.join(", ")}, which this page cannot show.`);
  setText("withheld-score", describeWithheldScore(view, scores));
  setText("fit-comparison", describeFitComparison(view, scores));
  setText("kept-sum", describeKeptSum(view, scores));
  setText("reliability", describeReliability(scores));
  getElement("reliability").className = scores.groupScores.some((score) => score.isRefit) ? "warning" : "note";
  setText("sign-convention", describeSignConvention(scores.models));
  setText("posterior-note", posteriorFigure.captions.join(" "));
  setText("predictions-note", describePredictions(view));
  for (const button of document.querySelectorAll("[data-panel=predictions]")) {
    button.disabled = getElement("predictions").hidden;
  }
}

// Toggle a CSS class, so that a click does not have to redraw the plot of measurements.
function markWithheldMeasurements() {
  getMarkers().forEach((marker, index) => {
    marker.classList.toggle("withheld", view.withheldGroups.includes(getMeasurements()[index].groupIndex));
  });
}

// Return the measurement that is horizontally nearest to a pointer event, or null if none is near.
// A tap then does not have to hit the marker itself.
function findNearestMeasurement({ clientX }) {
  const boxes = getMarkers().map((marker) => marker.getBoundingClientRect());
  const distances = boxes.map(({ left, right }) => Math.abs((left + right) / 2 - clientX));
  const minDistance = Math.min(...distances);
  return minDistance < MAX_POINTER_DISTANCE ? getMeasurements()[distances.indexOf(minDistance)] : null;
}

function renderScoreTable({ groupScores, models }) {
  const maxMagnitude = Math.max(1, ...groupScores.map((score) => Math.abs(score.value)));
  groupScores.forEach(({ value, kHat, isRefit }, group) => {
    const row = getElement("scores").tBodies[0].rows[group];
    const [, valueCell, barCell, kHatCell] = row.cells;
    const barPercent = (50 * Math.abs(value)) / maxMagnitude;
    row.classList.toggle("withheld", view.withheldGroups.includes(group));
    valueCell.textContent = formatSigned(value);
    Object.assign(barCell.firstChild.style, {
      width: `${barPercent}%`,
      marginLeft: `${value < 0 ? 50 - barPercent : 50}%`,
      background: getFavoredModel(value, models).color,
    });
    kHatCell.textContent = formatFixed(kHat) + (isRefit ? " refit" : "");
    kHatCell.classList.toggle("refit", isRefit);
  });
  if (models.length > 1) {
    const [left, right] = document.querySelectorAll(".bar-heading span");
    [left.textContent, right.textContent] = [`← ${models[1].title}`, `${models[0].title} →`];
  }
}

function exportPanel({ panel, format }) {
  const fileStem = `${data.name}_${panel}`;
  if (format === "csv") return exportScores(fileStem, view);
  const figure = FIGURE_FACTORIES[panel](view, EXPORT_WIDTH);
  const suffix = view.withheldGroups.length ? `, with ${formatWithheldGroups(view)} withheld` : "";
  const title = `${data.combinations[view.combinationIndex].label}${suffix}`;
  return exportFigure(figure, fileStem, format, [title, ...figure.captions]);
}

renderPage();
groupButtons.forEach((button, group) => button.addEventListener("click", () => toggleGroup(group)));
for (const button of document.querySelectorAll("[data-preset]")) {
  button.addEventListener("click", () => updateView({ withheldGroups: JSON.parse(button.dataset.preset) }));
}
for (const button of document.querySelectorAll("[data-panel]")) {
  button.addEventListener("click", () => exportPanel(button.dataset));
}
for (const [field, id] of Object.entries(SELECT_IDS)) {
  getElement(id).addEventListener("change", () => updateView({ [field]: Number(getElement(id).value) }));
}
// A click event fires once for a tap, and never for a secondary button or for a swipe.
getElement("measurements").addEventListener("click", (event) => {
  const measurement = findNearestMeasurement(event);
  if (measurement) toggleGroup(measurement.groupIndex);
});
for (const eventType of ["pointermove", "pointerdown"]) {
  getElement("measurements").addEventListener(eventType, (event) => {
    const measurement = findNearestMeasurement(event);
    setText("measurement-readout", measurement ? describeMeasurement(measurement) : "");
  });
}
window.addEventListener("resize", renderPage);
window.addEventListener("hashchange", () => {
  view = readViewFromUrl();
  renderPage();
});
