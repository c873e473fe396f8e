#include "compiler/ir/attribute_parser.h"

#include <algorithm>
#include <limits>

#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/literals.h"
#include "compiler/ir/matrices.h"
#include "compiler/ir/text.h"
#include "compiler/primitives/primitive.h"

namespace jit::ir {
namespace {

constexpr std::int64_t largest_int = std::numeric_limits<int>::max();
constexpr std::int64_t largest_int64 = std::numeric_limits<std::int64_t>::max();

using ir::name_of;
std::string_view name_of(Op op) { return primitives::primitive(op).name; }

Scanner& after_key(Scanner& scanner, std::string_view key) {
  scanner.expect(key);
  scanner.expect("=");
  return scanner;
}

class AttributeParser : NodeText {
 public:
  explicit AttributeParser(const NodeText& node) : NodeText(node) {}

  Attributes parse() {
    if (op == Op::reshape) return result().shape;
    if (op == Op::convert || op == Op::bitcast) return result().element;
    if (is_elementwise(op) || op == Op::copy || op == Op::gather || op == Op::sort ||
        op == Op::argsort || op == Op::matmul) {
      if (scanner.sees("{")) scanner.fail(scanner.position(), "{} has no attributes", name_of(op));
      return {};
    }
    if (op == Op::broadcast && operands[0].rank() == 0 && !scanner.sees("{"))
      return Placement{result().shape, {}};
    if (!scanner.accept("{"))
      scanner.fail(position, "{} needs its attributes, in braces", name_of(op));
    Attributes attributes = in_braces();
    scanner.expect("}");
    return attributes;
  }

 private:
  Attributes in_braces() {
    switch (op) {
      case Op::constant:
        if (!is_constant(result().shape)) scanner.fail(position, "a constant has constant sizes");
        return parse_elements(scanner, result());
      case Op::fill: return Fill{parse_number(scanner, result().element), result().shape};
      case Op::iota:
      case Op::broadcast: return Placement{result().shape, axes()};
      case Op::dimension: return types.size();
      case Op::transpose: return axes();
      case Op::slice:
      case Op::pad: return window(result().shape);
      case Op::update: return window(operands[0].shape);
      case Op::concatenate:
        return static_cast<int>(after_key(scanner, "axis").integer("an axis", largest_int));
      case Op::scatter: return combiner();
      case Op::reduce:
      case Op::cumulative: return reduction();
      case Op::convolve:
      case Op::filter_gradient: return convolution();
      case Op::solve: return named(Part::upper, "whole, lower or upper");
      case Op::linalg: return named(MatrixFunction::pseudo_inverse, "a function such as det");
      case Op::library: return named(Routine::eig, "a routine such as lu");
      case Op::collective: return collective();
      case Op::check: return failure();
      case Op::print: return message();
      case Op::assign:
        return Assignment{after_key(scanner, "variable").integer("a variable", largest_int64)};
      case Op::deliver: return delivery();
      case Op::measure: return types.definition(true);
      case Op::require: return requirement();
      default: runtime::unreachable("an op whose attributes have no text");
    }
  }

  [[nodiscard]] const Type& result() const {
    if (!stated) {
      scanner.fail(position, "the type of this result must be given, as in `%y: float32[2] = {}`",
                   name_of(op));
    }
    return *stated;
  }

  template <class Enum>
  Enum named(Enum last, std::string_view what) {
    for (int i = 0; i <= static_cast<int>(last); ++i) {
      if (scanner.accept(name_of(static_cast<Enum>(i)))) return static_cast<Enum>(i);
    }
    scanner.fail_expecting(what);
  }

  Convolution convolution() {
    after_key(scanner, "leads");
    Convolution parsed{{}, types.sizes(), {}, {}};
    scanner.expect(",");
    parsed.strides = numbers("strides", "a stride");
    scanner.expect(",");
    parsed.dilations = numbers("dilations", "a dilation");
    if (const Shape& shape = result().shape; shape.size() >= 3)
      parsed.shape = op == Op::convolve ? drop_front(drop_back(shape, 2), 1) : drop_back(shape, 3);
    return parsed;
  }

  Axes axes() { return numbers("axes", "an axis"); }

  Axes numbers(std::string_view key, std::string_view what) {
    Axes list;
    after_key(scanner, key).expect("[");
    scanner.list_until(
        "]", [&] { list.push_back(static_cast<int>(scanner.integer(what, largest_int))); });
    return list;
  }

  Window window(const Shape& shape) {
    after_key(scanner, "starts");
    Window parsed{shape, types.sizes(), Shape(shape.size(), 1)};
    if (!scanner.accept(",")) return parsed;
    after_key(scanner, "steps");
    parsed.steps = types.sizes();
    return parsed;
  }

  Combiner combiner() {
    Combiner parsed;
    if (!scanner.accept("set")) parsed.op = parse_op(scanner, "set, or an op such as add");
    parsed.is_distinct = scanner.accept(",");
    if (parsed.is_distinct) scanner.expect("distinct");
    return parsed;
  }

  Reduction reduction() {
    const Op combiner = parse_op(scanner, "an op such as add");
    scanner.expect(",");
    return {combiner, axes()};
  }

