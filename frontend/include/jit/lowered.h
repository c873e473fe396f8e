#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace jit {

namespace compiler {
struct Lowered;
}

/// The forms that a function takes on its way to machine code.
enum class stage : std::uint8_t {
  graph,      ///< as traced, with its transforms applied
  optimized,  ///< after simplification
  fused,      ///< kernels, buffers, and why each temporary exists
  mlir,
  llvm,
  assembly,
};

/// A processor to show code for.
class target {
 public:
  /// "host", "portable", "x86-64-v2", "x86-64-v3" (AVX2), "x86-64-v4" (AVX-512) or "aarch64"
  /// (NEON).
  static target cpu(std::string name = "host") { return {std::move(name), false}; }
  /// An NVIDIA GPU, whose assembly is PTX: "sm_75", "sm_80", "sm_86", "sm_89" or "sm_90".
  static target cuda(std::string name) { return {std::move(name), true}; }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_gpu() const { return is_gpu_; }

 private:
  target(std::string name, bool is_gpu) : name_(std::move(name)), is_gpu_(is_gpu) {}

  std::string name_;
  bool is_gpu_;
};

/// What the compiler makes of a function for one signature.
class lowered {
 public:
  explicit lowered(std::shared_ptr<const compiler::Lowered> stages,
                   std::vector<std::int64_t> sizes = {})
      : stages_(std::move(stages)), sizes_(std::move(sizes)) {}

  [[nodiscard]] std::string text(stage which) const;
  /// How many kernels a call runs.
  [[nodiscard]] int kernel_count() const;
  /// The memory that this call needs for temporaries, besides each thread's scratch space and
  /// what follows from sizes that are known only as it runs, such as a reversed loop's tape.
  [[nodiscard]] std::int64_t workspace_bytes() const;
  /// Writes one page that needs no network, with the graph, every stage and the memory plan.
  void write_html(const std::filesystem::path& path) const;

 private:
  std::shared_ptr<const compiler::Lowered> stages_;
  std::vector<std::int64_t> sizes_;  ///< what the signature's names stand for in this call
};

}  // namespace jit
