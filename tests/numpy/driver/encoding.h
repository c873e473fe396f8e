// Arrays and arguments as JSON. driver_process.py is the other end.
#pragma once

#include <vector>

#include <nlohmann/json.hpp>

#include "argument.h"

namespace driver {

using Json = nlohmann::json;

Json encode_array(const jit::array& x);

/// An array that shares its memory with no other.
jit::array decode_array(const Json& encoded);

/// The argument points into `inputs` for its arrays.
Argument decode_argument(const Json& encoded, std::vector<jit::array>& inputs);

}  // namespace driver
