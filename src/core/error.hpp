#pragma once

#ifdef __NVCC__
#define FMT_USE_CONSTEXPR 1  // fmt 9 turns it off for nvcc, and then fails to compile as C++20
#endif
#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace tessera {

// A fault the user can mend. Every rank must throw it together: code that may fail on one rank
// alone runs inside Communicator::together.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace tessera
