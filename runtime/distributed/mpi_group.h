#pragma once

#include <map>

#include "runtime/collective.h"
#include "runtime/distributed/roll_call.h"
#include "runtime/nccl.h"

namespace jit::runtime {

/// A group on a duplicate of a communicator. It leaves when MPI ends.
class MpiGroup final : public Group {
 public:
  explicit MpiGroup(MPI_Comm communicator);

  [[nodiscard]] int rank() const { return roll_.rank; }
  [[nodiscard]] int size() const override { return roll_.size; }
  [[nodiscard]] int local_rank() const { return local_rank_; }

  void exchange(std::span<const Part> parts, device place, const Site& caller) override;

 private:
  void agree_and_run(std::span<const Part> parts, device place, const Site& caller);
  [[noreturn]] void report_disagreement(const Part& part, device place, const Site& caller);
  void run_on_gpus(std::span<const Part> parts, device place, const Site& caller);
  [[nodiscard]] Nccl connect(device place) const;

  RollCall roll_;
  int local_rank_ = 0;
  std::uint64_t host_ = 0;  ///< the least rank on it
  std::map<std::vector<std::uint64_t>, Nccl> by_gpus_;
};

}  // namespace jit::runtime
