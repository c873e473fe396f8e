// One walk over the fields both writes and reads. It takes structs apart by structured bindings, so
// that a new field cannot be left out unnoticed.
#include "compiler/artifact.h"

#include <algorithm>
#include <cstring>

namespace jit::compiler {
namespace {

using runtime::Executable;

/// What an artifact can refer to in its graph. Graphs with one key have these in the same order.
struct Referents {
  explicit Referents(const ir::Graph& graph) {
    ir::for_each_node(graph, [&](const ir::Node& node) {
      locations.push_back(node.location);
      if (node.op == ir::Op::constant) constants.push_back(&node.get<ir::Tensor>());
    });
  }

  std::vector<ir::Location> locations{ir::Location()};
  std::vector<const ir::Tensor*> constants;
};

/// `Self` moves raw bytes, and the references to the graph.
template <class Self>
class Walk {
 public:
  template <class... Parts>
  void all(Parts&... parts) {
    (walk(parts), ...);
  }

 private:
  friend Self;
  Walk() = default;

  Self& self() { return static_cast<Self&>(*this); }

  template <class T>
    requires std::integral<T> || std::is_enum_v<T>
  void walk(T& number) {
    self().move(&number, sizeof number);
  }
  void walk(std::string& text) {
    std::size_t size = text.size();
    walk(size);
    text.resize(size);
    self().move(text.data(), size);
  }
  template <std::ranges::sized_range List>
  void walk(List& list) {
    std::size_t size = list.size();
    walk(size);
    while (list.size() < size) list.push_back(std::ranges::range_value_t<List>());
    for (auto& entry : list) walk(entry);
  }
  template <class... Choices>
  void walk(std::variant<Choices...>& choice) {
    std::size_t index = choice.index();
    walk(index);
    if (index != choice.index()) choice = std::array{std::variant<Choices...>(Choices{})...}[index];
    std::visit([&](auto& chosen) { this->walk(chosen); }, choice);
  }

  void walk(ir::Location& location) { self().refer(location); }
  void walk(ir::Tensor& constant) { self().refer(constant); }

  void walk(runtime::Check& check) {
    auto& [failure, location] = check;
    auto& [kind, op, problem] = failure;
    all(kind, op, problem, location);
  }
  void walk(runtime::Message::Gap& gap) {
    auto& [specification, type, sizes] = gap;
    all(specification, type, sizes);
  }
  void walk(runtime::Message& message) {
    auto& [texts, gaps] = message;
    all(texts, gaps);
  }
  void walk(runtime::Assignment& assignment) {
    auto& [variable] = assignment;
    all(variable);
  }
  void walk(runtime::Delivery& delivery) {
    auto& [output, type, rank] = delivery;
    all(output, type, rank);
  }
  void walk(runtime::GpuKernel& kernel) {
    auto& [name, threads, shared_bytes, reports] = kernel;
    all(name, threads, shared_bytes, reports);
  }
  void walk(runtime::ClockedKernel& kernel) {
    auto& [name, lines, is_counted] = kernel;
    all(name, lines, is_counted);
  }
  void walk(Executable::Output& output) {
    auto& [buffer, type, sizes] = output;
    all(buffer, type, sizes);
  }
  void walk(Artifact& artifact) {
    auto& [object, ptx, entry_name, executable] = artifact;
    // Loading gives the fields that are passed over.
    auto& [entry, code, constants, outputs, checks, overwritten, effects, place, module, kernels,
           has_while_loop, has_collectives, with_clocks, clocked] = executable;
    all(object, ptx, entry_name, constants, outputs, checks, overwritten, effects, kernels,
        has_while_loop, clocked);
  }
};

struct Writer : Walk<Writer> {
  explicit Writer(const ir::Graph& graph) : referents(graph) {}

  void move(const void* from, std::size_t count) {
    bytes.append(static_cast<const char*>(from), count);
  }

  void add_position(auto found, const auto& list) {
    is_whole &= found != list.end();
    std::size_t position = found - list.begin();
    all(position);
  }

  void refer(const ir::Location& location) {
    add_position(std::ranges::find(referents.locations, location), referents.locations);
  }

  /// A pass may have seen complex numbers as pairs of real ones.
  void refer(const ir::Tensor& constant) {
    const auto is_source = [&](const ir::Tensor* given) {
      return given->data() == constant.data() && given->bytes() == constant.bytes();
    };
    auto found = std::ranges::find(referents.constants, constant,
                                   [](const ir::Tensor* given) { return *given; });
    if (found == referents.constants.end())
      found = std::ranges::find_if(referents.constants, is_source);
    add_position(found, referents.constants);
    dtype type = constant.type();
    shape sizes = constant.sizes();
    all(type, sizes);
  }

  Referents referents;
  std::string bytes;
  bool is_whole = true;
};

struct Reader : Walk<Reader> {
  Reader(std::string_view stored, const ir::Graph& graph) : referents(graph), rest(stored) {}

  void move(void* to, std::size_t count) {
    runtime::ensure(count <= rest.size(), "a cached artifact is whole");
    rest.remove_prefix(rest.copy(static_cast<char*>(to), count));
  }

  void refer(ir::Location& location) {
    std::size_t position = 0;
    all(position);
    location = referents.locations.at(position);
  }

  void refer(ir::Tensor& constant) {
    std::size_t position = 0;
    dtype type{};
    shape sizes;
    all(position, type, sizes);
    constant = referents.constants.at(position)->view_as(type, sizes);
  }

  Referents referents;
  std::string_view rest;
};

}  // namespace

std::optional<std::string> to_bytes(const Artifact& artifact, const ir::Graph& graph) {
  Writer writer(graph);
  writer.all(const_cast<Artifact&>(artifact));  // a writer changes nothing
  return writer.is_whole ? std::optional(std::move(writer.bytes)) : std::nullopt;
}

Artifact from_bytes(std::string_view bytes, const ir::Graph& graph) {
  Artifact artifact;
  Reader(bytes, graph).all(artifact);
  return artifact;
}

}  // namespace jit::compiler
