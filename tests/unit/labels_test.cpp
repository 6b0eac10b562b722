#include <set>

#include "app/built_in.hpp"
#include "core/kokkos.hpp"
#include "support.hpp"

namespace tessera {
namespace {

std::set<std::string> labels;

void listen(bool on) {
  namespace tools = Kokkos::Tools::Experimental;
  const auto kernel =
      +[](const char* label, std::uint32_t, std::uint64_t*) { labels.insert(label); };
  const auto view = +[](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t) {
    labels.insert(label);
  };
  const auto region = +[](const char* label) { labels.insert(label); };
  tools::set_begin_parallel_for_callback(on ? kernel : nullptr);
  tools::set_begin_parallel_reduce_callback(on ? kernel : nullptr);
  tools::set_begin_parallel_scan_callback(on ? kernel : nullptr);
  tools::set_allocate_data_callback(on ? view : nullptr);
  tools::set_push_region_callback(on ? region : nullptr);
}

TEST(Labels, AllAreTesseraAreaStep) {
  const Communicator comm;
  const BuiltInFolder folder(comm);
  listen(true);
  // Colouring is left out: its kernels are Kokkos Kernels' own, under names without a prefix.
  for (const Method& method : all_methods(all_of<Algorithm>(algorithm_names),
                                          {Schedule::counter, Schedule::steal}, {Precision::full}))
    const Deck deck(melt(3, "pair_modify tail yes\n run 20"), method);
  const Deck analysis(melt(3, R"(
    fix bath all temp/berendsen 1 1 1
    compute g all rdf 10
    compute e all pe/atom
    compute sum all reduce sum c_e
    thermo_style custom step c_g[3][2] c_sum pxy
    run 20
    minimize 0 0 2 20)"));
  for (const char* name : {"in.polymer", "in.grains"}) {
    Session session({}, false);
    run_quietly(session, folder.path(name),
                {{"n", {"1"}}, {"steps", {"1"}}, folder.data_variable()});
  }
  listen(false);

  EXPECT_GT(labels.size(), 80U);
  for (const std::string& label : labels) {
    // Kokkos's own: its kernels, its thread scratch, and ScatterView's copies.
    if (label.starts_with("Kokkos") || label == "[unlabeled]" || label.starts_with("duplicated_"))
      continue;
    EXPECT_TRUE(label.starts_with("tessera::") && std::count(label.begin(), label.end(), ':') == 4)
        << label;
  }
}

}  // namespace
}  // namespace tessera
