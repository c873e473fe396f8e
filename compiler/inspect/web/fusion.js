const refusalText = ({ root, cause }) => `${root}, and ${cause}`;

/** Where a value waits for a reader that is in another nest. */
function passageOf({ value }) {
  const buffer = buffers[nodes[value].buffers[0]];
  return buffer ? homeOf(buffer) : "";
}

function kernelText(node) {
  const [first, ...others] = kernelsOf(node);
  return first === undefined ? "" : `${first}${others.length > 0 ? "…" : ""}`;
}

/** Every value that one of its readers did not fuse with. */
class FusionView extends Table {
  constructor() {
    const columns = [
      { head: "Value", width: "minmax(0, 3fr)", text: (r) => nodes[r.value].title },
      { head: "Reader", width: "minmax(0, 3fr)", text: (r) => nodes[r.reader].title },
      { head: "Kernels", width: "76px", text: (r) => `${kernelText(r.value)} → ${kernelText(r.reader)}` },
      { head: "Why not inlined", width: "minmax(0, 3.4fr)", text: (r) => r.root, style: "prose" },
      { head: "Why not in one nest", width: "minmax(0, 5.6fr)", text: (r) => r.cause, style: "prose" },
      { head: "Passed in", width: "72px", text: passageOf, style: "prose" },
    ];
    super("Refused fusions", columns, refusals);
    const summary =
      refusals.length === 0
        ? "No fusion was refused."
        : `${counted(refusals.length, "read")} of a value from another nest. Nests in one kernel still pass it in cache.`;
    this.element.prepend(html("div", { class: "bar" }, summary));
  }

  target(i) {
    return ["refusal", i];
  }

  isChosen(i) {
    if (selection.kind === "refusal") return selection.id === i;
    return selection.nodes.has(refusals[i].value) || selection.nodes.has(refusals[i].reader);
  }
}

