// The commands fix ave/time and fix print.
#include "deck/definition.hpp"
#include "fix/reporters.hpp"

namespace tessera {
namespace {

// Adds the keywords file and append. The file is opened by open(), once the whole command is read.
class SinkChoice {
 public:
  SinkChoice(const FixDefinition& d, std::vector<Args::Keyword>& keywords) : session_(d.session) {
    for (const bool append : {false, true}) {
      keywords.push_back({append ? "append" : "file", [this, &d, append] {
                            path_ = d.session.output_path(d.args.word("the file"));
                            mode_ = append ? OutputFile::Mode::append : OutputFile::Mode::truncate;
                          }});
    }
  }

  TextSink open(const std::string& title) const {
    if (path_.empty()) return nullptr;
    const auto file = std::make_shared<SharedFile>(session_.comm, path_, mode_);
    file->write(title);
    return [file](const std::string& text) { file->write(text); };
  }

 private:
  Session& session_;
  std::string path_;
  OutputFile::Mode mode_ = OutputFile::Mode::truncate;
};

TimeAverage::Input average_input(Session& session, const std::string& word, Wanted wanted) {
  const Reference reference = require_reference(session, word, wanted);
  const bool is_extensive = reference.is_extensive(session, wanted);
  if (wanted == Wanted::vector)
    return {[&session, reference] { return reference.vector(session); }, is_extensive};
  return {[number = lazy_number(session, reference)] { return std::vector{number()}; },
          is_extensive};
}

}  // namespace

std::unique_ptr<Fix> read_time_average(const FixDefinition& d) {
  Args& args = d.args;
  TimeAverage::Options options{args.steps("Nevery", 1), args.steps("Nrepeat", 1),
                               args.steps("Nfreq", 1)};
  if (options.frequency % options.every != 0 || options.repeat > options.frequency / options.every)
    fail("Nfreq must be a multiple of Nevery, and at least Nevery times Nrepeat");
  std::vector<std::string> words;
  while (args.peek().size() > 1 && args.peek()[1] == '_') words.push_back(args.word("a value"));
  if (words.empty()) fail("fix ave/time needs at least one c_ID, f_ID or v_name");

  std::array<std::optional<std::string>, 3> titles;
  const auto window = [&] {
    const int style = args.choice("kind of average", {"running", "one", "window"});
    options.window = style == 2 ? args.integer("the window", 1) : style;
  };
  std::vector<Args::Keyword> keywords{
      {"mode",
       [&] {
         options.vector_mode = args.choice("mode", {"scalar", "vector"}) == 1;
       }},
      {"ave", window},
      {"start", [&] { options.start = args.steps("the start"); }},
      {"format", [&] { options.format = NumberFormat(args.word("the format")); }}};
  for (int k = 0; k < 3; ++k)
    keywords.push_back({std::array{"title1", "title2", "title3"}[k],
                        [&, k] { titles[k] = args.word("the title"); }});
  const SinkChoice sink(d, keywords);
  args.keywords(keywords);

  const Wanted wanted = options.vector_mode ? Wanted::vector : Wanted::number;
  words = expand_wildcards(d.session, words, wanted);
  std::vector<TimeAverage::Input> inputs;
  std::string names;
  for (const std::string& word : words) {
    inputs.push_back(average_input(d.session, word, wanted));
    names += ' ' + word;
  }
  std::string title = titles[0].value_or("# Time-averaged data for fix " + d.id) + '\n';
  title +=
      titles[1].value_or(options.vector_mode ? "# TimeStep Number-of-rows" : "# TimeStep" + names) +
      '\n';
  if (options.vector_mode) title += titles[2].value_or("# Row" + names) + '\n';
  options.file = sink.open(title);
  return d.make<TimeAverage>(inputs, options);
}

std::unique_ptr<Fix> read_periodic_print(const FixDefinition& d) {
  Args& args = d.args;
  const Step interval = args.steps("the interval", 1);
  const std::string text = args.word("the text");
  std::string title = "# Fix print output for fix " + d.id;
  bool to_screen = true;
  std::vector<Args::Keyword> keywords{{"screen", [&] { to_screen = args.yes_no("screen"); }},
                                      {"title", [&] { title = args.word("the title"); }}};
  const SinkChoice sink(d, keywords);
  args.keywords(keywords);
  const auto line = [&session = d.session, text] { return session.expand(text) + '\n'; };
  return d.make<PeriodicPrint>(interval, line,
                               [&log = d.session.log, to_screen,
                                file = sink.open(title + '\n')](const std::string& expanded) {
                                 if (to_screen) log.write(expanded);
                                 if (file) file(expanded);
                               });
}

}  // namespace tessera
