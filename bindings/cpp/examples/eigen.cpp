// Chooses lambda by cross-validation on an Eigen matrix, and shows what each class selected.
#include <Eigen/Core>
#include <iostream>
#include <proxfit.hpp>

int main() try {
  // Noise, in which class k stands out in feature k.
  Eigen::MatrixXd x = Eigen::MatrixXd::Random(90, 20);
  Eigen::VectorXi y(90);
  for (int i = 0; i < 90; i++) {
    y(i) = i % 3;
    x(i, y(i)) += 2;
  }

  proxfit::Data data(x, y, 3); // x and y are borrowed
  data.set_class_names({"red", "green", "blue"});
  const proxfit::Model model = proxfit::cross_validate(data, {{PROXFIT_OPTION_N_LAMBDA, 20}});

  const proxfit::Fit fit = model[model.summary().one_se];
  if (!fit.converged()) std::cerr << "this fit has not converged\n";
  std::cout << "held-out log loss " << fit.point().cv_mean << '\n';
  for (const proxfit::Weight &weight : fit.sparse_weights()) {
    const std::string name = model.text(PROXFIT_TEXT_CLASS, weight.label);
    if (weight.value > 1) std::cout << name << ": " << weight.feature << '\n';
  }
  std::cout << "row 1 is class " << fit.predict_row(x.row(1)) << '\n';
} catch (const proxfit::Error &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
