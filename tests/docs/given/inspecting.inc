// In each section:
const array p = jit::ones({8, 8}), x = jit::ones({8});
const jit::function step([](const array& w, const array& a, const array& rate, int depth) { return w - rate * depth * a; });
