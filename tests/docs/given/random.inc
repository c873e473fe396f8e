// In each section:
namespace random = jit::random;
const int epoch = 3;
const array x = jit::arange(5.0), mean = x(1), deviation = x(2);
