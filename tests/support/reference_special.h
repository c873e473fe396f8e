// The special functions that C lacks, in extended precision and by other methods than the library's
// wherever there is one.
#pragma once

#include "tests/support/data.h"

namespace tests {

Number exact_erfinv(Number x);
Number exact_ndtr(Number x);
Number exact_ndtri(Number p);
Number exact_digamma(Number x);

}  // namespace tests
