// Groups, the group ratio and bounds give the known answers, in fits and in kernels.
#include "fixtures.h"

#include <math.h>

// x = ((3, 4), (-3, -4)), y = (1, 0). The intercept is 0, and the loss ln(1 + exp(-3 w0 - 4 w1)).
static proxfit_data *two_points_in_a_plane(void) {
  static const double values[] = {3, 4, -3, -4};
  static const int32_t labels[] = {1, 0};
  return labelled(dense(2, 2, values), labels, 2);
}

// Writes the `count` weights of the options' one fit, which must converge.
static proxfit_point solve(const proxfit_data *data, const proxfit_options *options, double *w,
                           size_t count) {
  proxfit_model *model = fitted(data, options);
  const proxfit_point point = point_of(model, 0);
  CHECK(point.converged && point.gap <= 1e-12 * point.objective);
  OK(proxfit_model_weights, model, 0, w, count);
  proxfit_model_free(model);
  return point;
}

static void a_group_enters_as_a_whole(void) {
  proxfit_data *data = two_points_in_a_plane();
  proxfit_options *options = choose(PROXFIT_PENALTY_GROUP, 0.1);
  double w[2];
  CHECK(solve(data, options, w, 2).nonzeros == 1);
  SET_LIST(options, PROXFIT_OPTION_GROUPS, 7, 7);
  solve(data, options, w, 2);
  const double score = log(5 / (0.1 * sqrt(2)) - 1);
  NEAR(w[0], 3 * score / 25, 1e-5);
  NEAR(w[1], 4 * score / 25, 1e-5);
  release(data, options, NULL);
}

static void exclusive_groups_of_one_feature_are_ridge(void) {
  proxfit_data *data = two_points_in_a_plane();
  proxfit_options *options = choose(PROXFIT_PENALTY_EXCLUSIVE, 0.1);
  double w[2];
  SET_LIST(options, PROXFIT_OPTION_GROUPS, 1, 0);
  solve(data, options, w, 2);
  const double slope = 1 / (1 + exp(3 * w[0] + 4 * w[1]));
  NEAR(0.1 * w[0], 3 * slope, 1e-5);
  NEAR(0.1 * w[1], 4 * slope, 1e-5);
  release(data, options, NULL);
}

// The loss's slope in each weight balances that of 3/4 of the penalty and 1/4 of the group's norm.
static void the_group_ratio_mixes_two_norms(int penalty) {
  proxfit_data *data = two_points_in_a_plane();
  proxfit_options *options = choose(penalty, 0.1);
  double w[2];
  SET_LIST(options, PROXFIT_OPTION_GROUPS, 0, 0);
  OK(proxfit_options_set, options, PROXFIT_OPTION_GROUP_RATIO, 0.25);
  CHECK(solve(data, options, w, 2).nonzeros == 2);
  const double slope = 1 / (1 + exp(3 * w[0] + 4 * w[1]));
  const double own = penalty == PROXFIT_PENALTY_LASSO ? 1 : w[0] + w[1];
  for (int j = 0; j < 2; j++)
    NEAR(0.1 * (0.75 * own + 0.25 * sqrt(2) * w[j] / hypot(w[0], w[1])), (3 + j) * slope, 1e-5);
  release(data, options, NULL);
}

static void a_weight_at_its_bound_leaves_the_rest_to_another(void) {
  proxfit_data *data = two_points_in_a_plane();
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.1);
  double w[2];
  SET_LIST(options, PROXFIT_OPTION_UPPER, INFINITY, 0.25);
  solve(data, options, w, 2);
  CHECK(w[1] == 0.25);
  NEAR(w[0], (log(29) - 1) / 3, 1e-5);
  release(data, options, NULL);
}

// Without the bound, the entries off the diagonal are -0.6063.
static void one_lower_bound_serves_every_feature(void) {
  proxfit_data *data = identity();
  proxfit_options *options = choose(PROXFIT_PENALTY_GROUP, 0.1);
  double w[9];
  OK(proxfit_options_set, options, PROXFIT_OPTION_LOWER, 0);
  CHECK(solve(data, options, w, 9).nonzeros == 3);
  for (int i = 0; i < 9; i += 4) NEAR(w[i], log(14.0 / 3), 1e-4);
  release(data, options, NULL);
}

static void a_models_options_give_the_same_model(void) {
  proxfit_data *data = two_points_in_a_plane();
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.1), *kept = NULL;
  SET_LIST(options, PROXFIT_OPTION_GROUPS, 4294967295.0, 4294967295.0);
  SET_LIST(options, PROXFIT_OPTION_LOWER, -1);
  SET_LIST(options, PROXFIT_OPTION_UPPER, INFINITY, 0.25);
  SET_LIST(options, PROXFIT_OPTION_CLASS_WEIGHTS, 2, 3);
  OK(proxfit_options_set, options, PROXFIT_OPTION_GROUP_RATIO, 0.25);
  OK(proxfit_options_set, options, PROXFIT_OPTION_LOSS, PROXFIT_LOSS_SQUARED_HINGE);
  proxfit_model *model = fitted(data, options), *loaded = reloaded(model);
  OK(proxfit_model_options, loaded, &kept);
  for (int option = PROXFIT_OPTION_GROUPS; option <= PROXFIT_OPTION_CLASS_WEIGHTS; option++) {
    if (option == PROXFIT_OPTION_GROUP_RATIO) continue;
    const double *given, *found;
    size_t given_count, count;
    OK(proxfit_options_get_list, options, option, &given, &given_count);
    OK(proxfit_options_get_list, kept, option, &found, &count);
    CHECK(count > 0 && count == given_count && memcmp(given, found, count * sizeof *found) == 0);
  }
  proxfit_model *again = fitted(data, kept);
  CHECK(same(again, model));
  release(data, options, model);
  release(NULL, kept, loaded);
  proxfit_model_free(again);
}

