#include <regex>

#include "harness.hpp"

void tessera::fuzz::try_input(const std::string& bytes) {
  // Paths that start at the root or climb out of the working folder are not to be read either.
  static const std::regex leaves_folder(R"((^|[\s"'])/|\.\./)");
  if (!std::regex_search(bytes, leaves_folder)) check_deck("include " + as_file(bytes));
}
