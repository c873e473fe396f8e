// The data, and the one selection that every view shows. Things refer to each other by position,
// and -1 is none.
//
//   files     the user's lines; a *place* is [file, line]
//   traced    the nodes of the first graph, those in bodies too
//   nodes     those of the optimized graph, each with the traced node that it came from
//   sites     a node in one kernel, or outside them all, with the sites that it reads
//   refusals  a node and a reader that are in different nests, and why
//   plans     the steps and buffers of the program, and then of each body
//   stages    six texts, with a *mark* for each line: a traced node, a node, and from there on a site
//   sheets    the drawing

const data = JSON.parse(byId("data").textContent);
const { files, traced, nodes, sites, kernels, refusals, plans, stages, sheets } = data;

for (const node of nodes) Object.assign(node, { sites: [], buffers: [], refusals: [] });
for (const kernel of kernels) kernel.sites = [];
for (const site of sites) site.readers = [];
sites.forEach((site, number) => {
  nodes[site.node].sites.push(number);
  kernels[site.kernel]?.sites.push(number);
  for (const input of site.inputs) sites[input].readers.push(number);
});
for (const refusal of refusals) nodes[refusal.value].refusals.push(refusal);

/** Every plan's buffers, in the order of the fused text. */
const buffers = plans.flatMap((plan, number) =>
  plan.buffers.map((buffer) => Object.assign(buffer, { plan: number })),
);
buffers.forEach((buffer, number) => {
  buffer.number = number;
  for (const node of buffer.nodes) nodes[node].buffers.push(number);
});

// Equal kernels share one function, whose code is marked with the first one's sites.
const hasCode = new Set(stages[3].marks.map((site) => sites[site]?.kernel));
const codeSite = (site) => (hasCode.has(sites[site].kernel) ? site : sites[site].twin);

const placeKey = (place) => place?.join(":");
const fileName = (file) => files[file].path.split("/").at(-1);
const placeText = (place) => (place ? `${fileName(place[0])}:${place[1]}` : "");
const kernelsOf = (node) =>
  nodes[node].sites.map((site) => sites[site].kernel).filter((kernel) => kernel >= 0);
const isRegion = (node) => plans.some((plan) => plan.region === node);
const sizeText = (size) => size.text ?? bytesText(size);
const sitesOf = (numbers) => numbers.flatMap((node) => nodes[node].sites);

/** The sites of a region's bodies, at any depth. */
function sitesWithin(region) {
  const isInside = (node) => node >= 0 && (node === region || isInside(nodes[node].region));
  return indicesWhere(sites, (site) => isInside(site.node));
}

/** For each kind of thing that can be selected, the sites that it stands for. */
const SITES_OF = {
  line: (key) => sitesOf(indicesWhere(nodes, (node) => placeKey(node.place) === key)),
  traced: (number) => sitesOf(indicesWhere(nodes, (node) => node.traced === number)),
  node: (number) => (isRegion(number) ? sitesWithin(number) : nodes[number].sites),
  site: (number) => nodes[sites[number].node].sites,
  kernel: (number) => kernels[number].sites,
  refusal: (number) => sitesOf([refusals[number].value, refusals[number].reader]),
  buffer: (number) => sitesOf(buffers[number].nodes),
  nothing: () => [],
};

function selectionOf(kind, id) {
  const chosen = SITES_OF[kind](id);
  const chosenNodes = unique(chosen.map((site) => sites[site].node));
  let origins = chosenNodes.map((node) => nodes[node].traced).filter((node) => node >= 0);
  if (kind === "traced") origins = [id];
  if (kind === "line") origins = indicesWhere(traced, (node) => placeKey(node.place) === id);
  const places = [...chosenNodes.map((n) => nodes[n].place), ...origins.map((n) => traced[n].place)];
  return {
    kind,
    id,
    sites: new Set(chosen),
    codeSites: new Set(chosen.map(codeSite).filter((site) => site >= 0)),
    nodes: new Set(chosenNodes),
    traced: new Set(origins),
    places: new Set(places.filter(Boolean).map(placeKey)),
  };
}

let selection = selectionOf("nothing");
const selectionListeners = [];

/** The view that a selection was made `from` stays where it is, and the others scroll to it. */
function select(kind, id, from) {
  selection = selectionOf(kind, id);
  for (const listener of selectionListeners) listener(from);
}

const isSelected = (kind, id) => selection.kind === kind && selection.id === id;

