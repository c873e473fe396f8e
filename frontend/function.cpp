#include <jit/function.h>

#include <algorithm>
#include <forward_list>

#include "frontend/call_graph.h"
#include "frontend/callable.h"
#include "frontend/compile_log.h"
#include "frontend/compiled_call.h"
#include "frontend/invocation.h"
#include "frontend/map_op.h"
#include "frontend/placement.h"
#include "frontend/plain_calls.h"
#include "frontend/promotion.h"
#include "frontend/recording.h"
#include "frontend/signature.h"
#include "frontend/targets.h"
#include "runtime/cache.h"
#include "runtime/counters.h"
#include "runtime/shortcuts.h"

namespace jit::detail {
namespace {

using namespace frontend;

constexpr std::string_view op_name = "jit::function";
constexpr std::size_t most_signatures = 256;
/// For the signatures of the first calls, which are then never evicted.
constexpr std::size_t most_shortcuts = 8;

struct Traced {
  Closure closure;
  std::shared_ptr<const void> skeleton;
  PerDevice<runtime::Executable> executable{};  ///< not needed if it is only ever inlined
  Tensor constant_on_gpu{};                     ///< any one
  std::optional<OutputShapes> symbolic_shapes{};
  bool measures = false;
  /// A trace that creates the function's variables, and so serves the first call in place of this.
  std::unique_ptr<const Traced> creating{};
  runtime::Once<bool> has_created{};
  /// A tape has watched one of its constants, which a training loop will go on to replace.
  mutable std::atomic<bool> is_stale = false;
};

/// A call's arguments, held against the function's signature if it has one.
struct Checked {
  Checked(flat_call& call, const std::optional<Signature>& signature, const Site& site)
      : expected(signature ? signature->for_leaves(call.ends, site) : Signature::Expected()) {
    if (!signature) return;
    if (!signature->bind_plainly(expected, call.leaves, extents.sizes))
      convert_and_bind(call, site);
    // Inlined, it takes the sizes of the trace around it.
    if (Trace::current() != nullptr) expected = {};
  }

  [[gnu::noinline]] void convert_and_bind(flat_call& call, const Site& site) {
    std::vector<ir::Type> given;
    given.reserve(expected.size());
    for (const array*& leaf : call.leaves) {
      const ir::Type* type = expected[given.size()];
      if (type != nullptr && Access::is_weak(*leaf) &&
          kind_rank(leaf->dtype()) <= kind_rank(type->element))
        leaf = &numbers.emplace_front(converted(site, {*leaf, site}, type->element, {}));
      given.push_back(type_of(*leaf, site));
    }
    const auto name = [&](std::size_t i) { return leaf_name(call, i); };
    extents.sizes = {};
    for (const ir::Dim& size : bind_sizes(expected, given, name, site))
      extents.sizes.push_back(size.constant());
  }

  [[nodiscard]] bool is_symbolic(std::size_t leaf) const {
    return !expected.empty() && expected[leaf] != nullptr;
  }

  [[nodiscard]] std::vector<ir::Type> types_of(const flat_call& call, const Site& site) const {
    std::vector<ir::Type> types;
    for (std::size_t i = 0; i < call.leaves.size(); ++i)
      types.push_back(is_symbolic(i) ? *expected[i] : type_of(*call.leaves[i], site));
    return types;
  }

