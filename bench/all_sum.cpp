// A compiled `all_sum` of float32 beside a bare `MPI_Allreduce` of the same array. The two take
// turns, and each keeps its median. Run it under mpirun.
#include <algorithm>
#include <cstdlib>

#include <jit/distributed.h>
#include <jit/jit.h>

namespace {

using jit::array;

template <class Call>
double microseconds(std::int64_t calls, const Call& call) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (std::int64_t i = 0; i < calls; ++i) call();
  return (MPI_Wtime() - start) * 1e6 / static_cast<double>(calls);
}

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

int main() {
  MPI_Init(nullptr, nullptr);
  const auto world = jit::distributed::init();
  if (world.rank() == 0)
    fmt::print("| KiB | all_sum | MPI_Allreduce | Ratio |\n|--:|--:|--:|--:|\n");
  for (int kib = 4; kib <= 64 << 10; kib *= 2) {
    const array x = jit::arange(kib * 256, jit::float32) % 1000 + world.rank();
    const jit::function sum([&](const array& own) { return all_sum(own, world); });
    std::vector<float> total(x.size());
    const float* terms = x.span<float>().data();
    const auto bare = [&] {
      MPI_Allreduce(terms, total.data(), kib * 256, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    };
    bare();
    if (sum(x).to_vector<float>() != total) return EXIT_FAILURE;

    const std::int64_t calls = std::max(8000 / kib, 2);
    std::vector<double> ours;
    std::vector<double> theirs;
    for (int turn = 0; turn < 31; ++turn) {
      ours.push_back(microseconds(calls, [&] { sum(x); }));
      theirs.push_back(microseconds(calls, bare));
    }
    if (world.rank() == 0)
      fmt::print("| {} | {:.1f} | {:.1f} | {:.2f} |\n", kib, median(ours), median(theirs),
                 median(ours) / median(theirs));
  }
  MPI_Finalize();
}
