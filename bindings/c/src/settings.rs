//! Options as numbers under keys, which may be set in any order, and their form in the core.

use crate::enums::{GROUPINGS, LOSSES, PENALTIES, SOLVERS, table};
use crate::error::{Result, ensure};
use crate::memory::copied;
use crate::options::Key;
use alloc::vec::Vec;
use core::ffi::c_int;
use core::fmt;
use proxfit::{ElasticNet, ErrorKind, Loss, Options, Penalty};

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
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(KEYS.1[*self as usize].1.to_str().map_err(|_| fmt::Error)?)
    }
}

impl Key {
    fn all() -> impl Iterator<Item = Self> {
        KEYS.1.iter().map(|row| row.2)
    }

    pub(crate) fn is_list(self) -> bool {
        matches!(self, Self::Lambda | Self::PenaltyFactors)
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
    fn apply(self, options: Options, value: f64) -> Result<Options> {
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
            Self::Lambda | Self::PenaltyFactors => options,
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
            Self::Lambda | Self::PenaltyFactors => None,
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
}

/// What the caller has set. Each value is in its range.
#[derive(Default)]
pub(crate) struct Settings {
    numbers: [Option<f64>; KEYS.1.len()],
    lambdas: Option<Vec<f64>>,
    factors: Option<Vec<f64>>,
}

impl Settings {
    /// The fewest settings that give these options.
    pub fn of(options: &Options) -> Result<Self> {
        let mut settings = Self {
            lambdas: options.lambdas().map(copied).transpose()?,
            factors: options.penalty_factors().map(copied).transpose()?,
            ..Self::default()
        };
        for key in Key::all() {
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
        let alone = match key {
            Key::Lambda => Options::new().with_lambdas(copied(values)?),
            Key::PenaltyFactors => Options::new().with_penalty_factors(copied(values)?),
            _ => {
                ensure!(count == 1, PROXFIT_ERROR_OPTION, "{key} takes one value, not {count}");
                key.apply(Options::new(), values[0])?
            }
        };
        // A clash with a default may yet be settled by another option.
        match alone.validate() {
            Err(error) if error.kind() != ErrorKind::Unsupported => return Err(error.into()),
            _ => drop(alone),
        }
        match key {
            Key::Lambda => self.lambdas = Some(copied(values)?),
            Key::PenaltyFactors => self.factors = Some(copied(values)?),
            _ => self.numbers[key as usize] = Some(values[0]),
        }
        Ok(())
    }

    pub fn unset(&mut self, key: Key) {
        match key {
            Key::Lambda => self.lambdas = None,
            Key::PenaltyFactors => self.factors = None,
            _ => self.numbers[key as usize] = None,
        }
    }

    fn given(&self, key: Key) -> Option<f64> {
        self.numbers[key as usize]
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
        if key == Key::Lambda { self.lambdas.as_deref() } else { self.factors.as_deref() }
    }

    fn penalty(&self) -> Result<Penalty> {
        let kind = PENALTIES.value(self.given_number(Key::Penalty))?;
        let by = self.given(Key::By).map(|by| GROUPINGS.value(by as c_int)).transpose()?;
        let unpowered = self.given_number(Key::Unpowered) == 1;
        Ok(Penalty::from_parts(kind, self.given(Key::P), self.given(Key::Q), by, unpowered)?)
    }

    /// The penalty for a kernel, which cannot honour the options that alter it feature by feature.
    fn unscaled_penalty(&self) -> Result<Penalty> {
        for (key, given) in [
            (Key::PenaltyFactors, self.factors.is_some()),
            (Key::Standardize, self.given_number(Key::Standardize) == 1),
        ] {
            ensure!(!given, PROXFIT_ERROR_UNSUPPORTED, "{key} goes with a fit, not with a kernel");
        }
        self.penalty()
    }

    fn alpha(&self) -> f64 {
        self.given(Key::Alpha).unwrap_or(1.0)
    }

    pub fn elastic_net(&self) -> Result<ElasticNet> {
        Ok(ElasticNet::new(self.unscaled_penalty()?, self.alpha())?)
    }

    /// The penalty for a kernel that cannot mix it with ridge either.
    pub fn plain_penalty(&self) -> Result<Penalty> {
        ensure!(
            self.alpha() == 1.0,
            PROXFIT_ERROR_UNSUPPORTED,
            "alpha goes with a fit, and with a penalty's value, prox and conjugate, but not with \
             this function"
        );
        self.unscaled_penalty()
    }

    pub fn loss(&self) -> Result<Loss> {
        let kind = LOSSES.value(self.given_number(Key::Loss))?;
        Ok(Loss::from_parts(kind, self.given(Key::Margin), self.given(Key::Nu))?)
    }

    /// The options of a fit.
    pub fn options(&self) -> Result<Options> {
        let mut options = Options::new().with_penalty(self.penalty()?).with_loss(self.loss()?);
        for (key, value) in Key::all().filter_map(|key| Some((key, self.given(key)?))) {
            options = key.apply(options, value)?;
        }
        if let Some(lambdas) = &self.lambdas {
            options = options.with_lambdas(copied(lambdas)?);
        }
        if let Some(factors) = &self.factors {
            options = options.with_penalty_factors(copied(factors)?);
        }
        Ok(options)
    }
}
