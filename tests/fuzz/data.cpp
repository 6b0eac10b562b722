#include "harness.hpp"
#include "system/system.hpp"

// The title line's first byte picks the atom style and the boundary.
void tessera::fuzz::try_input(const std::string& bytes) {
  const std::size_t choice = static_cast<unsigned char>(bytes[0]);
  check_deck("atom_style " + std::string(atom_styles[choice % atom_styles.size()].name) +
             (choice < 128 ? "" : "\nboundary s f p") +
             "\npair_style lj/cut 1.5\nbond_style harmonic\nread_data " + as_file(bytes) +
             "\nwrite_data copy\npair_coeff * * 1 1\nbond_style none\nreplicate 2 1 1\nrun 0\n");
}
