const SHEET_MARGIN = 24;
const SHEET_GAP = 110;
const LEGIBLE_SCALE = 0.7;
const FAR_SCALE = 0.3; // below it a kernel shows only its number

/** Puts the sheets in rows, in about the proportions of a screen, and returns the whole's box. */
function arrangeSheets() {
  const area = sheets.reduce((sum, s) => sum + (s.width + SHEET_GAP) * (s.height + SHEET_GAP), 0);
  const widest = Math.max(Math.sqrt(area * 1.6), ...sheets.map((sheet) => sheet.height));
  let [x, y, right, bottom] = [0, 0, 1, 1];
  for (const sheet of sheets) {
    if (x > 0 && x + sheet.width > widest) [x, y] = [0, bottom + 4 * SHEET_GAP];
    Object.assign(sheet, { x, y });
    right = Math.max(right, x + sheet.width);
    bottom = Math.max(bottom, y + sheet.height);
    x += sheet.width + SHEET_GAP;
  }
  return [0, 0, right, bottom];
}

function boundsOf(places) {
  const least = (of) => places.reduce((so, place) => Math.min(so, of(place)), Infinity);
  const [x, y] = [least((p) => p[0]), least((p) => p[1])];
  return [x, y, -least((p) => -p[0] - p[2]) - x, -least((p) => -p[1] - p[3]) - y];
}

function rectangle([x, y, width, height], rx) {
  return svg("rect", { x, y, width, height, rx });
}

/** A kernel's number, as large as its cluster has room for. */
function largeNumber({ subject, place: [x, y, width, height] }) {
  const text = svg("text", { class: "large", x: x + width / 2, y: y + height / 2 }, subject);
  text.style.fontSize = `${Math.min((1.3 * width) / String(subject).length, 0.7 * height, 320)}px`;
  return text;
}

/** The refusal that an edge between two sites stands for, or -1. */
function refusalBetween(from, to) {
  const { kernel } = sites[to];
  if (kernel < 0 || sites[from].kernel === kernel) return -1;
  const candidates = nodes[sites[from].node].refusals;
  return refusals.indexOf(candidates.find(({ reader }) => kernelsOf(reader).includes(kernel)));
}

/** The graph, with its kernels and regions as clusters. */
class DrawingView {
  scale = 1;
  x = 0;
  y = 0;
  cursor = -1;
  chosen = [];
  boxes = [];
  clusters = [];
  edges = [];
  targets = new WeakMap();

  constructor() {
    this.whole = arrangeSheets();
    this.world = svg("g", {}, sheets.map((sheet, number) => this.drawSheet(sheet, number)));
    this.canvas = svg("svg", { class: "canvas", tabindex: 0, "aria-label": "The graph" }, this.world);
    this.homes = new Map(); // each site's box
    this.boxes.forEach((box, i) => box.isHome && this.homes.set(box.subject, i));

    const tool = (text, title, onclick) => html("button", { title, onclick }, text);
    const key = (style, text) => html("span", {}, html("i", { class: style }), text);
    this.element = html(
      "div",
      { class: "view" },
      this.canvas,
      html(
        "div",
        { class: "tools" },
        tool("−", "Zoom out (-)", () => this.zoom(1 / 1.4)),
        tool("+", "Zoom in (+)", () => this.zoom(1.4)),
        tool("Fit", "Show everything (0)", () => this.fit(this.whole)),
      ),
      html(
        "div",
        { class: "bar legend" },
        key("kernel", "kernel"),
        key("region", "loop or branch"),
        key("recomputed", "recomputed in several kernels"),
        key("refused", "fusion refused"),
      ),
    );
    this.listen();
  }

  drawSheet(sheet, number) {
    const { x, y, width, height } = sheet;
    for (const shape of [...sheet.boxes, ...sheet.clusters])
      shape.bounds = [x + shape.place[0], y + shape.place[1], ...shape.place.slice(2)];
    const m = SHEET_MARGIN;
    const clusters = sheet.clusters.map((cluster) => this.drawCluster(cluster));
    sheet.element = svg(
      "g",
      { class: "sheet", transform: `translate(${x} ${y})` },
      sheets.length > 1 ? rectangle([-m, -m, width + 2 * m, height + 2 * m], 12) : null,
      sheets.length > 1 ? svg("text", { x: -m, y: -m, dy: "-0.3em" }, `sheet ${number + 1}`) : null,
      clusters.map(({ frame }) => frame),
      sheet.edges.map((edge) => this.drawEdge(edge, sheet)),
      clusters.map(({ caption }) => caption),
      sheet.boxes.map((box) => this.drawBox(box)),
      sheet.clusters.filter(({ kind }) => kind === "kernel").map(largeNumber),
    );
    return sheet.element;
  }

