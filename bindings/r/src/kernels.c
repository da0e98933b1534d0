// Penalties, norms, losses and the Lq operators. Matrices arrive and leave row after row.

#include "call.h"

#include <string.h>

// A copy of an argument, in the result, for the library to change.
static double *put_copy(Call *call, const char *name, Numbers given) {
  double *copy = put_numbers(call, name, given.count);
  if (given.count) Memcpy(copy, given.values, given.count);
  return copy;
}

void r_matrix_kernel(Call *call) {
  SEXP given = call->arguments;
  const char *kernel = word(given, "kernel");
  const proxfit_options *options = get_options(call);
  Numbers w = numbers(given, "w");
  size_t columns = whole(given, "columns"), rows = columns ? w.count / columns : 0;

  if (strcmp(kernel, "prox") == 0) {
    CHECKED(proxfit_penalty_prox, options, put_copy(call, "value", w), rows, columns,
            number(given, "strength"));
  } else if (strcmp(kernel, "project") == 0) {
    CHECKED(proxfit_norm_project, options, put_copy(call, "value", w), rows, columns,
            number(given, "radius"));
  } else if (strcmp(kernel, "dual-maximiser") == 0) {
    CHECKED(proxfit_norm_dual_maximiser, options, put_copy(call, "value", w), rows, columns);
  } else if (strcmp(kernel, "conjugate") == 0) {
    CHECKED(proxfit_penalty_conjugate, options, w.values, rows, columns, number(given, "strength"),
            put_numbers(call, "value", 1));
  } else if (strcmp(kernel, "penalty") == 0) {
    CHECKED(proxfit_penalty_value, options, w.values, rows, columns, put_numbers(call, "value", 1));
  } else if (strcmp(kernel, "norm") == 0) {
    CHECKED(proxfit_norm_value, options, w.values, rows, columns, put_numbers(call, "value", 1));
  } else {
    CHECKED(proxfit_norm_dual, options, w.values, rows, columns, put_numbers(call, "value", 1));
  }
}

void r_loss_value(Call *call) {
  Numbers scores = numbers(call->arguments, "scores"), labels = numbers(call->arguments, "labels");
  size_t columns = labels.count ? scores.count / labels.count : 0;
  double *values = put_numbers(call, "value", labels.count);
  double *gradient = put_numbers(call, "gradient", scores.count);
  for (size_t row = 0; row < labels.count; row++) {
    CHECKED(proxfit_loss_value, get_options(call), scores.values + row * columns, columns,
            (size_t)labels.values[row], values + row, gradient + row * columns);
  }
}

void r_loss_mean(Call *call) {
  Numbers w = numbers(call->arguments, "w"), b = numbers(call->arguments, "b");
  double *value = put_numbers(call, "value", 1);
  double *w_gradient = put_numbers(call, "w", w.count);
  double *b_gradient = put_numbers(call, "b", b.count);
  CHECKED(proxfit_loss_mean, get_options(call), get_data(call), w.values, b.values,
          b.count ? w.count / b.count : 0, b.count, value, w_gradient, b_gradient);
}

// Applies a scalar function to each of `at`, with the matching one of `touch`.
void r_lq_kernel(Call *call) {
  const char *kernel = word(call->arguments, "kernel");
  Numbers at = numbers(call->arguments, "at"), touch = numbers(call->arguments, "touch");
  if (touch.count != at.count) Rf_error("the arguments differ in length");
  double *values = put_numbers(call, "value", at.count);
  if (strcmp(kernel, "jaakkola-jordan") == 0) {
    for (size_t i = 0; i < at.count; i++) {
      CHECKED(proxfit_lq_jaakkola_jordan_bound, at.values[i], touch.values[i], values + i);
    }
    return;
  }
  int (*function)(double, double, double, double *, proxfit_error **) =
      strcmp(kernel, "smoothing") == 0 ? proxfit_lq_smoothing
      : strcmp(kernel, "linear") == 0  ? proxfit_lq_linear_bound
                                       : proxfit_lq_quadratic_bound;
  double q = number(call->arguments, "q");
  for (size_t i = 0; i < at.count; i++) {
    CHECKED(function, at.values[i], touch.values[i], q, values + i);
  }
}

void r_lq_update(Call *call) {
  SEXP given = call->arguments;
  Numbers w = numbers(given, "w"), b = numbers(given, "b"), eta = numbers(given, "eta");
  if (eta.count != w.count) Rf_error("w and eta differ in length");
  double *new_w = put_copy(call, "w", w), *new_b = b.count ? put_copy(call, "b", b) : NULL;
  double *new_eta = put_copy(call, "eta", eta), *objective = put_numbers(call, "objective", 1);
  CHECKED(proxfit_lq_update, get_data(call), number(given, "lambda"), number(given, "q"), new_eta,
          new_w, w.count, new_b, objective);
}
