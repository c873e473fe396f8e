// The value of every primitive: eager, compiled for its shape, and compiled for any shape.
#include <algorithm>

#include "compiler/primitives/region_rules.h"
#include "tests/support/catch.h"
#include "tests/support/device.h"
#include "tests/support/primitive_cases.h"

namespace tests {
namespace {

using jit::primitives::Primitive;
using jit::primitives::primitive;

/// Nothing, a tail alone, and a body that has room for every pair of special values and a tail.
const Sizes short_lengths = {0, 1, 3, 16, 1003};

/// Enough for every primitive's loop to be shared among threads.
std::int64_t threaded_length(const PrimitiveCase& row) {
  if (tested_device().is_gpu() && is_stand_in()) return 4099;
  if (!is_elementwise(row.op)) return 20'011;
  return primitive(row.op).cost > 8 ? 20'011 : 140'009;
}

/// One graph with an output for each of a row's dtypes, and where each one's arguments start.
struct AllDtypes {
  AllDtypes(const PrimitiveCase& row, std::int64_t length, Shapes shapes) {
    Sketch sketch(shapes);
    sketch.use_special_values = true;
    const Dim n = sketch.size(length);
    Values outputs;
    for (const dtype type : row.dtypes) outputs.push_back(row.build(sketch, type, n));
    example = sketch.finish(outputs);
  }

  [[nodiscard]] DataList run_eagerly(const PrimitiveCase& row) const {
    const DataList& all = example.inputs.arguments;
    const std::size_t arity = all.size() / row.dtypes.size();
    DataList results;
    for (std::size_t i = 0; i < row.dtypes.size(); ++i) {
      Arrays arguments;
      for (std::size_t j = 0; j < arity; ++j) arguments.push_back(array_of(all[(i * arity) + j]));
      results.push_back(data_of(row.eager(arguments)));
    }
    return results;
  }