  Signature::Expected expected;
  Extents extents;                   ///< with no outputs yet
  std::forward_list<array> numbers;  ///< weak scalars, in the dtypes of their specs
};

void add_leaf_types(flat_call& call, const Checked& checked, const Site& site) {
  key& signature = call.signature;
  const auto add = [&](const array& leaf, dtype type, const shape& sizes) {
    signature.add((sizes.size() << 9) | (static_cast<unsigned>(type) << 1) |
                  (Access::is_weak(leaf) ? 1 : 0));
    if (sizes.is_symbolic()) {
      signature.add_text(to_string(sizes));
    } else {
      for (const std::int64_t size : sizes) signature.add(size);
    }
  };
  signature.add(settings.word());
  for (std::size_t i = 0; i < call.leaves.size(); ++i) {
    const array& leaf = *call.leaves[i];
    if (checked.is_symbolic(i)) {
      signature.add(UINT64_MAX);
    } else if (const Tensor& values = Access::tensor_of(leaf)) {
      add(leaf, values.type(), values.sizes());
    } else {
      require_value(leaf, site);
      add(leaf, leaf.dtype(), leaf.shape());
    }
  }
}

Arrays copies_of(const flat_call& call) {
  Arrays leaves;
  for (const array* leaf : call.leaves) leaves.push_back(*leaf);
  return leaves;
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
  using Entry = std::unique_ptr<const Traced>;

  /// A trace, kept alive for one call.
  struct Found {
    std::optional<runtime::Pin<Entry>> cached;
    Entry fresh;

    // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
    const Traced& operator*() const { return fresh ? *fresh : ***cached; }
  };

  struct Shortcut {
    CallPattern pattern;
    const Traced& traced;
    CompiledCall code;
    Found owner;
  };

  std::optional<Signature> signature;
  runtime::Cache<Entry> cache{most_signatures};
  runtime::Shortcuts<Shortcut, most_shortcuts> shortcuts{};
  History history{};
  std::atomic<bool> has_traced = false;

  std::unique_ptr<Traced> trace_once(const flat_call& call, const Checked& checked,
                                     const Site& site) const {
    const BeingTraced marker(this, call.signature);
    runtime::count_trace();
    auto traced = std::make_unique<Traced>();
    traced->closure = Trace::run(checked.types_of(call, site), weakness_of(copies_of(call)),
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
    if (!has_constant_shapes(traced->closure.graph))
      traced->symbolic_shapes.emplace(traced->closure.graph);
    traced->measures = ir::has_op(traced->closure.graph, ir::Op::measure);
    return traced;
  }

  /// Only a second trace shows what the calls after one that creates variables will do.
  Entry trace(const flat_call& call, const Checked& checked, const Site& site) {
    std::unique_ptr<Traced> traced = trace_once(call, checked, site);
    if (!has_traced.exchange(true) && traced->closure.creates_variables) {
      std::unique_ptr<Traced> creating = std::exchange(traced, trace_once(call, checked, site));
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
  /// constant a tape now watches would lose its derivative. Symbolic sizes mean something else in
  /// each trace, so none are inlined from the cache. In all these cases a new trace is made.
  Found find(flat_call& call, const Checked& checked, const Site& site) {
    add_leaf_types(call, checked, site);
    if (BeingTraced::includes(this, call.signature)) {
      site.fail<trace_error>(
          "it calls itself with the same signature, which would never end; let a static argument "
          "count down");
    }
    const Trace* outer = Trace::current();
    if (outer != nullptr && outer->has_symbols()) return {{}, trace(call, checked, site)};
    bool is_new = false;
    Found found{cache.get(call.signature,
                          [&] {
                            is_new = true;
                            return trace(call, checked, site);
                          }),
                nullptr};
    const Traced& cached = *found;
    const bool has_tape = Recording::current() != nullptr || outer != nullptr;
    if (has_tape && std::ranges::any_of(cached.closure.constants, is_followed))
      cached.is_stale = true;
    const bool serves = cached.closure.context.captures.empty() && !cached.is_stale &&
                        (!cached.measures || outer == nullptr);
    if (!is_new && !serves) found.fresh = trace(call, checked, site);
    return found;
  }

  void call_in_full(flat_call& call, flat_results& results, bool may_add_shortcut);
};

function_core::function_core() : state_(std::make_unique<state>()) {}

function_core::function_core(const signature& shapes, here where) : function_core() {
  state_->signature.emplace(shapes, Site{op_name, where});
}

function_core::~function_core() = default;

void function_core::call(flat_call& call, flat_results& results) const {
  const bool is_plain = is_plainly_eager();
  const auto matches = [&](const state::Shortcut& known) { return known.pattern.matches(call); };
  const state::Shortcut* shortcut = is_plain ? state_->shortcuts.find(0, matches) : nullptr;
  if (shortcut == nullptr || shortcut->traced.is_stale) {
    state_->call_in_full(call, results, is_plain && shortcut == nullptr);
    return;
  }
  results.skeleton = shortcut->traced.skeleton.get();
  shortcut->code.run(call, {op_name, call.where}, results);
}

[[gnu::noinline]] void function_core::state::call_in_full(flat_call& call, flat_results& results,
                                                          bool may_add_shortcut) {
  const Site site{op_name, call.where};
  const auto keep = [&](std::shared_ptr<const void> skeleton) {
    results.keeper = std::move(skeleton);
    results.skeleton = results.keeper.get();
  };
  Placement placement(site);
  place_by_arguments(placement, call);
  Checked checked(call, signature, site);
  if (is_disabled()) {
    traced_result result = call.body(copies_of(call));
    results.leaves = {result.leaves.begin(), result.leaves.end()};
    keep(std::move(result.skeleton));
    return;
  }

  std::optional<CallPattern> pattern;
  const auto is_concrete = [](const array* leaf) { return bool{Access::tensor_of(*leaf)}; };
  if (may_add_shortcut && checked.numbers.empty() && shortcuts.has_room(0) &&
      std::ranges::all_of(call.leaves, is_concrete))
    pattern.emplace(call);
  Found found = find(call, checked, site);
  const Traced& traced = *found;
  place_by_context(placement, traced);
  const auto call_generally = [&](const Traced& which, const Code& compiled) {
    const Arrays values = call_closure(which.closure, copies_of(call), site, compiled);
    results.leaves = {values.begin(), values.end()};
    keep(which.skeleton);
  };
  if (traced.creating) {
    traced.has_created.get([&] {
      call_generally(*traced.creating, nullptr);
      return true;
    });
    if (results.skeleton != nullptr) return;
  }
  if (found.fresh || !traced.closure.context.captures.empty() || Trace::current() != nullptr) {
    call_generally(traced, nullptr);
    return;
  }

  for (const array* leaf : call.leaves) concrete_elements(*leaf, site);
  const runtime::Executable& executable = traced.executable.get([&] {
    const CompileLog log(
        site, history.note(call, checked.types_of(call, site), weakness_of(copies_of(call)), site));
    const Callable callable(traced.closure.graph, traced.closure.context, true);
    return compiler::compile(callable.graph, "function", compiler::target_of(chosen_device()),
                             callable.arguments);
  });
  if (Recording::current() != nullptr) {
    const device_scope decided(executable.place);
    call_generally(traced, [&]() -> const runtime::Executable& { return executable; });
    return;
  }

  keep(traced.skeleton);
  if (traced.symbolic_shapes) traced.symbolic_shapes->add_to(checked.extents);
  CompiledCall code(
      traced.closure, executable, call.leaves.size(),
      traced.symbolic_shapes ? std::optional(std::move(checked.extents)) : std::nullopt);
  code.run(call, site, results);
  if (pattern && is_plainly_eager())
    shortcuts.add(0, {std::move(*pattern), traced, std::move(code), std::move(found)});
}

lowered function_core::lower(flat_call& call, const std::optional<target>& processor) const {
  const Site site{op_name, call.where};
  Placement placement(site);
  place_by_arguments(placement, call);
  const Checked checked(call, state_->signature, site);
  const state::Found found = state_->find(call, checked, site);
  const Traced& traced = *found;
  place_by_context(placement, traced);
  const Callable callable(traced.closure.graph, traced.closure.context, true);
  const std::vector sizes(checked.extents.sizes.begin(), checked.extents.sizes.end());
  return lowered(std::make_shared<compiler::Lowered>(
                     callable.graph,
                     processor ? compiler_target(*processor) : compiler::target_of(chosen_device()),
                     callable.arguments),
                 sizes);
}

void throw_empty_function(here where) {
  Site{op_name, where}.fail<error>("it is empty; assign a callable to it before calling it");
}

}  // namespace jit::detail
