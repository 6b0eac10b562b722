// Properties of a group as a whole. Positions are unwrapped.
#pragma once

#include "compute/formula.hpp"
#include "force/engine.hpp"

namespace tessera {

double count_in(Model& model, int group);
Vec3 sum_vector(Model& model, int group, const Formulas& vector);
// Zero for an empty group.
Vec3 mass_weighted_mean(Model& model, int group, Property property);
// The mass-weighted mean of the products of offsets from the centre.
std::vector<double> gyration_tensor(Model& model, int group);
double radius_of_gyration(Model& model, int group);

void remove_drift(Model& model, int group, const Vec3& axes = {1, 1, 1});
void remove_rotation(Model& model, int group);

// a - b, for each axis.
Formulas offset_from(Property a, const Vec3& b);
Formula dot(const Formulas& a, const Formulas& b);

}  // namespace tessera
