// The driver's entry points for loading and launching kernels.
#include <sys/stat.h>
#include <unistd.h>
#include <cstdio>
#include <cstdlib>

#include "tests/stand_in/assembler.h"
#include "tests/stand_in/driver.h"
#include "tests/stand_in/machine.h"

using namespace stand_in;

namespace {

void save_if_asked(std::string_view text) {
  const char* folder = std::getenv("STAND_IN_PTX_DIR");
  if (!folder || !*folder) return;
  mkdir(folder, 0777);
  const std::string path =
      folder + ("/" + std::to_string(std::hash<std::string_view>{}(text))) + ".ptx";
  // Other processes may be writing the same module.
  const std::string partial = path + "." + std::to_string(getpid());
  std::FILE* file = std::fopen(partial.c_str(), "w");
  const bool written = file && std::fwrite(text.data(), 1, text.size(), file) == text.size();
  const bool closed = file && std::fclose(file) == 0;
  if (!written || !closed || std::rename(partial.c_str(), path.c_str()) != 0) {
    std::fprintf(stderr, "stand-in driver: cannot write %s\n", path.c_str());
  }
}

void load(std::string_view text, Module& module) {
  const std::vector<Token> tokens = tokenize(text);
  Outline outline = read_outline(tokens);
  for (Declaration& variable : outline.variables) {
    if (variable.space == ".shared" || variable.size == 0) continue;
    variable.address = device_memory().allocate(module.device, variable.size);
    module.variables.push_back(variable.address);
    variable.initial.resize(variable.size);
    std::memcpy(device_memory().find(module.device, variable.address, variable.size),
                variable.initial.data(), variable.size);
  }
  for (const Function& function : outline.functions) {
    if (!function.is_kernel) continue;
    Kernel kernel = Assembler(outline, function).assemble();
    const Word room = default_shared_bytes - kernel.static_shared_bytes;
    module.functions.push_back(driver().functions.add({std::move(kernel), module.device, room}));
  }
}

void unload(const Module& module) {
  for (CUfunction function : module.functions) driver().functions.remove(function);
  for (const Word address : module.variables) device_memory().free(address);
}

void write_log(const std::string& message, CUjit_option buffer_option, CUjit_option size_option,
               unsigned count, const CUjit_option* options, void** values) {
  char* buffer = nullptr;
  void** size = nullptr;
  for (unsigned i = 0; i < count; ++i) {
    if (options[i] == buffer_option) buffer = static_cast<char*>(values[i]);
    if (options[i] == size_option) size = &values[i];
  }
  if (!buffer || !size || !*size) return;
  std::snprintf(buffer, static_cast<unsigned>(std::bit_cast<std::uintptr_t>(*size)), "%s",
                message.c_str());
  *size = std::bit_cast<void*>(std::strlen(buffer));
}

LoadedKernel& kernel_of(CUfunction function) {
  const int device = current_device();
  LoadedKernel& loaded = driver().functions[function];
  require(loaded.device == device, "a function of another context", CUDA_ERROR_INVALID_HANDLE);
  return loaded;
}

}  // namespace

CUresult cuModuleLoadDataEx(CUmodule* handle, const void* image, unsigned count,
                            CUjit_option* options, void** values) {
  return enter(__func__, [&] {
    Module module{current_device()};
    require(image != nullptr, "no image");
    const std::string_view text = static_cast<const char*>(image);
    save_if_asked(text);
    std::string problem;
    try {
      load(text, module);
    } catch (const LoadError& error) {
      unload(module);
      problem = error.message;
    }
    write_log("", CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, count, options,
              values);
    write_log(problem, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, count, options,
              values);
    require(problem.empty(), problem.c_str(), CUDA_ERROR_INVALID_PTX);
    *handle = driver().modules.add(std::move(module));
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return enter(__func__, [&] {
    current_device();
    for (CUfunction candidate : driver().modules[module].functions) {
      if (kernel_of(candidate).kernel.name != name) continue;
      *function = candidate;
      return;
    }
    throw Refusal{CUDA_ERROR_NOT_FOUND, std::string("no kernel named ") + name};
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return enter(__func__, [&] {
    current_device();
    unload(driver().modules[module]);
    driver().modules.remove(module);
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return enter(__func__, [&] {
    LoadedKernel& loaded = kernel_of(function);
    require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, "an unknown attribute");
    require(value >= 0 && value + loaded.kernel.static_shared_bytes <= most_shared_bytes,
            "too much shared memory");
    loaded.most_dynamic_shared_bytes = value;
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** parameters, void** extra) {
  return enter(__func__, [&] {
    const LoadedKernel& loaded = kernel_of(function);
    const Kernel& kernel = loaded.kernel;
    require(grid_x && grid_y && grid_z && block_x && block_y && block_z, "an empty grid or block");
    require(grid_x <= INT32_MAX && grid_y <= 65535 && grid_z <= 65535, "too large a grid");
    require(block_x <= 1024, "too large a block");
    require(grid_y == 1 && grid_z == 1 && block_y == 1 && block_z == 1 && !extra,
            "only one dimension, and a list of parameters, are supported",
            CUDA_ERROR_NOT_SUPPORTED);
    require(block_x <= kernel.most_threads, "more threads than .maxntid");
    require(kernel.required_threads == 0 || block_x == kernel.required_threads,
            "not the threads of .reqntid");
    require(shared_bytes <= loaded.most_dynamic_shared_bytes, "too much shared memory");
    require(parameters || kernel.parameter_count == 0, "no parameters");

    Launch launch{&kernel, loaded.device, grid_x,
                  block_x, shared_bytes,  std::vector<unsigned char>(kernel.parameter_bytes)};
    for (std::size_t i = 0; i < kernel.parameter_count; ++i) {
      const Variable& parameter = kernel.variables[i];
      std::memcpy(launch.parameters.data() + parameter.offset, parameters[i], parameter.size);
    }
    if (stream_of(stream).capture == Stream::none) ++driver().launches;
    submit(stream, [function, launch = std::move(launch)]() mutable {
      if (!driver().functions.contains(function)) {
        throw Fault{FaultCode::launch_failed, "a graph runs a kernel of an unloaded module"};
      }
      run_grid(launch, device_memory());
    });
  });
}
