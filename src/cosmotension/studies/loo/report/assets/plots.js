// The Plotly figures of a view. A figure has `traces` and a `layout`, and for export its
// `legendEntries` and `captions`. Curves are joined into a few traces with gaps, since Plotly's
// cost grows with the number of traces.

const [TEXT_COLOR, GRAY] = ["#222222", "#888888"];
const [PLOT_HEIGHT, ROW_HEIGHT, COORDINATE_LABEL_WIDTH] = [290, 28, 62]; // pixels
const MAX_PLOT_WIDTH = 660; // pixels, so that no plot is clipped on a printed page
const MAX_LABEL_LENGTH = 18; // characters
const AXIS = { fixedrange: true, showgrid: false, zeroline: false, showline: true, linecolor: GRAY };
const AXIS_WITH_TICKS = { ...AXIS, ticks: "outside", tickcolor: GRAY };
const BASE_LAYOUT = {
  height: PLOT_HEIGHT,
  margin: { l: 56, r: 8, t: 6, b: 44 },
  font: { family: "system-ui, sans-serif", size: 12, color: TEXT_COLOR },
  showlegend: false,
};

// Plotly interprets tags and %{templates} in text, so the names that users choose are escaped.
const escapeText = (text) => text.replace(/[&<>%$]/g, (character) => `&#${character.charCodeAt(0)};`);
const formatLabel = (text) =>
  escapeText(text.length > MAX_LABEL_LENGTH ? `${text.slice(0, MAX_LABEL_LENGTH - 1)}…` : text);
const estimateLabelWidth = (labels) =>
  16 + 7 * Math.min(Math.max(...labels.map((label) => label.length)), MAX_LABEL_LENGTH);
const createLegendEntry = (name, color, dash) => ({ name, mode: "lines", line: { color, dash, width: 2 } });

// Draw `figure` in the element `id`, `width` pixels wide, or hide the element if it is null.
function renderFigure(id, figure, width) {
  const element = document.getElementById(id);
  element.hidden = !figure;
  if (!figure) return;
  Plotly.react(element, figure.traces, { ...figure.layout, width }, { staticPlot: true });
}

// Return a line shape that spans the plot, where `axis` ("x" or "y") has `value`, in `lineStyle`.
function createReferenceLine(axis, value, lineStyle) {
  const otherAxis = axis === "x" ? "y" : "x";
  return {
    type: "line",
    [`${axis}0`]: value,
    [`${axis}1`]: value,
    [`${otherAxis}ref`]: "paper",
    [`${otherAxis}0`]: 0,
    [`${otherAxis}1`]: 1,
    line: { width: 1, ...lineStyle },
  };
}

// Return the figure of the residuals from the first model's best fit, for a plot of `width` pixels.
function createMeasurementsFigure(view, width) {
  const [{ measurements }, ...otherRuns] = getRuns(view);
  const selectGroup = (group) => measurements.filter(({ groupIndex }) => groupIndex === group);
  const x = measurements.map((measurement) => {
    const siblings = selectGroup(measurement.groupIndex);
    return measurement.groupIndex + 0.26 * (siblings.indexOf(measurement) - (siblings.length - 1) / 2);
  });
  const computeResidual = (value, index) => (value - measurements[index].bestFit) / measurements[index].error;
  const bestFitTraces = otherRuns.map((run, runIndex) => ({
    x,
    y: run.measurements.map(({ bestFit }, index) => computeResidual(bestFit, index)),
    mode: "markers",
    marker: { symbol: "line-ew", size: 11, line: { color: data.models[runIndex + 1].color, width: 2 } },
  }));
  const dataTrace = {
    x,
    y: measurements.map(({ value }, index) => computeResidual(value, index)),
    mode: "markers",
    marker: {
      size: measurements.length > 25 ? 7 : 11,
      color: measurements.map(({ groupIndex }) => (view.withheldGroups.includes(groupIndex) ? "white" : TEXT_COLOR)),
      line: { color: TEXT_COLOR, width: 1.5 },
    },
    error_y: { type: "constant", value: 1, width: 0, thickness: 1, color: GRAY },
  };

  const widthPerGroup = (width - 64) / GROUP_INDICES.length;
  const labelWidth = estimateLabelWidth(data.groupLabels);
  const hasVerticalLabels = labelWidth - 16 > widthPerGroup;
  const ticks = GROUP_INDICES.filter((group) => group % Math.ceil(13 / widthPerGroup) === 0);
  const formatTick = (group) => {
    const [coordinate, otherCoordinate] = new Set(selectGroup(group).map(formatCoordinate));
    const hasSpace = !hasVerticalLabels && widthPerGroup >= COORDINATE_LABEL_WIDTH;
    const secondLine = coordinate && !otherCoordinate && hasSpace ? `<br>${coordinate}` : "";
    return formatLabel(data.groupLabels[group]) + secondLine;
  };
  // The y range covers the residuals of every data combination, so that switching does not rescale.
  const dataResiduals = data.combinations.flatMap(({ runs: [firstRun] }) =>
    firstRun.measurements.map(({ value, bestFit, error }) => Math.abs(value - bestFit) / error),
  );
  const bestFitResiduals = bestFitTraces.flatMap(({ y }) => y.map((residual) => Math.abs(residual) - 1));
  const yLimit = 1.2 + Math.max(...dataResiduals, ...bestFitResiduals);
  const layout = {
    ...BASE_LAYOUT,
    margin: { ...BASE_LAYOUT.margin, b: hasVerticalLabels ? labelWidth : BASE_LAYOUT.margin.b },
    xaxis: {
      ...AXIS,
      range: [-0.6, GROUP_INDICES.length - 0.4],
      tickvals: ticks,
      ticktext: ticks.map(formatTick),
      tickangle: hasVerticalLabels ? -90 : 0,
      tickfont: { size: 11 },
    },
    yaxis: {
      ...AXIS_WITH_TICKS,
      range: [-yLimit, yLimit],
      zeroline: true,
      zerolinecolor: data.models[0].color,
      title: { text: "residual / error" },
    },
  };
  const legendEntries = [
    { name: "kept", mode: "markers", marker: { ...dataTrace.marker, color: TEXT_COLOR } },
    { name: "withheld", mode: "markers", marker: { ...dataTrace.marker, color: "white" } },
    ...data.models.map(({ title, color }) => createLegendEntry(`best fit of ${title} to all data`, color)),
  ];
  return { traces: [...bestFitTraces, dataTrace], layout, legendEntries, captions: [] };
}

