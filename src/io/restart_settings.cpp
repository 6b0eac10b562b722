#include "io/restart_settings.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.hpp"

namespace tessera {

template <class T>
void to_json(nlohmann::json& json, const Vec<T>& vector) {
  json = vector.e;
}
template <class T>
void from_json(const nlohmann::json& json, Vec<T>& vector) {
  json.get_to(vector.e);
}

// These names are part of the file format.
NLOHMANN_JSON_SERIALIZE_ENUM(Face, {{Face::periodic, "p"},
                                    {Face::fixed, "f"},
                                    {Face::shrink, "s"},
                                    {Face::shrink_to_minimum, "m"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Mixing, {{Mixing::geometric, "geometric"},
                                      {Mixing::arithmetic, "arithmetic"},
                                      {Mixing::sixth_power, "sixthpower"}})
NLOHMANN_JSON_SERIALIZE_ENUM(BondStyle, {{BondStyle::none, "none"},
                                         {BondStyle::harmonic, "harmonic"},
                                         {BondStyle::class2, "class2"},
                                         {BondStyle::fene, "fene"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Exclusion::Molecules, {{Exclusion::Molecules::any, "any"},
                                                    {Exclusion::Molecules::same, "same"},
                                                    {Exclusion::Molecules::different, "different"}})
void to_json(nlohmann::json& json, const Sides& sides) { json = sides.e; }
void from_json(const nlohmann::json& json, Sides& sides) { json.get_to(sides.e); }
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bounds, lo, hi)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Box, lo, hi, xy, xz, yz, triclinic, dimension, face, initial)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Types, count, labels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Clock, step, dt, time_at_mark, mark)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PairCoeff, epsilon, sigma, cutoff, coulomb_cutoff)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ContactLaw, normal_stiffness, tangential_stiffness,
                                   normal_damping, tangential_damping, friction, never_pulls)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PairSettings, style, cutoff, coulomb_cutoff, mixing, shift, tail,
                                   given, contact)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BondSettings, style, given)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SpecialWeights, lj, coulomb)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Exclusion, group_a, group_b, molecules)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NeighborSettings, skin, every, delay, check, exclusions,
                                   excluded_types, special, least_halo, ghost_velocities)

namespace {

bool within(std::int64_t value, std::int64_t low, std::int64_t high) {
  return value >= low && value <= high;
}

// A checksum does not vouch for the program that wrote the file.
bool is_sound(const Model& model) {
  const auto is_type = [&](int type) { return within(type, 1, model.atom_types.count); };
  const auto labels_fit = [](const Types& types) {
    return std::all_of(types.labels.begin(), types.labels.end(),
                       [&](const auto& label) { return within(label.second, 1, types.count); });
  };
  const NeighborSettings& lists = model.neighbor;
  const auto styles = PairSettings::style_names();
  return labels_fit(model.atom_types) && labels_fit(model.bond_types) &&
         within(model.atom_count, 0, max_id) && within(model.bond_count, 0, max_id) &&
         within(model.clock.step, 0, limits::steps) && within(model.clock.mark, 0, limits::steps) &&
         model.clock.dt > 0 && lists.skin >= 0 && lists.every > 0 &&
         std::ssize(lists.exclusions) <= limits::exclusions &&
         (model.pair.style.empty() ||
          std::count(styles.begin(), styles.end(), model.pair.style) == 1) &&
         std::all_of(lists.excluded_types.begin(), lists.excluded_types.end(),
                     [&](const auto& pair) { return is_type(pair.first) && is_type(pair.second); });
}

bool holds_float(const nlohmann::json& json) {
  return json.is_structured() ? std::any_of(json.begin(), json.end(), holds_float)
                              : json.is_number_float();
}

// The JSON library would cast a float to an integer without checking its range.
void require_integers(const nlohmann::json& json) {
  bool found = false;
  for (const char* path : {"/atoms", "/bonds", "/atom_types", "/bond_types", "/fields",
                           "/clock/step", "/clock/mark", "/box/dimension", "/neighbor/every",
                           "/neighbor/delay", "/neighbor/exclusions", "/neighbor/excluded_types"})
    found = found || holds_float(json.at(nlohmann::json::json_pointer(path)));
  for (const char* kind : {"pair", "bond"}) {
    for (const auto& entry : json.at(kind).at("given")) found = found || holds_float(entry.at(0));
  }
  if (found) fail("it is corrupt: a count is not a whole number");
}

// What the deck has set before read_restart stands, as it does in LAMMPS.
void load_neighbor_settings(Model& model, const nlohmann::json& stored) {
  const nlohmann::json defaults = NeighborSettings{.skin = model.units.default_skin};
  const nlohmann::json from_deck = model.neighbor;
  nlohmann::json merged = stored;
  for (const auto& [key, value] : from_deck.items()) {
    if (value != defaults[key]) merged[key] = value;
  }
  merged.get_to(model.neighbor);
}

RestartContents load(Model& model, const nlohmann::json& json) {
  require_integers(json);
  load_neighbor_settings(model, json.at("neighbor"));
  model.units = find_named(unit_systems, json.at("units").get<std::string>(), "unit system");
  model.style = find_named(atom_styles, json.at("atom_style").get<std::string>(), "atom style");
  const auto box = json.at("box").get<Box>();
  json.at("atom_types").get_to(model.atom_types);
  json.at("bond_types").get_to(model.bond_types);
  json.at("groups").get_to(model.groups.names);
  json.at("clock").get_to(model.clock);
  json.at("atoms").get_to(model.atom_count);
  json.at("bonds").get_to(model.bond_count);
  json.at("pair").get_to(model.pair);
  json.at("bond").get_to(model.bond);
  json.at("memo_owners").get_to(model.memo_owners);
  if (!within(box.dimension, 2, 3) || !is_sound(model))
    fail("it is corrupt: a setting is out of range");
  model.box = box;
  model.create({box.lo, box.hi}, model.atom_types.count, model.bond_types.count);
  model.box = box;
  for (int type = 1; type <= model.atom_types.count; ++type)
    model.atoms.set_type_mass(type, json.at("masses").at(type));
  return {json.at("fields"), json.at("fixes")};
}

}  // namespace

std::string store_settings(const Model& model, const RestartContents& contents) {
  const nlohmann::json json = {{"units", model.units.name},
                               {"atom_style", model.style.name},
                               {"box", model.box},
                               {"atom_types", model.atom_types},
                               {"bond_types", model.bond_types},
                               {"masses", model.atoms.type_masses()},
                               {"groups", model.groups.names},
                               {"clock", model.clock},
                               {"atoms", model.atom_count},
                               {"bonds", model.bond_count},
                               {"pair", model.pair},
                               {"bond", model.bond},
                               {"neighbor", model.neighbor},
                               {"memo_owners", model.memo_owners},
                               {"fields", contents.fields},
                               {"fixes", contents.fixes}};
  return json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace);
}

RestartContents load_settings(Model& model, const std::string& text) {
  const auto shallow = [](int depth, auto /*event*/, auto& /*parsed*/) {
    if (depth > 8) fail("it is corrupt: its settings are nested too deeply");
    return true;
  };
  try {
    return load(model, nlohmann::json::parse(text, shallow));
  } catch (const nlohmann::json::exception& problem) {
    fail("it is corrupt: {}", problem.what());
  }
}

}  // namespace tessera
