// The view is stored in the URL fragment, by name, so that it survives a reload and can be shared.

const SECOND_MODEL_INDEX = Math.min(1, data.models.length - 1);
// For each index field of a view: its URL parameter, and the array that it indexes.
const URL_PARAMETERS = {
  combinationIndex: { key: "data", options: data.combinations, defaultIndex: 0 },
  comparedModelIndex: { key: "against", options: data.models, defaultIndex: SECOND_MODEL_INDEX, minIndex: 1 },
  posteriorModelIndex: { key: "posterior", options: data.models, defaultIndex: SECOND_MODEL_INDEX },
};

function writeViewToUrl(view) {
  const query = new URLSearchParams();
  for (const [field, { key, options, defaultIndex }] of Object.entries(URL_PARAMETERS)) {
    if (view[field] !== defaultIndex) query.set(key, options[view[field]].name);
  }
  for (const group of view.withheldGroups) query.append("withhold", data.groupNames[group]);
  history.replaceState(null, "", `#${query}`);
}

// Return the view in the URL. Its `unknownNames` are the requested names that the page cannot show.
function readViewFromUrl() {
  const query = new URLSearchParams(location.hash.slice(1));
  const view = { unknownNames: [] };
  for (const [field, { key, options, defaultIndex, minIndex = 0 }] of Object.entries(URL_PARAMETERS)) {
    const index = options.findIndex(({ name }) => name === query.get(key));
    view[field] = index < minIndex ? defaultIndex : index;
    if (index < minIndex && query.has(key)) view.unknownNames.push(query.get(key));
  }
  const requestedNames = query.getAll("withhold");
  const groups = GROUP_INDICES.filter((group) => requestedNames.includes(data.groupNames[group]));
  view.withheldGroups = data.hasAllSubsets ? groups : groups.slice(0, 1);
  const isWithheld = (name) => view.withheldGroups.includes(data.groupNames.indexOf(name));
  view.unknownNames.push(...requestedNames.filter((name) => !isWithheld(name)));
  return view;
}
