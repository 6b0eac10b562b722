// Units, lattices, regions and the ways to get a box.
#include "deck/session.hpp"
#include "io/data_file.hpp"

namespace tessera {
namespace {

void units(Session& session, Args& args) {
  Model& model = session.model();
  if (model.clock.dt != model.units.default_timestep)
    session.log.warn("units resets the time step; put the timestep command after it");
  model.units = find_named(unit_systems, args.word("the unit style"), "unit style");
  model.clock.set_dt(model.units.default_timestep);
  model.neighbor.skin = model.units.default_skin;
}

void boundary(Session& session, Args& args) {
  for (auto& faces : session.model().box.face.e) {
    const std::string letters = args.word("the boundary of an axis");
    if (letters.empty() || letters.size() > 2 ||
        letters.find_first_not_of("pfsm") != std::string::npos ||
        (letters[0] == 'p') != (letters.back() == 'p')) {
      fail("the boundary '{:.80}' must be p, or one or two of f, s and m", letters);
    }
    faces[0] = static_cast<Face>(letters[0]);
    faces[1] = static_cast<Face>(letters.back());
  }
}

void atom_modify(Session& /*session*/, Args& args) {
  args.keywords({{"id", [&] { args.choice("value of id", {"yes"}); }},
                 {"map",
                  [&] {
                    args.choice("map style", {"yes", "array", "hash"});
                  }},
                 {"first", [&] { args.word("the group"); }},
                 {"sort", [&] {
                    args.steps("the sort interval");
                    args.non_negative("the bin size");
                  }}});
}

void processors(Session& session, Args& args) {
  for (int& count : session.model().neighbor.processors.e)
    count = args.accept("*") ? 0 : args.integer("the number of ranks along an axis", 1);
  args.keywords({{"grid",
                  [&] {
                    args.choice("grid style", {"onelevel", "numa"});
                  }},
                 {"map", [&] { args.word("the map style"); }}});
}

void lattice(Session& session, Args& args) {
  const Model& model = session.model();
  const std::string style = args.word("the lattice style");
  Lattice made = Lattice::make(style, args.positive("the lattice scale"), model.box.dimension,
                               model.units.reduced());
  if (!(made.scale > 1e-15 && made.scale < 1e15))
    fail("the lattice spacing {} is out of range", made.scale);
  const auto origin = [&] {
    made.origin = args.vector("the origin");
    for (int d = 0; d < 3; ++d) {
      if (made.origin[d] < 0 || made.origin[d] >= 1 ||
          (d == model.box.dimension && made.origin[d] != 0))
        fail("the origin must lie in the unit cell, from 0 to below 1");
    }
  };
  const auto orient = [&] {
    Vec3 wanted{};
    wanted[args.choice("axis", {"x", "y", "z"})] = 1;
    if (norm2(args.vector("the direction") - wanted) != 0)
      fail("a rotated lattice is not supported; build it with another tool and use read_data");
  };
  args.keywords({{"origin", origin}, {"orient", orient}});
  session.study().lattice = made;
}

// A region's lengths are known only once its last keyword has given their unit.
using Shape = std::function<Region(const Vec3& unit)>;
using Length = std::function<double(const Vec3& unit)>;

Length read_bound(Session& session, Args& args, int axis, bool upper) {
  const Model& model = session.model();
  if (args.accept("INF")) return [=](const Vec3&) { return upper ? Region::far : -Region::far; };
  if (args.accept("EDGE")) {
    if (!model.has_box) fail("EDGE needs a box; use a number");
    const Bounds bounds = model.box.bounding_box();
    return [=](const Vec3&) { return upper ? bounds.hi[axis] : bounds.lo[axis]; };
  }
  return [axis, value = args.real("the region's bound")](const Vec3& unit) {
    return value * unit[axis];
  };
}

Shape read_block(Session& session, Args& args, bool tilted) {
  std::array<Length, 6> ends;
  for (int k = 0; k < 6; ++k) ends[k] = read_bound(session, args, k / 2, k % 2 == 1);
  const Vec3 tilt = tilted ? args.vector("the tilt") : Vec3{};
  return [=](const Vec3& u) {
    const Bounds corners{{ends[0](u), ends[2](u), ends[4](u)},
                         {ends[1](u), ends[3](u), ends[5](u)}};
    return tilted ? Region::prism(corners, tilt[0] * u[0], tilt[1] * u[0], tilt[2] * u[1])
                  : Region::block(corners);
  };
}

Shape read_sphere(Args& args) {
  const Vec3 centre = args.vector("the centre");
  return [centre, radius = args.non_negative("the radius")](const Vec3& u) {
    return Region::sphere(centre * u, radius * u[0]);
  };
}

Shape read_cylinder(Session& session, Args& args) {
  const int axis = args.choice("axis", {"x", "y", "z"});
  Vec3 centre{};
  for (int d = 0; d < 3; ++d) centre[d] = d == axis ? 0 : args.real("the centre");
  const double radius = args.positive("the radius");
  const Length lo = read_bound(session, args, axis, false);
  const Length hi = read_bound(session, args, axis, true);
  return [=](const Vec3& u) {
    return Region::cylinder(axis, centre * u, radius * u[axis == 0 ? 1 : 0], lo(u), hi(u));
  };
}

Shape read_plane(Args& args) {
  const Vec3 point = args.vector("the point");
  return [point, normal = args.vector("the normal")](const Vec3& u) {
    return Region::half_space(point * u, normal * u);
  };
}

Shape read_compound(Session& session, Args& args, Region (*combine)(const std::vector<Region>&)) {
  std::vector<Region> parts(args.integer("the number of regions", 2, limits::region_parts));
  int size = 1;
  for (Region& part : parts) size += (part = session.study().region(args.word("a region"))).parts;
  if (size > limits::region_parts)
    fail("the region has more than the limit of {} parts", limits::region_parts);
  Region whole = combine(parts);
  whole.parts = size;
  return [=](const Vec3&) { return whole; };
}

void region(Session& session, Args& args) {
  auto& regions = session.study().regions;
  const std::string id = args.word("the region's ID");
  if (args.accept("delete")) {
    session.study().region(id);
    regions.erase(id);
    return;
  }
  if (regions.contains(id))
    fail("region {0} exists; use another ID, or 'region {0} delete' first", id);
  Shape shape;
  args.dispatch(
      "region style",
      {{"block", [&] { shape = read_block(session, args, false); }},
       {"prism", [&] { shape = read_block(session, args, true); }},
       {"sphere", [&] { shape = read_sphere(args); }},
       {"cylinder", [&] { shape = read_cylinder(session, args); }},
       {"plane", [&] { shape = read_plane(args); }},
       {"union", [&] { shape = read_compound(session, args, Region::union_of); }},
       {"intersect", [&] { shape = read_compound(session, args, Region::intersection_of); }}});
  Vec3 unit = session.study().lattice.spacing();
  bool outside = false;
  args.keywords({{"units", [&] { unit = read_length_unit(session, args); }},
                 {"side", [&] {
                    outside = args.choice("side", {"in", "out"}) == 1;
                  }}});
  regions[id] = outside ? shape(unit).outside() : shape(unit);
}

// Room for bonds and special neighbours grows on demand.
void add_capacity_hints(std::vector<Args::Keyword>& keywords, Args& args) {
  for (const char* name : {"extra/bond/per/atom", "extra/special/per/atom"})
    keywords.push_back({name, [&] { args.integer("the count", 0); }});
}

void report_system(Session& session) {
  const Model& model = session.model();
  const Box& box = model.box;
  std::string text = fmt::format("  {} box = ({:.8g} {:.8g} {:.8g}) to ({:.8g} {:.8g} {:.8g})",
                                 box.triclinic ? "triclinic" : "orthogonal", box.lo[0], box.lo[1],
                                 box.lo[2], box.hi[0], box.hi[1], box.hi[2]);
  if (box.triclinic)
    text += fmt::format(" with tilt ({:.8g} {:.8g} {:.8g})", box.xy, box.xz, box.yz);
  if (model.atom_count > 0) text += fmt::format("\n  {} atoms", model.atom_count);
  if (model.bond_count > 0) text += fmt::format("\n  {} bonds", model.bond_count);
  session.log.write(text + '\n');
}

void create_box(Session& session, Args& args) {
  Model& model = session.model();
  const int types = args.integer("the number of atom types", 1, limits::atom_types);
  const Region& space = session.study().region(args.word("the region"));
  int bond_types = 0;
  std::vector<Args::Keyword> keywords{
      {"bond/types",
       [&] { bond_types = args.integer("the number of bond types", 0, limits::bond_types); }}};
  add_capacity_hints(keywords, args);
  args.keywords(keywords);
  Bounds corners = space.bounds;
  if (space.cell) {
    corners = {space.cell->lo, space.cell->hi};
    model.box.triclinic = true;
    model.box.xy = space.cell->xy;
    model.box.xz = space.cell->xz;
    model.box.yz = space.cell->yz;
  }
  if (model.box.dimension == 2 && !(corners.lo[2] <= 0 && corners.hi[2] > 0))
    fail("a 2d box must hold z = 0; give it z from -0.5 to 0.5");
  model.create(corners, types, bond_types);
  report_system(session);
}

void read_data_command(Session& session, Args& args) {
  if (session.model().has_box)
    fail(
        "a box exists already, and 'read_data ... add' is not supported; merge the files, or use "
        "clear");
  const std::string path = session.input_path(args.word("the file"));
  DataReading options;
  std::vector<Args::Keyword> keywords{
      {"extra/atom/types",
       [&] { options.extra_atom_types = args.integer("the count", 0, limits::atom_types); }},
      {"extra/bond/types",
       [&] { options.extra_bond_types = args.integer("the count", 0, limits::bond_types); }},
      {"nocoeff", [&] { options.skips_coefficients = true; }}};
  add_capacity_hints(keywords, args);
  args.keywords(keywords);
  read_data(session.model(), path, options);
  report_system(session);
}

void read_restart_command(Session& session, Args& args) {
  const std::string path = session.input_path(args.word("the file"));
  session.study().stored_fixes = read_restart(session.model(), path);
  report_system(session);
}

void labelmap(Session& session, Args& args) {
  Model& model = session.model();
  const int kind = args.choice("kind of type", {"atom", "bond", "clear"});
  if (kind == 2) model.atom_types.labels = model.bond_types.labels = {};
  Types& types = kind == 0 ? model.atom_types : model.bond_types;
  while (kind != 2 && !args.empty()) {
    const int type = args.integer("the type", 1, types.count);
    types.set_label(type, args.word("the label"));
  }
}

}  // namespace

Commands box_commands() {
  return {
      {"units", Command::no_box, units},
      {"dimension", Command::no_box,
       [](Session& session, Args& args) {
         session.model().box.dimension = args.integer("the dimension", 2, 3);
       }},
      {"boundary", Command::no_box, boundary},
      {"atom_style", Command::no_box,
       [](Session& session, Args& args) {
         session.model().style =
             find_named(atom_styles, plain_style(args.word("the atom style")), "atom style");
       }},
      {"atom_modify", Command::nothing, atom_modify},
      {"processors", Command::no_box, processors},
      {"box", Command::nothing,
       [](Session&, Args& args) {
         args.keywords({{"tilt", [&] { args.choice("tilt limit", {"small", "large"}); }}});
       }},
      {"lattice", Command::nothing, lattice},
      {"region", Command::nothing, region},
      {"create_box", Command::no_box, create_box},
      {"read_data", Command::nothing, read_data_command},
      {"read_restart", Command::no_box, read_restart_command},
      {"labelmap", Command::box, labelmap},
  };
}

}  // namespace tessera
