// Fits three classes, and predicts a new example.
#include <proxfit.h>
#include <stdio.h>

int main(void) {
  const double values[] = {2, 0, 1, 3, 1, 0, 0, 2, 1, 1, 3, 0, 0, 1, 3, 1, 0, 2};
  const double fresh[] = {0, 3, 1};
  const int32_t labels[] = {0, 0, 1, 1, 2, 2};
  const proxfit_matrix x = {.rows = 6, .columns = 3, .values = values, .count = 18};
  const proxfit_matrix row = {.rows = 1, .columns = 3, .values = fresh, .count = 3};

  proxfit_data *data = NULL;
  proxfit_options *options = NULL;
  proxfit_model *model = NULL;
  proxfit_error *error = NULL;
  proxfit_point fit = {.size = sizeof fit};
  double p[3];

  const int failed = proxfit_data_new(&x, labels, 6, 3, &data, &error) ||
                     proxfit_options_new(&options, &error) ||
                     proxfit_options_set(options, PROXFIT_OPTION_LAMBDA, 0.1, &error) ||
                     proxfit_fit(data, options, &model, &error) ||
                     proxfit_model_point(model, 0, &fit, &error) ||
                     proxfit_predict_probabilities(model, 0, &row, NULL, 0, p, 3, &error);
  if (failed) {
    fprintf(stderr, "%s\n", proxfit_error_message(error));
  } else {
    printf("%zu weights, within %.1e of the minimum\n", fit.nonzeros, fit.gap);
    printf("probabilities %.2f %.2f %.2f\n", p[0], p[1], p[2]);
  }

  proxfit_error_free(error);
  proxfit_model_free(model);
  proxfit_options_free(options);
  proxfit_data_free(data);
  return failed;
}
