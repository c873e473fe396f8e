// Makes calls to the public library on request: a line of JSON in, and a line out.
#include <algorithm>
#include <iostream>
#include <stdexcept>

#include "encoding.h"
#include "table.h"
#include "tests/support/device.h"

namespace driver {
namespace {

Table whole_table() {
  Table table;
  for (const auto family :
       {creation_table, elementwise_table, indexing_table, linalg_table, manipulation_table,
        methods_table, products_table, reductions_table, statistics_table, windows_table}) {
    table.merge(family());
  }
  return table;
}

Arrays call(const Json& request, Arrays& inputs) {
  static const Table table = whole_table();
  const auto arguments = std::get<Arguments>(decode_argument(request["arguments"], inputs));
  const auto [first, last] = table.equal_range(request["function"].get<std::string>());
  for (auto overload = first; overload != last; ++overload) {
    if (auto results = overload->second(arguments)) return *std::move(results);
  }
  throw std::invalid_argument("no row of the table takes these arguments");
}

jit::array decode_input(const Json& input) {
  if (input.contains("array")) return decode_array(input["array"]).to(tests::tested_device());
  Arrays none;
  return required<jit::array>(decode_argument(input["number"], none));
}

/// No scope is open, so it is up to each function to leave its results with its inputs.
Arrays where_inputs_are(Arrays results, const Arrays& inputs) {
  const auto is_on_gpu = [](const jit::array& x) { return x.device().is_gpu(); };
  if (!gave_a_plain_value && std::ranges::any_of(inputs, is_on_gpu) &&
      !std::ranges::all_of(results, is_on_gpu))
    throw std::logic_error("a result is not on the device of the inputs");
  return results;
}

Arrays call_eagerly(const Json& request, Arrays& inputs) {
  try {
    return where_inputs_are(call(request, inputs), inputs);
  } catch (const jit::error&) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (encode_array(inputs[i]) != encode_array(decode_input(request["inputs"][i]))) {
        throw std::logic_error("a call that threw changed an argument");
      }
    }
    throw;
  }
}

Arrays transformed(const Json& request, Arrays& inputs);

/// The call as a function of some inputs, with the others captured.
struct Partial {
  template <class Predicate>
  Partial(const Json& whole, const Arrays& all, const Predicate& is_parameter)
      : request(whole), inputs(all) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (is_parameter(request["inputs"][i])) positions.push_back(i);
    }
  }

  Arrays arguments() const {
    Arrays chosen;
    for (const std::size_t position : positions) chosen.push_back(inputs[position]);
    return chosen;
  }

  Arrays operator()(const Arrays& values) const {
    Arrays bound = inputs;
    for (std::size_t i = 0; i < values.size(); ++i) bound[positions[i]] = values[i];
    return request.contains("transform") ? transformed(request, bound) : call(request, bound);
  }

  const Json& request;
  const Arrays& inputs;
  std::vector<std::size_t> positions;
};

Arrays transformed(const Json& request, Arrays& inputs) {
  Json plain = request;
  plain.erase("transform");
  const bool maps = request["transform"] == "vmap";
  const Partial partial(plain, inputs, [&](const Json& input) {
    return input.contains("array") &&
           (maps ? !input["captured"].get<bool>()
                 : jit::is_inexact(dtype_named(input["array"]["dtype"].get<std::string>())));
  });
  if (partial.positions.empty()) return {};
  if (maps) {
    const auto twice = [](const array& x) {
      return jit::repeat(x(jit::newaxis), array(nothing + 2), 0);
    };
    return jit::vmap(partial)(jit::tree_map(twice, partial.arguments()));
  }
  return jit::grad([&](const Arrays& values) {
    array total = jit::zeros({}, jit::float64);
    for (const array& y : partial(values)) {
      const array weights = (jit::arange(jit::element_count(y)) % 5 + 1).reshape(y.shape());
      if (jit::is_inexact(y.dtype())) total += jit::sum(jit::real(y) * weights);
    }
    return total;
  })(partial.arguments());
}

