// What the panel under the source says about each kind of selection.

const MOST_LINKS = 40;

const link = (text, kind, id) => html("button", { class: "link", onclick: () => select(kind, id) }, text);
const nodeLink = (node) => link(nodes[node].title, "node", node);
const siteLink = (site) => link(nodes[sites[site].node].title, "site", site);
const kernelLink = (kernel) => link(`kernel ${kernel}`, "kernel", kernel);
const bufferLink = (buffer) => link(`b${buffers[buffer].id}`, "buffer", buffer);
const lineLink = (key) => link(placeText(key.split(":")), "line", key);
const code = (text) => text && html("code", {}, text);

function listOf(items, draw, separator = ",") {
  const all = unique(items);
  const first = all.slice(0, MOST_LINKS);
  const shown = first.map((item, i) =>
    separator && i + 1 < first.length ? [html("span", { class: "whole" }, draw(item), separator), " "] : draw(item),
  );
  return all.length > MOST_LINKS ? [shown, ` and ${all.length - MOST_LINKS} more`] : shown;
}

function refusalsOf(numbers) {
  const draw = (refusal) =>
    html(
      "div",
      {},
      numbers.length > 1 ? [nodeLink(refusal.value), " into "] : "into ",
      nodeLink(refusal.reader),
      `: ${refusalText(refusal)}`,
    );
  return listOf(numbers.flatMap((node) => nodes[node].refusals), draw, null);
}

const chosenKernels = () =>
  [...selection.sites].map((site) => sites[site].kernel).filter((k) => k >= 0).sort((a, b) => a - b);

function describeNodes(title) {
  const chosen = [...selection.nodes];
  return [
    title,
    {
      Became: chosen.length > 0 ? listOf(chosen, nodeLink) : "no node of its own: it was simplified away or merged",
      In: listOf(chosenKernels(), kernelLink),
      "Not fused": refusalsOf(chosen),
    },
  ];
}

function describeNode(number, own = nodes[number].sites) {
  const node = nodes[number];
  const others = (key) => own.flatMap((site) => sites[site][key]).filter((s) => sites[s].node !== number);
  const where = (buffer) => [bufferLink(buffer), ` at ${addressOf(buffers[buffer])}`];
  return [
    node.title,
    {
      Type: code(node.type),
      Source: node.place && lineLink(placeKey(node.place)),
      [node.isRecomputed ? "Recomputed in" : "In"]: listOf(chosenKernels(), kernelLink),
      "Body of": node.region >= 0 && nodeLink(node.region),
      Reads: listOf(others("inputs"), siteLink),
      "Read by": listOf(others("readers"), siteLink),
      "Kept in": listOf(node.buffers, where),
      "Not fused": refusalsOf([number]),
    },
  ];
}

const DESCRIPTIONS = {
  line: (key) => describeNodes(placeText(key.split(":"))),
  traced: (number) => describeNodes(`${traced[number].title}, as traced`),
  node: describeNode,
  site: (number) => describeNode(sites[number].node, [number]),
  kernel(number) {
    const kernel = kernels[number];
    const across = (key) => kernel.sites.flatMap((site) => sites[site][key].map((other) => [site, other])).filter(([, other]) => sites[other].kernel !== number);
    const twin = sites[kernel.sites.map((site) => sites[site].twin).find((site) => site >= 0)];
    return [
      kernel.name,
      {
        Shape: kernel.facts,
        "Same code as": twin && !hasCode.has(number) && kernelLink(twin.kernel),
        Source: listOf([...selection.places], lineLink),
        Reads: listOf(across("inputs").map(([, other]) => other), siteLink),
        Makes: listOf(across("readers").map(([own]) => own), siteLink),
        "Not fused": refusalsOf([...selection.nodes]),
      },
    ];
  },
  refusal(number) {
    const { value, reader, root, cause } = refusals[number];
    const placed = (node) => [nodeLink(node), kernelsOf(node).length > 0 ? [" in ", listOf(kernelsOf(node), kernelLink)] : null];
    return [
      "A refused fusion",
      {
        Value: placed(value),
        Reader: placed(reader),
        "Why not inlined": root,
        "Why not in one nest": cause,
        "Passed in": listOf(nodes[value].buffers, (b) => [bufferLink(b), ` at ${addressOf(buffers[b])}`]),
      },
    ];
  },
  buffer(number) {
    const buffer = buffers[number];
    return [
      `b${buffer.id}`,
      {
        Type: code(buffer.type),
        Size: code(buffer.bytes.text ? `${buffer.bytes.text} bytes` : bytesText(buffer.bytes)),
        At: code(addressOf(buffer)),
        Live: lifetimeOf(buffer),
        Holds: listOf(buffer.nodes, nodeLink),
        "Why it exists": buffer.reason,
      },
    ];
  },
};

function showDetails() {
  const panel = byId("details");
  if (selection.kind === "nothing") {
    const named = (kernel) => html("div", {}, link(kernels[kernel].name, "kernel", kernel));
    return panel.replaceChildren(
      html("p", {}, "Select a source line, a node, a kernel or a line of code, and every view shows what belongs to it."),
      html("div", {}, listOf([...kernels.keys()], named, null)),
    );
  }
  const [title, facts] = DESCRIPTIONS[selection.kind](selection.id);
  const rows = Object.entries(facts)
    .filter(([, fact]) => fact && fact.length !== 0)
    .map(([name, fact]) => [html("dt", {}, name), html("dd", {}, fact)]);
  panel.replaceChildren(html("h2", {}, title), html("dl", {}, rows));
  panel.scrollTop = 0;
}

