// In each section:
const array x = jit::ones({4096, 32}, jit::float32), w = jit::ones({32, 64}, jit::float32);
