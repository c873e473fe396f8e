// usage: generate PATH (suite | other | solver | recording)
// Writes one of three libraries into a folder, or else the file that program/recording.h describes.
#include <fstream>
#include <iostream>
#include <map>

#include "runtime/aot/interface.h"
#include "tests/aot/functions.h"

namespace tests {
namespace {

using jit::array;

void write_suite(const char* folder) {
  jit::aot_library library("suite");
  for (const Function& function : functions()) {
    const jit::debug::nan_check_scope checks(function.checks_nans);
    library.add(function.name, function.body, jit::signature(function.specs),
                Arrays(function.specs.size()));
  }
  library.write(folder);
}

/// It has a name in common with the suite, and text that would break a careless header.
void write_other(const char* folder) {
  using Named = std::map<std::string, array>;
  const auto total = [](const Named& terms, const array& last, int factor) {
    array sum = last;
    for (const auto& [name, term] : terms) sum += term;
    return sum * factor;
  };
  const array number = jit::asarray(0.0);
  const Named terms{{"*/ a", number}, {"*/ A", number}, {"\n#error\n", number}, {"é\xff", number}};

  jit::aot_library library("other");
  library
      .add(
          "take", [](const array& x) { return x(jit::asarray({1})); },
          jit::spec(jit::float32, {"int"}))
      .inputs({"workspace"})
      .outputs({"class"})
      .summary("*/\n#error out of the comment\n/* *\\\n/ *?\?/\r/ \xe2\x80\xae \x1b[2J \\");
  library.add("total", total, terms, number, 10).inputs({"", "NULL"}).outputs({"0); int x("});
  library.add("answer", [] { return jit::asarray(42); });
  library.write(folder);
}

/// For program/solver.c.
void write_solver(const char* folder) {
  const auto spectrum = [](const array& a) { return jit::linalg::eigvalsh(jit::linalg::inv(a)); };
  jit::aot_library library("solver");
  library.add("spectrum", spectrum, jit::spec(jit::float64, {"count", "n", "n"}));
  library.write(folder);
}

class Recorder {
 public:
  explicit Recorder(const char* path) {
    file_.exceptions(std::ios::failbit | std::ios::badbit);
    file_.open(path, std::ios::binary);
  }

  void record(const Function& function) {
    const jit::debug::nan_check_scope checks(function.checks_nans);
    const jit::function compiled(function.body, jit::signature(function.specs));
    for (const Call& call : function.calls) {
      const Arrays inputs = call.inputs.empty() ? draw(function.specs, call.sizes) : call.inputs;
      put_text(function.name);
      put(call.is_large ? 1 : 0);
      put_list(call.sizes);
      put(std::ssize(inputs));
      for (const array& input : inputs) put_array(input);
      put_outcome([&] { return compiled(inputs); });
    }
    file_.flush();
  }

 private:
  static Arrays draw(const std::vector<jit::spec>& specs, const std::vector<std::int64_t>& values) {
    std::map<std::string, std::int64_t> known;
    const auto value_of = [&](const jit::spec::size& size) {
      const auto* name = std::get_if<std::string>(&size);
      if (name == nullptr) return std::get<std::int64_t>(size);
      if (!known.contains(*name)) known.emplace(*name, values.at(known.size()));
      return known.at(*name);
    };
    Arrays inputs;
    for (const auto& [type, named_sizes] : specs) {
      std::vector<std::int64_t> sizes;
      std::ranges::transform(named_sizes, std::back_inserter(sizes), value_of);
      inputs.push_back(drawn(type, sizes, inputs.size()));
    }
    return inputs;
  }

  void put_outcome(const std::function<Arrays()>& run) {
    const auto put_result = [&](int status, const std::string& message, const Arrays& outputs) {
      put(status);
      put_text(message);
      put(std::ssize(outputs));
      for (const array& output : outputs) put_array(output);
    };
    try {
      put_result(ARRAYJIT_SUCCESS, "", run());
    } catch (const jit::index_error& error) {
      put_result(ARRAYJIT_INDEX_ERROR, error.what(), {});
    } catch (const jit::shape_error& error) {
      put_result(ARRAYJIT_SHAPE_ERROR, error.what(), {});
    } catch (const jit::dtype_error& error) {
      put_result(ARRAYJIT_VALUE_ERROR, error.what(), {});
    } catch (const jit::linalg_error& error) {
      put_result(ARRAYJIT_LINALG_ERROR, error.what(), {});
    } catch (const jit::nan_error& error) {
      put_result(ARRAYJIT_NAN_ERROR, error.what(), {});
    }
  }

  void put(std::int64_t word) { file_.write(reinterpret_cast<const char*>(&word), sizeof word); }

  void put_list(const std::vector<std::int64_t>& words) {
    put(std::ssize(words));
    for (const std::int64_t word : words) put(word);
  }

  void put_text(const std::string& text) {
    put(std::ssize(text));
    file_ << text << std::string(8 - (text.size() % 8), '\0');
  }

  void put_array(const array& x) {
    const jit::dtype part = jit::real_dtype(x.dtype());
    put(part == jit::float32 || part == jit::float64 ? jit::itemsize(part) : 0);
    put(x.ndim());
    for (int axis = 0; axis < x.ndim(); ++axis) put(x.shape()[axis]);
    put_text(bytes_of(x));
  }

  std::ofstream file_;
};

void write_recording(const char* path) {
  Recorder recorder(path);
  for (const Function& function : functions()) recorder.record(function);
}

}  // namespace
}  // namespace tests

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)(const char*)> writers{{"suite", tests::write_suite},
                                                             {"other", tests::write_other},
                                                             {"solver", tests::write_solver},
                                                             {"recording", tests::write_recording}};
  writers.at(argc == 3 ? argv[2] : "")(argv[1]);
} catch (const std::exception& problem) {
  std::cerr << "generate: " << problem.what() << '\n';
  return 1;
}