  Example example;
};

void check_values(const PrimitiveCase& row) {
  const Compiled for_any_length(AllDtypes(row, 1, Shapes::symbolic).example.graph);
  Sizes lengths = short_lengths;
  lengths.push_back(threaded_length(row));
  for (const std::int64_t length : lengths) {
    CAPTURE(row.name(), length);
    const AllDtypes all(row, length, Shapes::constant);
    const auto& [graph, inputs] = all.example;
    const DataList expected = interpret(graph, inputs);
    CHECK(matches(for_any_length({inputs.arguments, {length}}), expected));
    if (length != 1 && length != 16) CHECK(matches(Compiled(graph)(inputs), expected));
    if (row.eager) CHECK(matches(all.run_eagerly(row), expected));
  }
}

void check_values_from(Op first, Op last) {
  for (const PrimitiveCase& row : primitive_cases()) {
    if (row.op >= first && row.op <= last) check_values(row);
  }
}

/// Whether the primitive's type rule takes operands of this dtype.
bool accepts(Op op, dtype type) {
  ir::Builder builder;
  try {
    builder.add(op, Values(primitive(op).arity.least, builder.parameter({type, {}})));
  } catch (const jit::internal_error&) {
    return false;
  }
  return true;
}

TEST_CASE("every primitive has a row in the test table", "[primitives]") {
  const std::vector<PrimitiveCase> rows = primitive_cases();
  for (int i = 0; i < ir::op_count; ++i) {
    const auto op = static_cast<Op>(i);
    CAPTURE(primitive(op).name);
    CHECK(primitive(op).op == op);
    CHECK(std::ranges::count(rows, op, &PrimitiveCase::op) > 0);
  }
  for (const PrimitiveCase& row : rows) {
    CAPTURE(row.name());
    const Graph graph = row.example(row.dtypes.back(), 3, Shapes::symbolic).graph;
    CHECK(ir::has_op(graph, row.op));
  }
}

TEST_CASE("the test table has every dtype that an elementwise primitive accepts", "[primitives]") {
  const std::vector<PrimitiveCase> rows = elementwise_cases();
  for (int i = static_cast<int>(Op::add); i < ir::op_count; ++i) {
    const auto op = static_cast<Op>(i);
    for (const dtype type : all_dtypes) {
      CAPTURE(primitive(op).name, type);
      const auto covers = [&](const PrimitiveCase& row) {
        return row.op == op && std::ranges::count(row.dtypes, type) > 0;
      };
      CHECK(std::ranges::any_of(rows, covers) == accepts(op, type));
    }
  }
}

TEST_CASE("every primitive has the rules that it needs", "[primitives]") {
  for (const PrimitiveCase& row : primitive_cases()) {
    const Graph graph = row.example(row.dtypes.back(), 3, Shapes::constant).graph;
    const auto is_float = [&](ir::NodeId id) { return is_floating(graph[id].type.element); };
    for (ir::NodeId id = 0; id < graph.size(); ++id) {
      const Primitive& rules = primitive(graph[id].op);
      CAPTURE(rules.name);
      CHECK((rules.region != nullptr) == ir::is_region(graph[id].op));
      if (rules.region != nullptr) {
        CHECK((rules.region->jvp != nullptr && rules.region->split != nullptr &&
               rules.region->batch != nullptr));
        continue;
      }
      CHECK((rules.batch != nullptr) == (!graph[id].operands.empty() && rules.op != Op::result));
      if (is_float(id) && std::ranges::any_of(graph[id].operands, is_float)) {
        CHECK(rules.jvp != nullptr);
      }
    }
  }
}

TEST_CASE("sources and movements match the reference", "[primitives]") {
  check_values_from(Op::parameter, Op::concatenate);
}

TEST_CASE("indexing and reductions and products match the reference", "[primitives]") {
  check_values_from(Op::gather, Op::check);
}

TEST_CASE("regions match the reference", "[primitives]") {
  check_values_from(Op::print, Op::result);
}

TEST_CASE("conversions match the reference", "[primitives]") {
  check_values_from(Op::convert, Op::select);
}

TEST_CASE("arithmetic matches the reference", "[primitives]") {
  check_values_from(Op::add, Op::sqrt);
}

TEST_CASE("math functions match the reference", "[primitives]") {
  check_values_from(Op::cbrt, Op::erf);
}

TEST_CASE("comparisons and bit operations match the reference", "[primitives]") {
  check_values_from(Op::equal, static_cast<Op>(ir::op_count - 1));
}

TEST_CASE("a constant operand gives what the same value gives at run time", "[primitives]") {
  for (const Op op : {Op::add, Op::subtract, Op::multiply, Op::divide, Op::scale, Op::maximum,
                      Op::floor_divide, Op::remainder, Op::pow, Op::shift_right}) {
    for (const dtype type : {int32, float32, float64}) {
      if (!accepts(op, type)) continue;
      CAPTURE(primitive(op).name, type);
      const bool is_integer_power = op == Op::pow && type == int32;
      Numbers constants = special_values(type);
      if (op == Op::pow) constants.insert(constants.end(), {4, 1.5, 3.5});
      Sketch sketch;
      sketch.use_special_values = true;
      const Value x = sketch.operands(type, {43}, {{-9, 9}})[0];
      Values outputs;
      for (const Number number : constants) {
        const Value constant = full_like(x, static_cast<double>(number));
        if (!is_integer_power || number >= 0) outputs.push_back(apply(op, x, constant));
        if (primitive(op).cost < 10) outputs.push_back(apply(op, constant, x));
      }
      CHECK(compiles_correctly(sketch.finish(outputs)));
    }
  }
}

TEST_CASE("a failed check reports the largest detail among the places that fail", "[primitives]") {
  Sketch sketch;
  const Value index = sketch.input(Data(int64, {5}, {3, 12, 99, 11, 0}));
  const ir::Failure::Kind kind = ir::Failure::Kind::index;
  check(less(index, 10) | equal(index, 99), Values{index}, {kind, "first", "{} is too large"});
  check(less(index, 5), Values{index}, {kind, "second", "{} is too large"});
  const Example example = sketch.finish({});

  CHECK_THROWS_AS(interpret(example.graph, example.inputs), FailedCheck);
  const Compiled compiled(example.graph);
  CHECK(throws<jit::index_error>([&] { compiled(example.inputs); }, {"first: 12 is too large"}));
  CHECK(throws<jit::index_error>([&] { compiled({{Data(int64, {5}, {0, 7, 1, 1, 1})}, {}}); },
                                 {"second: 7 is too large"}));
  CHECK_NOTHROW(compiled({{Data(int64, {5})}, {}}));
}

}  // namespace
}  // namespace tests
