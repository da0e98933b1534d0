// Kernels and guarantees give the values of their formulas.
#include "fixtures.h"

#include <math.h>

static void penalties_and_norms(void) {
  // The two classes have l1 norms 3 and 4, and largest entries 2 and 4.
  const double w[] = {1, -4, 2, 0};
  double value, v[] = {3, -1, 0.5}, d[] = {1, -4, 2, 0};
  proxfit_options *options = choose(PROXFIT_PENALTY_EXCLUSIVE, 0);
  OK(proxfit_penalty_value, options, w, 2, 2, &value);
  NEAR(value, 12.5, 1e-14);
  OK(proxfit_norm_value, options, w, 2, 2, &value);
  NEAR(value, 5, 1e-14);
  OK(proxfit_norm_dual, options, w, 2, 2, &value);
  NEAR(value, sqrt(20), 1e-14);
  OK(proxfit_penalty_conjugate, options, w, 2, 2, 2, &value);
  NEAR(value, 5, 1e-14);
  OK(proxfit_norm_dual_maximiser, options, d, 2, 2);
  NEAR(d[0] * w[0] + d[1] * w[1] + d[2] * w[2], 5, 1e-14);
  OK(proxfit_penalty_prox, options, v, 3, 1, 0.5);
  CHECK(v[0] == 2 && v[1] == 0 && v[2] == 0);

  double far[] = {3, -0.5};
  OK(proxfit_options_set, options, PROXFIT_OPTION_P, INFINITY);
  CHECK(proxfit_norm_project(options, far, 2, 1, 1, NULL) == PROXFIT_ERROR_UNSUPPORTED);
  OK(proxfit_options_set, options, PROXFIT_OPTION_PENALTY, PROXFIT_PENALTY_MIXED);
  OK(proxfit_norm_project, options, far, 2, 1, 1);
  NEAR(far[0], 1, 1e-14);
  NEAR(far[1], -0.5, 1e-14);
  proxfit_options_free(options);
}

static void the_elastic_net(void) {
  double value, w[] = {5, -1, -9};
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  OK(proxfit_options_set, options, PROXFIT_OPTION_ALPHA, 0.25);
  OK(proxfit_penalty_value, options, w, 3, 1, &value);
  CHECK(value == 0.25 * 15 + 0.75 * 53.5);
  OK(proxfit_penalty_conjugate, options, w, 3, 1, 4, &value);
  NEAR(value, 80.0 / 6, 1e-14);
  OK(proxfit_penalty_prox, options, w, 3, 1, 4);
  CHECK(w[0] == 1 && w[1] == 0 && w[2] == -2);
  REFUSED("alpha goes with a fit, and with a penalty's value, prox and conjugate, but not with this function",
          proxfit_norm_project, options, w, 3, 1, 1);
  REFUSED("penalty lasso with alpha is no power of a norm", proxfit_norm_value, options, w, 3, 1, &value);
  proxfit_options_free(options);
}

static void losses(void) {
  const double scores[] = {0, 0, 0}, w = log(9), b = 0;
  double value, gradient[3];
  proxfit_data *data = two_points();
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  OK(proxfit_loss_value, options, scores, 3, 1, &value, gradient);
  NEAR(value, log(3), 1e-15);
  NEAR(gradient[1], -2.0 / 3, 1e-15);
  OK(proxfit_loss_mean, options, data, &w, &b, 1, 1, &value, &gradient[0], &gradient[1]);
  NEAR(value, -log(0.9), 1e-15);
  NEAR(gradient[0], -0.1, 1e-15);
  NEAR(gradient[1], 0, 1e-15);
  OK(proxfit_options_set, options, PROXFIT_OPTION_LOSS, PROXFIT_LOSS_HINGE);
  OK(proxfit_loss_value, options, scores, 3, 1, &value, NULL);
  CHECK(value == 3);
  release(data, options, NULL);
}

