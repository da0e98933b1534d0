//! Options as numbers under keys, which may be set in any order, and their form in the core.

use crate::enums::{GROUPINGS, LOSSES, PENALTIES, SOLVERS, table};
use crate::error::{Result, ensure, error};
use crate::memory::{collect, copied};
use crate::options::Key;
use alloc::vec::Vec;
use core::ffi::c_int;
use core::fmt;
use proxfit::selection::Selection;
use proxfit::{CompositePenalty, ErrorKind, Loss, Model, Options, Penalty};

table! { KEYS, "option", Key => Key;
    Penalty c"penalty" Penalty,
    P c"p" P,
    Q c"q" Q,
    By c"by" By,
    Unpowered c"unpowered" Unpowered,
    Alpha c"alpha" Alpha,
    PenaltyFactors c"penalty-factors" PenaltyFactors,
    Loss c"loss" Loss,
    Margin c"margin" Margin,
    Nu c"nu" Nu,
    Intercept c"intercept" Intercept,
    Standardize c"standardize" Standardize,
    Lambda c"lambda" Lambda,
    NLambda c"n-lambda" NLambda,
    LambdaMinRatio c"lambda-min-ratio" LambdaMinRatio,
    Solver c"solver" Solver,
    Tol c"tol" Tol,
    MaxIter c"max-iter" MaxIter,
    Threads c"threads" Threads,
    MemoryLimit c"memory-limit" MemoryLimit,
    Gamma c"gamma" Gamma,
    NormBound c"norm-bound" NormBound,
    Trace c"trace" Trace,
    CheckCurvature c"check-curvature" CheckCurvature,
    Groups c"groups" Groups,
    GroupRatio c"group-ratio" GroupRatio,
    Lower c"lower" Lower,
    Upper c"upper" Upper,
    ClassWeights c"class-weights" ClassWeights,
    BalancedClasses c"balanced-classes" BalancedClasses,
}

/// The options that a cross-validation may compare several values of.
const COMPARABLE: [Key; 4] = [Key::Penalty, Key::Q, Key::Alpha, Key::GroupRatio];
/// The options that alter the penalty, beyond its kind and exponents.
const PENALTY_PARTS: [Key; 7] = [
    Key::Alpha,
    Key::PenaltyFactors,
    Key::Standardize,
    Key::Groups,
    Key::GroupRatio,
    Key::Lower,
    Key::Upper,
];

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(KEYS.1[*self as usize].1.to_str().map_err(|_| fmt::Error)?)
    }
}

impl Key {
    fn all() -> impl Iterator<Item = Self> {
        KEYS.1.iter().map(|row| row.2)
    }

    fn is_list(self) -> bool {
        use Key::{ClassWeights, Groups, Lambda, Lower, PenaltyFactors, Upper};
        matches!(self, Lambda | PenaltyFactors | Groups | Lower | Upper | ClassWeights)
    }

    fn whole(self, value: f64, most: f64) -> Result<u64> {
        let is_whole = value >= 0.0 && value as u64 as f64 == value;
        ensure!(
            is_whole,
            PROXFIT_ERROR_OPTION,
            "{self} is {value:?}; it must be a whole number, at least 0"
        );
        ensure!(
            value <= most,
            PROXFIT_ERROR_OPTION,
            "{self} is {value:?}; it must be at most {most}"
        );
        Ok(value as u64)
    }

