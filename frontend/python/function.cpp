// `jit::function` over Python's trees. A cached call runs no Python code.
#include <algorithm>

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "frontend/python/bind.h"
#include "frontend/python/trees.h"

namespace jit::python {
namespace {

/// The Python function is in the object's `__dict__`, where the garbage collector sees it.
struct Function {
  std::unique_ptr<detail::function_core> core;
  std::vector<std::size_t> static_positions;
  std::vector<std::string> static_names;
  bool has_signature;
};

class Call {
 public:
  Call(nb::pointer_and_handle<Function> function, nb::handle positional, nb::handle keywords)
      : function_(*function.p), self_(function.h), positional_(positional), keywords_(keywords) {
    for_each_argument([&](nb::handle name, nb::handle value, bool is_static) {
      if (name) {
        if (function_.has_signature)
          site_.fail<dtype_error>("with a signature, pass arguments by position");
        add_static(name, flat_.signature, site_);
      }
      describe(value, is_static, leaves_, flat_.signature);
      flat_.ends.push_back(leaves_.size());
    });
    flat_.signature.add(PyTuple_GET_SIZE(positional.ptr()));
    for (const array& leaf : leaves_) flat_.leaves.push_back(&leaf);
    flat_.where = site_.location;
    flat_.context = this;
    flat_.run_body = [](const void* call, const detail::arrays& leaves) {
      return static_cast<const Call*>(call)->run_body(leaves);
    };
    flat_.take_notes = [](const void* call) { return static_cast<const Call*>(call)->notes(); };
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() = default;

  nb::object run() {
    detail::flat_results results;
    without_gil([&] { function_.core->call(flat_, results); });
    array* next = results.leaves.begin();
    return map_leaves(
        static_cast<const PyObject*>(results.skeleton),
        [&](nb::handle) { return written(std::move(*next++)); }, site_);
  }

  lowered lower(nb::handle processor) {
    const std::optional<target> chosen = read(processor, site_, As<std::optional<target>>());
    return without_gil([&] { return function_.core->lower(flat_, chosen); });
  }

 private:
  /// Calls `visit(name, value, is_static)`, with a null name for a positional argument.
  template <class Visit>
  void for_each_argument(const Visit& visit) const {
    std::size_t position = 0;
    for (const nb::handle value : nb::borrow<nb::tuple>(positional_))
      visit(nb::handle(), value, std::ranges::count(function_.static_positions, position++) > 0);
    for (const auto [name, value] : nb::borrow<nb::dict>(keywords_))
      visit(name, value, std::ranges::count(function_.static_names, nb::str(name).c_str()) > 0);
  }

  void describe(nb::handle value, bool is_static, Leaves& leaves, detail::key& key) const {
    if (is_static) {
      add_static(value, key, site_);
    } else {
      flatten(value, leaves, key, site_);
    }
  }

  [[nodiscard]] detail::traced_result run_body(const detail::arrays& leaves) const {
    const Callback tracing;
    nb::list positional;
    nb::dict keywords;
    std::size_t next = 0;
    for_each_argument([&](nb::handle name, nb::handle value, bool is_static) {
      const nb::object traced =
          is_static
              ? nb::borrow(value)
              : map_leaves(value, [&](nb::handle) { return written(leaves.at(next++)); }, site_);
      if (name) {
        keywords[name] = traced;
      } else {
        positional.append(traced);
      }
    });
    const nb::object given = self_.attr("__wrapped__")(*positional, **keywords);
    detail::traced_result result;
    result.skeleton = shared(map_leaves(
        given,
        [&](nb::handle leaf) {
          result.leaves.push_back(read(leaf, site_, As<array>()));
          return nb::int_(0);
        },
        site_));
    return result;
  }

  [[nodiscard]] std::vector<detail::argument_note> notes() const {
    const nb::gil_scoped_acquire gil;
    std::vector<detail::argument_note> notes;
    for_each_argument([&](nb::handle, nb::handle value, bool is_static) {
      detail::argument_note& note = notes.emplace_back();
      Leaves unused;
      describe(value, is_static, unused, note.rest);
      if (is_static) {
        note.text = nb::repr(value).c_str();
      } else {
        note.paths = paths_in(value, "", site_);
      }
    });
    return notes;
  }

  const Function& function_;
  nb::handle self_;
  nb::handle positional_;
  nb::handle keywords_;
  Site site_{"function", caller()};
  Leaves leaves_;
  detail::flat_call flat_;
};

void construct(Function* self, std::vector<std::size_t> positions, std::vector<std::string> names,
               nb::handle specs) {
  const Site site{"function", caller()};
  signature shapes{};
  if (!specs.is_none()) shapes.specs = read(specs, site, As<std::vector<std::optional<spec>>>());
  new (self)
      Function{specs.is_none() ? std::make_unique<detail::function_core>()
                               : std::make_unique<detail::function_core>(shapes, site.location),
               std::move(positions), std::move(names), !specs.is_none()};
}

}  // namespace

void bind_function(nb::module_& module) {
  using Self = nb::pointer_and_handle<Function>;
  nb::class_<Function>(module, "Function", "What `function` makes.", nb::dynamic_attr(),
                       nb::is_weak_referenceable())
      .def("__init__", construct, nb::arg(), nb::arg(), nb::arg().none())
      .def("__call__",
           [](Self self, const nb::args& positional, const nb::kwargs& keywords) {
             return Call(self, positional, keywords).run();
           })
      .def(
          "__get__",
          [](nb::handle self, nb::handle object, nb::handle) {
            return object.is_none() ? nb::borrow(self)
                                    : nb::steal(PyMethod_New(self.ptr(), object.ptr()));
          },
          nb::arg().none(), nb::arg().none() = nb::none())
      .def(
          "lower",
          [](Self self, const nb::args& positional, const nb::kwargs& keywords) {
            return Call(self, positional, keywords).lower(nb::none());
          },
          "What the compiler makes of this call, without running it.")
      .def(
          "lower_for",
          [](Self self, nb::handle processor, const nb::args& positional,
             const nb::kwargs& keywords) {
            return Call(self, positional, keywords).lower(processor);
          },
          "The same for another processor.");
}

}  // namespace jit::python
