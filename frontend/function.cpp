#include <jit/function.h>

#include <algorithm>
#include <cstdlib>

#include "compiler/compile.h"
#include "frontend/call_graph.h"
#include "frontend/hidden_key.h"
#include "runtime/cache.h"
#include "runtime/copy.h"
#include "runtime/counters.h"

namespace jit::detail {
namespace {

using namespace frontend;

constexpr std::string_view op_name = "jit::function";

struct Traced {
  Closure closure;
  std::shared_ptr<const void> skeleton;
  runtime::Once<runtime::Executable> executable{};  ///< not needed if it is only ever inlined
};

bool is_disabled() {
  static const bool disabled = [] {
    const char* setting = std::getenv("JIT_DISABLE");
    return setting != nullptr && std::string_view(setting) == "1";
  }();
  return disabled;
}

void add_leaf_types(flat_call& call, const Site& site) {
  const auto add = [&](const array& leaf, dtype type, const shape& sizes) {
    call.signature.add((sizes.size() << 9) | (static_cast<unsigned>(type) << 1) |
                       (Access::is_weak(leaf) ? 1 : 0));
    for (const std::int64_t size : sizes) call.signature.add(size);
  };
  call.signature.add(settings.word());
  for (const array* leaf : call.leaves) {
    if (const Tensor& values = Access::tensor_of(*leaf)) {
      add(*leaf, values.type(), values.sizes());
    } else {
      require_value(*leaf, site);
      add(*leaf, leaf->dtype(), leaf->shape());
    }
  }
}

Arrays copies_of(const flat_call& call) {
  Arrays leaves;
  for (const array* leaf : call.leaves) leaves.push_back(*leaf);
  return leaves;
}

/// Memory that holds an argument's elements and may be written to: its own, if the caller has given
/// it up and nothing else refers to it, and otherwise a copy.
Tensor writable(const flat_call& call, const Tensor& values, std::size_t position,
                const Site& site) {
  const array* leaf = position < call.leaves.size() ? call.leaves[position] : nullptr;
  const bool is_given_up =
      std::ranges::count(call.moved, leaf) == 1 && std::ranges::count(call.leaves, leaf) == 1;
  if (!is_given_up || !values.is_unique()) return runtime::copied(values, site);
  return Access::tensor_of(std::exchange(const_cast<array&>(*leaf), array()));
}

/// Arrays that hide in a static value would be compared by `==`, which ignores dtypes and shapes.
/// Under a trace that comparison cannot be made, which gives them away.
void refuse_arrays_in_static_values(const key& signature, const Site& site) {
  try {
    static_cast<void>(signature == key(signature));
  } catch (const error&) {
    site.fail<trace_error>(
        "an argument holds arrays but is not a tree; register its struct with JIT_TREE");
  }
}

/// The calls that this thread is tracing. One that recurs would wait for itself.
class BeingTraced {
 public:
  BeingTraced(const void* function, const key& signature)
      : function_(function), signature_(signature), outer_(std::exchange(innermost, this)) {}
  BeingTraced(const BeingTraced&) = delete;
  BeingTraced& operator=(const BeingTraced&) = delete;
  ~BeingTraced() { innermost = outer_; }

  static bool includes(const void* function, const key& signature) {
    for (const BeingTraced* call = innermost; call != nullptr; call = call->outer_) {
      if (call->function_ == function && call->signature_ == signature) return true;
    }
    return false;
  }

 private:
  static inline constinit thread_local const BeingTraced* innermost = nullptr;
  const void* function_;
  const key& signature_;
  const BeingTraced* outer_;
};

}  // namespace

struct function_core::state {
  runtime::Cache<std::unique_ptr<const Traced>> cache;

  std::unique_ptr<const Traced> trace(const flat_call& call, const Site& site) const {
    const BeingTraced marker(this, call.signature);
    const Arrays arguments = copies_of(call);
    runtime::count_trace();
    auto traced = std::make_unique<Traced>();
    traced->closure = Trace::run(types_of(arguments, site), weakness_of(arguments),
                                 Trace::Constants::folded, site, [&](const Arrays& leaves) {
                                   refuse_arrays_in_static_values(call.signature, site);
                                   traced_result result = call.body(leaves);
                                   traced->skeleton = std::move(result.skeleton);
                                   return std::move(result.leaves);
                                 });
    return traced;
  }

  /// A trace that captured a value of an enclosing trace is good for one call only. A new one is
  /// then made, and owned by `fresh`.
  const Traced& find(flat_call& call, const Site& site, std::unique_ptr<const Traced>& fresh) {
    add_leaf_types(call, site);
    if (BeingTraced::includes(this, call.signature)) {
      site.fail<trace_error>(
          "it calls itself with the same signature, which would never end; let a static argument "
          "count down");
    }
    bool is_new = false;
    const Traced& cached = *cache.get(call.signature, [&] {
      is_new = true;
      return trace(call, site);
    });
    if (is_new || cached.closure.captures.empty()) return cached;
    fresh = trace(call, site);
    return *fresh;
  }
};

function_core::function_core() : state_(std::make_unique<state>()) {}

function_core::~function_core() = default;

std::shared_ptr<const void> function_core::call(flat_call& call, flat_results& results) const {
  const Site site{op_name, call.where};
  if (is_disabled()) {
    traced_result result = call.body(copies_of(call));
    results = {result.leaves.begin(), result.leaves.end()};
    return std::move(result.skeleton);
  }

  std::unique_ptr<const Traced> fresh;
  const Traced& traced = state_->find(call, site, fresh);
  const Closure& closure = traced.closure;
  if (fresh || Trace::current() != nullptr) {
    for (const array& result : call_graph(
             closure.graph, ir::join(copies_of(call), closure.hidden_arguments(site)), site)) {
      results.push_back(Access::with_weakness(result, closure.weak_outputs[results.size()]));
    }
    return traced.skeleton;
  }

  small_vector<const Tensor*, 16> arguments;
  for (const array* leaf : call.leaves) arguments.push_back(&concrete_elements(*leaf, site));
  const array fresh_key = closure.draws ? next_hidden_key(site) : array();
  if (closure.draws) arguments.push_back(&Access::tensor_of(fresh_key));
  const runtime::Executable& executable = traced.executable.get([&] {
    return compiler::compile(closure.graph, "function", compiler::host_target(),
                             ir::Arguments::writable);
  });
  small_vector<Tensor, 4> overwritten(executable.overwritten.size(), Tensor());
  for (std::size_t i = 0; i < overwritten.size(); ++i) {
    const std::size_t position = executable.overwritten[i];
    overwritten[i] = writable(call, *arguments[position], position, site);
    arguments[position] = &overwritten[i];
  }
  small_vector<Tensor, 16> values(executable.outputs.size(), Tensor());
  executable.call(arguments, values, site);
  for (Tensor& value : values)
    results.push_back(Access::make(std::move(value), closure.weak_outputs[results.size()]));
  return traced.skeleton;
}

lowered function_core::lower(flat_call& call, const target& processor) const {
  std::unique_ptr<const Traced> fresh;
  const Traced& traced = state_->find(call, {op_name, call.where}, fresh);
  return lowered(std::make_shared<compiler::Lowered>(
      traced.closure.graph, compiler::named_target(processor.name()), ir::Arguments::writable));
}

void throw_empty_function(here where) {
  Site{op_name, where}.fail<error>("it is empty; assign a callable to it before calling it");
}

}  // namespace jit::detail
