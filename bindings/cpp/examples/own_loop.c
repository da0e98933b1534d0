// Your own loop around a prox: least squares with the exclusive penalty, by proximal gradient steps.
//
//     minimise |Aw - y|^2 / 2 + lambda (sum |w|)^2 / 2
#include <proxfit.h>
#include <stdio.h>

enum { ROWS = 3, FEATURES = 3 };

int main(void) {
  const double a[ROWS][FEATURES] = {{1, 0, 1}, {0, 1, 1}, {0, 0, 1}}, y[ROWS] = {3, -3, 0};
  const double lambda = 1, step = 0.25; // the step is below 1 / |A'A|
  double w[FEATURES] = {0};

  proxfit_options *penalty = NULL;
  proxfit_error *error = NULL;
  int failed = proxfit_options_new(&penalty, &error) ||
               proxfit_options_set(penalty, PROXFIT_OPTION_PENALTY, PROXFIT_PENALTY_EXCLUSIVE, &error);

  for (int iteration = 0; iteration < 200 && !failed; iteration++) {
    double residual[ROWS];
    for (int i = 0; i < ROWS; i++) {
      residual[i] = -y[i];
      for (int j = 0; j < FEATURES; j++) residual[i] += a[i][j] * w[j];
    }
    for (int i = 0; i < ROWS; i++) {
      for (int j = 0; j < FEATURES; j++) w[j] -= step * a[i][j] * residual[i];
    }
    failed = proxfit_penalty_prox(penalty, w, FEATURES, 1, step * lambda, &error);
  }

  if (failed) fprintf(stderr, "%s\n", proxfit_error_message(error));
  else printf("w = %g %g %g\n", w[0], w[1], w[2]);
  proxfit_error_free(error);
  proxfit_options_free(penalty);
  return failed;
}
