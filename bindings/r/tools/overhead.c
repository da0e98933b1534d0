// For overhead.R: prints the CPU seconds and the last objective of a lasso path, fitted without R.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "proxfit.h"

int main(int count, char **arguments) {
  proxfit_data *data = NULL;
  proxfit_options *options = NULL;
  proxfit_model *model = NULL;
  proxfit_point last = {.size = sizeof last};
  if (count != 4) return 2;
  int lambdas = atoi(arguments[2]);
  if (proxfit_data_read(arguments[1], 0, NULL, &data, NULL) ||
      proxfit_options_new(&options, NULL) ||
      proxfit_options_set(options, PROXFIT_OPTION_PENALTY, PROXFIT_PENALTY_LASSO, NULL) ||
      proxfit_options_set(options, PROXFIT_OPTION_N_LAMBDA, lambdas, NULL) ||
      proxfit_options_set(options, PROXFIT_OPTION_LAMBDA_MIN_RATIO, atof(arguments[3]), NULL)) {
    return 1;
  }
  clock_t start = clock();
  if (proxfit_fit(data, options, &model, NULL)) return 1;
  double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  if (proxfit_model_point(model, lambdas - 1, &last, NULL)) return 1;
  printf("%g %a\n", seconds, last.objective);
  return 0;
}
