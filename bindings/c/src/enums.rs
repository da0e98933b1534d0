//! The core's enumerations, with numbers that never change.

use crate::error::{Error, Result, error, guard};
use crate::keys::KEYS;
use crate::pointers::give;
use core::ffi::{CStr, c_char, c_int};
use proxfit::{DefaultChoice, Grouping, LossKind, PenaltyKind, export, guarantee, selection};

#[repr(C)]
pub enum Penalty {
    /// 1/2 sum of (l1 norm of a class)^2: a few features for each class.
    Exclusive = 0,
    /// Sum of |w|: few weights overall.
    Lasso = 1,
    /// Sum of the l2 norms of the features: few features, shared by all classes.
    Group = 2,
    /// 1/2 sum of w^2.
    Ridge = 3,
    /// 1/2 sum of (l1 norm of a feature)^2: few classes for each feature.
    ExclusiveFeature = 4,
    /// Sum of the l2 norms of the classes.
    GroupClass = 5,
    /// norm^q / q, for the lq norm of the groups' lp norms; the plain norm if q is infinite.
    Mixed = 6,
    /// Sum of |w|^q, for 0 < q <= 1: very few weights.
    Lq = 7,
    /// 1/2 sum of (sum of |w|^q in a class)^2: very few weights for each class.
    ExclusiveLq = 8,
}

/// The groups of a mixed norm: the columns of W, or its rows.
#[repr(C)]
pub enum By {
    Class = 0,
    Feature = 1,
}

#[repr(C)]
pub enum Loss {
    /// (1/nu) ln(1 + sum over k != y of exp(nu (margin + z_k - z_y))): by default the softmax.
    Log = 0,
    /// The sum of one-against-the-rest hinges.
    Hinge = 1,
    /// The sum of their squares.
    SquaredHinge = 2,
}

#[repr(C)]
pub enum Solver {
    Auto = 0,
    /// Plain proximal gradient steps, and the same with momentum.
    ForwardBackward = 1,
    Fista = 2,
    /// The rest are for the Lq penalties.
    Smooth = 3,
    QuadraticBound = 4,
    LinearBound = 5,
    Search = 6,
    LassoStart = 7,
}

/// How a solve ended. Its result is always the best point found.
#[repr(C)]
pub enum Status {
    Converged = 0,
    MaxIter = 1,
    /// The callback asked to stop.
    Stopped = 2,
    /// There is no finite minimum, or the tolerance is below rounding.
    Stalled = 3,
    /// The path ends here, because its next fit would pass the memory limit. The point's `converged`
    /// tells whether this fit met its tolerance.
    MemoryLimit = 4,
    /// proxfit_model_interpolate made the fit from others, which converged.
    Interpolated = 5,
}

/// How held-out predictions are judged. AUTO is LOG_LOSS, or ERROR for the hinge losses.
#[repr(C)]
pub enum Measure {
    Auto = 0,
    LogLoss = 1,
    Error = 2,
    MacroF1 = 3,
    /// For two classes.
    Auc = 4,
    MicroF1 = 5,
    /// The squared and the absolute errors of the probabilities, added up over the classes.
    Mse = 6,
    Mae = 7,
}

/// Which lambda a cross-validated model uses when none is named: that of the best mean, or the
/// largest within one standard error of it.
#[repr(C)]
pub enum Choice {
    Best = 0,
    OneSe = 1,
}

/// How noise on an example is measured.
#[repr(C)]
pub enum Noise {
    /// Each class sees its own column of a noise matrix, which is measured by the dual of a norm.
    PerClass = 0,
    /// All classes see the same noise: its largest entry, or its length.
    Linf = 1,
    L2 = 2,
}

/// How examples share a budget, where example i gets the noise matrix d_i.
#[repr(C)]
pub enum NoiseSet {
    /// The dual norm of the sum of the |d_i|, entry by entry.
    Repaired = 0,
    /// The sum of the dual norms of the d_i.
    Paper = 1,
}

/// What an export writes.
#[repr(C)]
pub enum Format {
    /// A model file with one lambda.
    Model = 0,
    /// A C99 header that predicts with no library and no allocation.
    C = 1,
    Json = 2,
}

/// The type of the numbers in an exported header.
#[repr(C)]
pub enum Precision {
    Double = 0,
    Float = 1,
}

/// The enumerations that proxfit_name knows.
#[repr(C)]
pub enum Enum {
    Option = 0,
    Penalty = 1,
    By = 2,
    Loss = 3,
    Solver = 4,
    Status = 5,
    Measure = 6,
    Noise = 7,
    NoiseSet = 8,
    Choice = 9,
    Format = 10,
    Precision = 11,
}

/// Each value of an enumeration: its number in C, its name, and what it means to the core.
pub(crate) struct Table<T: 'static>(pub &'static str, pub &'static [(c_int, &'static CStr, T)]);

impl<T: Copy + PartialEq> Table<T> {
    fn row(&self, number: c_int) -> Result<&'static (c_int, &'static CStr, T)> {
        let Self(noun, rows) = self;
        rows.iter().find(|row| row.0 == number).ok_or_else(|| {
            let last = rows.len() - 1;
            error!(PROXFIT_ERROR_OPTION, "{noun} is {number}; it must be from 0 to {last}")
        })
    }

    pub(crate) fn value(&self, number: c_int) -> Result<T> {
        Ok(self.row(number)?.2)
    }

    pub(crate) fn name(&self, number: c_int) -> Result<&'static CStr> {
        Ok(self.row(number)?.1)
    }

    pub(crate) fn number(&self, value: T) -> c_int {
        self.1.iter().find(|row| row.2 == value).map_or(-1, |row| row.0)
    }
}

