#include "deck/formula_parser.hpp"
#include "harness.hpp"

namespace {

constexpr std::string_view system_deck = R"(
atom_style full
lattice sc 0.8
region box block 0 2 0 2 0 2
create_box 2 box
create_atoms 1 box
mass * 1
group few id 1:3
pair_style lj/cut 1.2
pair_coeff * * 1 1
compute t all temp
compute k all ke/atom
compute s all stress/atom NULL
compute g all rdf 4
fix a all addforce 1 0 0
fix b all ave/time 1 1 1 c_g[*] mode vector
variable n index 2
variable e equal 2*v_n
variable h atom x*vx
variable loop equal v_loop
run 0
)";

}  // namespace

void tessera::fuzz::try_input(const std::string& bytes) {
  static Session* const session = [] {
    auto* made = new Session(Method{}, true);
    made->log.redirect_screen("none");
    made->run_text("system", system_deck);
    return made;
  }();
  const auto attempt = [](const auto& work) {
    try {
      work();
    } catch (const Error&) {  // a refusal is a right answer
    }
  };
  session->formula_is_per_atom = bytes.size() % 2 == 0;
  attempt([&] { sum_over(session->model(), Groups::all, evaluate(*session, bytes)); });
  attempt([&] { evaluate_condition(*session, bytes); });
  attempt([&] { session->expand(bytes); });
}
