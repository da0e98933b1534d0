// Eigen's matrices are viewed in place, whatever their storage.
#include "check.h"

#include <Eigen/SparseCore>
#include <proxfit.hpp>

using proxfit::Matrix;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Sparse = Eigen::SparseMatrix<double>;

template <class X>
constexpr bool makes_data = std::is_constructible_v<proxfit::Data, X, Eigen::VectorXi &, size_t>;
static_assert(makes_data<RowMajor &> && makes_data<Sparse &> && makes_data<Eigen::Map<RowMajor>>);
static_assert(!makes_data<RowMajor> && !makes_data<Sparse>, "a temporary would dangle");

template <class Body> static bool is_refused(Body body) {
  try {
    body();
  } catch (const proxfit::Error &error) {
    return error.code() == PROXFIT_ERROR_INPUT;
  }
  return false;
}

template <class Body> static std::string error_of(Body body) {
  try {
    body();
  } catch (const proxfit::Error &error) {
    return error.what();
  }
  return "";
}

// Each of these outlives the statement that made its values, and frees nothing that it still needs.
static void temporaries_are_owned(const Eigen::MatrixXf &single, const Eigen::VectorXi &y) {
  const Eigen::MatrixXd x = single.cast<double>();
  const auto bytes = [](const proxfit::Data &data) {
    return proxfit::fit(data, {{PROXFIT_OPTION_LAMBDA, 0.01}}).to_bytes();
  };
  std::vector<Matrix> views;
  views.emplace_back(single.cast<double>().eval());
  views.emplace_back(single.cast<double>());
  views.emplace_back(Eigen::Ref<const Eigen::MatrixXd>(single.cast<double>()));
  views.emplace_back(Sparse(x.sparseView()));
  views.emplace_back(single.cast<double>().eval().topRows(12));
  views.emplace_back(RowMajor(x.transpose()).transpose().leftCols(4).array());
  views.emplace_back(Eigen::Ref<const Eigen::MatrixXd>(single.cast<double>()).topRows(12));
  views.emplace_back(Sparse(x.sparseView()).middleCols(0, 4));
  views.push_back(Matrix::column_major(12, 4, Eigen::VectorXd(x.reshaped()).head(48)));
  std::vector<proxfit::Data> sets;
  for (const Matrix &view : views) sets.emplace_back(view, y, 3);
  sets.emplace_back(Eigen::MatrixXd(x).topRows(12), Eigen::VectorXi(y).head(12), 3);
  views.clear();
  // Whatever was freed is likely to be written over here.
  const std::vector<Eigen::MatrixXd> litter(8, Eigen::MatrixXd::Zero(x.rows(), x.cols()));
  for (const proxfit::Data &data : sets) CHECK(bytes(data) == bytes({x, y, 3}));

  const Eigen::VectorXd weights = Eigen::VectorXd::LinSpaced(12, 1, 12);
  const Eigen::VectorXd offsets = Eigen::VectorXd::LinSpaced(36, 0, 1).array().square();
  proxfit::Data named(x, y, 3), unnamed(x, y, 3);
  named.set_weights(weights).set_offsets(offsets);
  unnamed.set_weights(Eigen::Ref<const Eigen::VectorXd>(1 * weights));
  unnamed.set_offsets(Eigen::VectorXd(offsets).head(36));
  CHECK(bytes(unnamed) == bytes(named));
  for (proxfit::Data *data : {&unnamed, &sets[0]})
    CHECK(error_of([&] { data->release(); }) ==
          "this Data owns arrays that its handle needs; use get(), or make it from named matrices");
  using Starts = Eigen::Matrix<size_t, Eigen::Dynamic, 1>;
  const Starts starts = Eigen::VectorXi::LinSpaced(13, 0, 12).cast<size_t>();
  proxfit::Data label_sets = proxfit::Data::multi_label(x, Starts(starts).head(13), y, 3);
  CHECK(bytes(label_sets) == bytes(proxfit::Data::multi_label(x, starts, y, 3)));
  CHECK(error_of([&] { label_sets.release(); }).find("this Data owns arrays") == 0);
  CHECK(bytes(proxfit::Data(named.release())) == bytes(unnamed));
}

