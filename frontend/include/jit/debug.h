// Looking inside compiled code while it runs.
#pragma once

#include <jit/array.h>

namespace jit {

namespace detail {

/// Stands for an array, or a size, among a message's arguments.
struct printed_array {
  explicit printed_array(array x) : value(std::move(x)) {}
  explicit printed_array(const dim& size);
  array value;
};

template <class T>
using printed = std::conditional_t<leaf_type<T> || std::same_as<T, dim>, printed_array, const T&>;

void print_when_run(std::string_view format, fmt::format_args arguments, here where);

/// Leaves a gap for an array in the message that `print_when_run` is formatting.
void note_printed_array(const array& value, std::string_view specification);

}  // namespace detail

namespace debug {

/// Prints a line to standard output each time the code runs, in program order. The format is fmt's.
/// An array of one element takes a number's specification, such as `{:.3f}`.
template <class... Arguments>
void print(detail::located<std::string_view> format, const Arguments&... arguments) {
  const std::tuple<detail::printed<Arguments>...> held(arguments...);
  std::apply(
      [&](const auto&... each) {
        detail::print_when_run(format.value, fmt::make_format_args(each...), format.where);
      },
      held);
}

/// Until the end of the scope, the first operation to make a NaN out of operands that hold none
/// throws `nan_error`, naming its line. `JIT_CHECK_NANS=1` turns that on for the whole process.
class [[nodiscard]] nan_check_scope {
 public:
  [[nodiscard]] explicit nan_check_scope(bool on = true,
                                         detail::here where = detail::here::current());
  nan_check_scope(const nan_check_scope&) = delete;
  nan_check_scope& operator=(const nan_check_scope&) = delete;
  ~nan_check_scope();

 private:
  std::optional<bool> outer_;
};

}  // namespace debug

}  // namespace jit

template <>
struct fmt::formatter<jit::detail::printed_array> {
  constexpr auto parse(format_parse_context& context) {
    const auto* end = std::ranges::find(context.begin(), context.end(), '}');
    specification = {context.begin(), end};
    return end;
  }

  auto format(const jit::detail::printed_array& x, format_context& context) const {
    jit::detail::note_printed_array(x.value, specification);
    return context.out();
  }

  std::string_view specification;
};
