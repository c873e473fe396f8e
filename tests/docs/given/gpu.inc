// In each section:
const array x = jit::ones({8});
const jit::function f([](const array& a) { return jit::exp(a); });
