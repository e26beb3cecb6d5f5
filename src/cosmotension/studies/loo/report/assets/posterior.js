// The figure of the posterior, with and without the withheld groups.

const AXIS_NAMES = ["x", "y"];
const FULL_DATA_DASH = "4px,3px";

// Return the range of the axis `axisIndex` in `view`, for `parameter` (undefined for a density).
// It covers every data combination and every single withheld group, so that it seldom changes.
function computeAxisRange(axisIndex, { posteriorModelIndex, withheldGroups }, parameter) {
  const subsets = [[], withheldGroups, ...GROUP_INDICES.map((group) => [group])];
  const values = data.combinations
    .map(({ runs }) => runs[posteriorModelIndex])
    .filter((run) => run.parameters[axisIndex]?.name === parameter?.name)
    .flatMap((run) => subsets.flatMap((groups) => getSubset(run, groups).contours[0][AXIS_NAMES[axisIndex]]))
    .filter((value) => value !== null);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const referenceValue = parameter?.lcdmValue ?? low;
  const padding = 0.06 * (high - low);
  return [Math.min(low, referenceValue) - padding, Math.max(high, referenceValue) + padding];
}

// Return the shapes that shade what the priors of `parameters` exclude within `axisRanges`.
function createExcludedRegions(parameters, axisRanges) {
  const style = { fillcolor: "#88888833", line: { color: GRAY, width: 1 }, layer: "below" };
  const shapes = parameters.flatMap(({ priorRange: [low, high] }, axisIndex) => {
    const [axis, [axisMin, axisMax]] = [AXIS_NAMES[axisIndex], axisRanges[axisIndex]];
    return [[axisMin, low ?? axisMin], [high ?? axisMax, axisMax]]
      .filter(([start, end]) => start < end)
      .map(([start, end]) => ({ ...createReferenceLine(axis, start), type: "rect", [`${axis}1`]: end }));
  });
  const [w0, wa] = axisRanges.map((range) => range[1]);
  if (parameters.map(({ name }) => name).join() === "w0,wa" && w0 + wa > 0) {
    shapes.push({ type: "path", path: `M${-wa},${wa}L${w0},${wa}L${w0},${-w0}Z` }); // w0 + wa > 0
  }
  return shapes.map((shape) => ({ ...shape, ...style }));
}

function createPosteriorFigure(view) {
  const run = getRuns(view)[view.posteriorModelIndex];
  const { color, title } = data.models[view.posteriorModelIndex];
  const keptDataTraces = getSubset(run, view.withheldGroups).contours.map((contour) => ({
    ...contour,
    mode: "lines",
    fill: "toself",
    fillcolor: `${color}44`,
    line: { color, width: 1.5 },
  }));
  const fullDataTraces = getSubset(run, []).contours.map((contour) => ({
    ...contour,
    mode: "lines",
    line: { color: TEXT_COLOR, width: 1, dash: FULL_DATA_DASH },
  }));
  const axisRanges = AXIS_NAMES.map((_, index) => computeAxisRange(index, view, run.parameters[index]));
  const [xaxis, yaxis] = axisRanges.map((range, index) => {
    const { symbol, name } = run.parameters[index] ?? { name: "density" };
    return { ...AXIS_WITH_TICKS, range, title: { text: symbol ?? escapeText(name) } };
  });
  const lcdmLines = run.parameters.flatMap(({ lcdmValue }, index) =>
    lcdmValue === null ? [] : [createReferenceLine(AXIS_NAMES[index], lcdmValue, { color: GRAY, dash: "dot" })],
  );
  const excludedRegions = createExcludedRegions(run.parameters, axisRanges);
  return {
    traces: [...keptDataTraces, ...fullDataTraces],
    layout: { ...BASE_LAYOUT, xaxis, yaxis, shapes: [...excludedRegions, ...lcdmLines] },
    legendEntries: [
      createLegendEntry(`${title}, the kept data`, color),
      createLegendEntry(`${title}, all data`, TEXT_COLOR, FULL_DATA_DASH),
    ],
    captions: [describePosterior(run, excludedRegions.length > 0)],
  };
}