  Failure failure() {
    for (std::size_t kind = 0; kind < failure_kinds().size(); ++kind) {
      if (!scanner.accept(failure_kinds()[kind])) continue;
      scanner.expect(",");
      std::string reporter = scanner.string();
      scanner.expect(",");
      return {static_cast<Failure::Kind>(kind), std::move(reporter), scanner.string()};
    }
    scanner.fail_expecting("a kind of error: index, dtype, shape, nan or linalg");
  }

  Collective collective() {
    const auto number = [&](std::string_view key) {
      scanner.expect(",");
      return after_key(scanner, key).integer("a number", largest_int);
    };
    Collective parsed{static_cast<std::int64_t>(named(Pattern::rotate, "a pattern such as sum")),
                      number("group"), number("ranks"), number("argument"), 0};
    scanner.expect(",");
    after_key(scanner, "type");
    parsed.stated_number = static_cast<std::int64_t>(types.element());
    if (scanner.sees(",")) parsed.lineage = number("lineage");
    return parsed;
  }

  Delivery delivery() {
    const std::int64_t output = after_key(scanner, "output").integer("an output", largest_int);
    scanner.expect(",");
    after_key(scanner, "type");
    const dtype element = types.element();
    scanner.expect(",");
    return {output, element,
            static_cast<int>(after_key(scanner, "rank").integer("a rank", max_rank))};
  }

  Requirement requirement() {
    const Dim larger = types.size();
    scanner.expect(">=");
    const Dim slack = larger - types.size();
    scanner.expect(",");
    Requirement parsed{slack, {}, failure()};
    if (scanner.accept(",")) {
      after_key(scanner, "details");
      parsed.details = types.sizes();
    }
    for (const auto& [symbol, is_measure] : types.computed) {
      const auto has_it = [&](const Dim& size) { return mentions(size, symbol); };
      if (!is_measure && (has_it(slack) || std::ranges::any_of(parsed.details, has_it)))
        scanner.fail(position, "require cannot speak of {}, which a `recompute` binds; use check",
                     symbol);
    }
    return parsed;
  }

  Message message() {
    const Scanner::Position start = scanner.position();
    Message parsed = split_at_gaps(scanner.string(), start);
    std::vector<Message::Gap>& gaps = parsed.gaps;
    if (gaps.size() > operands.size())
      scanner.fail(start, "this format has {} gaps for {} values", gaps.size(), operands.size());
    for (std::size_t i = 0; i < gaps.size(); ++i)
      gaps[i] = gap_for(operands[i], gaps[i].specification);
    if (!scanner.accept(",")) return parsed;
    after_key(scanner, "types").expect("[");
    for (Message::Gap& gap : gaps) {
      if (&gap != gaps.data()) scanner.expect(",");
      gap.type = types.element();
      gap.sizes = {};
      scanner.expect("[");
      scanner.list_until("]", [&] {
        gap.sizes.push_back(scanner.accept("?") ? -1
                                                : scanner.integer("a size, or '?'", largest_int64));
      });
    }
    scanner.expect("]");
    return parsed;
  }

  [[nodiscard]] Message split_at_gaps(std::string_view format, Scanner::Position start) const {
    Message parsed{{""}, {}};
    while (!format.empty()) {
      std::size_t taken = format.starts_with("{{") || format.starts_with("}}") ? 2 : 1;
      if (taken == 2 || (format[0] != '{' && format[0] != '}')) {
        parsed.texts.back() += format[0];
      } else {
        taken = format.find('}') + 1;
        if (taken == 0 || !(format.starts_with("{}") || format.starts_with("{:")))
          scanner.fail(start, "a gap is {{}} or {{:specification}}, and other braces are doubled");
        parsed.gaps.emplace_back().specification = format.substr(2, taken > 2 ? taken - 3 : 0);
        parsed.texts.emplace_back();
      }
      format.remove_prefix(taken);
    }
    return parsed;
  }
};

}  // namespace

Op parse_op(Scanner& scanner, std::string_view what) {
  static const auto ops = [] {
    std::map<std::string_view, Op> by_name;
    for (int i = 0; i < op_count; ++i) by_name[name_of(static_cast<Op>(i))] = static_cast<Op>(i);
    by_name.erase(name_of(Op::parameter));  // the text has other ways to say these
    by_name.erase(name_of(Op::result));
    return by_name;
  }();
  const Scanner::Position start = scanner.position();
  const std::string_view name = scanner.word(what);
  const auto found = ops.find(name);
  if (found == ops.end()) scanner.fail(start, "there is no op {}", excerpt(name));
  return found->second;
}

Attributes parse_attributes(const NodeText& node) { return AttributeParser(node).parse(); }

void parse_region_attributes(Scanner& scanner, TypeParser& types, Op op, Region& region) {
  if (op == Op::recompute && !scanner.sees("{"))
    return types.computed.push_back({Dim::steps(), false});
  if (op != Op::scan && op != Op::recompute && !is_custom(op)) return;
  scanner.expect("{");
  if (op == Op::recompute) {
    region.length = types.definition(false);
  } else if (op == Op::scan) {
    const Scanner::Position start = after_key(scanner, "length").position();
    region.length = types.size();
    types.require_within_limits({bool_, {region.length}}, start);
    region.is_reversed = scanner.accept(",");
    if (region.is_reversed) scanner.expect("reversed");
  } else {
    region.arguments = after_key(scanner, "arguments").integer("a count", largest_int);
  }
  scanner.expect("}");
}

}  // namespace jit::ir
