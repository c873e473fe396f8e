#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <jit/detail/callable.h>
#include <jit/detail/tree_walk.h>
#include <jit/lowered.h>
#include <jit/signature.h>

namespace jit {

namespace detail {

/// The arrays of one argument, or of one entry of a result that is a tuple.
struct exported_tree {
  arrays leaves;
  std::vector<std::string> paths;
};
using exported_trees = std::vector<exported_tree>;
using exported_body = std::function<exported_trees(const arrays&)>;

template <class... Trees>
exported_trees as_exported(const Trees&... trees) {
  return {{leaves_of(trees), paths_of(trees)}...};
}

struct aot_function_state;

}  // namespace detail

/// Sets what a library's header says about a function.
class aot_function {
 public:
  /// Names the arguments that hold arrays. An array in a tree also gets its path, as in `p_w1`.
  aot_function inputs(const std::vector<std::string>& names,
                      detail::here where = detail::here::current());
  /// Names the result, or else each entry of a result that is a tuple or a pair.
  aot_function outputs(const std::vector<std::string>& names,
                       detail::here where = detail::here::current());
  /// Says what the function does.
  aot_function summary(std::string text);

 private:
  friend class aot_library;
  explicit aot_function(std::shared_ptr<detail::aot_function_state> state)
      : state_(std::move(state)) {}

  std::shared_ptr<detail::aot_function_state> state_;
};

/// Compiles functions into a C header and a static library, which need only the C library.
class aot_library {
 public:
  /// A function's name, and the line that gives it.
  struct function_name {
    template <std::convertible_to<std::string_view> Text>
    function_name(const Text& name, detail::here at = detail::here::current())
        : text(std::string_view(name)), where(at) {}

    std::string text;
    detail::here where;
  };

  /// For the target that `JIT_AOT_TARGET` names, or else a portable one: x86-64-v2, or AArch64.
  explicit aot_library(std::string name);
  aot_library(std::string name, const target& processor);

  /// Traces `f` now. Each argument is a `spec` for an array; or an array or a tree, whose dtypes
  /// and shapes are taken; or any other value, which is compiled in.
  template <class F, class... Arguments>
  aot_function add(const function_name& name, F f, const Arguments&... arguments) {
    return add(name, std::move(f), signature{entry_for(arguments)...}, stand_in_for(arguments)...);
  }

  /// The same with a `signature`, which also reaches the arrays in trees. The arguments give their
  /// structure. If there are none, each parameter of `f` is default-constructed.
  template <class F, class... Arguments>
  aot_function add(const function_name& name, F f, const signature& shapes,
                   const Arguments&... arguments) {
    if constexpr (sizeof...(Arguments) > 0) {
      return trace(name, f, shapes, std::tuple<detail::held<Arguments>...>(arguments...));
    } else {
      return trace(name, f, shapes,
                   default_arguments(std::type_identity<detail::parameters_of<F>>()));
    }
  }

  /// `add` for a binding to another language, which has flattened the arguments itself.
  aot_function add_flat(const function_name& name, const signature& shapes,
                        const detail::exported_trees& arguments, const detail::exported_body& run);

  /// Compiles the functions, and writes `NAME.h` and `libNAME.a` into a folder, making it if need
  /// be.
  void write(const std::filesystem::path& folder) const;

 private:
  template <class Argument>
  static std::optional<spec> entry_for(const Argument& argument) {
    if constexpr (std::same_as<Argument, spec>) return argument;
    return std::nullopt;
  }

  static array stand_in_for(const spec& /*unused*/) { return {}; }
  template <class Argument>
  static const Argument& stand_in_for(const Argument& argument) {
    return argument;  // NOLINT(bugprone-return-const-ref-from-parameter)
  }

  template <class... Parameters>
  static auto default_arguments(std::type_identity<std::tuple<Parameters...>> /*unused*/) {
    static_assert((detail::array_or_tree<std::decay_t<Parameters>> && ...),
                  "A parameter that holds no arrays needs a value. Pass all the arguments after "
                  "the signature, with jit::array() for each array.");
    return std::tuple<std::decay_t<Parameters>...>();
  }

  template <class Unknown>
  static auto default_arguments(std::type_identity<Unknown> /*unused*/) {
    static_assert(!std::same_as<Unknown, detail::unknown_parameters>,
                  "The parameters of a generic lambda are unknown. Pass a spec for each.");
    return std::tuple();
  }

  template <class F, class Arguments>
  aot_function trace(const function_name& name, F& f, const signature& shapes,
                     const Arguments& arguments) {
    const auto each = [](const auto&... trees) { return detail::as_exported(trees...); };
    return add_flat(name, shapes, std::apply(each, arguments), [&](const detail::arrays& leaves) {
      const auto result = detail::apply_as_tree(f, detail::with_leaves(arguments, leaves.begin()));
      if constexpr (detail::tuple_node<std::remove_const_t<decltype(result)>>) {
        return std::apply(each, result);
      } else {
        return each(result);
      }
    });
  }

  std::string name_;
  target target_;
  std::vector<std::shared_ptr<detail::aot_function_state>> functions_;
};

}  // namespace jit
