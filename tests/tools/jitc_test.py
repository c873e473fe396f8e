"""jitc, run as its users run it. JITC names the program, and CC a C compiler."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

LOSS = """\
graph(%w: float64[3], %x: float64[n, 3]) {
  %rows: float64[n, 3] = broadcast %w {axes=[1]}
  %product = multiply %rows, %x
  %dot = reduce %product {add, axes=[1]}
  %y = tanh %dot
  %loss = reduce %y {add, axes=[0]}
  return %loss
}
"""

HEAD = """\
graph(%x: float64[n], %count: int64) {
  measure %count {k0}
  %head: float64[k0] = slice %x {starts=[0]}
  return %head
}
"""

W = np.array([0.5, -1.0, 0.25])
X = np.linspace(-1, 2, 15).reshape(5, 3)
SLOPES = 1 - np.tanh(X @ W) ** 2


class Folder(unittest.TestCase):
    """A folder with a graph and its inputs in it."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.write("loss.jit", LOSS)
        np.save(self.folder / "w.npy", W)
        np.save(self.folder / "x.npy", X)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def jitc(self, line: str, text: str = "", status: int = 0) -> str:
        """What it prints: its output if it is to succeed, and otherwise its errors."""
        done = subprocess.run(
            [os.environ["JITC"], *line.split()],
            input=text,
            cwd=self.folder,
            env={**os.environ, "JIT_CACHE_DIR": ""},
            capture_output=True,
            text=True,
            timeout=120,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual(done.stdout if status else done.stderr, "")
        return done.stderr if status else done.stdout

    def refuses(self, line: str, message: str, text: str = "", status: int = 1) -> None:
        self.assertIn(message, self.jitc(line, text, status))

    def results(self, inputs: str, text: str) -> list[Any]:
        self.jitc(f"run - {inputs} -o out.npz", text)
        with np.load(self.folder / "out.npz") as saved:
            return [saved[name] for name in sorted(saved)]


class CommandLine(Folder):
    def test_every_command_has_help(self) -> None:
        overview = self.jitc("--help")
        for command in ["show", "opt", "run", "bench", "compile"]:
            self.assertIn(f"\n  {command} ", overview)
            self.assertIn(f"\n  jitc {command} ", self.jitc(f"{command} --help"))
        self.assertRegex(self.jitc("--version"), r"^jitc \d+\.\d+\.\d+\n$")

    def test_misuse_exits_with_2(self) -> None:
        for line, message in {
            "": "Usage",
            "shove loss.jit": "shove",
            "run": "graph is required",
            "opt": "opt needs a graph",
            "opt loss.jit simplfy": "there is no pass 'simplfy'",
            "opt loss.jit simplify=w": "takes no parameters",
            "opt loss.jit vmap --batch=1.5": "a length or a name",
            "show loss.jit --stage ptx": "ptx",
            "show loss.jit --target z80": "x86-64-v3",
            "show loss.jit --size n=-1": "as in n=32",
            "run loss.jit --device tpu": "choose cpu, cuda or cuda:N",
            "run loss.jit -o out.csv": "end it in .npy",
            "compile -": "NAME=-",
        }.items():
            self.refuses(line, message, status=2)

    def test_an_error_in_a_graph_has_its_place(self) -> None:
        self.write("bad.jit", LOSS.replace("tanh %dot", "tanh %dots"))
        self.assertEqual(
            self.jitc("show bad.jit", status=1),
            "bad.jit:5:13: error: %dots is not defined\n  %y = tanh %dots\n            ^\n",
        )
        self.refuses("show -", "<stdin>:1:10: error: this text is of version 9", "arrayjit 9")
        self.refuses("show absent.jit", "cannot read absent.jit: No such file")
        self.refuses("show .", "Is a directory")
        self.refuses("run x.npy", "x.npy: error: it is binary")

    def test_a_failure_leaves_the_old_output(self) -> None:
        self.write("kept.jit", "precious")
        self.refuses("opt loss.jit grad=z -o kept.jit", "no parameter is named 'z'; there are w, x")
        self.assertEqual((self.folder / "kept.jit").read_text(), "precious")


class Show(Folder):
    def test_every_stage_and_target(self) -> None:
        for options, expected in {
            "": "kernel 0",
            "-s graph": "graph(%w: float64[3], %x: float64[n, 3])",
            "-s optimized --size n=7": "%x: float64[7, 3]",
            "-s mlir": "scf.for",
            "-s llvm": "define ",
            "-s assembly -t x86-64-v4": "zmm",
            "-s assembly -t aarch64": ".2d",
        }.items():
            self.assertIn(expected, self.jitc(f"show loss.jit {options}"))
        self.assertIn("loss.jit:5", self.jitc("show loss.jit"))

    def test_a_graph_is_shown_as_it_reads(self) -> None:
        values = ", ".join(map(str, range(40)))
        text = f"graph() {{ %c: int8[40] = constant {{{values}}} @ a.cpp:1:2 return %c }}"
        shown = self.jitc("show - -s graph", text)
        self.assertEqual(self.jitc("show - -s graph", shown), shown)
        assert_array_equal(self.results("", shown)[0], np.arange(40))
        self.assertIn("7, ...}\n", self.jitc("show - -s graph --abridge --no-locations", shown))

    def test_the_page_has_the_text_as_its_source(self) -> None:
        self.jitc("show loss.jit --html -o loss.html")
        page = (self.folder / "loss.html").read_text()
        self.assertTrue(page.startswith("<!doctype html>"))
        self.assertEqual(page.count("%product = multiply %rows, %x"), 1)


class Opt(Folder):
    def transformed(self, passes: str, inputs: str = "w.npy x.npy") -> list[Any]:
        return self.results(inputs, self.jitc(f"opt loss.jit {passes}"))

    def test_reverse_mode(self) -> None:
        assert_allclose(self.transformed("grad"), [SLOPES @ X])
        loss, dx, dw = self.transformed("value_and_grad=x,w optimize")
        assert_allclose(loss, np.tanh(X @ W).sum())
        assert_allclose(dx, np.outer(SLOPES, W))
        assert_allclose(dw, SLOPES @ X)
        assert_allclose(self.transformed("vjp", "w.npy x.npy cotangent0=3")[1], 3 * SLOPES @ X)

    def test_forward_mode(self) -> None:
        assert_allclose(self.transformed("jvp=x", "w.npy x.npy dx=x.npy")[1], SLOPES @ X @ W)

    def test_added_parameters_leave_the_others_their_numbers(self) -> None:
        graph = "graph(%0: float32, %1: float32) { %2 = multiply %0, %1 return %2 }"
        self.assertIn(
            "%0: float32[], %1: float32[], %d0", self.jitc("opt -", self.jitc("opt - jvp", graph))
        )

    def test_vmap_of_grad(self) -> None:
        np.save(self.folder / "each.npy", X[:, None])
        for batch in ["batch", "5"]:
            gradients = self.transformed(f"grad vmap=x --batch {batch}", "w.npy each.npy")
            assert_allclose(gradients, [SLOPES[:, None] * X])

    def test_passes_run_in_the_order_given(self) -> None:
        text = "graph(%x: int32) { %y = multiply %x, 1  return %y }"
        self.assertNotIn("fill", self.jitc("opt - simplify dead_code", text))
        self.assertIn("fill", self.jitc("opt - dead_code simplify", text))

    def test_every_listed_pass_keeps_the_value(self) -> None:
        names = [line.split()[0] for line in self.jitc("opt --list").splitlines()]
        passes = [name for name in names if "=" not in name]
        self.assertGreater(len(passes), 10)
        assert_allclose(self.transformed(" ".join(passes)), [np.tanh(X @ W).sum()])

    def test_transforms_say_what_they_need(self) -> None:
        self.refuses("opt loss.jit vmap grad", "one real scalar, and returns float64[batch]")
        self.refuses("opt - jvp=count", "%count holds int64, which has no derivative", HEAD)
        self.refuses("opt - vmap", "ragged", HEAD)
        self.refuses("opt - vjp", "the size of result 0 depends on data", HEAD)
        total = HEAD.replace("return %head", "%y = reduce %head {add, axes=[0]} return %y")
        for text in [HEAD, total]:
            self.refuses("opt - optimize jvp", "before it is optimized", text)

    def test_no_pass_changes_a_later_derivative(self) -> None:
        text = "graph(%x: float32) { %held = stop_gradient %x  %y = multiply %x, %held return %y }"
        self.assertEqual(self.results("x=3", self.jitc("opt - grad optimize", text)), [3])
        self.refuses("opt - optimize grad", "grad: it must come before optimize", text)
        assert_allclose(self.transformed("optimize grad"), [SLOPES @ X])


class Run(Folder):
    def test_results_are_printed_or_saved(self) -> None:
        text = """graph(%a: int8, %b: int8) {
          print %a {"a is {:+}"}
          %sum = add %a, %b
          %0: int8[2] = broadcast %b
          return %sum, %0
        }"""
        self.assertEqual(
            self.jitc("run - a=3 b=-7", text), "a is +3\nsum: int8[]\n-4\narr_1: int8[2]\n[-7 -7]\n"
        )
        self.refuses("run - a=3 b=4 -o out.npy", "returns 2; use .npz", text)
        self.refuses("run - a=3 b=400", "'400' is outside the range of int8", text)
        self.jitc("run loss.jit w.npy x.npy -o out.npy")
        assert_allclose(np.load(self.folder / "out.npy"), np.tanh(X @ W).sum())

    def test_inputs_come_in_order_or_by_name(self) -> None:
        np.savez(self.folder / "named.npz", x=X, w=W, unused=W)
        np.savez_compressed(self.folder / "numbered.npz", W, np.asfortranarray(X))
        np.savez(self.folder / "stale.npz", w=W, x=X * 2)
        for inputs in ["x=x.npy w.npy", "named.npz", "numbered.npz", "stale.npz %x=x.npy"]:
            assert_allclose(self.results(inputs, LOSS), [np.tanh(X @ W).sum()])
        self.refuses("run loss.jit named.npz stale.npz", "both w in named.npz and w in stale.npz")

    def test_sizes_come_from_the_inputs(self) -> None:
        for rows, option in [(0, ""), (1, ""), (4, "--specialize")]:
            np.save(self.folder / "x.npy", X[:rows])
            loss = self.results(f"w.npy x.npy {option}", LOSS)
            assert_allclose(loss, [np.tanh(X[:rows] @ W).sum()])
        ramp = "sizes n graph() { %y: int64[2*n] = iota {axes=[0]} return %y }"
        assert_array_equal(self.results("--size n=3", ramp), [np.arange(6)])
        self.refuses("run -", "add --size n=N", ramp)

    def test_inputs_that_do_not_fit_are_named(self) -> None:
        np.save(self.folder / "single.npy", W.astype(np.float32))
        np.savez(self.folder / "typo.npz", w=W, X=X)
        for inputs, message in {
            "x.npy w.npy": "x.npy has shape (5, 3), but the graph takes %w: float64[3]",
            "w.npy x.npy --size n=4": "%x: float64[n, 3], and --size makes n = 4",
            "w.npy x.npy --size m=4": "no such size; it has n",
            "single.npy x.npy": "holds float32, but the graph takes %w: float64[3]; --cast",
            "typo.npz": "no input is given for %x: float64[n, 3]; typo.npz holds 'X', 'w'",
            "w.npy x.npy x.npy": "one input too many",
            "w.npy y=x.npy": "no parameter is named 'y'",
            "w.npy absent.npy": "absent.npy",
        }.items():
            self.refuses(f"run loss.jit {inputs}", message)
        assert_allclose(self.results("single.npy x.npy --cast", LOSS), [np.tanh(X @ W).sum()])

    def test_a_failed_check_has_its_line(self) -> None:
        text = """graph(%i: int64) {
          assign %i {variable=3}
          %fits = less %i, 4
          check %fits, %i {index, "lookup", "{} is too large"}
          return
        }"""
        self.refuses("run - i=9", "lookup: 9 is too large (at <stdin>:4)", text)

    def test_a_size_may_depend_on_data(self) -> None:
        for text in [HEAD, self.jitc("opt - optimize", HEAD)]:
            assert_array_equal(self.results("w.npy count=2", text), [W[:2]])
            self.refuses("run - w.npy count=4", "spans positions 0 to 3 of an axis of size 3", text)
            self.refuses("run - w.npy count=-1", "a size is -1, which is negative", text)

    def test_no_size_overflows_or_changes(self) -> None:
        square = """graph(%count: int64, %again: int64) {
          measure %count {k0}
          measure %again {k0}
          %y: int64[k0, k0] = iota {axes=[0]}
          return %y
        }"""
        assert_array_equal(self.results("count=2 again=2", square), [[[0, 0], [1, 1]]])
        self.refuses("run - count=2 again=3", "k0 is 2 already, and not 3", square)
        self.refuses(f"run - count={2**32} again=0", "too large for its arrays", square)
        given = "sizes n graph() { %y: int64[n, n] = iota {axes=[0]} return }"
        self.refuses(f"run - --size n={2**32}", "exceed 2^58 bytes", given)

    def test_no_node_leaves_its_array(self) -> None:
        np.save(self.folder / "empty.npy", W[:0])
        for node, message in {
            "%y: float64[9] = slice %x {starts=[0]}": "spans positions 0 to 8",
            "%y: float64[n] = pad %w {starts=[0]}": "spans positions 0 to 2",
            "%y: float64[n - 4] = fill {0}": "a size is -4",
            "%i: int64 = fill {0}  %y = gather %x, %i": "an axis of size 0",
            "%y: float64[7 // n] = fill {0}": "a size is divided by 0",
            "%y: float64[9] = pad %w {starts=[0], steps=[n]}": "a step is 0",
        }.items():
            text = f"graph(%x: float64[n], %w: float64[3]) {{ {node} return %y }}"
            self.refuses("run - empty.npy w.npy", message, text)
            self.refuses("show - --size n=0", message, text)


class Bench(Folder):
    def test_missing_inputs_are_made_up(self) -> None:
        report = self.jitc("bench loss.jit --size n=100 --calls 7")
        self.assertRegex(report, r"calls +7\nfastest +[\d.]+ .?s\nmedian +[\d.]+ .?s\n")
        self.refuses("bench loss.jit", "add --size n=N")

    def test_a_misspelled_input_is_not_made_up(self) -> None:
        np.savez(self.folder / "inputs.npz", W=W, x=X)
        self.refuses("bench loss.jit inputs.npz", "no input is given for %w")

    def test_a_profile_names_the_lines(self) -> None:
        report = self.jitc("bench loss.jit x=x.npy --seconds 0 --profile --trace trace.json")
        self.assertIn("GB/s", report)
        self.assertIn("loss.jit:", report)
        self.assertTrue(json.loads((self.folder / "trace.json").read_text())["traceEvents"])


class Compile(Folder):
    def test_a_c_program_calls_a_graph_and_its_gradient(self) -> None:
        self.jitc("compile loss.jit gradient=- --name model -o out", self.jitc("opt loss.jit grad"))
        self.write(
            "main.c",
            f"""#include <stdio.h>
            #include <stdlib.h>
            #include "out/model.h"
            int main(void) {{
              const double w[] = {{{", ".join(map(str, W))}}};
              const double x[] = {{{", ".join(map(str, X.flat))}}};
              double loss, dw[3];
              void* workspace = malloc(model_loss_workspace(5) + model_gradient_workspace(5));
              if (model_loss(5, w, x, &loss, workspace)) return 1;
              if (model_gradient(5, w, x, dw, workspace)) return 2;
              printf("%.17g %.17g %.17g %.17g", loss, dw[0], dw[1], dw[2]);
            }}""",
        )
        build = [os.environ["CC"], "-std=c99", "main.c", "out/libmodel.a", "-lm", "-o", "main"]
        subprocess.run(build, cwd=self.folder, check=True)
        printed = subprocess.check_output(self.folder / "main").split()
        assert_allclose([float(word) for word in printed], [np.tanh(X @ W).sum(), *SLOPES @ X])

    def test_two_headers_cannot_declare_one_name(self) -> None:
        self.jitc("compile b_c=loss.jit --name a")
        self.jitc("compile c=loss.jit --name a_b")
        self.write("both.c", '#include "a.h"\n#include "a_b.h"\n')
        build = [os.environ["CC"], "-c", "both.c"]
        done = subprocess.run(build, cwd=self.folder, capture_output=True, text=True)
        self.assertIn("another library has a function named a_b_c", done.stderr)

    def test_a_message_that_c_cannot_show_is_refused(self) -> None:
        text = 'graph(%ok: bool, %i: int64) { check %ok, %i {index, "f", "got {:x}"} return %i }'
        self.refuses("compile f=-", "each as a plain {} (at <stdin>:1", text)

    def test_names_and_sizes_are_checked(self) -> None:
        self.refuses("compile loss.jit --name unistd", "would hide")
        self.refuses("compile f=-", "nothing mentions the size 'm'", "sizes n, m\n" + LOSS)
        self.refuses("compile my-loss=loss.jit", "my-loss")
        self.refuses("compile loss.jit --size m=3", "no graph has that size")


class Gpu(Folder):
    """These need a GPU, or the stand-in driver."""

    def test_ptx_is_shown(self) -> None:
        self.assertIn(".target sm_80", self.jitc("show loss.jit -s assembly -t sm_80"))

    def test_a_graph_runs_and_is_timed(self) -> None:
        gradient = self.jitc("opt loss.jit grad")
        assert_allclose(self.results("w.npy x.npy --device cuda", gradient), [SLOPES @ X])
        assert_array_equal(self.results("w.npy count=2 -d cuda:0", HEAD), [W[:2]])
        self.refuses("run - w.npy count=4000 -d cuda", "of an axis of size 3", HEAD)
        self.assertIn("cuda:0", self.jitc("bench loss.jit --size n=9 -d cuda --calls 2 --profile"))


if __name__ == "__main__":
    unittest.main()