  drawCluster(cluster) {
    const { kind, subject, title, detail, place } = cluster;
    const frame = svg("g", { class: `cluster ${kind}` }, rectangle(place, 8));
    const caption = svg(
      "g",
      { class: `cluster ${kind}` },
      svg(
        "text",
        { class: "caption", x: place[0] + 9, y: place[1] + 16 },
        svg("tspan", { class: "title" }, title),
        svg("tspan", { class: "detail", dx: 8 }, cut(detail, 40)),
      ),
    );
    cluster.target = [kind === "kernel" ? "kernel" : "node", subject];
    this.targets.set(frame, cluster.target).set(caption, cluster.target);
    this.clusters.push(Object.assign(cluster, { element: frame }));
    return { frame, caption };
  }

  drawBox(box) {
    const { kind, subject, title, detail, place } = box;
    const node = nodes[sites[subject].node];
    box.isHome = kind !== "reference" && kind !== "output";
    const isRound = !box.isHome || kind === "given";
    const x = place[0] + place[2] / 2;
    box.element = svg(
      "g",
      { class: `box ${kind}${box.isHome && node.isRecomputed ? " recomputed" : ""}` },
      svg("title", {}, `${node.title}  ${node.type}\n${placeText(node.place)}`),
      rectangle(place, isRound ? 12 : 4),
      svg("text", { class: "title", x, y: place[1] + 16 }, cut(title, 35)),
      detail ? svg("text", { class: "detail", x, y: place[1] + 30 }, cut(detail, 40)) : null,
    );
    this.targets.set(box.element, ["site", subject, kind === "reference"]);
    this.boxes.push(box);
    return box.element;
  }

  drawEdge(edge, sheet) {
    const { path } = edge;
    if (path.length === 0) return null;
    const [from, to] = [sheet.boxes[edge.from].subject, sheet.boxes[edge.to].subject];
    const [baseX, baseY, tipX, tipY] = path.slice(-4);
    const [dx, dy] = [(tipY - baseY) * 0.5, (baseX - tipX) * 0.5];
    const d = `M${path.slice(0, 2)}C${path.slice(2, -2)}`;
    const refusal = refusalBetween(from, to);
    const element = svg(
      "g",
      { class: refusal < 0 ? "edge" : "edge refused" },
      svg("path", { class: "line", d }),
      svg("path", { class: "tip", d: `M${[tipX, tipY]}L${[baseX + dx, baseY + dy, baseX - dx, baseY - dy]}Z` }),
    );
    if (refusal >= 0) {
      element.append(svg("path", { class: "reach", d }), svg("title", {}, refusalText(refusals[refusal])));
      this.targets.set(element, ["refusal", refusal]);
    }
    this.edges.push({ from, to, refusal, element });
    return element;
  }

