// The part of `jit::function` that is compiled once: it sees only flat lists of arrays.
#pragma once

#include <functional>
#include <memory>

#include <jit/detail/callable.h>
#include <jit/detail/tree_walk.h>
#include <jit/lowered.h>
#include <jit/signature.h>

namespace jit::detail {

/// What running a function's body gave.
struct traced_result {
  arrays leaves;
  std::shared_ptr<const void> skeleton;  ///< the result, with its leaves emptied
};

/// An argument, for messages.
struct argument_note {
  std::vector<std::string> paths;  ///< of its leaves
  key rest;                        ///< its structure and static values
  std::string text;                ///< its value, if that is a number or a string
};

/// One call, flattened.
struct flat_call {
  key signature;  ///< of the arguments' structure and static values
  small_vector<const array*, 16> leaves;
  small_vector<const array*, 16> moved;  ///< those of `leaves` that the caller has given up
  small_vector<std::size_t, 8> ends;     ///< for each argument, where its leaves end
  const void* context = nullptr;         ///< for the two functions below
  traced_result (*run_body)(const void*, const arrays&) = nullptr;
  std::vector<argument_note> (*take_notes)(const void*) = nullptr;
  here where;

  /// Runs the body with these in place of `leaves`.
  [[nodiscard]] traced_result body(const arrays& others) const { return run_body(context, others); }
  [[nodiscard]] std::vector<argument_note> notes() const { return take_notes(context); }
};

struct flat_results {
  small_vector<array, 4> leaves;
  const void* skeleton = nullptr;
  std::shared_ptr<const void> keeper;  ///< of the skeleton, unless the function keeps it for good
};

class function_core {
 public:
  function_core();
  function_core(const signature& shapes, here where);
  function_core(const function_core&) = delete;
  function_core& operator=(const function_core&) = delete;
  ~function_core();

  /// Traces and compiles if need be, and runs.
  void call(flat_call& call, flat_results& results) const;
  [[nodiscard]] lowered lower(flat_call& call, const std::optional<target>& processor) const;

 private:
  struct state;
  std::unique_ptr<state> state_;
};

[[noreturn]] void throw_empty_function(here where);

template <class Argument>
argument_note note_on(const Argument& argument) {
  argument_note note{paths_of(argument), {}, {}};
  describe(argument, note.rest, [&]<class T>(const T& value) {
    if constexpr (!std::same_as<T, array>) add_static_value(note.rest, value);
  });
  if constexpr (std::integral<Argument>) {
    note.text = std::to_string(+argument);
  } else if constexpr (std::same_as<Argument, double> || std::same_as<Argument, float> ||
                       std::same_as<Argument, std::string>) {
    note.text = fmt::format("{}", argument);
  }
  return note;
}

/// A callable and its cache, shared by the copies of a `jit::function`.
template <class F>
class cached_callable {
 public:
  explicit cached_callable(F f) : f_(std::move(f)) {}
  cached_callable(F f, const signature& shapes, here where)
      : f_(std::move(f)), core_(shapes, where) {}

  template <class... Arguments>
  auto call(here where, Arguments&&... arguments) {
    using result = decltype(apply_as_tree(
        f_, std::declval<std::tuple<held<std::remove_reference_t<Arguments>>...>>()));
    const std::tuple<cached_callable&, const std::remove_reference_t<Arguments>&...> context(
        *this, arguments...);
    flat_call flat = flatten(context, where);
    (note_if_moved<Arguments>(flat, arguments), ...);
    flat_results results;
    core_.call(flat, results);
    if constexpr (std::same_as<result, array>) {
      return result(std::move(results.leaves[0]));
    } else {
      return with_leaves(*static_cast<const result*>(results.skeleton),
                         std::move_iterator(results.leaves.begin()));
    }
  }

  template <class... Arguments>
  lowered lower(const std::optional<target>& processor, here where, const Arguments&... arguments) {
    const std::tuple<cached_callable&, const Arguments&...> context(*this, arguments...);
    flat_call flat = flatten(context, where);
    return core_.lower(flat, processor);
  }

  /// A generic callable meets arguments of many types, which must not share entries.
  static constexpr bool generic = std::same_as<parameters_of<F>, unknown_parameters>;

 private:
  template <class Argument>
  static void note_if_moved(flat_call& flat, [[maybe_unused]] Argument& argument) {
    if constexpr (std::same_as<Argument, std::remove_cvref_t<Argument>>) {
      for_each_owned_leaf(argument, [&](const array& leaf) { flat.moved.push_back(&leaf); });
    }
  }

  template <class... Arguments>
  static flat_call flatten(const std::tuple<cached_callable&, const Arguments&...>& context,
                           here where) {
    using pointer = decltype(&context);
    flat_call flat;
    flat.where = where;
    if constexpr (generic) {
      flat.signature.add(reinterpret_cast<std::uintptr_t>(&typeid(std::tuple<held<Arguments>...>)));
    }
    const auto note = [&]<class T>(const T& value) {
      if constexpr (std::same_as<T, array>) {
        flat.leaves.push_back(&value);
      } else {
        add_static_value(flat.signature, value);
      }
    };
    std::apply(
        [&](auto&, const auto&... arguments) {
          ((describe(arguments, flat.signature, note), flat.ends.push_back(flat.leaves.size())),
           ...);
        },
        context);
    flat.context = &context;
    flat.take_notes = [](const void* given) {
      return std::apply(
          [](auto&, const auto&... arguments) {
            return std::vector<argument_note>{note_on(arguments)...};
          },
          *static_cast<pointer>(given));
    };
    flat.run_body = [](const void* given, const arrays& leaves) {
      return std::apply(
          [&](auto& self, const auto&... arguments) { return self.run(leaves, arguments...); },
          *static_cast<pointer>(given));
    };
    return flat;
  }

  template <class... Arguments>
  traced_result run(const arrays& leaves, const Arguments&... arguments) {
    auto result = apply_as_tree(
        f_, with_leaves(std::tuple<held<Arguments>...>(arguments...), leaves.begin()));
    arrays result_leaves = leaves_of(result);
    for_each_leaf(result, [](array& leaf) { leaf = array(); });
    return {std::move(result_leaves), std::make_shared<const decltype(result)>(std::move(result))};
  }

  F f_;
  function_core core_;
};

}  // namespace jit::detail
