// The decks of input/ that are compiled in.
#pragma once

#include <map>
#include <string>

#include "app/command_line.hpp"
#include "deck/session.hpp"

namespace tessera {

// By their path within input/.
const std::map<std::string, std::string_view>& built_in_files();

// Holds them in a temporary folder on the root rank, where other programs can read them too.
class BuiltInFolder {
 public:
  explicit BuiltInFolder(const Communicator& comm);
  BuiltInFolder(const BuiltInFolder&) = delete;
  BuiltInFolder& operator=(const BuiltInFolder&) = delete;
  ~BuiltInFolder();

  std::string path(const std::string& name) const { return folder_ + '/' + name; }
  // Tells a deck where its data file is.
  IndexVariable data_variable() const { return {"data", {'"' + path("polymer.data") + '"'}}; }

 private:
  std::string folder_;
  bool is_root_;
};

// Runs a deck without a log or screen output.
void run_quietly(Session& session, const std::string& deck,
                 const std::vector<IndexVariable>& variables);

// Every traversal with each of its schedules, in each precision.
std::vector<Method> all_methods(const std::vector<Algorithm>& algorithms,
                                const std::vector<Schedule>& schedules,
                                const std::vector<Precision>& precisions);

}  // namespace tessera