// Return the figure of predictive densities, with a row for each withheld measurement and one
// scale for all, or null if there is none. With nothing withheld, each group is withheld in turn.
function createPredictionsFigure(view) {
  const [runs, { withheldGroups }] = [getRuns(view), view];
  const showsAllGroups = !withheldGroups.length && data.hasAllSubsets;
  const rows = runs[0].measurements.flatMap(({ name, groupIndex }, measurementIndex) => {
    if (!showsAllGroups && !withheldGroups.includes(groupIndex)) return [];
    const groups = showsAllGroups ? [groupIndex] : withheldGroups;
    return [{ name, curves: runs.map((run) => getSubset(run, groups).densities[measurementIndex]) }];
  });
  if (!rows.length) return null;

  const maxDensity = Math.max(1, ...rows.flatMap((row) => row.curves.flat()));
  const [xMin, xMax] = [data.densityGrid[0], data.densityGrid.at(-1)];
  const traces = data.models.flatMap(({ color }, modelIndex) => {
    const curves = rows.map((row, rowIndex) =>
      row.curves[modelIndex].map((density) => (0.92 * density) / maxDensity - rowIndex),
    );
    const fillTrace = {
      x: rows.flatMap(() => [xMin, ...data.densityGrid, xMax, null]),
      y: curves.flatMap((curve, rowIndex) => [-rowIndex, ...curve, -rowIndex, null]),
      mode: "none",
      fill: "toself",
      fillcolor: `${color}22`,
    };
    const lineTrace = {
      x: rows.flatMap(() => [...data.densityGrid, null]),
      y: curves.flatMap((curve) => [...curve, null]),
      mode: "lines",
      line: { color, width: 1.5 },
    };
    return [fillTrace, lineTrace];
  });
  const names = rows.map((row) => row.name);
  const layout = {
    ...BASE_LAYOUT,
    height: Math.max(PLOT_HEIGHT, 50 + ROW_HEIGHT * rows.length),
    margin: { ...BASE_LAYOUT.margin, l: estimateLabelWidth(names) },
    xaxis: { ...AXIS_WITH_TICKS, range: [xMin, xMax], title: { text: "(prediction − measured) / error" } },
    yaxis: {
      ...AXIS,
      showline: false,
      range: [0.95 - rows.length, 1],
      tickvals: rows.map((_, rowIndex) => 0.3 - rowIndex),
      ticktext: names.map(formatLabel),
      tickfont: { size: 11 },
    },
    shapes: [createReferenceLine("x", 0, { color: TEXT_COLOR })],
  };
  const legendEntries = data.models.map(({ title, color }) => createLegendEntry(title, color));
  return { traces, layout, legendEntries, captions: [describePredictions(view)] };
}

// Return the table of scores as a bar chart, for export.
function createScoresFigure(view) {
  const scores = computeScores(view);
  const { groupScores, models } = scores;
  const isWithheld = (group) => view.withheldGroups.includes(group);
  const suffixes = groupScores.map(
    ({ isRefit }, group) => (isWithheld(group) ? " (withheld)" : "") + (isRefit ? " (refit)" : ""),
  );
  const barTrace = {
    type: "bar",
    orientation: "h",
    x: groupScores.map((score) => score.value),
    marker: {
      color: groupScores.map((score) => getFavoredModel(score.value, models).color),
      opacity: GROUP_INDICES.map((group) => (isWithheld(group) ? 0.35 : 1)),
    },
  };
  const suffixWidth = 6 * Math.max(...suffixes.map((suffix) => suffix.length));
  const layout = {
    ...BASE_LAYOUT,
    height: 60 + 22 * groupScores.length,
    margin: { ...BASE_LAYOUT.margin, l: estimateLabelWidth(data.groupLabels) + suffixWidth },
    xaxis: { ...AXIS_WITH_TICKS, zeroline: true, title: { text: SCORE_NAME } },
    yaxis: {
      ...AXIS,
      range: [groupScores.length - 0.4, -0.6],
      tickvals: GROUP_INDICES,
      ticktext: data.groupLabels.map((label, group) => formatLabel(label) + suffixes[group]),
    },
  };
  const legendEntries = models.map(({ title, color }) =>
    createLegendEntry(models.length > 1 ? `${title} predicts it better` : title, color),
  );
  const captions = [describeSignConvention(models), describeKeptSum(view, scores)];
  return { traces: [barTrace], layout, legendEntries, captions };
}
