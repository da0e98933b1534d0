// A model keeps its options, and a callback, a warm start and the memory limit steer a fit.
#include "fixtures.h"

#include <math.h>

enum { ROWS = 30, FEATURES = 5, CLASSES = 3 };

static void a_model_keeps_its_options(void) {
  const double settings[][2] = {
      {PROXFIT_OPTION_P, 2},          {PROXFIT_OPTION_Q, 1},         {PROXFIT_OPTION_BY, 1},
      {PROXFIT_OPTION_UNPOWERED, 1},  {PROXFIT_OPTION_ALPHA, 0.75},  {PROXFIT_OPTION_MARGIN, 0.5},
      {PROXFIT_OPTION_NU, 3},         {PROXFIT_OPTION_INTERCEPT, 0}, {PROXFIT_OPTION_STANDARDIZE, 1},
      {PROXFIT_OPTION_SOLVER, 2},     {PROXFIT_OPTION_TOL, 1e-3},    {PROXFIT_OPTION_MAX_ITER, 7},
      {PROXFIT_OPTION_N_LAMBDA, 2},   {PROXFIT_OPTION_TRACE, 1},     {PROXFIT_OPTION_MEMORY_LIMIT, 1e6},
  };
  const size_t count = sizeof settings / sizeof *settings;
  const double factors[] = {1, 2, 3}, *list;
  proxfit_data *data = identity();
  proxfit_options *options = choose(PROXFIT_PENALTY_MIXED, 0), *copy = NULL;
  for (size_t i = 0; i < count; i++) OK(proxfit_options_set, options, (int)settings[i][0], settings[i][1]);
  OK(proxfit_options_set_list, options, PROXFIT_OPTION_PENALTY_FACTORS, factors, 3);
  proxfit_model *model = fitted(data, options);

  double value, trace[8];
  size_t length;
  OK(proxfit_model_options, model, &copy);
  for (size_t i = 0; i < count; i++) {
    OK(proxfit_options_get, copy, (int)settings[i][0], &value);
    CHECK(value == settings[i][1]);
  }
  OK(proxfit_options_get, copy, PROXFIT_OPTION_GAMMA, &value);
  OK(proxfit_options_get_list, copy, PROXFIT_OPTION_PENALTY_FACTORS, &list, &length);
  CHECK(isnan(value) && length == 3 && list[2] == 3);
  proxfit_model *again = fitted(data, copy);
  CHECK(same(model, again));
  OK(proxfit_options_unset, copy, PROXFIT_OPTION_N_LAMBDA);
  OK(proxfit_options_unset, copy, PROXFIT_OPTION_PENALTY_FACTORS);
  OK(proxfit_options_get, copy, PROXFIT_OPTION_N_LAMBDA, &value);
  OK(proxfit_options_get_list, copy, PROXFIT_OPTION_PENALTY_FACTORS, &list, &length);
  CHECK(isnan(value) && length == 0);

  const proxfit_point last = point_of(model, 1);
  OK(proxfit_model_trace, model, 1, trace, 8);
  CHECK(last.trace_length > 1 && trace[last.trace_length - 1] < trace[0]);
  OK(proxfit_model_find, model, last.lambda * (1 + 1e-9), &length);
  CHECK(length == 1);
  release(NULL, copy, again);
  release(data, options, model);
}

static int stop_after_two(const proxfit_progress *progress, void *calls) {
  size_t done, total;
  double lambda;
  OK(proxfit_progress_get, progress, &done, &total, &lambda);
  CHECK(done <= 2 && (done == 0 || (total == 4 && lambda > 0)));
  ++*(int *)calls;
  return done == 2;
}

static void a_callback_stops_the_fit(const proxfit_data *data) {
  int calls = 0;
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  OK(proxfit_options_set_callback, options, stop_after_two, &calls);
  proxfit_model *model = fitted(data, options);
  CHECK(calls >= 2 && summary_of(model).lambdas == 3);
  CHECK(point_of(model, 1).status == PROXFIT_STATUS_CONVERGED);
  CHECK(point_of(model, 2).status == PROXFIT_STATUS_STOPPED);
  release(NULL, options, model);
}

static void a_warm_start_saves_iterations(const proxfit_data *data) {
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.01);
  proxfit_model *cold = fitted(data, options), *start = reloaded(cold);
  OK(proxfit_options_set_warm_start, options, start);
  proxfit_model_free(start);
  proxfit_model *warm = fitted(data, options), *none = NULL;
  CHECK(point_of(warm, 0).converged && 2 * point_of(warm, 0).iterations < point_of(cold, 0).iterations);
  NEAR(point_of(warm, 0).objective, point_of(cold, 0).objective, 1e-11);

  proxfit_data *other = two_points();
  REFUSED("the warm start has the class \"2\", which the data lacks", proxfit_fit, other, options, &none);
  OK(proxfit_options_set_warm_start, options, NULL);
  proxfit_model *again = fitted(data, options);
  CHECK(same(again, cold));
  release(other, options, cold);
  proxfit_model_free(warm);
  proxfit_model_free(again);
}

static void the_memory_limit_does_not_hide_convergence(const proxfit_data *data) {
  const double lambdas[] = {1e-3, 1e-5};
  proxfit_options *options = choose(PROXFIT_PENALTY_RIDGE, 1);
  OK(proxfit_options_set_list, options, PROXFIT_OPTION_LAMBDA, lambdas, 2);
  OK(proxfit_options_set, options, PROXFIT_OPTION_MEMORY_LIMIT, 1);
  for (int hurried = 0; hurried < 2; hurried++) {
    if (hurried) OK(proxfit_options_set, options, PROXFIT_OPTION_MAX_ITER, 1);
    proxfit_model *model = fitted(data, options);
    CHECK(summary_of(model).ended_at_memory_limit && point_of(model, 0).converged == !hurried);
    CHECK(point_of(model, 0).status == (hurried ? PROXFIT_STATUS_MAX_ITER : PROXFIT_STATUS_MEMORY_LIMIT));
    proxfit_model_free(model);
  }
  proxfit_options_free(options);
}

int main(void) {
  double values[ROWS * FEATURES];
  int32_t labels[ROWS];
  proxfit_data *data = noisy(ROWS, FEATURES, CLASSES, values, labels);
  a_model_keeps_its_options();
  a_callback_stops_the_fit(data);
  a_warm_start_saves_iterations(data);
  the_memory_limit_does_not_hide_convergence(data);
  proxfit_data_free(data);
  return 0;
}
