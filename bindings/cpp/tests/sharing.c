// The caller's threads may share data, options and a model.
#include "fixtures.h"

#include <pthread.h>

enum { ROWS = 30, FEATURES = 5, CLASSES = 3 };

typedef struct {
  const proxfit_data *data;
  const proxfit_options *options;
  const proxfit_model *serial;
  double probabilities[ROWS * CLASSES];
} shared;

static void *fit_and_predict(void *argument) {
  const shared *all = argument;
  const proxfit_matrix x = {.data = all->data};
  for (int round = 0; round < 10; round++) {
    double p[ROWS * CLASSES];
    proxfit_model *model = fitted(all->data, all->options);
    OK(proxfit_predict_probabilities, round % 2 ? model : all->serial, 3, &x, NULL, 0, p, ROWS * CLASSES);
    CHECK(same(model, all->serial) && memcmp(p, all->probabilities, sizeof p) == 0);
    proxfit_model_free(model);
  }
  return NULL;
}

static void four_threads_get_the_serial_bits(const proxfit_data *data) {
  proxfit_options *options = choose(PROXFIT_PENALTY_EXCLUSIVE, 0);
  proxfit_model *serial = fitted(data, options);
  shared all = {data, options, serial, {0}};
  const proxfit_matrix x = {.data = data};
  OK(proxfit_predict_probabilities, serial, 3, &x, NULL, 0, all.probabilities, ROWS * CLASSES);
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) CHECK(pthread_create(&threads[i], NULL, fit_and_predict, &all) == 0);
  for (int i = 0; i < 4; i++) CHECK(pthread_join(threads[i], NULL) == 0);
  release(NULL, options, serial);
}

int main(void) {
  double values[ROWS * FEATURES];
  int32_t labels[ROWS];
  proxfit_data *data = noisy(ROWS, FEATURES, CLASSES, values, labels);
  four_threads_get_the_serial_bits(data);
  proxfit_data_free(data);
  return 0;
}
