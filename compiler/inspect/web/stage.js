const STAGE_PATTERN =
  /(?<comment>(?:^|\s)(?:# |@ (?!b\d+\[)|\/\/|; (?!strides)).*)|(?<string>"(?:\\.|[^"\\])*")|(?<value>%[\w.#]+|@[\w.]+|\bb\d+\b)|(?<type>\b(?:u?int|b?float|complex)\d+\b|\b(?:bool|f32|f64|double|float|ptr|void)\b|\bvector<\w+>)|(?<keyword>^\s*(?:graph|kernel|nest|matmul|for|return|check|require|print|assign|deliver|barrier|workspace|define|declare|llvm\.func|scan|while|cond|recompute)\b|^[\w.$]+:)/g;

/** What a stage's marks are, which of them are selected, and the node of each. */
const MARKS = {
  traced: { chosen: () => selection.traced, node: (mark) => traced[mark] },
  node: { chosen: () => selection.nodes, node: (mark) => nodes[mark] },
  site: { chosen: () => selection.sites, node: (mark) => nodes[sites[mark].node] },
};

/** One stage's text. Beside each line is the number of the source line that it comes from. */
class StageView extends Rows {
  constructor(label, { lines, marks }, kind) {
    super(label);
    Object.assign(this, { lines, marks, kind, count: lines.length });
  }

  text(i) {
    return this.lines[i];
  }

  target(i) {
    return this.marks[i] < 0 ? undefined : [this.kind, this.marks[i]];
  }

  isChosen(i) {
    return MARKS[this.kind].chosen().has(this.marks[i]);
  }

  cells(i) {
    const place = this.marks[i] < 0 ? null : MARKS[this.kind].node(this.marks[i]).place;
    return [
      html("span", { class: "number" }, i + 1),
      html("span", { class: "origin", title: placeText(place) }, place && `:${place[1]}`),
      coloured(this.lines[i], STAGE_PATTERN, this.query),
    ];
  }
}

/** Here the lines that declare a buffer, or start a kernel or a region, are linked too. */
class FusedView extends StageView {
  constructor(label, stage) {
    super(label, stage, "site");
    let buffer = 0;
    this.declared = this.lines.map((line, i) => {
      const site = sites[this.marks[i]];
      if (site?.kernel < 0 && isRegion(site.node)) return ["node", site.node];
      const kernel = line.match(/^ *kernel (\d+) /);
      if (kernel) return ["kernel", Number(kernel[1])];
      return /^ *b\d+: /.test(line) ? ["buffer", buffer++] : undefined;
    });
  }

  target(i) {
    return this.declared[i] ?? super.target(i);
  }

  isChosen(i) {
    return super.isChosen(i) || (this.declared[i] !== undefined && isSelected(...this.declared[i]));
  }
}

class CodeView extends StageView {
  constructor(label, stage) {
    super(label, stage, "site");
  }

  isChosen(i) {
    return selection.codeSites.has(this.marks[i]);
  }
}

