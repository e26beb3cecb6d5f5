// The scores of a view. A run is one model on one data combination, and a group is an index.
// For each subset S of withheld groups, a run stores E(S) = ln p(y_S | all other data) as `elpd`.

const GROUP_INDICES = [...data.groupNames.keys()];
const MIN_GROUPS_FOR_ERROR = 5;

const sortAscending = (values) => values.toSorted((a, b) => a - b);
const computeSum = (values) => values.reduce((a, b) => a + b, 0);
const getRuns = (view) => data.combinations[view.combinationIndex].runs;
const getSubset = (run, groups) => run.subsets[sortAscending(groups).join()];

// Return E(largerSubset) − E(smallerSubset) of the first of `runs`, minus that of any second run,
// with the largest k-hat of the subsets used, and whether any of them is a refit.
function computeScore(runs, largerSubset, smallerSubset) {
  const pairs = runs.map((run) => [getSubset(run, largerSubset), getSubset(run, smallerSubset)]);
  const [first, second = 0] = pairs.map(([larger, smaller]) => larger.elpd - smaller.elpd);
  const nonEmptySubsets = pairs.flat().filter((subset) => subset.densities);
  return {
    value: first - second,
    kHat: Math.max(...nonEmptySubsets.map((subset) => subset.kHat ?? Infinity)), // null in JSON
    isRefit: nonEmptySubsets.some((subset) => subset.isRefit),
  };
}

// Return the score of `group` g in `runs`, with the `withheldGroups` S:
// ln p(y_g | the kept data without g) = E(S ∪ g) − E(S ∖ g), whether or not g is in S.
function computeGroupScore(runs, withheldGroups, group) {
  const otherGroups = data.hasAllSubsets ? withheldGroups.filter((other) => other !== group) : [];
  return computeScore(runs, [...otherGroups, group], otherGroups);
}

// Return the sum of n `values`, and √n times their standard deviation as its error.
// The error is null for few groups, and for overlapping ones.
function sumWithError(values) {
  const [total, count] = [computeSum(values), values.length];
  const variance = computeSum(values.map((value) => (value - total / count) ** 2)) / (count - 1);
  const hasError = count >= MIN_GROUPS_FOR_ERROR && !data.hasOverlappingGroups;
  return { count, total, error: hasError ? Math.sqrt(count * variance) : null };
}

// Return every number of `view`. `fitComparison` has Δχ² and ln B on the kept data, which are
// positive where they favour the compared model.
function computeScores(view) {
  const { comparedModelIndex, withheldGroups } = view;
  const modelIndices = data.models.length > 1 ? [0, comparedModelIndex] : [0];
  const models = modelIndices.map((index) => data.models[index]);
  const runs = modelIndices.map((index) => getRuns(view)[index]);
  const groupScores = GROUP_INDICES.map((group) => computeGroupScore(runs, withheldGroups, group));
  const keptScores = groupScores.filter((_, group) => !withheldGroups.includes(group));
  const keptSum = sumWithError(keptScores.map((score) => score.value));
  const withheldScore = withheldGroups.length ? computeScore(runs, withheldGroups, []) : null;
  // ln Z without S is ln Z − E(S), so ln B is known where the study has no best fit without S.
  const comparisons = runs[1]?.fitComparisons;
  const fitComparison =
    comparisons &&
    (comparisons[withheldGroups.join()] ?? { lnB: comparisons[""].lnB + withheldScore.value });
  return { models, groupScores, withheldScore, fitComparison, keptSum };
}

// Return the one of `models` that a ΔELPD of `score` favours.
const getFavoredModel = (score, models) => (score < 0 ? models.at(-1) : models[0]);
