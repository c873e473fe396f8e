#include "compiler/ir/soundness.h"

#include <algorithm>
#include <tuple>

#include <fmt/args.h>

#include "compiler/ir/region.h"
#include "compiler/ir/scanner.h"
#include "compiler/ir/verifier.h"

namespace jit::ir {
namespace {

using Types = std::vector<Type>;

/// The node under judgement.
struct Subject {
  template <class... Arguments>
  void require(bool holds, fmt::format_string<Arguments...> rule, Arguments&&... values) const {
    if (!holds)
      throw IllTyped(op, operands, fmt::format(rule, std::forward<Arguments>(values)...), {});
  }

  void require_types(const Types& found, const Types& wanted, std::string_view what) const {
    if (found != wanted) require(false, "{} {}, not {}", what, list_text(wanted), list_text(found));
  }

  void require_format(const std::string& format, fmt::format_args values) const try {
    int digits = 0;  // a width is paid for in memory
    bool is_in_gap = false;
    bool is_specified = false;
    for (const char c : format) {
      require(!is_specified || c != '{', "a width or a precision is a number");
      is_in_gap = c == '{' ? !is_in_gap : is_in_gap && c != '}';
      is_specified = is_in_gap && (is_specified || c == ':');
      digits = is_in_gap && is_digit(c) ? digits + 1 : 0;
      require(digits <= 4, "a width or a precision is below 10000");
    }
    std::ignore = fmt::vformat(format, values);
  } catch (const fmt::format_error& problem) {
    require(false, "its format suits its operands ({})", problem.what());
  }

  Op op;
  const Types& operands;
};

/// The sizes of the array that `stored` holds, if that is one of `element`. Passes keep a complex
/// array as pairs.
std::optional<Shape> sizes_as(dtype element, const Type& stored) {
  if (stored.element == element) return stored.shape;
  const bool has_pairs =
      stored.element == real_dtype(element) && stored.rank() > 0 && stored.shape.back() == 2;
  return has_pairs ? std::optional(drop_back(stored.shape, 1)) : std::nullopt;
}

bool has_rank(const std::optional<Shape>& sizes, int rank) {
  return sizes && std::ssize(*sizes) == rank;
}

void require_printable(const Subject& subject, const Message::Gap& gap, const Type& given) {
  const std::optional<Shape> sizes = sizes_as(gap.type, given);
  const auto agree = [](std::int64_t shown, const Dim& size) { return shown < 0 || size == shown; };
  subject.require(sizes && std::ranges::equal(gap.sizes, *sizes, agree),
                  "a value is shown as what it is, or pairs as complex numbers");
  subject.require(std::ssize(gap.sizes) <= max_rank, "it prints at most {} axes", max_rank);
  if (gap.specification.empty()) return;
  subject.require(element_count(given.shape) == 1 && !is_complex(gap.type),
                  "only an array of one real number takes a specification");
  fmt::dynamic_format_arg_store<fmt::format_context> value;
  if (is_floating(gap.type)) value.push_back(0.0);
  if (is_integer(gap.type)) value.push_back(0);
  if (gap.type == bool_) value.push_back(false);
  subject.require_format("{:" + gap.specification + "}", value);
}

void require_reportable(const Subject& subject, const Failure& failure, std::size_t count) {
  fmt::dynamic_format_arg_store<fmt::format_context> details;
  for (std::size_t i = 0; i < count; ++i) details.push_back(0);
  subject.require_format(failure.problem, details);
}

void require_body_count(const Subject& subject, std::size_t count) {
  switch (subject.op) {
    case Op::cond: return;
    case Op::mapped: return subject.require(count == 2, "it has two bodies");
    case Op::custom_jvp: return subject.require(count <= 2, "it has a function and one rule");
    case Op::custom_vjp:
      return subject.require(count == 1 || count == 3, "it has a function and two rules");
    default: return subject.require(count == 1, "it has one body");
  }
}

void require_roles(const Subject& subject, const Region& region) {
  const Roles all = join(region.operands, region.results);
  if (!is_loop(subject.op)) {
    subject.require(std::ranges::count(all, Role::whole) == std::ssize(all),
                    "only a loop has carried or stacked values");
    return;
  }
  subject.require(std::ranges::count(region.results, Role::whole) == 0,
                  "each result of a loop is carried or stacked");
  subject.require(std::ranges::count(region.operands, Role::carried) ==
                      std::ranges::count(region.results, Role::carried),
                  "each carried operand has a carried result");
  if (subject.op == Op::scan) return;
  subject.require(std::ranges::count(all, Role::stacked) == 0, "only a scan has stacked values");
  subject.require(region.operands[0] == Role::carried, "its condition, operand 0, is carried");
}

void require_rules(const Subject& subject, const Region& region, const Types& results) {
  const Types tangents = take_front(subject.operands, region.arguments);
  const Graph& rule = region.bodies[1];
  const Types takes = rule.types(rule.parameters);
  const Types gives = rule.types(rule.outputs);
  if (subject.op == Op::custom_jvp) {
    subject.require_types(takes, join(tangents, subject.operands), "its rule takes");
    subject.require_types(gives, join(results, results), "its rule returns");
    return;
  }
  subject.require_types(takes, subject.operands, "its forward rule takes");
  subject.require_types(take_front(gives, std::min(gives.size(), results.size())), results,
                        "its forward rule first returns");
  const Graph& backward = region.bodies[2];
  subject.require_types(backward.types(backward.parameters), join(gives, subject.operands),
                        "its backward rule takes");
  subject.require_types(backward.types(backward.outputs), tangents, "its backward rule returns");
}

void require_linear_map(const Subject& subject, const Region& region) {
  const Graph& body = region.bodies.front();
  const Types takes = body.types(body.parameters);
  const Types saved = drop_front(subject.operands, region.arguments);
  subject.require(takes.size() == region.results.size() + saved.size(),
                  "its body takes a cotangent for each result, and the other operands");
  subject.require_types(drop_front(takes, region.results.size()), saved,
                        "after the cotangents its body takes");
}

}  // namespace

void require_sound(Value node) {
  if (has_value(node.op())) return;
  const Types operands = types_of(operands_of(node));
  const Subject subject{node.op(), operands};
  const Attributes& attributes = node.node().attributes;
  if (const auto* failure = std::get_if<Failure>(&attributes))
    require_reportable(subject, *failure, operands.size() - 1);
  if (const auto* requirement = std::get_if<Requirement>(&attributes))
    require_reportable(subject, requirement->failure, requirement->details.size());
  if (const auto* delivery = std::get_if<Delivery>(&attributes)) {
    subject.require(has_rank(sizes_as(delivery->type, operands[0]), delivery->rank),
                    "its array has the type and the rank that it states");
  }
  if (const auto* message = std::get_if<Message>(&attributes)) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (i < message->gaps.size()) {
        require_printable(subject, message->gaps[i], operands[i]);
      } else {
        subject.require(operands[i] == Type{int64, {}},
                        "the sizes after its arrays are int64 scalars");
      }
    }
  }
}