    /// The core's options with this one set. Parts of the penalty and the loss are only checked.
    fn apply(self, options: Options, values: &[f64]) -> Result<Options> {
        let value = values[0];
        let flag = || self.whole(value, 1.0).map(|flag| flag == 1);
        let count = || self.whole(value, usize::MAX as f64).map(|count| count as usize);
        let number = || self.whole(value, c_int::MAX.into()).map(|number| number as c_int);
        Ok(match self {
            Self::Penalty => PENALTIES.value(number()?).and(Ok(options))?,
            Self::By => GROUPINGS.value(number()?).and(Ok(options))?,
            Self::Unpowered => flag().and(Ok(options))?,
            Self::Loss => LOSSES.value(number()?).and(Ok(options))?,
            Self::Margin => Loss::log(value, 1.0).and(Ok(options))?,
            Self::Nu => Loss::log(0.0, value).and(Ok(options))?,
            Self::P => proxfit::MixedNorm::new(value, 1.0, <_>::default()).and(Ok(options))?,
            Self::Q => {
                ensure!(value > 0.0, PROXFIT_ERROR_OPTION, "q is {value}; it must be above 0");
                options
            }
            Self::Lambda => options.with_lambdas(copied(values)?),
            Self::PenaltyFactors => options.with_penalty_factors(copied(values)?),
            Self::Groups => {
                let group = |&value: &f64| Ok(self.whole(value, u32::MAX.into())? as u32);
                options.with_groups(collect(values.iter().map(group))?)
            }
            Self::GroupRatio => options.with_group_ratio(value),
            Self::Lower => options.with_lower(copied(values)?),
            Self::Upper => options.with_upper(copied(values)?),
            Self::ClassWeights => options.with_class_weights(copied(values)?),
            Self::BalancedClasses => options.with_balanced_classes(flag()?),
            Self::Alpha => options.with_alpha(value),
            Self::Intercept => options.with_intercept(flag()?),
            Self::Standardize => options.with_standardize(flag()?),
            Self::NLambda => options.with_n_lambda(count()?),
            Self::LambdaMinRatio => options.with_lambda_min_ratio(value),
            Self::Solver => options.with_solver(SOLVERS.value(number()?)?),
            Self::Tol => options.with_tol(value),
            Self::MaxIter => options.with_max_iter(count()?),
            Self::Threads => {
                let possible = cfg!(feature = "std") || count()? <= 1;
                ensure!(possible, PROXFIT_ERROR_UNSUPPORTED, "this library has no threads");
                options.with_threads(count()?)
            }
            Self::MemoryLimit => options.with_memory_limit(self.whole(value, u64::MAX as f64)?),
            Self::Gamma => options.with_gamma(value),
            Self::NormBound => options.with_norm_bound(value),
            Self::Trace => options.with_trace(flag()?),
            Self::CheckCurvature => options.with_check_curvature(flag()?),
        })
    }

    /// This option's value in the core's options.
    fn read(self, options: &Options) -> Option<f64> {
        let (penalty, loss) = (options.penalty(), options.loss());
        match self {
            Self::Penalty => Some(PENALTIES.number(penalty.kind()).into()),
            Self::P => penalty.p(),
            Self::Q => penalty.q(),
            Self::By => penalty.by().map(|by| GROUPINGS.number(by).into()),
            Self::Unpowered => Some(penalty.is_unpowered().into()),
            Self::Alpha => Some(options.alpha()),
            Self::Loss => Some(LOSSES.number(loss.kind()).into()),
            Self::Margin => loss.margin(),
            Self::Nu => loss.nu(),
            Self::Intercept => Some(options.intercept().into()),
            Self::Standardize => Some(options.standardize().into()),
            Self::Lambda
            | Self::PenaltyFactors
            | Self::Groups
            | Self::Lower
            | Self::Upper
            | Self::ClassWeights => None,
            Self::GroupRatio => options.group_ratio(),
            Self::BalancedClasses => Some(options.balanced_classes().into()),
            Self::NLambda => options.n_lambda().map(|count| count as f64),
            Self::LambdaMinRatio => options.lambda_min_ratio(),
            Self::Solver => Some(SOLVERS.number(options.solver()).into()),
            Self::Tol => options.tol(),
            Self::MaxIter => options.max_iter().map(|count| count as f64),
            Self::Threads => Some(options.threads() as f64),
            Self::MemoryLimit => Some(options.memory_limit() as f64),
            Self::Gamma => options.gamma(),
            Self::NormBound => options.norm_bound(),
            Self::Trace => Some(options.trace().into()),
            Self::CheckCurvature => Some(options.check_curvature().into()),
        }
    }

