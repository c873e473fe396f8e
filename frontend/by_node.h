#pragma once

#include <map>
#include <vector>

#include "compiler/ir/graph.h"

namespace jit::frontend {

/// A value for each node, in memory that follows the length of a tape and not of all before it.
template <class T>
class ByNode {
 public:
  ByNode() = default;
  ByNode(ir::NodeId first, ir::NodeId end, T initial)
      : first_(first), initial_(initial), later_(end - first, initial) {}

  T operator[](ir::NodeId id) const {
    if (id >= first_) return id - first_ < std::ssize(later_) ? later_[id - first_] : initial_;
    const auto found = earlier_.find(id);
    return found != earlier_.end() ? found->second : initial_;
  }
  void set(ir::NodeId id, T value) { (id >= first_ ? later_[id - first_] : earlier_[id]) = value; }

 private:
  ir::NodeId first_ = 0;
  T initial_{};
  std::vector<T> later_;
  std::map<ir::NodeId, T> earlier_;
};

}  // namespace jit::frontend
