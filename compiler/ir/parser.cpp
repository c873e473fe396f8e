// Recursive descent over regions only: a graph's nodes are read in a loop, and go straight into a
// `Builder`, so the primitives' own type rules judge them. Start at `GraphParser::parse`.
#include "compiler/ir/parser.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <mutex>
#include <set>
#include <unordered_map>

#include "compiler/ir/attribute_parser.h"
#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/literals.h"
#include "compiler/ir/region.h"
#include "compiler/ir/sizes.h"
#include "compiler/ir/soundness.h"
#include "compiler/ir/text.h"
#include "compiler/primitives/primitive.h"

namespace jit::ir {
namespace {

using Position = Scanner::Position;

/// A location may outlive any graph, in compiled code, so its path is kept for good.
const char* kept_path(std::string path) {
  static std::mutex mutex;
  static auto& paths = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return paths.insert(std::move(path)).first->c_str();
}

/// What the parsers of a graph and of its bodies share.
struct Document {
  Document(std::string_view text, std::string_view file, Unlocated unlocated)
      : scanner(text, file),
        types(scanner),
        own_file(unlocated == Unlocated::stays ? nullptr : kept_path(std::string(file))) {}

  void read_preamble() {
    if (scanner.accept("arrayjit")) read_version();
    while (scanner.accept("file")) {
      const Position start = scanner.position();
      const std::string_view name = scanner.word("a short name for a file", in_file_names);
      if (!files.try_emplace(name, read_path()).second)
        scanner.fail(start, "the file {} is declared already", excerpt(name));
    }
    sizes_line = scanner.position();
    if (scanner.accept("sizes")) types.declare_sizes();
  }

  void read_version() {
    const Position start = scanner.position();
    const std::int64_t version = scanner.integer("a version", std::numeric_limits<int>::max());
    if (version == 0) scanner.fail(start, "versions start at 1");
    if (version > text_version) {
      scanner.fail(start,
                   "this text is of version {}, and this arrayjit reads up to version {}; use a "
                   "newer arrayjit",
                   version, text_version);
    }
  }

  const char* read_path() { return kept_path(scanner.string()); }

  /// The one that follows, if any does.
  Location read_location() {
    Location location;
    if (!scanner.accept("@")) return location;
    if (scanner.peek() == '"') {
      location.file = read_path();
    } else {
      const std::string_view name = scanner.word("a file", in_file_names);
      const char*& path = files[name];
      location.file = path = path != nullptr ? path : kept_path(std::string(name));
    }
    constexpr std::int64_t most = std::numeric_limits<std::uint32_t>::max();
    scanner.expect(":");
    location.line = scanner.integer("a line", most);
    if (scanner.accept(":")) location.column = scanner.integer("a column", most);
    return location;
  }

  [[nodiscard]] Location or_own_line(const Location& given, Position position) const {
    if (given || own_file == nullptr) return given;
    Location own = scanner.line_and_column(position);
    own.file = own_file;
    return own;
  }

  Scanner scanner;
  TypeParser types;
  const char* own_file;
  std::map<std::string_view, const char*> files;
  std::vector<std::pair<Delivery, Position>> deliveries;
  Position sizes_line{};
};

class GraphParser {
 public:
  GraphParser(Document& document, int depth)
      : document_(document), scanner_(document.scanner), types_(document.types), depth_(depth) {}

  Parsed parse() {
    if (depth_ > deepest_regions)
      scanner_.exceed(scanner_.position(), "regions nest at most {} deep", deepest_regions);
    const std::size_t outer_symbols = types_.computed.size();
    within_limits([&] { heading(); });
    while (!scanner_.accept("return")) {
      place_parameters(builder_.size());
      within_limits([&] { statement(); });
    }
    place_parameters(std::numeric_limits<NodeId>::max());

    Parsed parsed;
    Values outputs;
    scanner_.list_until("}", [&] {
      const Definition output = named();
      outputs.push_back(value_of(output));
      parsed.output_names.emplace_back(output.name);
      if (depth_ > 0) require_known_outside(outputs.back().type(), outer_symbols, output.position);
    });
    types_.computed.resize(outer_symbols);
    parsed.graph = builder_.finish(outputs);
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      parsed.graph.parameters[i] = values_.at(parameters_[i].name).id();
      parsed.parameter_names.emplace_back(parameters_[i].name);
    }
    return parsed;
  }

 private:
  struct Definition {
    std::string_view name;
    Position position = 0;
    std::optional<Type> type{};
    Role role = Role::whole;
  };
  using Definitions = std::vector<Definition>;

  struct Parameter {
    std::string_view name;
    Type type;
    Location location;
  };

