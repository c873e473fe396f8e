const ROW_HEIGHT = 20;

/**
 * A view that is a list. Only the rows in sight are elements, so its length costs nothing.
 *
 * A subclass gives `count`, `cells(i)`, `text(i)`, `isChosen(i)` and `target(i)`: what a click on
 * the row selects, if anything.
 */
class Rows {
  cursor = -1;
  chosen = [];
  query = "";

  constructor(label) {
    this.track = html("div", { class: "track", onclick: (event) => this.click(event) });
    this.scroller = html(
      "div",
      { class: "scroller", tabindex: 0, "aria-label": label, onscroll: () => this.paint() },
      this.track,
    );
    this.scroller.addEventListener("keydown", (event) => this.key(event));
    this.ticks = html("canvas", { class: "ticks", width: 1, height: 400 });
    this.list = html("div", { class: "rows" }, this.scroller, this.ticks);
    this.element = html("div", { class: "view" }, this.list);
    new ResizeObserver(() => this.paint()).observe(this.scroller);
  }

  focus() {
    this.scroller.focus({ preventScroll: true });
  }

  where(test) {
    const rows = [];
    for (let i = 0; i < this.count; ++i) if (test(i)) rows.push(i);
    return rows;
  }

  /** Takes in a new selection, and returns how many places it has here. */
  choose() {
    this.chosen = selection.kind === "nothing" ? [] : this.where((i) => this.isChosen(i));
    return this.chosen.length;
  }

  show(moves) {
    this.track.style.height = `${this.count * ROW_HEIGHT}px`;
    if (moves) {
      const exact = this.chosen.find((i) => isSelected(...(this.target(i) ?? [])));
      if (!this.chosen.includes(this.cursor) || exact !== undefined)
        this.cursor = exact ?? this.chosen[0] ?? -1;
      this.reveal();
    }
    const pen = this.ticks.getContext("2d");
    const scale = this.ticks.height / Math.max(this.count, this.list.clientHeight / ROW_HEIGHT);
    pen.clearRect(0, 0, 1, this.ticks.height);
    pen.fillStyle = getComputedStyle(this.ticks).color;
    for (const i of this.chosen) pen.fillRect(0, Math.floor(i * scale), 1, Math.ceil(scale));
    this.paint();
  }

  paint() {
    const { scrollTop, clientHeight } = this.scroller;
    const first = Math.max(Math.floor(scrollTop / ROW_HEIGHT) - 10, 0);
    const end = Math.min(Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + 10, this.count);
    const rows = [];
    for (let i = first; i < end; ++i) {
      const row = html("div", { class: `row ${this.style?.(i) ?? ""}`, "data-row": i }, this.cells(i));
      row.style.top = `${i * ROW_HEIGHT}px`;
      row.classList.toggle("linked", this.target(i) !== undefined);
      row.classList.toggle("chosen", this.isChosen(i));
      row.classList.toggle("cursor", i === this.cursor);
      rows.push(row);
    }
    this.track.replaceChildren(...rows);
  }

  reveal() {
    const { scrollTop, clientHeight } = this.scroller;
    const top = this.cursor * ROW_HEIGHT;
    if (this.cursor >= 0 && (top < scrollTop || top + ROW_HEIGHT > scrollTop + clientHeight))
      this.scroller.scrollTop = top - clientHeight / 3;
  }

  goTo(row) {
    this.cursor = row;
    this.reveal();
    const target = this.target(row);
    if (target) select(...target, this);
    else this.paint();
  }

  /** Goes to the next run of chosen rows. */
  step(direction) {
    const starts = this.chosen.filter((row, i) => this.chosen[i - 1] !== row - 1);
    this.cursor = nextOf(starts, this.cursor, direction) ?? this.cursor;
    this.reveal();
    this.paint();
  }

  /** Returns the matches, for `goTo`. */
  find(query) {
    this.query = query;
    this.paint();
    return query ? this.where((i) => this.text(i).toLowerCase().includes(query)) : [];
  }

  click(event) {
    const row = event.target.closest(".row");
    if (row && getSelection().isCollapsed) this.goTo(Number(row.dataset.row));
  }

  key(event) {
    const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!direction || this.count === 0) return;
    event.preventDefault();
    this.goTo(clamp(this.cursor + direction, 0, this.count - 1));
  }
}

/** Rows of `items`, in columns that each have a `head`, a `width`, a `text(item)` and a `style`. */
class Table extends Rows {
  constructor(label, columns, items) {
    super(label);
    Object.assign(this, { columns, items });
    const heads = columns.map(({ head, style }) => html("span", { class: style === "amount" ? style : "" }, head));
    this.heads = html("div", { class: "heads" }, heads);
    this.element.classList.add("table");
    this.element.style.setProperty("--columns", columns.map(({ width }) => width).join(" "));
    this.element.prepend(this.heads);
  }

  get count() {
    return this.items.length;
  }

  text(i) {
    return this.columns.map(({ text }) => text(this.items[i])).join(" ");
  }

  cells(i) {
    return this.columns.map(({ text, style = "" }) => {
      const content = text(this.items[i]);
      return html("span", { class: style, title: content }, content);
    });
  }
}