/// Declares a [`Table`]. With `all`, it must have as many rows as the core has values.
macro_rules! table {
    ($table:ident, $noun:literal, $c:ident => $core:ty $(, all $all:expr)?;
     $($variant:ident $name:literal $meaning:ident,)+) => {
        pub(crate) const $table: $crate::enums::Table<$core> =
            $crate::enums::Table($noun, &[$(($c::$variant as c_int, $name, <$core>::$meaning)),+]);
        $(const _: () = assert!($table.1.len() == $all.len());)?
    };
}

pub(crate) use table;

table! { PENALTIES, "penalty", Penalty => PenaltyKind, all PenaltyKind::ALL;
    Exclusive c"exclusive" Exclusive,
    Lasso c"lasso" Lasso,
    Group c"group" Group,
    Ridge c"ridge" Ridge,
    ExclusiveFeature c"exclusive-feature" ExclusiveFeature,
    GroupClass c"group-class" GroupClass,
    Mixed c"mixed" Mixed,
    Lq c"lq" Lq,
    ExclusiveLq c"exclusive-lq" ExclusiveLq,
}

table! { GROUPINGS, "by", By => Grouping;
    Class c"class" Class,
    Feature c"feature" Feature,
}

table! { LOSSES, "loss", Loss => LossKind, all LossKind::ALL;
    Log c"log" Log,
    Hinge c"hinge" Hinge,
    SquaredHinge c"squared-hinge" SquaredHinge,
}

table! { SOLVERS, "solver", Solver => proxfit::Solver, all proxfit::Solver::ALL;
    Auto c"auto" Auto,
    ForwardBackward c"forward-backward" ForwardBackward,
    Fista c"fista" Fista,
    Smooth c"smooth" Smooth,
    QuadraticBound c"quadratic-bound" QuadraticBound,
    LinearBound c"linear-bound" LinearBound,
    Search c"search" Search,
    LassoStart c"lasso-start" LassoStart,
}

table! { STATUSES, "status", Status => proxfit::Status, all proxfit::Status::ALL;
    Converged c"converged" Converged,
    MaxIter c"max-iter" MaxIterations,
    Stopped c"stopped" Stopped,
    Stalled c"stalled" Stalled,
    MemoryLimit c"memory-limit" MemoryLimit,
    Interpolated c"interpolated" Interpolated,
}

pub(crate) const MEASURES: Table<Option<selection::Measure>> = Table(
    "measure",
    &[
        (Measure::Auto as c_int, c"auto", None),
        (Measure::LogLoss as c_int, c"log-loss", Some(selection::Measure::LogLoss)),
        (Measure::Error as c_int, c"error", Some(selection::Measure::Error)),
        (Measure::MacroF1 as c_int, c"macro-f1", Some(selection::Measure::MacroF1)),
        (Measure::Auc as c_int, c"auc", Some(selection::Measure::Auc)),
        (Measure::MicroF1 as c_int, c"micro-f1", Some(selection::Measure::MicroF1)),
        (Measure::Mse as c_int, c"mse", Some(selection::Measure::SquaredError)),
        (Measure::Mae as c_int, c"mae", Some(selection::Measure::AbsoluteError)),
    ],
);
const _: () = assert!(MEASURES.1.len() == selection::Measure::ALL.len() + 1);

table! { CHOICES, "choice", Choice => DefaultChoice, all DefaultChoice::ALL;
    Best c"best" Best,
    OneSe c"1se" OneStandardError,
}

table! { FORMATS, "format", Format => export::Format, all export::Format::ALL;
    Model c"model" Model,
    C c"c" C,
    Json c"json" Json,
}

table! { PRECISIONS, "precision", Precision => export::Precision, all export::Precision::ALL;
    Double c"double" Double,
    Float c"float" Float,
}

/// The core finds a noise by its name.
pub(crate) const NOISES: Table<&str> = Table(
    "noise",
    &[
        (Noise::PerClass as c_int, c"per-class", "per-class"),
        (Noise::Linf as c_int, c"linf", "linf"),
        (Noise::L2 as c_int, c"l2", "l2"),
    ],
);

table! { NOISE_SETS, "noise_set", NoiseSet => guarantee::NoiseSet;
    Repaired c"repaired" Repaired,
    Paper c"paper" Paper,
}

/// The name of a value of a proxfit_enum, as the command spells it: "lasso", "max-iter". The values
/// of an enumeration run from 0 without gaps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proxfit_name(
    enumeration: c_int,
    value: c_int,
    name: *mut *const c_char,
    error: *mut *mut Error,
) -> c_int {
    let find = || match enumeration {
        e if e == Enum::Option as c_int => KEYS.name(value),
        e if e == Enum::Penalty as c_int => PENALTIES.name(value),
        e if e == Enum::By as c_int => GROUPINGS.name(value),
        e if e == Enum::Loss as c_int => LOSSES.name(value),
        e if e == Enum::Solver as c_int => SOLVERS.name(value),
        e if e == Enum::Status as c_int => STATUSES.name(value),
        e if e == Enum::Measure as c_int => MEASURES.name(value),
        e if e == Enum::Noise as c_int => NOISES.name(value),
        e if e == Enum::NoiseSet as c_int => NOISE_SETS.name(value),
        e if e == Enum::Choice as c_int => CHOICES.name(value),
        e if e == Enum::Format as c_int => FORMATS.name(value),
        e if e == Enum::Precision as c_int => PRECISIONS.name(value),
        e => Err(error!(PROXFIT_ERROR_OPTION, "enumeration is {e}, which is no proxfit_enum")),
    };
    unsafe { guard(error, || give("name", name, || Ok(find()?.as_ptr()))) }
}
