#include "app/built_in.hpp"

#include <filesystem>

namespace tessera {

const std::map<std::string, std::string_view>& built_in_files() {
  static const std::map<std::string, std::string_view> files = {
#include "embedded_inputs.hpp"
  };
  return files;
}

BuiltInFolder::BuiltInFolder(const Communicator& comm) : is_root_(comm.is_root()) {
  comm.on_root([&] {
    folder_ = make_temporary_folder();
    std::filesystem::create_directory(path("verify"));
    for (const auto& [name, text] : built_in_files()) {
      OutputFile file(path(name), OutputFile::Mode::truncate);
      file.write(text);
      file.close();
    }
  });
  comm.broadcast(folder_);
}

BuiltInFolder::~BuiltInFolder() {
  std::error_code ignored;
  if (is_root_) std::filesystem::remove_all(folder_, ignored);
}

void run_quietly(Session& session, const std::string& deck,
                 const std::vector<IndexVariable>& variables) {
  session.log.redirect_screen("none");
  for (const auto& [name, values] : variables) session.variables.define_index(name, values);
  try {
    session.run_file(deck);
  } catch (const Quit& quit) {
    if (quit.status != 0) fail("the deck quit with status {}", quit.status);
  }
}

std::vector<Method> all_methods(const std::vector<Algorithm>& algorithms,
                                const std::vector<Schedule>& schedules,
                                const std::vector<Precision>& precisions) {
  std::vector<Method> methods;
  for (const Precision precision : precisions) {
    for (const Algorithm algorithm : algorithms) {
      for (const Schedule schedule : schedules) {
        methods.push_back({algorithm, schedule, precision});
        if (!methods.back().is_scheduled()) break;
      }
    }
  }
  return methods;
}

}  // namespace tessera
