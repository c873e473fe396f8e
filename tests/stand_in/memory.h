// The memory of all devices. An address is made up: no host can dereference it, and its high bits
// number the allocation, which makes checking an access one look-up.
#pragma once

#include <cstring>

#include "tests/stand_in/program.h"

namespace stand_in {

class Memory {
 public:
  struct Allocation {
    std::vector<unsigned char> bytes;  // empty once freed
    int device;
  };

  /// A new address, whose contents are poison.
  Word allocate(int device, Word size) {
    allocations_.emplace_back();
    const Word address = base + ((allocations_.size() - 1) << 32) + start;
    reuse(address, device, size);
    return address;
  }

  void reuse(Word address, int device, Word size) {
    allocations_[index_of(address)] = {std::vector<unsigned char>(size, poison_byte), device};
  }

  void free(Word address) { allocations_[index_of(address)].bytes = std::vector<unsigned char>(); }

  /// The bytes at `address`. Throws a fault unless `device` may touch them all.
  unsigned char* find(int device, Word address, Word size) {
    const Word index = index_of(address), offset = offset_of(address);
    if (index < allocations_.size()) {
      Allocation& allocation = allocations_[index];
      const Word available = allocation.bytes.size();
      if (allocation.device == device && offset < available && size <= available - offset) {
        return allocation.bytes.data() + offset;
      }
    }
    refuse(device, address, size);
  }

 private:
  static constexpr Word base = Word{0x0DE} << 52;
  // Leaves room for underruns, and is aligned to 256 bytes but no better.
  static constexpr Word start = 0x40000100;

  static Word index_of(Word address) { return (address - base) >> 32; }
  static Word offset_of(Word address) { return (address & 0xFFFFFFFF) - start; }

  [[noreturn]] void refuse(int device, Word address, Word size) const;

  std::vector<Allocation> allocations_;
};

}  // namespace stand_in
