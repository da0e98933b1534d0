// Svmlight text and model files. An argument names a locale whose decimal mark is a comma.
#include "fixtures.h"

#include <locale.h>
#include <math.h>

static void files_and_text(const char *locale) {
  if (locale) CHECK(setlocale(LC_NUMERIC, locale) && *localeconv()->decimal_point == ',');
  const char text[] = "yes 1:0.1e1 # a comment\nno 1:-1.0\n", other[] = "yes 1:2\n";
  FILE *file = fopen("files.svm", "w");
  CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
  proxfit_data *data = NULL, *test = NULL;
  size_t examples, features, classes;
  OK(proxfit_data_read, "files.svm", 0, NULL, &data);
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.1);
  proxfit_model *model = fitted(data, options), *loaded = NULL;
  OK(proxfit_model_save, model, "files.proxfit");
  CHECK(setlocale(LC_NUMERIC, "C"));
  OK(proxfit_model_load, "files.proxfit", &loaded);
  CHECK(same(model, loaded) && says(loaded, PROXFIT_TEXT_CLASS, 1, "yes"));
  CHECK(remove("files.svm") == 0 && remove("files.proxfit") == 0);

  OK(proxfit_data_parse, other, strlen(other), 0, loaded, &test);
  OK(proxfit_data_shape, test, &examples, &features, &classes);
  CHECK(examples == 1 && features == 1 && classes == 2);
  proxfit_metrics metrics = {.size = sizeof metrics};
  OK(proxfit_assess, loaded, 0, test, &metrics);
  NEAR(metrics.log_loss, log(82.0 / 81), 1e-5);
  release(test, NULL, loaded);
  release(data, options, model);
}

// The shards' labels are {1, 2, 3} and {1, 3, 4}, and only the second has a third feature.
static void shards_agree_on_classes_and_width(void) {
  const char *const names[] = {"1", "2", "3", "4"};
  const char *const texts[] = {"1 1:1\n2 1:1\n3 2:3\n", "1 3:1\n+3 2:3\n4 1:1\n"};
  proxfit_schema schema = {.size = sizeof schema, .names = names, .classes = 4, .features = 3, .numeric = 1};
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  proxfit_data *shard = NULL;
  for (int at = 0; at < 2; at++) {
    const double w[3 * 4] = {0}, b[4] = {0};
    double value, gradient[3 * 4], b_gradient[4];
    OK(proxfit_data_parse_shard, texts[at], strlen(texts[at]), &schema, &shard);
    OK(proxfit_loss_mean, options, shard, w, b, 3, 4, &value, gradient, b_gradient);
    NEAR(gradient[1 * 4 + 2], -0.75, 1e-15);
    proxfit_data_free(shard);
  }
  schema.classes = 3;
  REFUSED("line 3: the label \"4\" is not one of the given classes", proxfit_data_parse_shard, texts[1],
          strlen(texts[1]), &schema, &shard);
  proxfit_options_free(options);
}

int main(int argc, char **argv) {
  files_and_text(argc > 1 ? argv[1] : NULL);
  shards_agree_on_classes_and_width();
  return 0;
}
