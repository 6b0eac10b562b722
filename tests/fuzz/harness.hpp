#pragma once

#include <string>
#include <string_view>

namespace tessera::fuzz {

// Each harness defines this.
void try_input(const std::string& bytes);

// Returns the path of a file that holds the bytes until the next call.
std::string as_file(std::string_view bytes);
// Runs the deck as --check does, which keeps all that it writes in a temporary folder.
void check_deck(const std::string& text);

}  // namespace tessera::fuzz
