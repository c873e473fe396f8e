struct Weights { array w, b; };
JIT_TREE(Weights, w, b);
array loss(const Weights& p, const array& x) { return jit::sum(jit::matmul(x, p.w) + p.b); }
int example_main(int, char** argv);

TEST_CASE("aot.md: the generator", "[docs][cpu]") {
  const InScratchFolder folder;
  jit::save("w.npy", jit::ones({32, 10}, jit::float32));
  std::string out = "out", weights = "w.npy";
  std::array<char*, 3> arguments = {nullptr, out.data(), weights.data()};
  example_main(3, arguments.data());
  CHECK(std::filesystem::exists("out/libmodel.a"));
}
// In each section:
jit::aot_library lib("model");
const jit::spec w_spec(jit::float32, {32, 10}), b_spec(jit::float32, {10}), x_spec(jit::float32, {"n", 32});
