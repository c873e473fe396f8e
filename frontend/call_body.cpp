#include "frontend/call_body.h"

#include "frontend/call_graph.h"
#include "frontend/placement.h"
#include "frontend/tape.h"

namespace jit::frontend {
namespace {

constexpr std::size_t most_variants = 512;

struct Variant {
  ir::Graph graph;
  std::unique_ptr<PerDevice<runtime::Pin<runtime::Executable>>> code;
};

Arrays append_to(Trace& trace, const Site& site, const Arrays& inputs,
                 const std::function<ir::Values(const ir::Values&)>& body) {
  trace.builder().location = site.location;
  ir::Values x;
  for (const array& input : inputs) x.push_back(trace.value_of(input, site));
  const ir::NodeId first = trace.builder().size();
  Arrays results;
  for (const ir::Value& made : body(x))  // to a tape, no result is the same array as an input
    results.push_back(
        trace.wrap(made.id() < first && Tape::is_any_on() ? ir::copy(made) : made, false));
  return results;
}

}  // namespace

Arrays call_keyed_body(const Site& site, detail::key key, const Arrays& inputs,
                       IsGeneral is_general,
                       const std::function<ir::Values(const ir::Values&)>& body) {
  if (Trace* trace = Trace::current()) return append_to(*trace, site, inputs, body);

  shape symbols;  // the value of each
  std::vector<ir::Type> types;
  for (const array& input : inputs) {
    const Tensor& values = concrete_elements(input, site);
    const shape& sizes = values.sizes();
    ir::Type type{values.type(), {}};
    key.add((sizes.size() << 8) | static_cast<unsigned>(values.type()));
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      const std::int64_t size = sizes[axis];
      const bool is_symbol = size > 1 && is_general(types.size(), sizes, axis);
      const auto id = static_cast<int>(std::ranges::find(symbols, size) - symbols.begin());
      if (is_symbol && id == std::ssize(symbols)) symbols.push_back(size);
      type.shape.push_back(is_symbol ? ir::Dim::size(id) : size);
      key.add(is_symbol ? ~id : size);
    }
    types.push_back(std::move(type));
  }
  key.add(settings.checks_nans() ? 1 : 0);
  key.add_text(site.op);

  static auto& cache = *new runtime::Cache<Variant>(most_variants);
  const runtime::Pin<Variant> variant = cache.get(key, [&] {
    return Variant{
        ir::build_graph(types, {}, [&](ir::Builder&, const ir::Values& x) { return body(x); }),
        std::make_unique<PerDevice<runtime::Pin<runtime::Executable>>>()};
  });
  return call_graph(variant->graph, inputs, site, {}, [&]() -> const runtime::Executable& {
    return *variant->code->get([&] { return executable_for(variant->graph, {}, site); });
  });
}

}  // namespace jit::frontend
