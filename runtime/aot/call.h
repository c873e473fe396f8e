#pragma once

#include <cstdint>
#include <cstdio>

#include "runtime/aot/description.h"
#include "runtime/aot/interface.h"

namespace jit::glue {

/// One argument of a C function.
union Argument {
  std::int64_t size;
  void* pointer;
};

/// One call of a function. As it stands its arrays are in the CPU's memory, and a GPU overrides
/// that.
class Call : public runtime::Host {
 public:
  /// `arguments` are the sizes, the inputs, the outputs and the workspace. `lent` may be null.
  Call(const Function& called, const arrayjit_host* lent, const Argument* arguments);

  int run();
  /// The bytes of workspace that the sizes need, or 0 if they are bad.
  std::int64_t workspace_bytes();

  /// Ends the call with a status, unless it has one. The format is printf's.
  template <class... Values>
  bool fail(int status, const char* format, Values... values) {
    if (has_failed()) return false;
    status_ = status;
    say("%s: ", function.name);
    say(format, values...);
    return false;
  }
  [[nodiscard]] bool has_failed() const { return status_ != ARRAYJIT_SUCCESS; }
  void fail_check(std::int64_t check, const std::int64_t* details);

  /// Whether the call goes on to a library with these matrices. It fails if they are too large.
  bool admits(const runtime::LibraryCall& request);

  /// Memory from the workspace, or else from the allocator. Null if the call has failed.
  void* push_block(std::int64_t bytes);
  void pop_block();
  /// Hands the caller a copy of an output whose size depends on data.
  void deliver(const Effect& effect, const void* elements, const void* sizes);

  /// Copies to the CPU's memory, and waits for that.
  virtual void fetch(void* to, const void* from, std::int64_t bytes);

  const Function& function;
  const arrayjit_host& host;

 protected:
  /// Fills in the constants' addresses.
  virtual bool start(void** constants);
  virtual void finish() {}
  virtual void copy_array(void* to, const void* from, std::int64_t bytes);
  virtual void* allocate_by_default(std::int64_t bytes);
  virtual void release_by_default(void* block);

  std::int64_t array_alignment_ = 1;
  std::int64_t block_alignment_ = 64;
  std::int64_t reserved_bytes_ = 0;  ///< of workspace, for the glue's own use
  void* nothing_ = nullptr;  ///< stands for an empty array, whose element 0 may still be loaded

 private:
  struct Block {
    void* allocated;  ///< null if it is in the workspace
    char* free_before;
  };

  template <class... Values>
  void say(const char* format, Values... values) {
    if (host.error != nullptr && said_ < host.error_bytes)
      said_ += std::snprintf(host.error + said_, host.error_bytes - said_, format, values...);
  }

  [[nodiscard]] std::int64_t array_count() const;
  [[nodiscard]] const Array& array(std::int64_t i) const;
  [[nodiscard]] std::int64_t padded(std::int64_t bytes) const;
  [[nodiscard]] std::int64_t workspace_for(int threads) const;
  [[nodiscard]] int thread_count() const;

  bool measure();
  bool check_host();
  bool check_processor();
  bool check_pointers();
  bool open_workspace();
  void run_entry();
  void* allocate(std::int64_t bytes);
  void release(void* block);
  void clear_deliveries(bool with_release);
  runtime::Status share_tasks(const runtime::Job& job, bool is_parallel);

  const Argument* arguments_;
  int status_ = ARRAYJIT_SUCCESS;
  std::size_t said_ = 0;
  std::int64_t* bytes_ = nullptr;  ///< what `Function::measure` gave
  char* free_ = nullptr;           ///< the rest of the workspace
  char* end_ = nullptr;
  Block* blocks_ = nullptr;
  std::int64_t block_count_ = 0;
};

}  // namespace jit::glue
