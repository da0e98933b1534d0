//! A small fit or refit meets its budget, and reports the objective of its weights and a gap that no
//! other point contradicts.

#![no_main]

#[path = "../choices.rs"]
mod choices;
#[path = "../definition.rs"]
mod definition;
mod objective;
mod problem;
#[allow(dead_code)]
#[path = "../../../tests/files/soundness.rs"]
mod soundness;

use choices::Choices;
use objective::{ROUNDING, Weight};
use problem::Problem;
use proxfit::*;

/// Weights and intercepts that a fit could have had.
type Rival<'a> = (Vec<Weight>, &'a [f64]);

impl Problem {
    /// Checks a fit as the minimiser under a penalty and its lambda.
    fn check(&self, fit: PathPoint<'_>, penalty: (&Options, f64), rivals: &[Rival<'_>]) {
        let (weights, reported) = (Vec::from_iter(fit.weights()), fit.objective());
        let (lambda, strength) = (fit.lambda(), fit.model().relax_strength());
        let place = || format!("at {lambda}, refit {strength:?}: {self:?}");
        let is_allowed = |(t, _, w)| definition::confined(&self.options, t, w) == w;
        assert!(fit.weights().all(is_allowed), "a weight is out of bounds {}", place());
        // The search for a budget's end may be stopped on either side of it.
        let is_met = self.options.max_nonzeros().is_none_or(|most| weights.len() <= most)
            && self
                .options
                .max_features()
                .is_none_or(|most| weights.chunk_by(|a, b| a.0 == b.0).count() <= most);
        assert!(is_met || fit.status() == Status::Stopped, "over the budget {}", place());

        let (own, slack) = self.objective((&weights, fit.intercepts()), penalty);
        assert!((own - reported).abs() <= slack, "{own} is given as {reported} {}", place());
        assert_eq!(fit.gap().is_some(), penalty.0.penalty().is_convex(), "{}", place());
        let Some(gap) = fit.gap() else { return };
        let within = gap <= fit.model().options().tol().unwrap() * reported;
        assert!(within || fit.status() != Status::Converged, "gap {gap} {}", place());
        for (weights, intercepts) in rivals {
            let (value, slack) = self.objective((weights, intercepts), penalty);
            let beaten = value + slack < reported - gap - ROUNDING * reported;
            assert!(!beaten, "{value} is below {reported} - {gap} {}", place());
        }
    }

    /// A refit may use its plain fit's weights, and those of unpenalised features.
    fn is_in_support(&self, plain: PathPoint<'_>, (t, k, _): Weight) -> bool {
        self.factor(t) == 0.0 || plain.weights().any(|own| (own.0, own.1) == (t, k))
    }

    /// The others, cut down to a fit's support, and also a little shorter and longer.
    fn on_support<'a>(&self, plain: PathPoint<'_>, others: &[Rival<'a>]) -> Vec<Rival<'a>> {
        let mut rivals = Vec::new();
        for (weights, intercepts) in others {
            let kept = Vec::from_iter(weights.iter().filter(|&&w| self.is_in_support(plain, w)));
            for by in [1.0, 0.9, 1.1] {
                let scaled =
                    |&&(t, k, w): &&Weight| (t, k, definition::confined(&self.options, t, by * w));
                rivals.push((kept.iter().map(scaled).collect(), *intercepts));
            }
        }
        rivals
    }

    fn check_refits(&self, refits: &Model, plain: &Model, others: &[Rival<'_>]) {
        let ridge = Options::new().with_penalty(Penalty::RIDGE);
        let penalty = (&ridge, refits.relax_strength().unwrap());
        for (refit, fit) in refits.path().zip(plain.path()) {
            // The clock stops a slow fit, so two runs need not stop at the same place.
            if [refit.status(), fit.status()].contains(&Status::Stopped) {
                return self.check(refit, penalty, &[]);
            }
            assert_eq!(refit.lambda(), fit.lambda(), "{self:?}");
            assert!(refit.weights().all(|w| self.is_in_support(fit, w)), "a new weight: {self:?}");
            assert!(fit.has_converged() || !refit.has_converged(), "{self:?}");
            self.check(refit, penalty, &self.on_support(fit, others));
        }
        let is_stopped = |model: &Model| model.default_point().status() == Status::Stopped;
        let is_whole = refits.path().len() == plain.path().len();
        assert!(is_whole || is_stopped(refits) || is_stopped(plain), "{self:?}");
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let choices = &mut Choices(bytes);
    let (is_warm, is_relaxed) = (choices.flag(), choices.flag());
    let strength = choices.pick(&[None, None, Some(0.1), Some(1e-4), Some(1e-9), Some(1e3)]);
    let problem = Problem::new(choices);
    let (rows, features, x) = (problem.labels.len(), problem.features, &problem.x);
    let stored = || (0..x.len()).filter(|&at| x[at] != 0.0);
    let before = |row: usize| stored().filter(|at| at / features < row).count();
    let starts = Vec::from_iter((0..=rows).map(before));
    let (indices, values): (Vec<_>, Vec<_>) = stored().map(|at| (at % features, x[at])).unzip();
    let sparse = Matrix::csr(rows, features, &starts, &indices, &values).unwrap();

    let dense = Matrix::row_major(rows, features, x).unwrap();

    // A model, and the model of its refits.
    let fit = |x, options: Options| {
        let plain = problem.fit(x, &options)?;
        let relaxed =
            strength.into_iter().fold(options.with_relax(true), Options::with_relax_strength);
        Some((plain, is_relaxed.then(|| problem.fit(x, &relaxed)).flatten()))
    };
    let loose = fit(dense, problem.options.clone());
    let mut options = problem.options.clone().with_tol(1e-12).with_max_iter(40);
    if let Some((start, refits)) = loose.as_ref().filter(|_| is_warm) {
        options = options.with_warm_start(refits.as_ref().unwrap_or(start)).unwrap();
    }
    let pairs = Vec::from_iter(loose.into_iter().chain(fit(sparse, options)));

    let models = || pairs.iter().flat_map(|(plain, refits)| [plain].into_iter().chain(refits));
    models().for_each(soundness::exercise);
    let rivals = Vec::from_iter(
        models().flat_map(Model::path).map(|fit| (fit.weights().collect(), fit.intercepts())),
    );
    for (plain, refits) in &pairs {
        for fit in plain.path() {
            problem.check(fit, (&problem.options, fit.lambda()), &rivals);
        }
        if let Some(refits) = refits {
            assert!(strength.is_none() || refits.relax_strength() == strength, "{problem:?}");
            problem.check_refits(refits, plain, &rivals);
        }
    }
});