void require_sound(Op op, const Types& operands, const Region& region) {
  const Subject subject{op, operands};
  require_body_count(subject, region.bodies.size());
  require_roles(subject, region);
  subject.require(region.arguments <= operands.size(), "its arguments are among its operands");
  if (op == Op::custom_linear) return require_linear_map(subject, region);

  Types parameters;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    subject.require(region.operands[i] != Role::stacked || operands[i].rank() > 0,
                    "a stacked operand has a row for each step");
    parameters.push_back(in_body(operands[i], region.operands[i]));
  }
  const Graph& first = region.bodies.front();
  const Types results = first.types(first.outputs);
  subject.require(results.size() == region.results.size(),
                  "it has a result for each of the {} values that its body returns",
                  results.size());
  for (const Graph& body :
       std::span(region.bodies).first(is_custom(op) ? 1 : region.bodies.size())) {
    subject.require_types(body.types(body.parameters), parameters, "a body takes");
    subject.require_types(body.types(body.outputs), results, "every body returns");
  }
  if (is_custom(op) && region.bodies.size() > 1) require_rules(subject, region, results);
}

bool has_place_for(const Graph& graph, const Delivery& delivery) {
  if (delivery.output >= std::ssize(graph.outputs)) return false;
  const Type& type = graph[graph.outputs[delivery.output]].type;
  return has_rank(sizes_as(delivery.type, type), delivery.rank) && element_count(type.shape) == 0;
}

Values with_printed_sizes(Values arrays, const Message& message) {
  for (std::size_t i = 0; i < message.gaps.size(); ++i) {
    const Value array = arrays[i];
    const shape& shown = message.gaps[i].sizes;
    for (int axis = 0; axis < std::min<int>(array.rank(), std::ssize(shown)); ++axis) {
      if (shown[axis] < 0) arrays.push_back(array.builder().dimension(array.shape()[axis]));
    }
  }
  return arrays;
}

}  // namespace jit::ir