static void lq(void) {
  double value, eta = 1, w = 0;
  OK(proxfit_lq_smoothing, 3, 7, 0.5, &value);
  NEAR(value, 2, 1e-15);
  OK(proxfit_lq_quadratic_bound, 3, 1, 0.5, &value);
  NEAR(value, 3, 1e-15);
  OK(proxfit_lq_linear_bound, 3, 1, 0.5, &value);
  NEAR(value, 2, 1e-15);
  OK(proxfit_lq_jaakkola_jordan_bound, 2, 0, &value);
  NEAR(value, log(2) - 0.5, 1e-15);

  proxfit_data *data = two_points();
  for (int step = 0; step < 200; step++) OK(proxfit_lq_update, data, 0.3, 0.5, &eta, &w, 1, NULL, &value);
  NEAR(w, 2.17953, 1e-5);
  NEAR(value, log(1 + exp(-w)) + 0.3 * sqrt(w), 1e-14);

  proxfit_options *options = choose(PROXFIT_PENALTY_LQ, 0.05);
  proxfit_point point = {.size = sizeof point};
  OK(proxfit_options_set, options, PROXFIT_OPTION_TOL, 1e-8);
  OK(proxfit_options_set, options, PROXFIT_OPTION_INTERCEPT, 0);
  OK(proxfit_options_set, options, PROXFIT_OPTION_CHECK_CURVATURE, 1);
  proxfit_model *model = fitted(data, options);
  OK(proxfit_model_point, model, 0, &point);
  NEAR(point.objective, 0.117081, 1e-6);
  NEAR(point.power_sum, sqrt(4.41999), 1e-5);
  CHECK(isnan(point.gap) && point.coordinate_minimum == 1 && point.beats_null == 1);
  CHECK(point.stationarity < 1e-8 && point.min_eigenvalue > 0);
  release(data, options, model);
}

static void updates_with_q_1_reach_the_lasso(void) {
  double values[30 * 6], eta[] = {1, 1, 1, 1, 1, 1}, w[6] = {0}, b = 0, objective;
  int32_t labels[30];
  proxfit_data *data = noisy(30, 6, 2, values, labels);
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.05);
  proxfit_model *model = fitted(data, options);
  proxfit_point lasso = {.size = sizeof lasso};
  OK(proxfit_model_point, model, 0, &lasso);
  for (int step = 0; step < 500; step++) OK(proxfit_lq_update, data, 0.05, 1, eta, w, 6, &b, &objective);
  NEAR(objective, lasso.objective, 1e-8);
  release(data, options, model);
}

// |w - 3|^2 / 2, until the calls run out.
static int bowl(const double *w, size_t count, double *value, double *gradient, void *calls_left) {
  *value = 0;
  for (size_t i = 0; i < count; i++) {
    gradient[i] = w[i] - 3;
    *value += gradient[i] * gradient[i] / 2;
  }
  return --*(int *)calls_left < 0;
}

static void a_smooth_function(void) {
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  proxfit_minimum minimum = {.size = sizeof minimum};
  double w[2] = {0, 0};
  int calls_left = 1;
  OK(proxfit_minimise, options, 1, bowl, &calls_left, w, 2, 1, 1, &minimum);
  CHECK(minimum.status == PROXFIT_STATUS_STOPPED && calls_left == -1);
  calls_left = 1000;
  OK(proxfit_minimise, options, 1, bowl, &calls_left, w, 2, 1, 1, &minimum);
  CHECK(minimum.status == PROXFIT_STATUS_CONVERGED);
  NEAR(w[0], 2, 1e-6);
  NEAR(w[1], 3, 1e-6);
  NEAR(minimum.objective, 2.5, 1e-10);
  proxfit_options_free(options);
}

static int bowl_with_the_wrong_sign(const double *w, size_t count, double *value, double *gradient,
                                    void *calls_left) {
  const int stop = bowl(w, count, value, gradient, calls_left);
  for (size_t i = 0; i < count; i++) gradient[i] = -gradient[i];
  return stop;
}

static void a_gradient_of_the_wrong_sign_stalls_soon(int solver, double start) {
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  proxfit_minimum minimum = {.size = sizeof minimum};
  double w[2] = {start, start};
  int calls_left = 5000;
  OK(proxfit_options_set, options, PROXFIT_OPTION_SOLVER, solver);
  OK(proxfit_minimise, options, 1, bowl_with_the_wrong_sign, &calls_left, w, 2, 1, 0, &minimum);
  CHECK(minimum.status == PROXFIT_STATUS_STALLED && minimum.iterations < 1000);
  proxfit_options_free(options);
}