static void sparse_columns_are_examples(const proxfit::Fit &fit, const Eigen::MatrixXd &x,
                                        const Eigen::VectorXi &y) {
  const Sparse by_column = x.transpose().sparseView();
  const Eigen::SparseMatrix<double, Eigen::RowMajor> by_row = by_column;
  const Eigen::SparseVector<double> column = by_column.col(5);
  const Eigen::SparseVector<double, Eigen::RowMajor> row = column.transpose();
  const auto is_row = [&](const auto &example) {
    return fit.predict(example) == fit.predict(row) && fit.scores(example) == fit.scores(row) &&
           fit.probabilities(example) == fit.probabilities(row) &&
           fit.certified_radii(example, PROXFIT_NOISE_LINF) == fit.certified_radii(row, PROXFIT_NOISE_LINF);
  };
  CHECK(fit.predict(row).size() == 1 && is_row(column) && is_row(Matrix(column)));
  CHECK(is_row(by_column.col(5)) && is_row(by_row.col(5)) && is_row(Matrix(by_column.col(5))));

  const Eigen::SparseVector<double> feature = x.col(0).sparseView();
  CHECK(error_of([&] { fit.predict(feature); }) ==
        "x is a sparse column vector of length 12, but the model has 4 features");
  const proxfit::Model narrow = proxfit::fit({x.col(0), y, 3}, {{PROXFIT_OPTION_LAMBDA, 0.01}});
  CHECK(narrow.best().predict(feature) == narrow.best().predict(x.col(0)));
  // A sparse matrix may lack the model's last features.
  CHECK(fit.predict(Sparse(4, 1)).size() == 4);
}

