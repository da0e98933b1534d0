// Data too large for one machine: each rank holds some of the rows. The loss and its gradient are
// summed over the ranks, so all of them take the same steps and end with the same weights.
//
//     mpiexec -n 2 ./mpi
#include <math.h>
#include <mpi.h>
#include <proxfit.h>
#include <stdio.h>

// The parameters are W and then one more row, the intercepts.
enum { EXAMPLES = 301, FEATURES = 8, CLASSES = 3, WEIGHTS = FEATURES * CLASSES };
static const double lambda = 0.02;

static proxfit_options *options;
static proxfit_error *error;

static void check(int code) {
  if (code == PROXFIT_OK) return;
  fprintf(stderr, "%s\n", proxfit_error_message(error));
  MPI_Abort(MPI_COMM_WORLD, 1);
}

// Stands for reading some rows of a file into the caller's arrays.
static proxfit_data *load(size_t first, size_t rows, double *values, int32_t *labels) {
  for (size_t i = 0; i < rows; i++) {
    labels[i] = (int32_t)((first + i) % CLASSES);
    for (size_t j = 0; j < FEATURES; j++) {
      const double cell = (double)((first + i) * FEATURES + j);
      values[i * FEATURES + j] = sin(cell * cell) + ((int32_t)j == labels[i]);
    }
  }
  const proxfit_matrix x = {
      .rows = rows, .columns = FEATURES, .values = values, .count = rows * FEATURES};
  proxfit_data *data;
  check(proxfit_data_new(&x, labels, rows, CLASSES, &data, &error));
  return data;
}

typedef struct {
  proxfit_data *data;
  double share; // of all the examples
} shard;

static int mean_loss(const double *w, size_t count, double *value, double *gradient, void *user) {
  const shard *mine = user;
  double local[WEIGHTS + CLASSES + 1], sum[WEIGHTS + CLASSES + 1]; // the gradient, then the loss
  check(proxfit_loss_mean(options, mine->data, w, w + WEIGHTS, FEATURES, CLASSES, &local[count],
                          local, local + WEIGHTS, &error));
  for (size_t i = 0; i <= count; i++) local[i] *= mine->share;
  MPI_Allreduce(local, sum, (int)count + 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  for (size_t i = 0; i < count; i++) gradient[i] = sum[i];
  *value = sum[count];
  return 0;
}

// For comparison: the objective of an ordinary fit to all the rows.
static double objective_in_one_process(void) {
  static double values[EXAMPLES * FEATURES];
  static int32_t labels[EXAMPLES];
  proxfit_data *data = load(0, EXAMPLES, values, labels);
  proxfit_model *model;
  proxfit_point fit = {.size = sizeof fit};
  check(proxfit_options_set(options, PROXFIT_OPTION_LAMBDA, lambda, &error));
  check(proxfit_options_set(options, PROXFIT_OPTION_TOL, 1e-10, &error));
  check(proxfit_fit(data, options, &model, &error));
  check(proxfit_model_point(model, 0, &fit, &error));
  proxfit_model_free(model);
  proxfit_data_free(data);
  return fit.objective;
}

int main(int argc, char **argv) {
  int rank, ranks, agrees = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  static double values[EXAMPLES * FEATURES];
  static int32_t labels[EXAMPLES];
  const int first = EXAMPLES * rank / ranks, rows = EXAMPLES * (rank + 1) / ranks - first;
  shard mine = {load((size_t)first, (size_t)rows, values, labels), (double)rows / EXAMPLES};

  double w[WEIGHTS + CLASSES] = {0};
  proxfit_minimum minimum = {.size = sizeof minimum};
  check(proxfit_options_new(&options, &error));
  check(proxfit_minimise(options, lambda, mean_loss, &mine, w, FEATURES + 1, CLASSES, 1, &minimum,
                         &error));
  if (rank == 0) {
    const double expected = objective_in_one_process();
    agrees = fabs(minimum.objective - expected) < 1e-9;
    printf("%d ranks: %.12f\none process: %.12f\n", ranks, minimum.objective, expected);
  }

  proxfit_options_free(options);
  proxfit_data_free(mine.data);
  MPI_Finalize();
  return !agrees;
}
