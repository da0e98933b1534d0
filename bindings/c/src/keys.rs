//! The name of each option, and how it is written to and read from the core's options.

use crate::enums::{GROUPINGS, LOSSES, PENALTIES, SOLVERS, table};
use crate::error::{Result, ensure};
use crate::memory::{collect, copied};
use crate::options::Key;
use alloc::vec::Vec;
use core::ffi::c_int;
use core::fmt;
use proxfit::{Loss, Options};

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
    MaxNonzeros c"max-nonzeros" MaxNonzeros,
    MaxFeatures c"max-features" MaxFeatures,
    Relax c"relax" Relax,
    RelaxStrength c"relax-strength" RelaxStrength,
    MaxPathFeatures c"max-path-features" MaxPathFeatures,
    Excluded c"excluded" Excluded,
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(KEYS.1[*self as usize].1.to_str().map_err(|_| fmt::Error)?)
    }
}

impl Key {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        KEYS.1.iter().map(|row| row.2)
    }

    pub(crate) fn is_list(self) -> bool {
        use Key::{ClassWeights, Excluded, Groups, Lambda, Lower, PenaltyFactors, Upper};
        matches!(self, Lambda | PenaltyFactors | Groups | Lower | Upper | ClassWeights | Excluded)
    }

    /// The core's options with this one set. Parts of the penalty and the loss are only checked.
    pub(crate) fn apply(self, options: Options, values: &[f64]) -> Result<Options> {
        let value = values[0];
        let flag = || whole(self, value, 1.0).map(|flag| flag == 1);
        let count = || whole(self, value, usize::MAX as f64).map(|count| count as usize);
        let number = || whole(self, value, c_int::MAX.into()).map(|number| number as c_int);
        let item =
            |(at, &value)| Ok(whole(format_args!("{self}[{at}]"), value, u32::MAX.into())? as u32);
        let numbers = || collect(values.iter().enumerate().map(item));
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
            Self::Groups => options.with_groups(numbers()?),
            Self::Excluded => options.with_excluded(numbers()?),
            Self::GroupRatio => options.with_group_ratio(value),
            Self::Lower => options.with_lower(copied(values)?),
            Self::Upper => options.with_upper(copied(values)?),
            Self::ClassWeights => options.with_class_weights(copied(values)?),
            Self::BalancedClasses => options.with_balanced_classes(flag()?),
            Self::MaxNonzeros => options.with_max_nonzeros(count()?),
            Self::MaxFeatures => options.with_max_features(count()?),
            Self::MaxPathFeatures => options.with_max_path_features(count()?),
            Self::Relax => options.with_relax(flag()?),
            Self::RelaxStrength => options.with_relax_strength(value),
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
            Self::MemoryLimit => options.with_memory_limit(whole(self, value, u64::MAX as f64)?),
            Self::Gamma => options.with_gamma(value),
            Self::NormBound => options.with_norm_bound(value),
            Self::Trace => options.with_trace(flag()?),
            Self::CheckCurvature => options.with_check_curvature(flag()?),
        })
    }

    /// This option's value in the core's options.
    pub(crate) fn read(self, options: &Options) -> Option<f64> {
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
            | Self::Excluded
            | Self::Lower
            | Self::Upper
            | Self::ClassWeights => None,
            Self::GroupRatio => options.group_ratio(),
            Self::BalancedClasses => Some(options.balanced_classes().into()),
            Self::MaxNonzeros => options.max_nonzeros().map(|count| count as f64),
            Self::MaxFeatures => options.max_features().map(|count| count as f64),
            Self::MaxPathFeatures => options.max_path_features().map(|count| count as f64),
            Self::Relax => Some(options.relax().into()),
            Self::RelaxStrength => options.relax_strength(),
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
    pub(crate) fn read_list(self, options: &Options) -> Result<Option<Vec<f64>>> {
        let widened = |numbers: &[u32]| collect(numbers.iter().map(|&number| Ok(number.into())));
        let list = match self {
            Self::Lambda => options.lambdas(),
            Self::PenaltyFactors => options.penalty_factors(),
            Self::Lower => options.lower(),
            Self::Upper => options.upper(),
            Self::ClassWeights => options.class_weights(),
            Self::Groups => return options.groups().map(widened).transpose(),
            Self::Excluded => return options.excluded().map(widened).transpose(),
            _ => None,
        };
        list.map(copied).transpose()
    }
}

fn whole(name: impl fmt::Display, value: f64, most: f64) -> Result<u64> {
    let is_whole = value >= 0.0 && value as u64 as f64 == value;
    ensure!(
        is_whole,
        PROXFIT_ERROR_OPTION,
        "{name} is {value:?}; it must be a whole number, at least 0"
    );
    ensure!(value <= most, PROXFIT_ERROR_OPTION, "{name} is {value:?}; it must be at most {most}");
    Ok(value as u64)
}
