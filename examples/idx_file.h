#pragma once

#include <filesystem>

#include <jit/jit.h>

/// Reads an IDX file of unsigned bytes, the format of the MNIST family, gzipped or not.
jit::array read_idx(const std::filesystem::path& path);

struct Dataset {
  jit::array images, labels;
};
JIT_TREE(Dataset, images, labels);

/// The part "train" or "t10k", from the folder that FASHION_MNIST_DIR names or else from Debian's.
Dataset read_fashion_mnist(const std::string& part);