  listen() {
    const { canvas } = this;
    let press = null;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      press = { x: event.clientX - this.x, y: event.clientY - this.y, event, isDrag: false };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!press) return;
      const { clientX, clientY } = press.event;
      press.isDrag ||= Math.hypot(event.clientX - clientX, event.clientY - clientY) > 3;
      if (press.isDrag) this.moveTo(event.clientX - press.x, event.clientY - press.y);
    });
    canvas.addEventListener("pointerup", () => {
      if (press && !press.isDrag) {
        // The view moves only to the box that a reference stands for, or to come closer.
        const [kind, id, leaves] = this.targets.get(press.event.target.closest("g")) ?? ["nothing"];
        select(kind, id, leaves || this.scale < FAR_SCALE ? undefined : this);
      }
      press = null;
    });
    canvas.addEventListener("pointercancel", () => (press = null));
    canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    canvas.addEventListener("keydown", (event) => this.key(event));
    new ResizeObserver(() => this.moveTo(this.x, this.y)).observe(canvas);
  }

  wheel(event) {
    event.preventDefault();
    if (!event.ctrlKey && !event.metaKey) return this.moveTo(this.x - event.deltaX, this.y - event.deltaY);
    const { left, top } = this.canvas.getBoundingClientRect();
    this.zoom(Math.exp(-clamp(event.deltaY, -30, 30) / 100), event.clientX - left, event.clientY - top);
  }

  key(event) {
    const [dx, dy] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
    if (dx === undefined) return;
    event.preventDefault();
    if (event.shiftKey) return this.moveTo(this.x - 120 * dx, this.y - 120 * dy);
    const site = sites[this.boxes[this.cursor]?.subject];
    const next =
      site && dy !== 0
        ? this.homes.get((dy < 0 ? site.inputs : site.readers)[0])
        : nextOf([...this.homes.values()], this.cursor, dx + dy);
    if (next !== undefined) this.goTo(next);
  }

  focus() {
    this.canvas.focus({ preventScroll: true });
  }

  /** Sheets that are out of sight are not drawn, nor are texts that are too small to read. */
  moveTo(x, y, scale = this.scale) {
    Object.assign(this, { x, y, scale });
    this.world.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    this.canvas.classList.toggle("far", scale < FAR_SCALE);
    const { clientWidth, clientHeight } = this.canvas;
    const overlaps = (start, size, offset, limit) =>
      (start + size + SHEET_GAP) * scale + offset > 0 && (start - SHEET_GAP) * scale + offset < limit;
    for (const sheet of sheets) {
      const isInSight =
        overlaps(sheet.x, sheet.width, x, clientWidth) && overlaps(sheet.y, sheet.height, y, clientHeight);
      sheet.element.toggleAttribute("hidden", !isInSight);
    }
  }

  scaleToFit([, , width, height]) {
    const { clientWidth, clientHeight } = this.canvas;
    return clamp(Math.min((clientWidth - 48) / width, (clientHeight - 48) / height), 0.001, 1.15);
  }

  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const scale = clamp(this.scale * factor, this.scaleToFit(this.whole) / 2, 4);
    const ratio = scale / this.scale;
    this.moveTo(x - (x - this.x) * ratio, y - (y - this.y) * ratio, scale);
  }

  fit(bounds, scale = this.scaleToFit(bounds)) {
    const [x, y, width, height] = bounds;
    const { clientWidth, clientHeight } = this.canvas;
    const top = Math.max((clientHeight - height * scale) / 2, 24);
    this.moveTo(clientWidth / 2 - (x + width / 2) * scale, top - y * scale, scale);
  }

  /** Brings something into sight at a size that can be read, unless it is so already. */
  reveal(bounds) {
    const [left, top] = [bounds[0] * this.scale + this.x, bounds[1] * this.scale + this.y];
    const isInSight =
      Math.min(left, top) >= 0 &&
      left + bounds[2] * this.scale <= this.canvas.clientWidth &&
      top + bounds[3] * this.scale <= this.canvas.clientHeight;
    if (isInSight && this.scale >= 0.5) return;
    const wanted = this.scale < 0.5 ? 1 : this.scale;
    this.fit(bounds, Math.min(wanted, Math.max(this.scaleToFit(bounds), LEGIBLE_SCALE)));
  }

  choose() {
    this.chosen = indicesWhere(this.boxes, (box) => box.isHome && selection.sites.has(box.subject));
    return this.chosen.length;
  }

  show(moves) {
    const { kind, id } = selection;
    const cluster = this.clusters.find(({ target }) => isSelected(...target));
    const isLit = (site) => !cluster && selection.sites.has(site);
    for (const { element, subject } of this.boxes) element.classList.toggle("chosen", isLit(subject));
    for (const { element, target } of this.clusters) element.classList.toggle("chosen", isSelected(...target));
    for (const { element, from, to, refusal } of this.edges) {
      const touches = (kind === "site" || kind === "node") && (isLit(from) || isLit(to));
      element.classList.toggle("chosen", touches || isSelected("refusal", refusal));
    }
    this.cursor = (kind === "site" ? this.homes.get(id) : undefined) ?? this.chosen[0] ?? -1;

    if (!this.isPlaced) this.fit(this.whole);
    this.isPlaced = true;
    if (!moves || this.cursor < 0) return;
    const all = boundsOf(this.chosen.map((i) => this.boxes[i].bounds));
    const showsAll = kind !== "site" && this.scaleToFit(all) >= LEGIBLE_SCALE;
    this.reveal(cluster?.bounds ?? (showsAll ? all : this.boxes[this.cursor].bounds));
  }

  goTo(box) {
    select("site", this.boxes[box].subject);
  }

  step(direction) {
    this.cursor = nextOf(this.chosen, this.cursor, direction) ?? -1;
    if (this.cursor >= 0) this.reveal(this.boxes[this.cursor].bounds);
  }

  find(query) {
    if (!query) return [];
    return indicesWhere(this.boxes, ({ isHome, subject, title, detail }) => {
      const { node, kernel } = sites[subject];
      const text = `${title} ${detail} ${placeText(nodes[node].place)} ${kernel < 0 ? "" : `kernel ${kernel}`}`;
      return isHome && text.toLowerCase().includes(query);
    });
  }
}

