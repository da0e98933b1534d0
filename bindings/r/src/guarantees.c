// Certified radii, the worst-case loss and generalisation bounds.

#include "call.h"

#include <string.h>

// The first arguments of most guarantees: a fit, and labelled examples.
#define TRIAL get_model(call), whole(call->arguments, "index"), get_data(call)

void r_certified_radii(Call *call) {
  SEXP given = call->arguments;
  proxfit_matrix x = matrix_from(item(given, "x", VECSXP));
  Numbers offsets = numbers(given, "offsets");
  double *radii = put_numbers(call, "value", x.rows);
  CHECKED(proxfit_certified_radii, get_model(call), whole(given, "index"), &x, offsets.values,
          offsets.count, (int)whole(given, "noise"), get_options(call), radii, x.rows);
}

void r_weakest_direction(Call *call) {
  SEXP given = call->arguments;
  proxfit_matrix x = matrix_from(item(given, "x", VECSXP));
  Numbers offsets = numbers(given, "offsets");
  proxfit_summary summary = summary_of(call, get_model(call));
  int noise = (int)whole(given, "noise");
  size_t count = summary.features * (noise == PROXFIT_NOISE_PER_CLASS ? summary.columns : 1);
  double *direction = put_numbers(call, "value", count);
  CHECKED(proxfit_weakest_direction, call->model, whole(given, "index"), &x, offsets.values,
          offsets.count, whole(given, "row"), noise, get_options(call), direction, count);
}

void r_certified_accuracy(Call *call) {
  Numbers radii = numbers(call->arguments, "radius");
  double *accuracy = put_numbers(call, "value", radii.count);
  CHECKED(proxfit_certified_accuracy, TRIAL, (int)whole(call->arguments, "noise"),
          get_options(call), radii.values, radii.count, accuracy);
}

void r_robust_loss(Call *call) {
  proxfit_summary summary = summary_of(call, get_model(call));
  proxfit_robustness found = {.size = sizeof found};
  size_t count = summary.features * summary.columns;
  size_t *examples = (size_t *)R_alloc(summary.columns, sizeof *examples);
  double *noise = put_numbers(call, "noise", count);
  CHECKED(proxfit_robust_loss, TRIAL, (int)whole(call->arguments, "noise.set"), get_options(call),
          number(call->arguments, "budget"), &found, examples, noise, count);
  double *rows = put_numbers(call, "examples", summary.columns);
  for (size_t column = 0; column < summary.columns; column++) rows[column] = examples[column];
  put_number(call, "value", found.value);
  put_number(call, "exact", found.exact);
  put_number(call, "nominal", found.nominal);
  put_number(call, "regularised", found.regularised);
}

void r_clipped_hinge_loss(Call *call) {
  double *value = put_numbers(call, "value", 1);
  CHECKED(proxfit_clipped_hinge_loss, TRIAL, value);
}

void r_bound(Call *call) {
  SEXP given = call->arguments;
  const char *kind = word(given, "kind");
  double delta = number(given, "delta");
  proxfit_bound bound = {.size = sizeof bound};
  if (strcmp(kind, "margin") == 0) {
    CHECKED(proxfit_bound_margin, TRIAL, delta, &bound);
  } else if (strcmp(kind, "fitted-norm") == 0) {
    CHECKED(proxfit_bound_fitted_norm, TRIAL, number(given, "unit"), delta, &bound);
  } else if (strcmp(kind, "fixed-norm") == 0) {
    CHECKED(proxfit_bound_fixed_norm, TRIAL, number(given, "norm.limit"), number(given, "x.limit"),
            delta, &bound);
  } else {
    CHECKED(proxfit_bound_lq, TRIAL, number(given, "q"), number(given, "norm.limit"),
            number(given, "x.limit"), delta, &bound);
  }
  put_number(call, "value", bound.value);
  put_number(call, "empirical", bound.empirical);
  put_number(call, "complexity", bound.complexity);
  put_number(call, "confidence", bound.confidence);
  put_number(call, "error.rate", bound.error_rate);
  put(call, "vacuous", Rf_ScalarLogical(bound.vacuous));
}

void r_lq_sample_size(Call *call) {
  SEXP given = call->arguments;
  double *value = put_numbers(call, "value", 1);
  CHECKED(proxfit_lq_sample_size, whole(given, "features"), number(given, "norm.limit"),
          number(given, "x.limit"), number(given, "epsilon"), number(given, "delta"), value);
}

void r_gaussian_complexity(Call *call) {
  SEXP given = call->arguments;
  proxfit_matrix x = matrix_from(item(given, "x", VECSXP));
  double estimate, se, upper_bound;
  CHECKED(proxfit_gaussian_complexity, get_options(call), &x, whole(given, "columns"),
          whole(given, "draws"), whole(given, "seed"), &estimate, &se, &upper_bound);
  put_number(call, "estimate", estimate);
  put_number(call, "se", se);
  put_number(call, "upper.bound", upper_bound);
}