bool is_traced(const Json& input) { return !input["captured"].get<bool>(); }

Arrays call_compiled(const Json& request, const Arrays& inputs) {
  const Partial partial(request, inputs, is_traced);
  return jit::function(partial)(partial.arguments());
}

/// Compiles under the request's signature. One more argument, of shape (0, 0), has two sizes whose
/// difference makes other sizes symbolic.
Arrays call_dynamic(const Json& request, const Arrays& inputs) {
  const Partial partial(request, inputs, [](const Json& input) { return input.contains("sizes"); });
  std::vector<jit::spec> specs{{jit::bool_, {"plus", "minus"}}};
  for (const std::size_t i : partial.positions) {
    std::vector<jit::spec::size> sizes;
    for (const Json& size : request["inputs"][i]["sizes"]) {
      sizes.push_back(size.is_string() ? jit::spec::size(size.get<std::string>())
                                       : jit::spec::size(size.get<std::int64_t>()));
    }
    specs.emplace_back(inputs[i].dtype(), sizes);
  }
  const jit::function dynamic(
      [&](const jit::array& empty, const Arrays& values) {
        if (request["symbolic_counts"].get<bool>()) nothing = empty.dim(0) - empty.dim(1);
        return partial(values);
      },
      jit::signature(specs));
  return dynamic(jit::zeros({0, 0}, jit::bool_).to(tests::tested_device()), partial.arguments());
}

/// Maps over two copies of each array, and gives the second result.
Arrays call_mapped(const Json& request, const Arrays& inputs) {
  const Partial partial(request, inputs, [](const Json& input) {
    return is_traced(input) && input.contains("array");
  });
  if (partial.positions.empty()) return call_compiled(request, inputs);
  const jit::function second([&](const Arrays& values) {
    const Arrays pairs =
        jit::tree_map([](const jit::array& x) { return jit::stack({x, x}); }, values);
    return jit::tree_map([](const jit::array& y) { return y[1]; }, jit::vmap(partial)(pairs));
  });
  return second(partial.arguments());
}

Json results_for(const Json& request) {
  Arrays inputs;
  for (const Json& input : request["inputs"]) inputs.push_back(decode_input(input));
  const Json& way = request["way"];
  nothing = 0;
  const Arrays results = way == "eager"      ? call_eagerly(request, inputs)
                         : way == "compiled" ? call_compiled(request, inputs)
                         : way == "dynamic"  ? call_dynamic(request, inputs)
                                             : call_mapped(request, inputs);
  Json encoded = Json::array();
  for (const jit::array& result : results) encoded.push_back(encode_array(result));
  jit::synchronize();
  return encoded;
}

const char* kind_of(const jit::error& error) {
  if (dynamic_cast<const jit::shape_error*>(&error)) return "shape_error";
  if (dynamic_cast<const jit::dtype_error*>(&error)) return "dtype_error";
  if (dynamic_cast<const jit::index_error*>(&error)) return "index_error";
  if (dynamic_cast<const jit::linalg_error*>(&error)) return "linalg_error";
  if (dynamic_cast<const jit::trace_error*>(&error)) return "trace_error";
  return typeid(error) == typeid(jit::error) ? "error" : nullptr;
}

/// An error that neither bad arguments nor symbolic sizes explain is a failure, whatever NumPy does
/// with the call.
Json reply_to(const std::string& line) {
  try {
    return {{"results", results_for(Json::parse(line))}};
  } catch (const jit::error& error) {
    if (const char* kind = kind_of(error)) return {{"refusal", kind}, {"message", error.what()}};
    return {{"failure", error.what()}};
  } catch (const std::exception& error) {
    return {{"failure", error.what()}};
  }
}

}  // namespace
}  // namespace driver

int main() {  // NOLINT(bugprone-exception-escape): the other end reports a driver that dies
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << driver::reply_to(line) << '\n' << std::flush;
  }
}
