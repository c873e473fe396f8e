const SOURCE_PATTERN =
  /(?<comment>\/\/.*|\/\*.*?\*\/)|(?<string>"(?:\\.|[^"\\])*")|(?<keyword>\b(?:auto|bool|const|constexpr|double|else|float|for|if|int|namespace|return|static|struct|using|void|while)\b|^\s*#\w+)|(?<literal>\b\d[\w.']*)/g;

/** The user's files. A line that made a node can be selected. */
class SourceView extends Rows {
  constructor() {
    super("Source lines");
    const used = new Set([...traced, ...nodes].map((node) => placeKey(node.place)));
    this.rows = files.flatMap(({ path, problem, lines }, file) => {
      const rows = [{ style: "file", text: path, file }];
      if (problem) rows.push({ style: "problem", text: `Lines are missing. ${problem}.` });
      lines.forEach(([number, text], i) => {
        if (i > 0 && number > lines[i - 1][0] + 1) rows.push({ number: "⋮", text: "" });
        const key = placeKey([file, number]);
        rows.push({ number, text, key: used.has(key) ? key : undefined });
      });
      return rows;
    });
    if (files.length === 0) this.rows.push({ style: "file", text: "No node has a source line." });
    this.count = this.rows.length;
  }

  style = (i) => this.rows[i].style;
  text = (i) => this.rows[i].text;
  target = (i) => this.rows[i].key && ["line", this.rows[i].key];
  isChosen = (i) => selection.places.has(this.rows[i].key);

  cells(i) {
    const { style, text, file, number } = this.rows[i];
    if (file !== undefined) return [html("b", {}, fileName(file)), text === fileName(file) ? null : html("span", {}, text)];
    if (style) return text;
    return [html("span", { class: "number" }, number), coloured(text, SOURCE_PATTERN, this.query)];
  }

  selectNext(direction) {
    const row = nextOf(this.where(this.target), this.cursor, direction);
    if (row !== undefined) this.goTo(row);
  }
}

