#include <zlib.h>

#include <cstdint>

#include "harness.hpp"

namespace {

std::string chunk(std::string_view payload) {
  const std::uint64_t size = payload.size();
  const std::uint32_t checksum = crc32_z(0, reinterpret_cast<const Bytef*>(payload.data()), size);
  return std::string(reinterpret_cast<const char*>(&size), sizeof size)
      .append(reinterpret_cast<const char*>(&checksum), sizeof checksum)
      .append(payload);
}

}  // namespace

// An input that starts with a brace is the settings, a zero byte and the atoms. It is given true
// checksums, or no change to it would get past them.
void tessera::fuzz::try_input(const std::string& bytes) {
  using namespace std::string_literals;
  const std::size_t split = bytes.find('\0');
  const std::string file = !bytes.starts_with('{') || split == std::string::npos
                               ? bytes
                               : "tessera restart\n\1\0\0\0"s + chunk(bytes.substr(0, split)) +
                                     chunk(bytes.substr(split + 1)) + chunk("");
  check_deck("read_restart " + as_file(file) +
             "\nwrite_data copy\nfix 1 all nvt temp 1 1 1\ncompute 1 all msd\nrun 0\n");
}
