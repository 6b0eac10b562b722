#include "harness.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>

#include "app/tessera.hpp"
#include "deck/session.hpp"

namespace tessera::fuzz {

std::string as_file(std::string_view bytes) {
  static const std::string path = fmt::format("/proc/self/fd/{}", memfd_create("input", 0));
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

void check_deck(const std::string& text) {
  Session session(Method{}, true);
  session.log.redirect_screen("none");
  try {
    session.run_text("deck", text);
  } catch (const Error&) {  // a refusal is a right answer
  } catch (const Quit&) {
  } catch (const std::length_error&) {  // too many ghosts, which one rank may find alone
  }
}

}  // namespace tessera::fuzz

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

// tessera is told of 256 pages of memory, so that it refuses systems too large to fuzz.
long __real_sysconf(int name);
long __wrap_sysconf(int name) { return name == _SC_PHYS_PAGES ? 256 : __real_sysconf(name); }

int LLVMFuzzerInitialize(int* argc, char*** argv) {
  static const auto* const runtime = new tessera::Runtime(*argc, *argv);
  return runtime == nullptr ? 1 : 0;
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  tessera::fuzz::try_input({data, size});
  return 0;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
