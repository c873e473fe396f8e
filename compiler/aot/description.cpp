// Writes the structs of runtime/aot/description.h, a word for each field.
#include "compiler/aot/description.h"

#include <algorithm>
#include <ranges>

#include <fmt/args.h>

#include "compiler/aot/features.h"
#include "compiler/codegen/cpu/program_emitter.h"
#include "runtime/aot/description.h"
#include "runtime/aot/interface.h"

namespace jit::aot {
namespace {

/// Stands for a detail of a check's message. It leaves a mark, and its number, to cut the text at.
struct Detail {
  static constexpr char mark = '\0';
  char number;
};

}  // namespace
}  // namespace jit::aot

template <>
struct fmt::formatter<jit::aot::Detail> {
  /// It takes no specification.
  static constexpr auto parse(format_parse_context& context) { return context.begin(); }
  static auto format(jit::aot::Detail detail, format_context& context) {
    return fmt::format_to(context.out(), "{}{}", jit::aot::Detail::mark, detail.number);
  }
};

namespace jit::aot {
namespace {

using namespace codegen::aot;

/// The words of a `T`, from its fields, each of which is a word or the two of a list.
template <class T, class... Fields>
Words record(Fields&&... fields) {
  Words words;
  const auto add = [&]<class Field>(Field&& field) {
    if constexpr (std::same_as<std::remove_cvref_t<Field>, Words>) {
      words.insert(words.end(), field.begin(), field.end());
    } else {
      words.emplace_back(std::forward<Field>(field));
    }
  };
  (add(std::forward<Fields>(fields)), ...);
  runtime::ensure(words.size() * sizeof(std::int64_t) == sizeof(T), "the glue has these fields");
  return words;
}

/// A `glue::List` of what `words_of` makes of each item.
template <class Items, class WordsOf>
Words list(const Items& items, const WordsOf& words_of) {
  Words table;
  for (const auto& item : items) std::ranges::move(words_of(item), std::back_inserter(table));
  return {Word(std::move(table)), Word(std::ranges::size(items))};
}

Words list(const std::vector<Words>& records) {
  return list(records, [](Words words) { return words; });
}

template <class Items>
Words list_of_words(const Items& items) {
  return list(items, [](const auto& item) { return Words{Word(item)}; });
}

std::string with_marks(const runtime::Check& check) {
  const std::size_t most = runtime::FailureRecord().details.size();
  fmt::dynamic_format_arg_store<fmt::format_context> marks;
  for (std::size_t i = 0; i < most; ++i) marks.push_back(Detail{static_cast<char>(i)});
  try {
    return fmt::vformat(check.failure.problem, marks);
  } catch (const fmt::format_error&) {
    runtime::Site{"aot_library", check.location}.fail<error>(
        "a library cannot show the message {:?}; use at most {} details, each as a plain {{}}",
        check.failure.problem, most);
  }
}

Words describe_check(const runtime::Check& check) {
  const auto& [kind, op, problem] = check.failure;
  std::string text = with_marks(check);
  text = op.empty() ? text : op + ": " + text;
  if (check.location) text += fmt::format(" (at {})", check.location.text());

  std::vector<Words> pieces;
  std::size_t from = 0;
  for (std::size_t at = 0; (at = text.find(Detail::mark, from)) < text.size() - 1; from = at + 2) {
    const auto detail =
        static_cast<unsigned char>(text[at + 1]) % runtime::FailureRecord().details.size();
    pieces.push_back(record<glue::Piece>(text.substr(from, at - from), detail));
  }
  pieces.push_back(record<glue::Piece>(text.substr(from), -1));

  using Kind = ir::Failure::Kind;
  const int status = kind == Kind::index                          ? ARRAYJIT_INDEX_ERROR
                     : kind == Kind::shape || kind == Kind::limit ? ARRAYJIT_SHAPE_ERROR
                     : kind == Kind::nan                          ? ARRAYJIT_NAN_ERROR
                     : kind == Kind::linalg                       ? ARRAYJIT_LINALG_ERROR
                                                                  : ARRAYJIT_VALUE_ERROR;
  return record<glue::Check>(status, list(pieces));
}

/// printf's form of a specification, for the part of fmt's syntax that the two share.
std::string conversion_for(const ir::Message::Gap& gap, const std::string& function) {
  std::string_view rest = gap.specification;
  const auto take = [&](std::string_view allowed, std::size_t most) {
    const std::string taken(rest.substr(0, std::min(most, rest.find_first_not_of(allowed))));
    rest.remove_prefix(taken.size());
    return taken;
  };
  constexpr std::string_view digits = "0123456789";
  const bool is_signed = is_signed_integer(gap.type);
  std::string form = "%" + take(is_signed || is_inexact(gap.type) ? "+ " : "", 1);
  if (gap.type == bool_) {
    form += 's';
  } else if (is_integer(gap.type)) {
    form += take(digits, 4);
    const std::string base = take(is_signed ? "d" : "doxX", 1);
    form += "ll" + (base.empty() || base == "d" ? (is_signed ? "d" : "u") : base);
  } else {
    form += take(digits, 4);
    if (!take(".", 1).empty()) form += "." + take(digits, 4);
    const std::string style = take("eEfFgG", 1);
    form += style.empty() ? "g" : style;
  }
  if (!rest.empty()) {
    throw error(fmt::format(
        "aot_library: {} prints a {} with the specification {:?}, which printf does not have; use "
        "only a sign, a width, a precision and one of d, e, f and g",
        function, gap.type, gap.specification));
  }
  return form;
}

Words describe_effect(const runtime::Effect& effect, const std::string& function) {
  if (const auto* delivery = std::get_if<ir::Delivery>(&effect)) {
    return record<glue::Effect>(Symbol{"arrayjit_deliver"}, list({}), delivery->output,
                                itemsize(delivery->type), delivery->rank);
  }
  const auto& [texts, gaps] = std::get<ir::Message>(effect);
  std::vector<Words> line;
  for (const ir::Message::Gap& gap : gaps) {
    line.push_back(record<glue::Gap>(
        texts[line.size()], conversion_for(gap, function), static_cast<int>(gap.type),
        list(gap.sizes, [](std::int64_t size) { return Words{size}; })));
  }
  line.push_back(record<glue::Gap>(texts.back(), 0, 0, list({})));
  return record<glue::Effect>(Symbol{"arrayjit_print"}, list(line), 0, 0, 0);
}

Measure measure_of(const Interface& function, const ir::Program& program, bool is_for_gpu) {
  Measure measure;
  for (const Array& array : ir::join(function.inputs, function.outputs)) {
    ir::Dim bytes = array.is_delivered() ? 0 : itemsize(array.type.element);
    for (const ir::Dim& size : array.type.shape) bytes = bytes * size;
    measure.values.push_back(bytes);
  }
  const ir::Dim& temporaries = program.workspace_bytes;
  const bool is_on_stack = !is_for_gpu && temporaries.is_constant() &&
                           temporaries.constant() <= codegen::cpu::largest_stack_workspace;
  measure.values.push_back(is_on_stack ? 0 : temporaries);
  ir::Dim scratch;
  ir::for_each_step(program, [&](const ir::Step& step) {
    const auto* kernel = std::get_if<ir::Kernel>(&step);
    if (kernel != nullptr && !is_for_gpu && follows_from_arguments(kernel->scratch_bytes))
      scratch = max(scratch, kernel->scratch_bytes);
  });
  measure.values.push_back(scratch);
  return measure;
}

Words describe_function(const Interface& function, const ir::Program& program, const Code& code,
                        const compiler::Target& target) {
  std::size_t argument = function.sizes.size();
  std::vector<Words> inputs;
  for (const Array& input : function.inputs)
    inputs.push_back(record<glue::Array>(input.name, argument++, inputs.size(), false));
  std::vector<Words> outputs;
  for (const Array& output : function.outputs) {
    const int buffer = program.buffers[program.outputs[outputs.size()]].slot;
    outputs.push_back(record<glue::Array>(output.name, argument, buffer, output.is_delivered()));
    argument += output.is_delivered() ? 2 : 1;
  }

  std::vector<Words> effects;
  int most_blocks = 3;  // the workspace, scratch space, and a GPU's record of failures
  ir::for_each_step(program, [&](const ir::Step& step) {
    if (const auto* request = std::get_if<ir::Request>(&step))
      effects.push_back(describe_effect(request->effect, function.symbol));
    const auto* control = std::get_if<ir::Control>(&step);
    if (control != nullptr && control->op == ir::Op::recompute) ++most_blocks;
  });

  const auto constant = [](const ir::Tensor& values) {
    const std::string_view bytes(static_cast<const char*>(values.data()), values.bytes());
    return record<glue::Constant>(Bytes{bytes}, values.bytes());
  };
  const auto feature = [](const glue::Feature& needed) {
    const auto& [name, leaf, subleaf, word, bits] = needed;
    return record<glue::Feature>(std::string(name), leaf, subleaf, word, bits);
  };
  const auto kernel = [](const runtime::GpuKernel& launched) {
    const auto& [name, threads, shared_bytes, reports] = launched;
    return record<glue::Kernel>(name, threads, shared_bytes, reports);
  };
  const std::vector<glue::Feature> features = features_needed_by(target);
  return record<glue::Function>(
      function.symbol, Symbol{code.entry}, measure_of(function, program, target.is_gpu()),
      list_of_words(function.sizes), list(inputs), list(outputs), list(program.constants, constant),
      list(ir::checks_of(program), describe_check), list(effects), most_blocks,
      list(features, feature), features.empty() ? Word(0) : Symbol{"arrayjit_has_x86_bits"},
      target.is_gpu() ? Word(code.ptx) : 0, list(code.kernels, kernel),
      function.uses_blas ? Word(Symbol{"arrayjit_multiply"}) : 0,
      runtime::matmul_precision() == precision::tf32,
      function.uses_solver
          ? Word(Symbol{target.is_gpu() ? "arrayjit_call_solver" : "arrayjit_call_lapack"})
          : 0);
}

}  // namespace

Export describe(const Interface& function, const ir::Program& program, const Code& code,
                const compiler::Target& target) {
  const std::string device = target.is_gpu() ? "gpu" : "cpu";
  Export exported{describe_function(function, program, code, target), {}};
  for (const std::string_view suffix : suffixes) {
    const bool runs = !suffix.starts_with("_workspace");
    exported.wrappers.push_back({function.symbol + std::string(suffix),
                                 {(runs ? "arrayjit_run_on_" : "arrayjit_workspace_on_") + device},
                                 suffix.ends_with("_with"),
                                 runs ? function.argument_count() : function.sizes.size()});
  }
  return exported;
}

}  // namespace jit::aot
