//! Two ranks in one process. Each has the whole design, and gives the other's examples no share.

use super::{Examples, Objective, assert_agree, coefficients};
use crate::design::Reduction;
use crate::problem::AnyProblem;
use crate::{Options, Penalty, Solver};
use alloc::vec::Vec;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};

/// A rank that ends, or makes another call than its peer, makes that peer fail too.
struct Rank {
    is_first: bool,
    to_peer: Sender<Vec<f64>>,
    from_peer: Mutex<Receiver<Vec<f64>>>,
}

impl Rank {
    fn pair() -> [Self; 2] {
        let ((to_second, from_first), (to_first, from_second)) = (channel(), channel());
        [
            Self { is_first: true, to_peer: to_second, from_peer: from_second.into() },
            Self { is_first: false, to_peer: to_first, from_peer: from_first.into() },
        ]
    }

    fn combine(&self, block: &mut [f64], combine: fn(f64, f64) -> f64) {
        self.to_peer.send(block.to_vec()).unwrap();
        let other = self.from_peer.lock().unwrap().recv().unwrap();
        assert_eq!(other.len(), block.len());
        block.iter_mut().zip(other).for_each(|(own, other)| *own = combine(*own, other));
    }
}

impl Reduction for Rank {
    fn ranks(&self) -> usize {
        2
    }

    fn is_first(&self) -> bool {
        self.is_first
    }

    fn sum(&self, block: &mut [f64]) {
        self.combine(block, |a, b| a + b);
    }

    fn max(&self, block: &mut [f64]) {
        self.combine(block, f64::max);
    }
}

#[test]
fn two_ranks_reach_one_ranks_minimum_and_agree_to_the_bit() {
    let solvers = [
        (Penalty::RIDGE, Solver::Auto),
        (Penalty::GROUP_CLASS, Solver::Auto),
        (Penalty::LASSO, Solver::Fista),
        (Penalty::EXCLUSIVE, Solver::Fista),
        (Penalty::GROUP, Solver::ForwardBackward),
    ];
    for (examples, (penalty, solver)) in
        Examples::every_kind().iter().flat_map(|e| solvers.map(|s| (e, s)))
    {
        let options = &Options::new().with_penalty(penalty).with_solver(solver).with_tol(1e-7);
        // Offsets would take the null model through sweeps, which need all the examples.
        let data = &crate::Dataset { offsets: None, ..examples.data() };
        let (design, objective) =
            (&AnyProblem::design(data, options).unwrap(), Objective::of(options, 0.03));
        let fit_as = |rank: Rank| {
            let mut view = AnyProblem::view(design, data, options).unwrap();
            // The first rank has all of one class, and the second none of it.
            let examples = view.targets.shares.iter_mut().zip(&examples.labels);
            examples
                .filter(|(_, label)| (**label == 0) != rank.is_first)
                .for_each(|(share, _)| *share = 0.0);
            view.targets.reduction = &rank;
            objective.fit_view(&view, options, None)
        };
        let [first, second] = std::thread::scope(|scope| {
            Rank::pair()
                .map(|rank| scope.spawn(move || fit_as(rank)))
                .map(|rank| rank.join().unwrap())
        });
        assert_eq!((coefficients(&first), first.gap), (coefficients(&second), second.gap));
        assert_agree(&first, &objective.fit(data, options));
    }
}