  template <class Step>
  void within_limits(const Step& step) const {
    const Position start = scanner_.position();
    try {
      step();
    } catch (const Scanner::Excess&) {
      throw;
    } catch (const limit_error& excess) {
      scanner_.exceed(start, "{}", excess.what());
    }
  }

  /// Turns a broken rule into the text's fault.
  template <class Step>
  auto judged(Op op, Position position, const Step& step) const {
    try {
      return step();
    } catch (const IllTyped& fault) {
      scanner_.fail(position, "{} is {}", primitives::primitive(op).name, fault.problem);
    }
  }

  Definition named() {
    const Position start = scanner_.position();
    if (!scanner_.accept("%")) scanner_.fail_expecting("a value, such as %x");
    return {scanner_.word("a name", in_value_names), start};
  }

  Role role() {
    if (scanner_.accept("carried")) return Role::carried;
    return scanner_.accept("stacked") ? Role::stacked : Role::whole;
  }

  void define(const Definition& definition, Value value) {
    if (!values_.try_emplace(definition.name, value).second)
      scanner_.fail(definition.position, "%{} is defined already", definition.name);
  }

  Value value_of(const Definition& use) {
    const auto known = values_.find(use.name);
    if (known == values_.end()) {
      scanner_.fail(use.position, "%{} is not defined{}", use.name,
                    depth_ > 0 ? " in this body, which sees only its own parameters" : "");
    }
    if (!known->second) place_parameters(std::numeric_limits<NodeId>::max());
    return known->second;
  }

  void heading() {
    const Position start = scanner_.position();
    scanner_.expect("graph");
    scanner_.expect("(");
    types_.admits_new_sizes = depth_ == 0;
    scanner_.list_until(")", [&] {
      const Definition parameter = named();
      define(parameter, {});
      scanner_.expect(":");
      NodeId place = unplaced_.empty() ? 0 : unplaced_.rbegin()->first;  // unless it has a number
      std::from_chars(parameter.name.data(), parameter.name.data() + parameter.name.size(), place);
      unplaced_.emplace(place, parameters_.size());
      parameters_.push_back({parameter.name, types_.type(), document_.read_location()});
    });
    types_.admits_new_sizes = false;
    scanner_.expect("{");
    const Location shared = document_.or_own_line(document_.read_location(), start);
    for (Parameter& parameter : parameters_) {
      if (!parameter.location) parameter.location = shared;
    }
  }

  /// A captured value becomes a parameter in mid-graph. Its number says where, so that every node
  /// gets back the place that it had.
  void place_parameters(NodeId up_to) {
    while (!unplaced_.empty() && unplaced_.begin()->first <= std::max(up_to, builder_.size())) {
      const Parameter& parameter = parameters_[unplaced_.extract(unplaced_.begin()).mapped()];
      builder_.location = parameter.location;
      values_[parameter.name] = builder_.parameter(parameter.type);
    }
  }

  void statement() {
    Definitions results;
    if (scanner_.sees("%") || scanner_.sees("carried") || scanner_.sees("stacked")) {
      do {
        const Role given = role();
        Definition& result = results.emplace_back(named());
        result.role = given;
        if (scanner_.accept(":")) result.type = types_.type();
      } while (scanner_.accept(","));
      scanner_.expect("=");
    }
    const Position start = scanner_.position();
    const Op op = parse_op(scanner_, results.empty() ? "a node, or 'return'" : "an op");
    const Values values = is_region(op) ? region(op, results, start) : node(op, results, start);
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Type& type = values[i].type();
      if (const std::optional<Type>& stated = results[i].type; stated && *stated != type) {
        scanner_.fail(results[i].position, "%{} has the type {}, not {}", results[i].name,
                      to_string(type), to_string(*stated));
      }
      if (!results[i].type) types_.require_within_limits(type, start);
      define(results[i], values[i]);
    }
  }

  /// Whether operands follow. Only a line's end tells them from the next node's results.
  [[nodiscard]] bool has_operands(Op op, Position start) const {
    const primitives::Arity arity = primitives::primitive(op).arity;
    if (arity.least > 0 || arity.most == 0) return arity.most > 0;
    return (scanner_.sees("%") || scanner_.sees("carried") || scanner_.sees("stacked")) &&
           scanner_.line_and_column(scanner_.position()).line ==
               scanner_.line_and_column(start).line;
  }