static void bad_options_name_their_cause(void) {
  proxfit_data *data = two_points_in_a_plane();
  proxfit_options *options = choose(PROXFIT_PENALTY_GROUP, 0.1);
  proxfit_model *model = NULL;
  const double mixed[] = {0, 0.5};
  REFUSED("groups[1] is 0.5; it must be a whole number, at least 0", proxfit_options_set_list, options,
          PROXFIT_OPTION_GROUPS, mixed, 2);
  REFUSED("lower[1] is 0.5; it must be at most 0", proxfit_options_set_list, options,
          PROXFIT_OPTION_LOWER, mixed, 2);
  REFUSED("upper is -1; it must be at least 0", proxfit_options_set, options, PROXFIT_OPTION_UPPER, -1);
  REFUSED("group-ratio is 2; it must be from 0 to 1", proxfit_options_set, options,
          PROXFIT_OPTION_GROUP_RATIO, 2);
#define NO_FIT(message) REFUSED(message, proxfit_fit, data, options, &model)
  SET_LIST(options, PROXFIT_OPTION_GROUPS, 0, 0, 1);
  NO_FIT("there are 3 group labels for 2 features");
  SET_LIST(options, PROXFIT_OPTION_GROUPS, 0, 1);
  SET_LIST(options, PROXFIT_OPTION_LOWER, 0, 0, 0);
  NO_FIT("there are 3 lower bounds for 2 features");
  OK(proxfit_options_unset, options, PROXFIT_OPTION_LOWER);
  OK(proxfit_options_set, options, PROXFIT_OPTION_LOSS, PROXFIT_LOSS_HINGE);
  NO_FIT("groups does not go with the hinge loss; use squared-hinge");
  OK(proxfit_options_unset, options, PROXFIT_OPTION_LOSS);
  OK(proxfit_options_set, options, PROXFIT_OPTION_GROUP_RATIO, 0.5);
  NO_FIT("group-ratio does not go with penalty group");
#undef NO_FIT
  release(data, options, model);
}

static void the_kernels_take_groups_and_bounds(void) {
  proxfit_options *options = choose(PROXFIT_PENALTY_GROUP, 0);
  double w[] = {6, 8, -24, 0, 2}, value;
  SET_LIST(options, PROXFIT_OPTION_GROUPS, 1, 1, 1, 1, 2);
  OK(proxfit_norm_value, options, w, 5, 1, &value);
  NEAR(value, 2 * 26 + 2, 1e-12);
  OK(proxfit_norm_dual, options, w, 5, 1, &value);
  NEAR(value, 13, 1e-9);
  REFUSED("there are 5 group labels for 4 features", proxfit_penalty_value, options, w, 4, 1, &value);
  REFUSED("groups goes with a fit, and with a penalty's value, prox and conjugate, but not with this function",
          proxfit_norm_project, options, w, 5, 1, 1);

  OK(proxfit_options_set, options, PROXFIT_OPTION_LOWER, 0);
  OK(proxfit_penalty_value, options, w, 5, 1, &value);
  CHECK(value == INFINITY);
  // The bound hides the -24, which leaves a dual norm of 5.
  OK(proxfit_penalty_conjugate, options, w, 5, 1, 5.1, &value);
  CHECK(value == 0);
  OK(proxfit_penalty_conjugate, options, w, 5, 1, 4.9, &value);
  CHECK(value == INFINITY);
  REFUSED("penalty group with bounds is no power of a norm", proxfit_norm_value, options, w, 5, 1, &value);
  OK(proxfit_penalty_prox, options, w, 5, 1, 2.5);
  for (int i = 0; i < 5; i++) NEAR(w[i], i < 2 ? 3 + i : 0, 1e-12);
  proxfit_options_free(options);
}

// One feature of two classes. The prox is a soft threshold at 1, and then shortens the row by 1.
static void the_kernels_take_the_group_ratio(void) {
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  double w[] = {4, -5}, value;
  OK(proxfit_options_set, options, PROXFIT_OPTION_GROUP_RATIO, 0.5);
  OK(proxfit_norm_value, options, w, 1, 2, &value);
  NEAR(value, (9 + sqrt(41)) / 2, 1e-12);
  OK(proxfit_penalty_prox, options, w, 1, 2, 2);
  NEAR(w[0], 2.4, 1e-12);
  NEAR(w[1], -3.2, 1e-12);
  OK(proxfit_options_set, options, PROXFIT_OPTION_PENALTY, PROXFIT_PENALTY_EXCLUSIVE);
  OK(proxfit_penalty_value, options, w, 1, 2, &value);
  NEAR(value, (16.0 / 2 + 4) / 2, 1e-12);
  REFUSED("penalty exclusive with group-ratio is no power of a norm", proxfit_norm_dual, options, w, 1, 2, &value);
  proxfit_options_free(options);
}

int main(void) {
  a_group_enters_as_a_whole();
  exclusive_groups_of_one_feature_are_ridge();
  the_group_ratio_mixes_two_norms(PROXFIT_PENALTY_LASSO);
  the_group_ratio_mixes_two_norms(PROXFIT_PENALTY_EXCLUSIVE);
  a_weight_at_its_bound_leaves_the_rest_to_another();
  one_lower_bound_serves_every_feature();
  a_models_options_give_the_same_model();
  bad_options_name_their_cause();
  the_kernels_take_groups_and_bounds();
  the_kernels_take_the_group_ratio();
  return 0;
}
