//! The squared hinge, `Σₖ max(0, 1 − yₖzₖ)²`, under every structure of penalty.

use super::{Examples, Objective, variations};
use crate::{Classes, Dataset, Grouping, Loss, Matrix, MixedNorm, Options, Penalty};

#[test]
fn it_is_fitted_with_a_true_gap_under_every_structure() {
    let penalties = [
        Penalty::LASSO,
        Penalty::EXCLUSIVE,
        Penalty::EXCLUSIVE_FEATURE,
        Penalty::RIDGE,
        Penalty::GROUP,
        Penalty::GROUP_CLASS,
        Penalty::mixed(MixedNorm::new(1.5, 3.0, Grouping::Class).unwrap()),
    ];
    for (examples, penalty) in Examples::every_kind().iter().flat_map(|e| penalties.map(|p| (e, p)))
    {
        for options in
            variations(&Options::new().with_loss(Loss::SQUARED_HINGE).with_penalty(penalty))
        {
            let objective = Objective::of(&options, 0.1);
            objective.assert_true_gaps(examples, &options);
        }
    }
}

/// `(1 − w)² + λw` is least at `w = 1 − λ/2`.
#[test]
fn it_reaches_a_known_minimum() {
    let classes = Classes::numbered(2).unwrap();
    let data =
        Dataset::new(Matrix::row_major(2, 1, &[1.0, -1.0]).unwrap(), &[1, 0], &classes).unwrap();
    let options =
        Options::new().with_loss(Loss::SQUARED_HINGE).with_penalty(Penalty::LASSO).with_tol(1e-10);
    let fit = Objective::of(&options, 0.5).fit(&data, &options);
    let (minimum, gap) = (0.25 * 0.25 + 0.5 * 0.75, fit.gap.unwrap());
    assert!(gap <= 1e-10 * minimum && (fit.objective - minimum).abs() <= gap);
}
