const USUAL_SIZE = 64;
const OPERATIONS = { quotient: (a, b) => Math.floor(a / b), min: Math.min, max: Math.max };

/** The values at which symbolic sizes are drawn. Evaluating a size adds its symbols. */
const symbols = new Map(data.sizes);

function evaluate(size) {
  if (typeof size === "number") return size;
  if (typeof size === "string") {
    if (!symbols.has(size)) symbols.set(size, USUAL_SIZE);
    return symbols.get(size);
  }
  if (size.op) return OPERATIONS[size.op](evaluate(size.left), evaluate(size.right));
  const product = (factors) => factors.reduce((so, factor) => so * evaluate(factor), 1);
  return size.terms.reduce((sum, factors) => sum + product(factors), size.constant);
}

function homeOf({ kind, slot }) {
  if (kind === "external") return `slot ${slot}`;
  return kind === "scratch" && data.isGpu ? "shared" : kind;
}

function addressOf(buffer) {
  const hasOffset = buffer.kind === "workspace" || buffer.kind === "scratch";
  return homeOf(buffer) + (hasOffset ? ` + ${buffer.offset.text ?? buffer.offset}` : "");
}

function lifetimeOf({ lifetime, plan }) {
  const titles = unique(lifetime ?? []).map((step) => plans[plan].steps[step]);
  return titles.join(" to ").replace(/^(kernel \d+) to kernel /, "$1–");
}

function planTitle({ region }, number) {
  if (region < 0) return "The whole program";
  const bodies = indicesWhere(plans, (plan) => plan.region === region);
  const part = bodies.length > 1 ? `Branch ${bodies.indexOf(number)}` : "The body";
  return `${part} of ${nodes[region].title} ${placeText(nodes[region].place)}`;
}

/** One plan at a time: its workspace as offsets against steps, and all its buffers as a table. */
class MemoryView extends Table {
  plan = 0;

  constructor() {
    const held = (buffer) => buffer.nodes.map((node) => nodes[node].title).join(", ");
    const columns = [
      { head: "Buffer", width: "48px", text: (b) => `b${b.id}`, style: "value" },
      { head: "Holds", width: "minmax(0, 3fr)", text: held },
      { head: "Type", width: "minmax(0, 3fr)", text: (b) => b.type },
      { head: "Size", width: "70px", text: (b) => bytesText(evaluate(b.bytes)), style: "amount" },
      { head: "At", width: "minmax(0, 3.4fr)", text: addressOf },
      { head: "Live", width: "minmax(0, 2.2fr)", text: lifetimeOf, style: "prose" },
      { head: "Why it exists", width: "minmax(0, 5fr)", text: (b) => b.reason, style: "prose" },
    ];
    super("Buffers", columns, []);
    for (const { bytes, offset } of buffers) [bytes, offset].forEach(evaluate);

    this.menu = html(
      "select",
      { "aria-label": "Program or body", onchange: () => this.open(this.menu.selectedIndex) },
      plans.map((plan, number) => html("option", {}, planTitle(plan, number))),
    );
    this.menu.hidden = plans.length === 1;
    const inputs = [...symbols].map(([name, value]) => {
      const oninput = ({ target }) => {
        if (target.value === "" || !target.validity.valid) return;
        symbols.set(name, target.valueAsNumber);
        this.show(false);
      };
      return html("label", {}, `${name} =`, html("input", { type: "number", min: 0, max: 2 ** 48, value, oninput }));
    });
    this.summary = html("span");
    this.picture = svg("svg", { class: "plan", role: "img", "aria-label": "Offsets against steps" });
    this.element.prepend(html("div", { class: "bar" }, this.menu, inputs, this.summary), this.picture);
    new ResizeObserver(() => this.draw()).observe(this.element);
    this.listPlan(0);
  }

  listPlan(plan) {
    const order = ["workspace", "scratch", "registers", "external"];
    this.plan = this.menu.selectedIndex = plan;
    this.items = plans[plan].buffers.toSorted((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
    this.cursor = -1;
    super.choose();
  }

  open(plan) {
    this.listPlan(plan);
    this.show(false);
  }

  target(i) {
    return ["buffer", this.items[i].number];
  }

  holdsSelection(buffer) {
    if (selection.kind === "buffer") return selection.id === buffer.number;
    return buffer.nodes.some((node) => selection.nodes.has(node));
  }

  isChosen(i) {
    return this.holdsSelection(this.items[i]);
  }

  choose() {
    super.choose();
    return buffers.filter((buffer) => this.holdsSelection(buffer)).length;
  }

  show(moves) {
    const elsewhere = buffers.find((buffer) => this.holdsSelection(buffer));
    if (moves && this.chosen.length === 0 && elsewhere) this.listPlan(elsewhere.plan);
    this.draw();
    super.show(moves);
  }

  draw() {
    const { workspace, steps } = plans[this.plan];
    const total = evaluate(workspace);
    const blocks = this.items.filter(({ kind, lifetime }) => kind === "workspace" && lifetime);
    const live = steps.map(() => 0);
    for (const { lifetime, bytes } of blocks)
      for (let step = lifetime[0]; step <= lifetime[1]; ++step) live[step] += evaluate(bytes);
    const sum = blocks.reduce((so, { bytes }) => so + evaluate(bytes), 0);
    this.summary.textContent =
      blocks.length === 0
        ? "It needs no workspace."
        : `A workspace of ${bytesText(total)} holds ${counted(blocks.length, "buffer")}, of ` +
          `${bytesText(sum)} in all. At most ${bytesText(Math.max(...live))} is live.`;
    this.picture.toggleAttribute("hidden", blocks.length === 0);
    const { clientWidth, clientHeight } = this.picture;
    if (clientWidth === 0) return;

    const [left, right, top, bottom] = [84, clientWidth - 20, 10, clientHeight - 28];
    const x = (step) => left + ((right - left) * step) / steps.length;
    const y = (offset) => bottom - ((bottom - top) * offset) / Math.max(total, 1);
    const marks = [];
    const spacing = 2 ** Math.ceil(Math.log2(Math.max(total, 64) / 6));
    for (let offset = 0; offset <= total; offset += spacing) {
      marks.push(
        svg("line", { class: "grid", x1: left, x2: right, y1: y(offset), y2: y(offset) }),
        svg("text", { class: "detail right", x: left - 8, y: y(offset) + 4 }, bytesText(offset)),
      );
    }
    for (let step = 0; step < steps.length; step += Math.ceil(76 / (x(1) - x(0))))
      marks.push(svg("text", { class: "detail middle", x: x(step + 0.5), y: bottom + 17 }, steps[step]));

    const drawn = blocks.map((buffer) => {
      const [first, last] = buffer.lifetime;
      const bytes = evaluate(buffer.bytes);
      const [width, height] = [x(last + 1) - x(first), Math.max(y(0) - y(bytes), 1.5)];
      const corner = [x(first), y(evaluate(buffer.offset)) - height];
      const label = `b${buffer.id}  ${bytesText(bytes)}`;
      return svg(
        "g",
        {
          class: this.holdsSelection(buffer) ? "block chosen" : "block",
          onclick: () => select("buffer", buffer.number),
        },
        svg("title", {}, `${label}\n${buffer.reason}`),
        rectangle([...corner, width, height], 2),
        height >= 15 && width >= 36
          ? svg("text", { x: corner[0] + 6, y: corner[1] + height / 2 + 4 }, width > 7.3 * label.length + 8 ? label : `b${buffer.id}`)
          : null,
      );
    });
    this.picture.replaceChildren(...marks, ...drawn);
  }
}