  Values node(Op op, const Definitions& results, Position start) {
    if (results.size() != (has_value(op) ? 1 : 0) ||
        (has_value(op) && results[0].role != Role::whole)) {
      scanner_.fail(start, "{} gives {}", primitives::primitive(op).name,
                    has_value(op) ? "one value, as in `%y = ...`" : "no value");
    }
    Values operands;
    std::vector<Position> numbers;
    for (bool more = has_operands(op, start); more; more = scanner_.accept(",")) {
      if (is_elementwise(op) && sees_number(scanner_)) {
        operands.emplace_back();
        numbers.push_back(scanner_.position());
        skip_number(scanner_);
      } else {
        operands.push_back(value_of(named()));
      }
    }
    const std::optional<Type> stated = results.empty() ? std::nullopt : results[0].type;
    const std::vector<Type> types = types_of(filter(operands, present(operands)));
    const Attributes attributes = parse_attributes({scanner_, types_, op, start, stated, types});
    builder_.location = document_.or_own_line(document_.read_location(), start);
    if (!numbers.empty()) fill_in_numbers(op, operands, numbers, stated);
    if (op == Op::print && types.size() == std::get<Message>(attributes).gaps.size())
      operands = with_printed_sizes(operands, std::get<Message>(attributes));
    if (op == Op::deliver) document_.deliveries.emplace_back(std::get<Delivery>(attributes), start);
    return {judged(op, start, [&] {
      const Value value = builder_.add(op, operands, attributes);
      require_sound(value);
      return value;
    })};
  }

  /// A number among the operands is a `fill` with the type of the values beside it.
  void fill_in_numbers(Op op, Values& operands, const std::vector<Position>& numbers,
                       std::optional<Type> type) {
    const Values given = filter(operands, present(operands));
    if (given.size() > (op == Op::select ? 1 : 0)) type = given.back().type();
    if (!type || given.empty())
      scanner_.fail(numbers[0], "nothing here gives this number a type; make it a `fill`");
    const Position end = scanner_.position();
    auto next = numbers.begin();
    for (Value& operand : operands) {
      if (operand) continue;
      scanner_.seek(*next++);
      operand = builder_.fill(parse_number(scanner_, type->element), type->shape);
    }
    scanner_.seek(end);
  }

  Values region(Op op, const Definitions& results, Position start) {
    Values operands;
    Region region;
    for (bool more = has_operands(op, start); more; more = scanner_.accept(",")) {
      region.operands.push_back(role());
      operands.push_back(value_of(named()));
    }
    for (const Definition& result : results) region.results.push_back(result.role);
    const std::size_t outer_symbols = types_.computed.size();
    parse_region_attributes(scanner_, types_, op, region);
    builder_.location = document_.or_own_line(document_.read_location(), start);
    do {
      region.bodies.push_back(GraphParser(document_, depth_ + 1).parse().graph);
    } while (scanner_.sees("graph"));
    const Graph& first = region.bodies.front();
    for (const NodeId id : join(first.parameters, first.outputs))
      require_known_outside(first[id].type, outer_symbols, start);
    types_.computed.resize(outer_symbols);

    return judged(op, start, [&] {
      require_sound(op, types_of(operands), region);
      return add_region(builder_, op, operands, std::move(region));
    });
  }

  /// Fails if `type` mentions a symbol that came into scope after the first `outer_symbols`.
  void require_known_outside(const Type& type, std::size_t outer_symbols, Position position) const {
    for (const auto& computed : std::span(types_.computed).subspan(outer_symbols)) {
      const Dim& inner = computed.size;
      if (std::ranges::any_of(type.shape, [&](const Dim& size) { return mentions(size, inner); })) {
        scanner_.fail(position, "{} cannot pass into or out of the region that defines {}",
                      to_string(type), inner);
      }
    }
  }

  Document& document_;
  Scanner& scanner_;
  TypeParser& types_;
  int depth_;
  Builder builder_;
  std::unordered_map<std::string_view, Value> values_;  ///< empty for a parameter yet to be placed
  std::vector<Parameter> parameters_;
  std::multimap<NodeId, std::size_t> unplaced_;  ///< parameters, by the place that they ask for
};

}  // namespace

Parsed parse(std::string_view text, std::string_view file, Unlocated unlocated) {
  Document document(text, file, unlocated);
  document.read_preamble();
  Parsed parsed = GraphParser(document, 0).parse();
  if (!document.scanner.at_end()) document.scanner.fail_expecting("the end of the text");
  document.types.require_mentioned(size_names(parsed.graph), document.sizes_line);
  for (const auto& [delivery, position] : document.deliveries) {
    if (!has_place_for(parsed.graph, delivery)) {
      document.scanner.fail(position, "output {} must be an empty array of {}, of rank {}",
                            delivery.output, delivery.type, delivery.rank);
    }
  }
  return parsed;
}

}  // namespace jit::ir