int main() {
  Eigen::MatrixXd padded = Eigen::MatrixXd::Random(14, 6);
  RowMajor padded_rows = padded;
  const Eigen::MatrixXd x = padded.block(1, 1, 12, 4);
  const RowMajor by_row = x;
  Sparse csc = x.sparseView();
  const Eigen::SparseMatrix<double, Eigen::RowMajor, long> csr = x.sparseView();
  Eigen::VectorXi y(12);
  for (int i = 0; i < 12; i++) y(i) = i % 3;

  const proxfit::Model model = proxfit::fit({x, y, 3}, {{PROXFIT_OPTION_LAMBDA, 0.01}});
  const proxfit::Fit fit = model.best();
  const std::vector<double> w = fit.weights(), b = fit.intercepts();
  const auto scores_match = [&](const proxfit::Examples &view, const double *storage, int first_row) {
    CHECK(!storage || view.get()->values == storage);
    const std::vector<double> scores = fit.scores(view);
    for (int at = 0; at < static_cast<int>(scores.size()); at++) {
      double expected = b[at % 3];
      for (int j = 0; j < 4; j++) expected += x(first_row + at / 3, j) * w[j * 3 + at % 3];
      NEAR(scores[at], expected, 1e-12);
    }
  };
  CHECK(fit.point().nonzeros >= 3);
  scores_match(x, x.data(), 0);
  scores_match(by_row, by_row.data(), 0);
  scores_match(padded.block(1, 1, 12, 4), &padded(1, 1), 0);
  scores_match(padded_rows.block(1, 1, 12, 4), &padded_rows(1, 1), 0);
  scores_match(x.row(5), &x(5, 0), 5);
  scores_match(by_row.row(5), &by_row(5, 0), 5);
  const Eigen::MatrixXf single = x.cast<float>();
  const Eigen::MatrixXd widened = single.cast<double>();
  const Eigen::SparseMatrix<float> sparse_single = single.sparseView();
  const std::vector<float> packed(single.data(), single.data() + single.size());
  const std::vector<int> one_entry{0, 1}, no_entry{0, 0}, first{0}, none;
  const std::vector<float> one{1};
  CHECK(proxfit::Matrix::csr(1, 1, one_entry, first, one).get()->layout == PROXFIT_LAYOUT_CSR_F32);
  CHECK(proxfit::Matrix::csc(1, 1, one_entry, first, one).get()->layout == PROXFIT_LAYOUT_CSC_F32);
  CHECK(proxfit::Matrix::csr(1, 1, no_entry, none, {nullptr, 0}).get()->layout == PROXFIT_LAYOUT_CSR);
  CHECK(proxfit::Matrix::row_major(0, 1, {nullptr, 0}).get()->layout == PROXFIT_LAYOUT_ROW_MAJOR);
  CHECK(proxfit::Matrix(single).get()->values == single.data());
  CHECK(fit.scores(single) == fit.scores(widened) && fit.scores(sparse_single) == fit.scores(widened));
  CHECK(fit.scores(proxfit::Matrix::column_major(12, 4, packed)) == fit.scores(widened));
  scores_match(csc, csc.valuePtr(), 0);
  scores_match(csr, csr.valuePtr(), 0);
  scores_match(csr.row(2), csr.valuePtr(), 2);
  scores_match(csr.topRows(3), csr.valuePtr(), 0);
  scores_match(csr.middleRows(2, 4), csr.valuePtr(), 2);
  scores_match(csc.row(2), nullptr, 2);
  scores_match(csc.middleRows(2, 4), nullptr, 2);
  const Sparse by_column = csc.transpose();
  scores_match(by_column.middleCols(2, 4).transpose(), by_column.valuePtr(), 2);
  const Eigen::SparseVector<double, Eigen::RowMajor> sparse_row = csr.row(7);
  std::vector<Matrix> copies;
  copies.push_back(Matrix(sparse_row));
  scores_match(copies[0], sparse_row.valuePtr(), 7);

  // What is kept copies an unnamed block, unless it is a block of a map.
  scores_match(Matrix(x.topRows(6)), nullptr, 0);
  scores_match(Matrix(csr.middleRows(2, 4)), nullptr, 2);
  scores_match(Matrix(csr.row(2)), nullptr, 2);
  const auto block = x.bottomRows(6);
  scores_match(Matrix(block), &x(6, 0), 6);
  scores_match(Matrix(Eigen::Map<const Eigen::MatrixXd>(x.data(), 12, 4).bottomRows(6)), &x(6, 0), 6);
  scores_match(Matrix(Eigen::Map<Sparse>(12, 4, csc.nonZeros(), csc.outerIndexPtr(), csc.innerIndexPtr(),
                                         csc.valuePtr())),
               csc.valuePtr(), 0);

  const std::vector<int32_t> classes = fit.predict(x);
  for (int i = 0; i < 12; i++) {
    const Eigen::VectorXd column = x.row(i);
    const Eigen::SparseVector<double> sparse_column = column.sparseView();
    CHECK(fit.predict_row(column) == classes[i] && fit.predict_row(sparse_column) == classes[i]);
    CHECK(fit.predict_row(x.row(i).transpose()) == classes[i]);
    CHECK(fit.predict_row(by_column.col(i)) == classes[i] && fit.predict_row(csr.row(i)) == classes[i]);
  }
  CHECK(fit.predict_row(Eigen::SparseVector<double>(4)) == fit.predict_row(Eigen::Vector4d::Zero()));
  CHECK(is_refused([&] { fit.predict_row(x.col(0)); }) && is_refused([&] { fit.predict_row(x); }));
  temporaries_are_owned(x.cast<float>(), y);
  sparse_columns_are_examples(fit, x, y);

  csc.uncompress();
  CHECK(is_refused([&] { fit.scores(csc); }));
  CHECK(is_refused([&] { proxfit::prox({}, padded, 6, 1); }));
  CHECK(is_refused([&] { proxfit::norm({}, x.row(0), 1); }));
  NEAR(proxfit::norm({{PROXFIT_OPTION_PENALTY, PROXFIT_PENALTY_RIDGE}}, by_row, 4), x.norm(), 1e-12);
}
