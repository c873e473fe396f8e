// jitc's command line. CLI11 is slow to compile, so no other file sees it.
#include <cstdio>

#include <jit/error.h>
#include <CLI/CLI.hpp>

#include "tools/commands.h"

namespace jit::tools {
namespace {

enum ExitCode : std::uint8_t { success, failure, misuse, internal_fault };

constexpr const char* targets =
    "host, portable, x86-64-v2, x86-64-v3, x86-64-v4, aarch64, sm_75, sm_80, sm_86, sm_89 or sm_90";

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "jitc " JIT_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "A graph is a file of text, as lowered.text(jit::stage::graph) gives it; - is standard\n"
        "input. `jitc COMMAND --help` describes a command.\n\n"
        "Exit status: 0 for success, 1 for bad input or a failed run, 2 for a bad command line,\n"
        "3 for a fault in arrayjit.");
    add_show();
    add_opt();
    add_run();
    add_bench();
    add_compile();
  }

  ExitCode execute(int count, char** arguments) {
    try {
      app_.parse(count, arguments);
    } catch (const CLI::ParseError& problem) {
      return app_.exit(problem) == 0 ? success : misuse;
    }
    if (!app_.get_subcommands().empty()) return success;
    std::fputs(app_.help().c_str(), stderr);
    return misuse;
  }

 private:
  CLI::App& add_command(const char* name, const char* purpose, void (*action)(const Options&),
                        const std::string& more) {
    CLI::App& command = *app_.add_subcommand(name, purpose);
    command.callback([this, action] { action(options_); })->footer(more);
    command.add_option("--size", options_.sizes, "Give a symbolic size a value; may be repeated")
        ->type_name("NAME=N")
        ->allow_extra_args(false);
    return command;
  }

  CLI::Option* add_graph(CLI::App& command) {
    return command.add_option("graph", options_.graph, "The graph's text, or - for standard input")
        ->type_name("FILE");
  }

  void add_target(CLI::App& command, const std::string& by_default) {
    command
        .add_option("-t,--target", options_.target, targets + ("\n(default: " + by_default + ")"))
        ->type_name("NAME");
  }

  void add_text_options(CLI::App& command) {
    add_target(command, "host");
    command.add_option("-o,--output", options_.output, "Write here, and not to standard output")
        ->type_name("FILE");
    command.add_flag("--abridge", options_.is_abridged,
                     "Shorten a graph's long constants; it can then not be read back");
    command.add_flag("--no-locations", options_.omits_locations,
                     "Leave out a graph's source locations");
  }

  void add_call_options(CLI::App& command) {
    add_graph(command)->required();
    command
        .add_option("inputs", options_.inputs,
                    "x.npy for the next parameter; NAME=x.npy or NAME=0.5 for that one;\n"
                    "a .npz or .safetensors file for all that it names")
        ->type_name("INPUT");
    command.add_option("-d,--device", options_.device, "cpu, cuda or cuda:N (default: cpu)")
        ->type_name("NAME");
    command.add_flag("--cast", options_.casts, "Convert each input to its parameter's dtype");
    command.add_flag("--specialize", options_.specializes,
                     "Compile for the inputs' sizes, and not for any size");
  }

  void add_show() {
    CLI::App& command = add_command("show", "Print what the compiler makes of a graph", show,
                                    "Examples:\n"
                                    "  jitc show model.jit --stage assembly --target aarch64\n"
                                    "  jitc show model.jit --html -o model.html");
    add_graph(command)->required();
    CLI::Option* stage =
        command.add_option("-s,--stage", options_.stage, "The stage to print (default: fused)")
            ->check(CLI::IsMember(stages))
            ->type_name("NAME");
    command.add_flag("--html", options_.as_html, "Make one page of all the stages")
        ->excludes(stage);
    add_text_options(command);
  }

  void add_opt() {
    CLI::App& command = add_command("opt", "Apply transforms and passes, and print the graph", opt,
                                    "Examples:\n"
                                    "  jitc opt loss.jit grad=w,b optimize\n"
                                    "  jitc opt loss.jit grad vmap=x | jitc run - inputs.npz");
    add_graph(command);
    command.add_option("passes", options_.passes, "The passes, in order; see --list")
        ->type_name("PASS");
    command.add_flag("-l,--list", options_.lists_passes, "List the passes");
    command
        .add_option("--batch", options_.batch,
                    "The length of vmap's axis: a number, or a size's name (default: batch)")
        ->type_name("SIZE");
    add_text_options(command);
  }

  void add_run() {
    CLI::App& command =
        add_command("run", "Run a graph on arrays from files", run,
                    "Examples:\n"
                    "  jitc run model.jit x.npy w.npy\n"
                    "  jitc run step.jit weights.npz x=batch.npy rate=0.1 -o new.npz");
    add_call_options(command);
    command
        .add_option("-o,--output", options_.output,
                    "Save the results, and do not print them: .npy, .npz or .safetensors")
        ->type_name("FILE");
  }

  void add_bench() {
    CLI::App& command =
        add_command("bench", "Time a graph", bench,
                    "A parameter with no input gets random floats in [0, 1), or "
                    "else zeros.\n\n"
                    "Examples:\n"
                    "  jitc bench model.jit --size n=256\n"
                    "  jitc bench model.jit inputs.npz --profile --trace trace.json");
    add_call_options(command);
    CLI::Option* seconds =
        command.add_option("--seconds", options_.seconds, "How long to keep calling (default: 1)")
            ->check(CLI::Range(0.0, 3600.0).description(""));
    command.add_option("--calls", options_.calls, "Time exactly this many calls")
        ->check(CLI::Range(1, 100'000'000).description(""))
        ->excludes(seconds);
    command.add_flag("--profile", options_.profiles, "Also list each kernel's time and throughput");
    command.add_option("--trace", options_.trace, "Also write a timeline, as a Chrome trace")
        ->type_name("FILE");
  }

  void add_compile() {
    CLI::App& command =
        add_command("compile", "Make a C header and a static library", compile,
                    "Example:\n"
                    "  jitc compile predict.jit gradient=g.jit --name model -o out\n"
                    "writes out/model.h and out/libmodel.a, with model_predict and "
                    "model_gradient.");
    command
        .add_option("graphs", options_.graphs, "FILE for a function named after it, or NAME=FILE")
        ->type_name("FILE")
        ->required();
    command
        .add_option("-n,--name", options_.library,
                    "The library's name (default: the first function's)")
        ->type_name("NAME");
    add_target(command, "any processor of this architecture");
    command.add_option("-o,--output", options_.output, "The folder to write to (default: .)")
        ->type_name("DIR");
  }

  CLI::App app_{"Inspects, transforms, runs and compiles arrayjit's graphs.", "jitc"};
  Options options_;
};

ExitCode report(const std::exception& problem, ExitCode code) {
  // An error in a graph's text starts with its place, which is where editors look for it.
  const bool is_placed = std::string_view(problem.what()).find(": error: ") != std::string::npos;
  std::fprintf(stderr, "%s%s\n", is_placed ? "" : "jitc: error: ", problem.what());
  return code;
}

}  // namespace
}  // namespace jit::tools

int main(int count, char** arguments) {
  using namespace jit::tools;
  try {
    return CommandLine().execute(count, arguments);
  } catch (const UsageError& problem) {
    return report(problem, misuse);
  } catch (const jit::internal_error& problem) {
    return report(problem, internal_fault);
  } catch (const std::logic_error& problem) {
    return report(problem, internal_fault);
  } catch (const std::exception& problem) {
    return report(problem, failure);
  }
}
