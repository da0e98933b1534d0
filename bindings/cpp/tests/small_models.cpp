// Budgets, refits and exports through the C++ header.
#include "exceptions.hpp"
#include "fixtures.h"

#include <cmath>
#include <fstream>

using proxfit::Data, proxfit::Fit, proxfit::Model, proxfit::Options;

namespace {

std::string content(const char *path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void a_budget_chooses_the_fit(const Data &data) {
  const Model model = proxfit::fit(data, {{PROXFIT_OPTION_PENALTY, PROXFIT_PENALTY_GROUP},
                                          {PROXFIT_OPTION_MAX_FEATURES, 2}});
  CHECK(model.summary().ended_at_budget && model.best().index() == model.last().index());
  CHECK(model.best().point().features_used == 2 && model.refits().empty());
}

void refits_are_listed(const Model &model) {
  const auto refits = model.refits();
  CHECK(refits.size() == 4 && std::isnan(refits[0].strength));
  const proxfit_refit *best = &refits[0];
  for (const proxfit_refit &refit : refits) best = refit.cv_mean < best->cv_mean ? &refit : best;
  CHECK(best->strength == model.summary().relax_strength && best->cv_mean == model.best().point().cv_mean);
}

void exports_go_to_strings(const Data &data, const Fit &fit) {
  const Model small = Model::from_bytes(fit.export_string(PROXFIT_FORMAT_MODEL));
  CHECK(small.summary().lambdas == 1 && small.best().scores(data.x()) == fit.scores(data.x()));
  const std::string json = fit.export_string(PROXFIT_FORMAT_JSON);
  CHECK(json.front() == '{' && json.substr(json.size() - 2) == "}\n");
  CHECK(fit.export_string(PROXFIT_FORMAT_C).find("typedef double model_real;") != json.npos);
  CHECK(fit.export_string(PROXFIT_FORMAT_C, "tiny", PROXFIT_PRECISION_FLOAT).find("typedef float tiny_real;") !=
        json.npos);

  CHECK(refusal([&] { fit.export_string(PROXFIT_FORMAT_JSON, "tiny"); }) == "prefix does not go with format json");
  CHECK(refusal([&] { fit.export_string(PROXFIT_FORMAT_C, std::string("a\0b", 3)); }) == "prefix holds a NUL");
}

void exports_go_to_files(const Fit &fit) {
  const char *path = "small_models.h";
  fit.export_file(path, PROXFIT_FORMAT_C, "tiny", PROXFIT_PRECISION_FLOAT);
  CHECK(refusal([&] { fit.export_file(path, PROXFIT_FORMAT_JSON); }) ==
        "cannot write small_models.h: it exists and is not JSON from proxfit; choose another name, or delete it");
  CHECK(content(path) == fit.export_string(PROXFIT_FORMAT_C, "tiny", PROXFIT_PRECISION_FLOAT));
  CHECK(std::remove(path) == 0);
}

void a_format_or_precision_is_no_option() {
  CHECK(refusal([] { Options().set(PROXFIT_OPTION_RELAX, PROXFIT_FORMAT_C); }) ==
        "the option relax does not take a value of that enumeration");
  CHECK(refusal([] { Options().set(PROXFIT_OPTION_RELAX, PROXFIT_PRECISION_FLOAT); }) ==
        "the option relax does not take a value of that enumeration");
}

} // namespace

int main() {
  double values[30 * 5];
  int32_t labels[30];
  const Data data(noisy(30, 5, 3, values, labels));
  const Model model = proxfit::cross_validate(
      data, {{PROXFIT_OPTION_N_LAMBDA, 8}, {PROXFIT_OPTION_MAX_NONZEROS, 4}, {PROXFIT_OPTION_RELAX, true}});
  a_budget_chooses_the_fit(data);
  refits_are_listed(model);
  exports_go_to_strings(data, model.last());
  exports_go_to_files(model.last());
  a_format_or_precision_is_no_option();
}