// The model is w = ln 1.5 with no intercept, on the examples 1 and -1.
static void guarantees(void) {
  const double w = log(1.5), radii[] = {0.5, 1.5}, massart = sqrt(2 * log(2) / 2);
  proxfit_data *data = two_points();
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.4);
  OK(proxfit_options_set, options, PROXFIT_OPTION_INTERCEPT, 0);
  proxfit_model *model = fitted(data, options);
  const proxfit_matrix x = {.data = data};
  double found[3], noise;
  size_t example;

  OK(proxfit_certified_radii, model, 0, &x, NULL, 0, PROXFIT_NOISE_PER_CLASS, options, found, 2);
  NEAR(found[1], 1, 1e-12);
  OK(proxfit_weakest_direction, model, 0, &x, NULL, 0, 0, PROXFIT_NOISE_L2, NULL, found, 1);
  NEAR(found[0], -1, 1e-15);
  OK(proxfit_certified_accuracy, model, 0, data, PROXFIT_NOISE_LINF, NULL, radii, 2, found);
  CHECK(found[0] == 1 && found[1] == 0);

  proxfit_robustness robust = {.size = sizeof robust};
  OK(proxfit_robust_loss, model, 0, data, PROXFIT_NOISE_SET_PAPER, NULL, 3, &robust, &example, &noise, 1);
  NEAR(robust.nominal, 1 - w, 1e-5);
  NEAR(robust.value, 1 - w + 3 * w / 2, 1e-5);
  NEAR(noise, example == 0 ? -3 : 3, 1e-12);
  CHECK(robust.exact);

  proxfit_bound bound = {.size = sizeof bound};
  OK(proxfit_clipped_hinge_loss, model, 0, data, found);
  NEAR(found[0], 1 - w, 1e-5);
  OK(proxfit_bound_fixed_norm, model, 0, data, 0.5, 3, 0.05, &bound);
  NEAR(bound.value, 1 - w + 3 * massart + sqrt(log(20) / 4), 1e-5);
  OK(proxfit_bound_fitted_norm, model, 0, data, 0.5, 0.05, &bound);
  NEAR(bound.complexity, massart, 1e-12);
  NEAR(bound.confidence, 3 * sqrt(log(80) / 4), 1e-12);
  OK(proxfit_bound_lq, model, 0, data, 0.5, 0.75, 2, 0.05, &bound);
  NEAR(bound.empirical, -log(0.6), 1e-5);
  NEAR(bound.error_rate, (-log(0.6) + 3 * massart + 1.5 * sqrt(log(20) / 4)) / log(2), 1e-5);
  OK(proxfit_bound_margin, model, 0, data, 0.05, &bound);
  CHECK(bound.vacuous && bound.confidence >= 3 * sqrt(log(80) / 4) - 1e-12);
  OK(proxfit_lq_sample_size, 1000, 10, 1, 0.1, 0.05, found);
  NEAR(found[0], 1e4 * pow(2 * sqrt(2 * log(2000)) + sqrt(2 * log(40)), 2), 1);

  // x'g is normal with variance 2, so its mean magnitude is 2 / sqrt(pi).
  OK(proxfit_options_set, options, PROXFIT_OPTION_PENALTY, PROXFIT_PENALTY_EXCLUSIVE);
  OK(proxfit_gaussian_complexity, options, &x, 1, 1000, 1, &found[0], &found[1], &found[2]);
  NEAR(found[0], 2 / sqrt(acos(-1)), 4 * found[1]);
  CHECK(found[1] < 0.05 && found[2] > found[0]);
  release(data, options, model);
}

int main(void) {
  penalties_and_norms();
  the_elastic_net();
  losses();
  lq();
  updates_with_q_1_reach_the_lasso();
  a_smooth_function();
  a_gradient_of_the_wrong_sign_stalls_soon(PROXFIT_SOLVER_FISTA, 0);
  a_gradient_of_the_wrong_sign_stalls_soon(PROXFIT_SOLVER_FORWARD_BACKWARD, 10);
  guarantees();
  return 0;
}