    /// The same for a list.
    fn read_list(self, options: &Options) -> Result<Option<Vec<f64>>> {
        let list = match self {
            Self::Lambda => options.lambdas(),
            Self::PenaltyFactors => options.penalty_factors(),
            Self::Lower => options.lower(),
            Self::Upper => options.upper(),
            Self::ClassWeights => options.class_weights(),
            Self::Groups => {
                let numbers =
                    |groups: &[u32]| collect(groups.iter().map(|&group| Ok(group.into())));
                return options.groups().map(numbers).transpose();
            }
            _ => None,
        };
        list.map(copied).transpose()
    }
}

/// What the caller has set. Each value is in its range.
#[derive(Default)]
pub(crate) struct Settings {
    /// The first value of each option, and all the values of a list.
    numbers: [Option<f64>; KEYS.1.len()],
    lists: [Option<Vec<f64>>; KEYS.1.len()],
    pub warm_start: Option<Model>,
}

impl Settings {
    /// The fewest settings that give these options.
    pub fn of(options: &Options) -> Result<Self> {
        let mut settings = Self::default();
        for key in Key::all() {
            settings.lists[key as usize] = key.read_list(options)?;
            settings.numbers[key as usize] = key.read(options).filter(|&value| {
                // The penalty and the loss come before their parts, whose defaults they decide.
                Some(value) != settings.number(key)
            });
        }
        Ok(settings)
    }

    pub fn set(&mut self, key: Key, values: &[f64]) -> Result {
        let count = values.len();
        ensure!(count > 0, PROXFIT_ERROR_OPTION, "the list for {key} is empty");
        let may_be_several = key.is_list() || COMPARABLE.contains(&key);
        ensure!(
            count == 1 || may_be_several,
            PROXFIT_ERROR_OPTION,
            "{key} takes one value, not {count}"
        );
        for choice in values.chunks(if key.is_list() { count } else { 1 }) {
            // A clash with a default may yet be settled by another option.
            match key.apply(Options::new(), choice)?.validate() {
                Err(error) if error.kind() != ErrorKind::Unsupported => return Err(error.into()),
                _ => {}
            }
        }
        self.lists[key as usize] =
            (key.is_list() || count > 1).then(|| copied(values)).transpose()?;
        self.numbers[key as usize] = Some(values[0]);
        Ok(())
    }

    pub fn unset(&mut self, key: Key) {
        (self.numbers[key as usize], self.lists[key as usize]) = (None, None);
    }

    pub fn is_list(&self, key: Key) -> bool {
        key.is_list() || self.list(key).is_some()
    }

    fn given(&self, key: Key) -> Option<f64> {
        self.numbers[key as usize]
    }

    /// Empty if the option is unset.
    fn values(&self, key: Key) -> &[f64] {
        self.list(key).unwrap_or(self.numbers[key as usize].as_slice())
    }

    fn given_number(&self, key: Key) -> c_int {
        self.given(key).map_or(0, |number| number as c_int)
    }

    /// The value that was set, or else the default.
    pub fn number(&self, key: Key) -> Option<f64> {
        self.given(key).or_else(|| {
            let kind = PENALTIES.value(self.given_number(Key::Penalty)).ok()?;
            let penalty = Penalty::from_parts(kind, None, None, None, false).ok()?;
            let kind = LOSSES.value(self.given_number(Key::Loss)).ok()?;
            let loss = Loss::from_parts(kind, None, None).ok()?;
            key.read(&Options::new().with_penalty(penalty).with_loss(loss))
        })
    }

    pub fn list(&self, key: Key) -> Option<&[f64]> {
        self.lists[key as usize].as_deref()
    }

