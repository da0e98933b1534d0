// Every thread that a call starts has been joined when it returns. The linker routes the library's
// calls of pthread_create and pthread_join through the counters below.
#include "fixtures.h"

#include <errno.h>
#include <pthread.h>

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int __real_pthread_join(pthread_t, void **);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int started, joined, allowed;

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
  pthread_mutex_lock(&lock);
  const int code = started < allowed ? __real_pthread_create(thread, attributes, run, argument) : EAGAIN;
  started += code == 0;
  pthread_mutex_unlock(&lock);
  return code;
}

int __wrap_pthread_join(pthread_t thread, void **result) {
  const int code = __real_pthread_join(thread, result);
  pthread_mutex_lock(&lock);
  joined += code == 0;
  pthread_mutex_unlock(&lock);
  return code;
}

// Checks a call, for which the system refuses all but `most` threads and at least `least` start.
#define JOINS(least, most, ...)                                                                    \
  do {                                                                                             \
    started = joined = 0, allowed = most;                                                          \
    __VA_ARGS__;                                                                                   \
    CHECK(started >= least && joined == started);                                                  \
    proxfit_model_free(model), model = NULL;                                                       \
  } while (0)

static int stop_after_one(const proxfit_progress *progress, void *user) {
  size_t done, total;
  double lambda;
  (void)user;
  OK(proxfit_progress_get, progress, &done, &total, &lambda);
  return done > 0;
}

// Large enough that a fit shares its products among threads, even within a fold.
enum { ROWS = 4000, FEATURES = 400, CLASSES = 3, MANY = 1000 };
static double values[ROWS * FEATURES];
static int32_t labels[ROWS];

int main(void) {
  proxfit_data *data = noisy(ROWS, FEATURES, CLASSES, values, labels);
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  proxfit_selection folds = {.size = sizeof folds, .folds = 2};
  const proxfit_selection validation = {.size = sizeof validation, .validation = data};
  proxfit_model *model = NULL;
  OK(proxfit_options_set, options, PROXFIT_OPTION_LAMBDA_MIN_RATIO, 0.5);
  OK(proxfit_options_set, options, PROXFIT_OPTION_THREADS, 6);

  JOINS(5, MANY, OK(proxfit_fit, data, options, &model));
  JOINS(5, MANY, OK(proxfit_cross_validate, data, options, &validation, &model));
  JOINS(4, MANY, OK(proxfit_cross_validate, data, options, &folds, &model));
  double lambda = 0.1, score;
  int converged;
  size_t scored;
  JOINS(5, MANY, OK(proxfit_folds_score, data, options, &folds, 0, &lambda, 1, &score, &converged, &scored));

  JOINS(2, 2, OK(proxfit_fit, data, options, &model));
  JOINS(2, 2, OK(proxfit_cross_validate, data, options, &folds, &model));

  OK(proxfit_options_set_callback, options, stop_after_one, NULL);
  JOINS(5, MANY, OK(proxfit_fit, data, options, &model));
  JOINS(3, MANY, OK(proxfit_cross_validate, data, options, &folds, &model));

  // This path is refused after the threads have found its first lambda.
  OK(proxfit_options_set, options, PROXFIT_OPTION_LAMBDA_MIN_RATIO, 1e-320);
  JOINS(5, MANY, CHECK(proxfit_fit(data, options, &model, NULL) == PROXFIT_ERROR_INPUT));
  release(data, options, NULL);
  return 0;
}
