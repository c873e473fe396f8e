#include <jit/function.h>

#include <algorithm>

#include "frontend/call_graph.h"
#include "frontend/hidden_key.h"
#include "frontend/invocation.h"
#include "frontend/placement.h"
#include "frontend/recording.h"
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
  PerDevice<runtime::Executable> executable{};  ///< not needed if it is only ever inlined
  Tensor constant_on_gpu{};                     ///< any one
  /// A trace that creates the function's variables, and so serves the first call in place of this.
  std::unique_ptr<const Traced> creating{};
  runtime::Once<bool> has_created{};
  /// A tape has watched one of its constants, which a training loop will go on to replace.
  mutable std::atomic<bool> is_stale = false;
};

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

void place_by_arguments(Placement& placement, const flat_call& call) {
  for (const array* leaf : call.leaves) placement.add(*leaf);
}

/// Variables must be where the arguments are. Constants decide only if nothing else does.
void place_by_context(Placement& placement, const Traced& traced) {
  if (!placement.is_open()) return;
  for (const Tensor& values : values_of_variables(traced.closure.context)) placement.add(values);
  placement.prefer(traced.constant_on_gpu);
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

compiler::Target compiler_target(const target& processor) {
  return processor.is_gpu() ? compiler::cuda_target(processor.name())
                            : compiler::named_target(processor.name());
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

  std::atomic<bool> has_traced = false;

  std::unique_ptr<Traced> trace_once(const flat_call& call, const Site& site) const {
    const BeingTraced marker(this, call.signature);
    const Arrays arguments = copies_of(call);
    runtime::count_trace();
    auto traced = std::make_unique<Traced>();
    traced->closure = Trace::run(types_of(arguments, site), weakness_of(arguments),
                                 Trace::Kind::function, site, [&](const Arrays& leaves) {
                                   refuse_arrays_in_static_values(call.signature, site);
                                   traced_result result = call.body(leaves);
                                   traced->skeleton = std::move(result.skeleton);
                                   return std::move(result.leaves);
                                 });
    for (const ir::Node& node : traced->closure.graph.nodes) {
      if (node.op == ir::Op::constant && node.get<Tensor>().place().is_gpu())
        traced->constant_on_gpu = node.get<Tensor>();
    }
    return traced;
  }

  /// Only a second trace shows what the calls after one that creates variables will do.
  std::unique_ptr<const Traced> trace(const flat_call& call, const Site& site) {
    std::unique_ptr<Traced> traced = trace_once(call, site);
    if (!has_traced.exchange(true) && traced->closure.creates_variables) {
      std::unique_ptr<Traced> creating = std::exchange(traced, trace_once(call, site));
      traced->creating = std::move(creating);
    }
    if (traced->closure.creates_variables) {
      site.fail<trace_error>(
          "it creates a variable after its first call; create variables outside it, or only if "
          "they do not exist yet");
    }
    return traced;
  }

  /// A trace that captured a value of an enclosing trace is good for one call only, and one whose
  /// constant a tape now watches would lose its derivative. A new one is then made, and owned by
  /// `fresh`.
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
    const bool has_tape = Recording::current() != nullptr || Trace::current() != nullptr;
    if (has_tape && std::ranges::any_of(cached.closure.constants, is_followed))
      cached.is_stale = true;
    if (is_new || (cached.closure.context.captures.empty() && !cached.is_stale)) return cached;
    fresh = trace(call, site);
    return *fresh;
  }
};

function_core::function_core() : state_(std::make_unique<state>()) {}

function_core::~function_core() = default;

std::shared_ptr<const void> function_core::call(flat_call& call, flat_results& results) const {
  const Site site{op_name, call.where};
  Placement placement(site);
  place_by_arguments(placement, call);
  if (is_disabled()) {
    traced_result result = call.body(copies_of(call));
    results = {result.leaves.begin(), result.leaves.end()};
    return std::move(result.skeleton);
  }

  std::unique_ptr<const Traced> fresh;
  const Traced& traced = state_->find(call, site, fresh);
  place_by_context(placement, traced);
  const auto call_generally = [&](const Traced& which, const Code& compiled) {
    const Arrays values = call_closure(which.closure, copies_of(call), site, compiled);
    results = {values.begin(), values.end()};
    return which.skeleton;
  };
  if (traced.creating) {
    std::shared_ptr<const void> skeleton;
    traced.has_created.get(
        [&] { return (skeleton = call_generally(*traced.creating, nullptr)) != nullptr; });
    if (skeleton) return skeleton;
  }
  const Context& context = traced.closure.context;
  if (fresh || !context.captures.empty() || Trace::current() != nullptr)
    return call_generally(traced, nullptr);

  TensorList arguments;
  for (const array* leaf : call.leaves) arguments.push_back(&concrete_elements(*leaf, site));
  const runtime::Executable& executable = traced.executable.get([&] {
    const Callable callable(traced.closure.graph, traced.closure.context, true);
    return compiler::compile(callable.graph, "function", compiler::target_of(chosen_device()),
                             callable.arguments);
  });
  if (Recording::current() != nullptr) {
    const device_scope decided(executable.place);
    return call_generally(traced, [&]() -> const runtime::Executable& { return executable; });
  }

  const array fresh_key = context.draws ? next_hidden_key(site) : array();
  if (context.draws) arguments.push_back(&Access::tensor_of(fresh_key));
  small_vector<Tensor, 16> values(executable.outputs.size(), Tensor());
  invoke(executable, arguments, context, values, site,
         [&](const Tensor& held, std::size_t position) {
           return writable(call, held, position, site);
         });
  for (const bool is_weak : traced.closure.weak_outputs)
    results.push_back(Access::make(std::move(values[results.size()]), is_weak));
  return traced.skeleton;
}

lowered function_core::lower(flat_call& call, const std::optional<target>& processor) const {
  const Site site{op_name, call.where};
  Placement placement(site);
  place_by_arguments(placement, call);
  std::unique_ptr<const Traced> fresh;
  const Traced& traced = state_->find(call, site, fresh);
  place_by_context(placement, traced);
  const Callable callable(traced.closure.graph, traced.closure.context, true);
  return lowered(std::make_shared<compiler::Lowered>(
      callable.graph,
      processor ? compiler_target(*processor) : compiler::target_of(chosen_device()),
      callable.arguments));
}

void throw_empty_function(here where) {
  Site{op_name, where}.fail<error>("it is empty; assign a callable to it before calling it");
}

}  // namespace jit::detail
