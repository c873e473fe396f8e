// In each section:
const array x = jit::arange(3), w = jit::eye(2), b = jit::ones({2});
