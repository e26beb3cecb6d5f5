// The sentences that describe a view. They are inserted into the page only as text, never as HTML.

const SCORE_NAME = data.models.length > 1 ? "ΔELPD" : "ELPD";

const formatFixed = (value, digits = 2) =>
  value.toFixed(digits).replace("-", "−").replace("Infinity", "∞");
const formatSigned = (value) => (value < 0 ? "" : "+") + formatFixed(value);

function formatCoordinate({ z, ell }) {
  if (z != null) return `z = ${+z.toPrecision(3)}`;
  return ell != null ? `ℓ = ${Math.round(ell)}` : "";
}

function formatWithheldGroups({ withheldGroups }) {
  const count = withheldGroups.length;
  if (count > 4 && count === GROUP_INDICES.length) return `the ${count} groups`;
  return withheldGroups.map((group) => data.groupLabels[group]).join(", ");
}

function describeMeasurement(measurement) {
  const { name, value, error } = measurement;
  const coordinate = formatCoordinate(measurement);
  const suffix = coordinate ? ` at ${coordinate}` : "";
  return `${name}: ${+value.toPrecision(5)} ± ${+error.toPrecision(2)}${suffix}`;
}

function describeWithheldScore(view, { withheldScore, models }) {
  if (!withheldScore) return "Nothing is withheld, so the scores are the study's own.";
  const qualifier = view.withheldGroups.length > 1 ? " together" : "";
  const { title } = getFavoredModel(withheldScore.value, models);
  const conclusion = models.length > 1 ? `, so ${title} predicts it better` : "";
  return (
    `What is withheld (${formatWithheldGroups(view)}), predicted${qualifier} from the kept data: ` +
    `${SCORE_NAME} = ${formatSigned(withheldScore.value)}${conclusion}.`
  );
}

function describeKeptSum({ withheldGroups }, { keptSum: { count, total, error }, models }) {
  if (!count) return "No group is kept, so there is no sum over kept groups.";
  const keptGroups = count > 1 ? `${count} kept groups` : "one kept group";
  const scope = withheldGroups.length ? `the ${keptGroups} only` : `all ${count} groups`;
  const text = `Sum over ${scope}: ${SCORE_NAME} = ${formatSigned(total)}`;
  const reason = data.hasOverlappingGroups ? "Groups that share points" : "So few groups";
  if (error === null) return `${text}. ${reason} give no error.`;
  if (models.length < 2) return `${text} ± ${formatFixed(error)}.`;
  const qualifier = Math.abs(total) <= 2 * error ? ", but by under twice the error" : "";
  const { title } = getFavoredModel(total, models);
  return `${text} ± ${formatFixed(error)}. ${title} predicts them better${qualifier}.`;
}

function describeFitComparison(view, { fitComparison, models }) {
  if (!fitComparison) return "";
  const { deltaChi2, lnB } = fitComparison;
  const getFavoredTitle = (score) => getFavoredModel(-score, models).title; // opposite to ΔELPD
  const fittedData = view.withheldGroups.length
    ? `the data without ${formatWithheldGroups(view)}`
    : "all the data";
  const chi2Clause =
    deltaChi2 == null
      ? ""
      : `${getFavoredTitle(deltaChi2)} fits better by Δχ² = ${formatFixed(Math.abs(deltaChi2), 1)}, and `;
  const outcome = Math.abs(lnB) < 1 ? "does not decide" : `favours ${getFavoredTitle(lnB)}`;
  const lnBClause = `ln B = ${formatSigned(lnB)} for ${models[1].title}`;
  return `Fitted to ${fittedData}: ${chi2Clause}the evidence ${outcome} (${lnBClause}).`;
}

// Return one message on the reliability of all the displayed scores.
function describeReliability({ groupScores }) {
  const kHat = formatFixed(Math.max(...groupScores.map((score) => score.kHat)));
  return groupScores.some((score) => score.isRefit)
    ? `The rows marked “refit” needed a new fit, as reweighting the chain was not reliable ` +
        `(k-hat up to ${kHat}). A refit is as sound as the main fit.`
    : `Every row comes from reweighting the chain, which is reliable here (k-hat up to ${kHat}).`;
}

function describeSignConvention([first, second]) {
  return second
    ? `ΔELPD = ${first.title} − ${second.title}. Negative means that ${second.title} predicts ` +
        `the group better, and positive that ${first.title} does.`
    : `The log density that ${first.title} predicts. Higher is better.`;
}

function describePosterior({ parameters }, hasExcludedRegion) {
  const subject = parameters.length > 1 ? "68% and 95% regions" : "The density";
  const hasLcdmValue = parameters.some((parameter) => parameter.lcdmValue !== null);
  return (
    `${subject} from the data that are kept; dashed, from all data.` +
    (hasLcdmValue ? " Dotted lines mark ΛCDM." : "") +
    (hasExcludedRegion ? " Grey lies beyond the prior." : "")
  );
}

function describePredictions({ withheldGroups }) {
  const hint = "The measurement is at 0: the higher a curve there, the better its prediction.";
  if (withheldGroups.length) return `What the kept data predict for what is withheld. ${hint}`;
  return data.hasAllSubsets
    ? `Each group withheld in turn. ${hint}`
    : "Withhold a group to see what the other data predict for it.";
}