    fn by(&self) -> Result<Option<proxfit::Grouping>> {
        self.given(Key::By).map(|by| GROUPINGS.value(by as c_int)).transpose()
    }

    fn is_unpowered(&self) -> bool {
        self.given_number(Key::Unpowered) == 1
    }

    /// The first option that has several values to compare.
    fn compared(&self) -> Option<Key> {
        COMPARABLE.into_iter().find(|&key| self.list(key).is_some())
    }

    fn penalty(&self) -> Result<Penalty> {
        if let Some(key) = self.compared() {
            return Err(error!(
                PROXFIT_ERROR_OPTION,
                "{key} has several values, which only a whole cross-validation compares"
            ));
        }
        let kind = PENALTIES.value(self.given_number(Key::Penalty))?;
        Ok(Penalty::from_parts(
            kind,
            self.given(Key::P),
            self.given(Key::Q),
            self.by()?,
            self.is_unpowered(),
        )?)
    }

    fn with_values(
        &self,
        options: Options,
        keys: impl IntoIterator<Item = Key>,
    ) -> Result<Options> {
        let mut given = keys.into_iter().filter(|&key| !self.values(key).is_empty());
        given.try_fold(options, |options, key| key.apply(options, self.values(key)))
    }

    /// The options that make up the whole penalty, for a kernel.
    pub fn penalty_options(&self) -> Result<Options> {
        self.with_values(Options::new().with_penalty(self.penalty()?), PENALTY_PARTS)
    }

    /// The penalty for a kernel that takes it with nothing mixed in.
    pub fn plain_penalty(&self) -> Result<Penalty> {
        let options = self.penalty_options()?;
        CompositePenalty::new(&options)?;
        let is_altered = |&key: &Key| {
            self.list(key).is_some() || key.read(&options) != key.read(&Options::new())
        };
        match PENALTY_PARTS.into_iter().find(is_altered) {
            Some(key) => Err(error!(
                PROXFIT_ERROR_UNSUPPORTED,
                "{key} goes with a fit, and with a penalty's value, prox and conjugate, but not with \
                 this function"
            )),
            None => Ok(options.penalty()),
        }
    }

    pub fn loss(&self) -> Result<Loss> {
        let kind = LOSSES.value(self.given_number(Key::Loss))?;
        Ok(Loss::from_parts(kind, self.given(Key::Margin), self.given(Key::Nu))?)
    }

    /// The options of a fit.
    pub fn options(&self) -> Result<Options> {
        self.options_with(self.penalty()?)
    }

    /// With the first value of each option that has several to compare.
    pub fn options_with(&self, penalty: Penalty) -> Result<Options> {
        let options = Options::new().with_penalty(penalty).with_loss(self.loss()?);
        let options = self.with_values(options, Key::all())?;
        Ok(match &self.warm_start {
            Some(model) => options.with_warm_start(model)?,
            None => options,
        })
    }

    /// Each penalty that the values of PENALTY and Q make.
    pub fn penalties(&self) -> Result<Vec<Penalty>> {
        let first = [self.given(Key::Penalty).unwrap_or(0.0)];
        let numbers = self.list(Key::Penalty).unwrap_or(&first);
        let kinds = collect(numbers.iter().map(|&number| PENALTIES.value(number as c_int)))?;
        Ok(Penalty::each_from_parts(
            &kinds,
            self.given(Key::P),
            self.values(Key::Q),
            self.by()?,
            self.is_unpowered(),
        )?)
    }

    /// The selection with every list to compare.
    pub fn comparing<'a>(
        &'a self,
        mut selection: Selection<'a>,
        penalties: &'a [Penalty],
    ) -> Selection<'a> {
        if penalties.len() > 1 {
            selection = selection.with_penalties(penalties);
        }
        selection = self.list(Key::Alpha).map_or(selection, |alphas| selection.with_alphas(alphas));
        self.list(Key::GroupRatio).map_or(selection, |ratios| selection.with_group_ratios(ratios))
    }
}
