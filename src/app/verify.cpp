// tessera verify: every way of computing pair forces, against an all-pairs sum.
#include <algorithm>

#include "app/built_in.hpp"
#include "app/tools.hpp"
#include "force/all_pairs.hpp"

namespace tessera {
namespace {

constexpr std::int64_t most_atoms = 500'000;

// Relative to the reference's scales.
struct Errors {
  double force = 0;
  double energy = 0;  // the worse of the total and the atoms' own
  double virial = 0;
};

// Unlike a plain maximum, it keeps a NaN.
double worse(double a, double b) { return std::isnan(a) || a > b ? a : b; }
double relative(double error, double scale) { return error == 0 ? 0 : error / scale; }

Errors measure(Session& session, const AllPairs& reference) {
  Errors errors;
  // Each level has kernels of its own.
  for (const TallyLevel level : {TallyLevel::none, TallyLevel::per_atom}) {
    const PairResults got = traverse_pairs(session.model(), session.study().engine, level);
    double force2 = 0;
    double energy = 0;
    for (const auto& [id, wanted] : reference.atoms) {
      force2 += norm2(got.atoms.at(id).force - wanted.force) /
                static_cast<double>(reference.atoms.size());
      energy += std::fabs(got.atoms.at(id).energy - wanted.energy);
    }
    errors.force = worse(errors.force, relative(std::sqrt(force2), reference.force_scale));
    if (level == TallyLevel::none) continue;
    errors.energy =
        relative(worse(energy, std::fabs(got.energy - reference.energy)), reference.energy_scale);
    for (int k = 0; k < 6; ++k)
      errors.virial = worse(errors.virial, relative(std::fabs(got.virial[k] - reference.virial[k]),
                                                    reference.virial_scale));
  }
  return errors;
}

// Runs the deck, and checks the state that it ends in. Returns the number of failures.
int verify_deck(const std::string& title, const std::string& deck,
                const std::vector<IndexVariable>& variables, Log& out) {
  Session session({}, false);
  run_quietly(session, deck, variables);
  Model& model = session.model();
  if (!model.has_box || model.pair.style.empty() || model.pair.is_granular())
    fail("verify needs a deck that ends with atoms and a Lennard-Jones pair style");
  if (model.atom_count > most_atoms)
    fail("verify takes up to {} atoms, and this deck has {}; use a smaller system", most_atoms,
         model.atom_count);
  traverse_pairs(model, session.study().engine, TallyLevel::none);  // wraps the atoms
  const AllPairs reference = sum_all_pairs(model);

  out.write(fmt::format("\n{}: {} atoms, {}\n{:<26}{:<11}{:<10}{:<10}{:<10}limit\n", title,
                        model.atom_count, model.pair.style, "traversal", "precision", "force",
                        "energy", "virial"));
  int failures = 0;
  for (const Method& method :
       all_methods(all_of<Algorithm>(algorithm_names, 1), all_of<Schedule>(schedule_names),
                   all_of<Precision>(precision_names))) {
    model.method = method;
    const Errors errors = measure(session, reference);
    const double limit = sizeof(Stored) < sizeof(double)        ? 1e-4
                         : method.precision == Precision::mixed ? 1e-5
                                                                : 1e-12;
    const bool failed =
        model.comm.any(model.comm.is_root() &&
                       !(worse(errors.force, worse(errors.energy, errors.virial)) <= limit));
    out.write(fmt::format("{:<26}{:<11}{:<10.1e}{:<10.1e}{:<10.1e}{:.0e}  {}\n",
                          method.traversal_name(), method.precision_name(), errors.force,
                          errors.energy, errors.virial, limit, failed ? "FAILED" : "ok"));
    failures += failed ? 1 : 0;
  }
  return failures;
}

}  // namespace

int verify(Args& args, const Communicator& comm) {
  std::string deck;
  std::vector<IndexVariable> variables;
  while (!args.empty()) {
    args.dispatch("option of verify",
                  {{"-in", [&] { deck = args.word("the deck after -in"); }},
                   {"-var", [&] { variables.push_back(read_variable(args)); }}});
  }
  Log out(comm);
  out.write(banner(comm));
  int failures = 0;
  if (deck.empty()) {
    const BuiltInFolder folder(comm);
    variables.push_back(folder.data_variable());
    for (const auto& [name, text] : built_in_files()) {
      if (name.starts_with("verify/"))
        failures += verify_deck(name, folder.path(name), variables, out);
    }
  } else {
    failures = verify_deck(deck, deck, variables, out);
  }
  out.write(failures == 0 ? "\nAll passed.\n" : fmt::format("\n{} FAILED.\n", failures));
  return failures == 0 ? 0 : 1;
}

}  // namespace tessera
