// The C side of test-files.R. It prints the one weight of the model in a file, and then replaces
// that model with the lasso fit to x = (1, -1) at lambda 0.1.

#include <stdio.h>

#include "proxfit.h"

int main(int count, char **arguments) {
  const double values[] = {1, -1};
  const int32_t labels[] = {1, 0};
  proxfit_matrix x = {.rows = 2, .columns = 1, .values = values, .count = 2};
  proxfit_model *theirs = NULL, *ours = NULL;
  proxfit_options *options = NULL;
  proxfit_data *data = NULL;
  proxfit_error *error = NULL;
  double weight;
  if (count != 2) return 2;

  int failed =
      proxfit_model_load(arguments[1], &theirs, &error) ||
      proxfit_model_weights(theirs, 0, &weight, 1, &error) ||
      proxfit_data_new(&x, labels, 2, 2, &data, &error) ||
      proxfit_options_new(&options, &error) ||
      proxfit_options_set(options, PROXFIT_OPTION_PENALTY, PROXFIT_PENALTY_LASSO, &error) ||
      proxfit_options_set(options, PROXFIT_OPTION_LAMBDA, 0.1, &error) ||
      proxfit_options_set(options, PROXFIT_OPTION_TOL, 1e-11, &error) ||
      proxfit_fit(data, options, &ours, &error) ||
      proxfit_model_save(ours, arguments[1], &error);
  if (failed) {
    fprintf(stderr, "%s\n", proxfit_error_message(error));
  } else {
    printf("%a\n", weight);
  }
  proxfit_error_free(error);
  proxfit_model_free(theirs);
  proxfit_model_free(ours);
  proxfit_options_free(options);
  proxfit_data_free(data);
  return failed;
}
