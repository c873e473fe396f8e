// In each section:
array p = jit::ones({8, 8});
const array x = jit::ones({8}), y = x;
const jit::function step([](const array& w, const array& a, const array& b) { return w - a * b; });
