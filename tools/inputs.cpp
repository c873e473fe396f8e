#include "tools/inputs.h"

#include <algorithm>
#include <filesystem>

#include <fmt/ranges.h>
#include <jit/creation.h>
#include <jit/files.h>
#include <jit/random.h>

#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/literals.h"
#include "compiler/ir/sizes.h"
#include "frontend/array_access.h"
#include "tools/text_files.h"

namespace jit::tools {
namespace {

/// The library's errors then name no line of this file.
constexpr detail::here nowhere{};

class Binder {
 public:
  Binder(const ir::Parsed& program, const Options& options)
      : names_(program.parameter_names),
        types_(program.graph.types(program.graph.parameters)),
        size_names_(size_names(program.graph)),
        options_(options),
        given_(names_.size()),
        sizes_(given_sizes(program.graph, options.sizes)),
        size_origins_(sizes_.size(), "--size") {}

  /// What is named outright comes first, then archives, and single files fill what is left.
  Inputs finish(Missing missing) {
    Words unnamed = options_.inputs;
    std::erase_if(unnamed, [&](const std::string& word) { return take_named(word); });
    for (const std::string& path : unnamed) {
      if (holds_named_arrays(path)) take_archive(path);
    }
    for (const std::string& path : unnamed) {
      if (!holds_named_arrays(path)) take_next(path);
    }
    for (std::size_t i = 0; i < given_.size(); ++i) {
      if (const std::optional<array>& values = given_[i].values) {
        bind_sizes(i, values->shape());
      } else if (missing == Missing::refused || has_strays_) {
        throw error(fmt::format("no input is given for {}{}", parameter(i), archives_));
      }
    }
    if (const auto open = std::ranges::find(sizes_, std::optional<std::int64_t>());
        open != sizes_.end()) {
      throw shape_error(fmt::format("no input gives the size {0}; add --size {0}=N",
                                    size_names_[open - sizes_.begin()]));
    }
    Inputs inputs{{}, sizes_};
    for (std::size_t i = 0; i < given_.size(); ++i) inputs.arguments.push_back(argument(i));
    return inputs;
  }

 private:
  struct Given {
    std::optional<array> values;
    std::string origin;
    bool is_outright = false;
  };

  [[nodiscard]] std::string parameter(std::size_t i) const {
    return fmt::format("%{}: {}", names_[i], to_string(types_[i]));
  }

  void take(std::size_t i, const array& values, const std::string& origin) {
    if (given_[i].values)
      throw error(fmt::format("both {} and {} give %{}", given_[i].origin, origin, names_[i]));
    given_[i] = {values, origin};
  }

  bool take_named(const std::string& word) {
    const std::size_t sign = word.find('=');
    if (sign == std::string::npos || std::filesystem::exists(word)) return false;
    const std::size_t i = parameter_named(word.substr(0, sign), names_, {word, {}});
    const std::string value = word.substr(sign + 1);
    const bool is_file = value.ends_with(".npy") || std::filesystem::exists(value) ||
                         !ir::sees_number(ir::Scanner(value, word));
    take(i, is_file ? load(value, nowhere) : number(value, types_[i].element, word), word);
    given_[i].is_outright = true;
    return true;
  }

  static array number(const std::string& text, dtype type, const std::string& origin) {
    ir::Scanner scanner(text, origin);
    const ir::Scalar value = parse_number(scanner, type);
    if (!scanner.at_end()) scanner.fail_expecting("one number");
    return frontend::Access::make(ir::Tensor::copy_of(type, {}, value.data()));
  }

  /// Arrays that NumPy saved without names are numbered.
  void take_archive(const std::string& path) {
    const std::map<std::string, array> arrays = load_named(path, nowhere);
    std::size_t matched = 0;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      auto found = arrays.find(names_[i]);
      if (found == arrays.end()) found = arrays.find(fmt::format("arr_{}", i));
      if (found == arrays.end()) continue;
      ++matched;
      if (!given_[i].is_outright)
        take(i, found->second, fmt::format("{} in {}", found->first, path));
    }
    has_strays_ |= matched < arrays.size();
    Words held;
    for (const auto& [name, values] : arrays) held.push_back(ir::excerpt(name));
    archives_ += fmt::format("; {} holds {}", path,
                             held.empty() ? "nothing" : fmt::to_string(fmt::join(held, ", ")));
  }

  void take_next(const std::string& path) {
    const auto next = std::ranges::find_if(given_, [](const Given& each) { return !each.values; });
    if (next == given_.end())
      throw error(fmt::format("{} is one input too many: the graph takes {}", path, given_.size()));
    *next = {load(path, nowhere), path};
  }

  void bind_sizes(std::size_t i, const shape& found) {
    for (std::size_t axis = 0; axis < found.size() && found.size() == types_[i].shape.size();
         ++axis) {
      const ir::Atom* size = types_[i].shape[axis].as_atom();
      if (size == nullptr || !size->is_variable() || sizes_[size->id]) continue;
      sizes_[size->id] = found[axis];
      size_origins_[size->id] = given_[i].origin;
    }
    if (found.size() != types_[i].shape.size()) fail_on_shape(i, found);
  }

  [[noreturn]] void fail_on_shape(std::size_t i, const shape& found) const {
    std::string bound;
    for (int id = 0; id < std::ssize(sizes_); ++id) {
      const auto has_it = [&](const ir::Dim& size) { return mentions(size, ir::Dim::size(id)); };
      if (sizes_[id] && std::ranges::any_of(types_[i].shape, has_it))
        bound += fmt::format(", and {} makes {} = {}", size_origins_[id], size_names_[id],
                             sizes_[id].value_or(0));
    }
    throw shape_error(fmt::format("{} has shape {}, but the graph takes {}{}", given_[i].origin,
                                  found, parameter(i), bound));
  }

  [[nodiscard]] array made_up(std::size_t i, const shape& sizes) const try {
    const dtype element = types_[i].element;
    if (!is_inexact(element)) return zeros(sizes, element, nowhere);
    return random::uniform(random::key(static_cast<std::int64_t>(i)), sizes, float32)
        .astype(element);
  } catch (const limit_error&) {
    throw limit_error(fmt::format("out of memory for {}, of shape {}", parameter(i), sizes));
  }

  [[nodiscard]] array argument(std::size_t i) const {
    const dtype element = types_[i].element;
    shape sizes;
    for (const ir::Dim& size : types_[i].shape)
      sizes.push_back(with_known(size, sizes_).constant());
    const std::optional<array>& values = given_[i].values;
    if (!values) return made_up(i, sizes);
    if (values->shape() != sizes) fail_on_shape(i, values->shape());
    if (values->dtype() == element) return *values;
    if (options_.casts) return values->astype(element);
    throw dtype_error(fmt::format("{} holds {}, but the graph takes {}; --cast converts it",
                                  given_[i].origin, values->dtype(), parameter(i)));
  }

  const Words& names_;
  std::vector<ir::Type> types_;
  Words size_names_;
  const Options& options_;
  std::vector<Given> given_;
  KnownSizes sizes_;
  Words size_origins_;
  std::string archives_;     ///< what they hold, for an error
  bool has_strays_ = false;  ///< arrays in them that name no parameter, and so may be misspelled
};

}  // namespace

Inputs gather_inputs(const ir::Parsed& program, const Options& options, Missing missing) {
  return Binder(program, options).finish(missing);
}

bool holds_named_arrays(std::string_view path) {
  return path.ends_with(".npz") || path.ends_with(".safetensors");
}

}  // namespace jit::tools
