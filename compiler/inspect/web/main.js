// Puts the views together, and handles the tabs, the search box, the keys and the address.

const source = new SourceView();
const drawing = new DrawingView();
const views = [
  ["Kernels", drawing],
  ["Graph", new StageView("The traced graph", stages[0], "traced")],
  ["Optimized", new StageView("The optimized graph", stages[1], "node")],
  ["Fused", new FusedView("Kernels and buffers", stages[2])],
  ["MLIR", new CodeView("MLIR", stages[3])],
  ["LLVM", new CodeView("LLVM IR", stages[4])],
  [data.isGpu ? "PTX" : "Assembly", new CodeView("Assembly", stages[5])],
  ["Refusals", new FusionView()],
  ["Memory", new MemoryView()],
].map(([name, view], number) => {
  const badge = html("small");
  const attributes = { role: "tab", title: `Key ${number + 1}`, onclick: () => open(view) };
  view.element.setAttribute("role", "tabpanel");
  return Object.assign(view, { name, badge, tab: html("button", attributes, name, badge) });
});
let current = drawing;

const search = {
  box: byId("search"),
  matches: [],
  position: -1,

  update() {
    this.matches = current.find(this.box.value.toLowerCase());
    this.position = -1;
    byId("matches").value = this.box.value ? this.matches.length : "";
  },

  step(direction) {
    const { length } = this.matches;
    if (length === 0) return;
    this.position = nextOf([...this.matches.keys()], this.position, direction);
    byId("matches").value = `${this.position + 1} of ${length}`;
    current.goTo(this.matches[this.position]);
  },
};

/** The address holds the view and the selection, so it can be reloaded and passed on. */
function remember() {
  const { kind, id } = selection;
  const address = `#${current.name.toLowerCase()}${kind === "nothing" ? "" : `/${kind}/${id}`}`;
  clearTimeout(remember.timer); // browsers limit how often this may happen
  remember.timer = setTimeout(() => history.replaceState(null, "", address), 200);
}

function recall() {
  const [name, kind, id] = location.hash.slice(1).split("/");
  const lists = new Map(Object.entries({ traced, node: nodes, site: sites, kernel: kernels, refusal: refusals, buffer: buffers }));
  open(views.find((view) => view.name.toLowerCase() === name) ?? drawing);
  if (kind === "line" && source.rows.some(({ key }) => key && key === id)) select(kind, id);
  else if (lists.get(kind)?.[Number(id)]) select(kind, Number(id));
  else select("nothing");
}

function open(view) {
  current = view;
  for (const each of views) {
    each.element.hidden = each !== view;
    each.tab.setAttribute("aria-selected", each === view);
  }
  view.show(true);
  view.focus();
  search.update();
  remember();
}

selectionListeners.push((from) => {
  for (const view of views) view.badge.textContent = view.choose() || "";
  source.choose();
  source.show(from !== source);
  current.show(from !== current);
  showDetails();
  remember();
});

function selectKernel(direction) {
  const [from = direction > 0 ? -1 : 0] = selection.kind === "kernel" ? [selection.id] : chosenKernels();
  if (kernels.length > 0) select("kernel", nextOf([...kernels.keys()], from, direction));
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

const inDrawing = (action) => () => current === drawing && action();
const KEYS = {
  ...Object.fromEntries(views.map((view, number) => [number + 1, () => open(view)])),
  "/": () => search.box.focus(),
  n: () => current.step(1),
  p: () => current.step(-1),
  j: () => source.selectNext(1),
  k: () => source.selectNext(-1),
  "]": () => selectKernel(1),
  "[": () => selectKernel(-1),
  "+": inDrawing(() => drawing.zoom(1.4)),
  "=": inDrawing(() => drawing.zoom(1.4)),
  "-": inDrawing(() => drawing.zoom(1 / 1.4)),
  0: inDrawing(() => drawing.fit(drawing.whole)),
  Escape: () => select("nothing"),
  t: switchTheme,
  "?": () => byId("keys").showModal(),
};

addEventListener("keydown", (event) => {
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (isShortcut || event.target.matches("input, select") || byId("keys").open || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
});
addEventListener("hashchange", recall);
search.box.addEventListener("input", () => search.update());
search.box.addEventListener("keydown", (event) => {
  if (event.key === "Enter") search.step(event.shiftKey ? -1 : 1);
  if (event.key !== "Escape") return;
  search.box.value = "";
  search.update();
  current.focus();
});
byId("theme").addEventListener("click", switchTheme);
byId("help").addEventListener("click", KEYS["?"]);
byId("keys").addEventListener("click", () => byId("keys").close());
byId("divider").addEventListener("pointerdown", (event) => {
  event.preventDefault();
  event.target.setPointerCapture(event.pointerId);
});
byId("divider").addEventListener("pointermove", ({ target, pointerId, clientX }) => {
  if (target.hasPointerCapture(pointerId))
    document.body.style.setProperty("--aside", `${clamp(clientX, 160, innerWidth - 320)}px`);
});

document.title = `${data.title} · arrayjit`;
byId("title").textContent = data.title;
byId("facts").textContent = [
  data.target,
  counted(nodes.length, "node"),
  counted(kernels.length, "kernel"),
  ...(plans[0].workspace === 0 ? [] : [`workspace ${sizeText(plans[0].workspace)}`]),
].join("  ·  ");
byId("source").append(source.element);
byId("tabs").append(...views.map((view) => view.tab));
byId("views").append(...views.map((view) => view.element));
recall();
