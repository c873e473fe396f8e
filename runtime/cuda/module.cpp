// A run of commands that keeps coming back, addresses and all, is recorded as a CUDA graph and from
// then on launched as one. In a steady state the pool hands out the same addresses again.
#include <algorithm>
#include <list>

#include "runtime/cuda/cuda_gpu.h"

namespace jit::runtime::cuda {
namespace {

constexpr std::size_t fewest_commands_to_replay = 3;
constexpr int sightings_to_record = 3;  // recording costs as much as many runs
constexpr std::size_t most_runs_remembered = 32;

class Module final : public GpuModule {
 public:
  Module(CudaGpu& gpu, const std::string& ptx) : gpu_(gpu) {
    const CurrentContext current(gpu_.context);
    std::array<char, 1024> log{};
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    std::array<void*, 2> values{log.data(), std::bit_cast<void*>(log.size() - 1)};
    const CUresult result = driver().cuModuleLoadDataEx(&module_, ptx.c_str(), options.size(),
                                                        options.data(), values.data());
    require(result, fmt::format("load compiled code{}{}", log[0] != '\0' ? ", " : "", log.data()));
  }

  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  ~Module() override {
    const CurrentContext current(gpu_.context);
    driver().cuStreamSynchronize(gpu_.stream);
    runs_.clear();
    driver().cuModuleUnload(module_);
  }

  void add(const GpuKernel& kernel) {
    const CurrentContext current(gpu_.context);
    CUfunction function = nullptr;
    require(driver().cuModuleGetFunction(&function, module_, kernel.name.c_str()), "find a kernel");
    const auto shared_bytes = static_cast<int>(kernel.shared_bytes);
    if (shared_bytes != 0) {
      require(driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                          shared_bytes),
              "give a kernel its shared memory");
    }
    functions_.push_back({function, kernel.threads, shared_bytes});
  }

  void submit(const std::vector<Command>& commands) override {
    const CurrentContext current(gpu_.context);
    const std::scoped_lock lock(gpu_.mutex);
    if (commands.size() >= fewest_commands_to_replay) {
      Run& run = remember(commands);
      if (++run.sightings == sightings_to_record) run.graph = record(commands);
      if (run.graph) {
        require(driver().cuGraphLaunch(run.graph.get(), gpu_.stream), "launch a graph");
        return;
      }
    }
    issue_all(commands, gpu_.stream);
  }

 private:
  struct Function {
    CUfunction handle;
    int threads;
    int shared_bytes;
  };

  using Graph = std::shared_ptr<CUgraphExec_st>;

  struct Run {
    std::vector<Command> commands;
    std::int64_t sightings = 0;
    Graph graph{};
  };

  Run& remember(const std::vector<Command>& commands) {
    auto found = std::ranges::find(runs_, commands, &Run::commands);
    if (found == runs_.end()) found = runs_.insert(found, {commands});
    runs_.splice(runs_.begin(), runs_, found);
    if (runs_.size() > most_runs_remembered) runs_.pop_back();
    return runs_.front();
  }

  /// Null if the driver cannot. The commands are then issued singly, which reports any fault of
  /// their own.
  Graph record(const std::vector<Command>& commands) {
    CUstream stream = gpu_.capture_stream;
    if (driver().cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL) != CUDA_SUCCESS)
      return nullptr;
    bool is_whole = true;
    try {
      issue_all(commands, stream);
    } catch (const error&) {
      is_whole = false;
    }
    CUgraph plan = nullptr;
    is_whole &= driver().cuStreamEndCapture(stream, &plan) == CUDA_SUCCESS;
    const std::unique_ptr<CUgraph_st, decltype(Driver::cuGraphDestroy)> owner(
        plan, driver().cuGraphDestroy);
    CUgraphExec graph = nullptr;
    if (!is_whole || driver().cuGraphInstantiateWithFlags(&graph, plan, 0) != CUDA_SUCCESS)
      return nullptr;
    return {graph, driver().cuGraphExecDestroy};
  }

  void issue_all(const std::vector<Command>& commands, CUstream stream) {
    for (const Command& command : commands) {
      if (const auto* kernel = std::get_if<Launch>(&command)) {
        launch(*kernel, stream);
      } else if (const auto* transfer = std::get_if<Transfer>(&command)) {
        issue(*transfer, stream);
      } else {
        if (!gpu_.blas) gpu_.blas = open_blas(gpu_);
        gpu_.blas->multiply(std::get<Multiplication>(command), stream);
      }
    }
  }

  void launch(const Launch& command, CUstream stream) const {
    if (!std::in_range<int>(command.blocks))
      throw limit_error(fmt::format("cuda: a kernel cannot have {} blocks", command.blocks));
    detail::small_vector<void*, 16> parameters;
    for (const std::int64_t& word : command.parameters)
      parameters.push_back(const_cast<std::int64_t*>(&word));
    const auto [function, threads, shared_bytes] = functions_[command.kernel];
    require(driver().cuLaunchKernel(function, command.blocks, 1, 1, threads, 1, 1, shared_bytes,
                                    stream, parameters.data(), nullptr),
            "launch a kernel");
  }

  CudaGpu& gpu_;
  CUmodule module_ = nullptr;
  std::vector<Function> functions_;
  std::list<Run> runs_;  ///< the most recent first
};

}  // namespace

std::shared_ptr<GpuModule> CudaGpu::load(const std::string& ptx,
                                         std::span<const GpuKernel> kernels) {
  auto module = std::make_shared<Module>(*this, ptx);
  for (const GpuKernel& kernel : kernels) module->add(kernel);
  return module;
}

}  // namespace jit::runtime::cuda
