use crate::model_sections::{EVERY_SECTION, FROM_A_TABLE};
use crate::soundness::{assert_survives_saving, exercise, sealed};
use proxfit::selection::{Measure, Selection, WarningKind, cross_validate};
use proxfit::svmlight::Reader;
use proxfit::*;

/// What [`cross_validated`] and [`non_convex`] gave in the release that introduced format 1.
pub const CROSS_VALIDATED_1: &[u8] = include_bytes!("../fixtures/format-1-cv.model");
const NON_CONVEX_1: &[u8] = include_bytes!("../fixtures/format-1-lq.model");

const OFFSETS: [f64; 21] = {
    let mut offsets = [0.0; 21];
    offsets[4] = 0.25;
    offsets
};
const THREE_CLASSES: &[u8] = b"a 0:1\na 0:2 2:1\na 0:1 1:1\nb 1:1\nb 1:2 2:1\nb 1:1\n\xc3\xa9 2:3";

fn cross_validated_options() -> Options {
    let norm = MixedNorm::new(1.0, 2.0, Grouping::Feature).unwrap();
    Options::new()
        .with_penalty(Penalty::mixed(norm))
        .with_loss(Loss::log(1.0, 2.0).unwrap())
        .with_alpha(0.75)
        .with_standardize(true)
        .with_penalty_factors([1.0, 2.0, 0.5])
        .with_n_lambda(3)
        .with_lambda_min_ratio(0.001)
        .with_tol(1e-8)
        .with_max_iter(500)
        .with_memory_limit(1 << 20)
}

pub fn cross_validated() -> Model {
    let data = Reader::new().with_zero_based(true).parse(THREE_CLASSES).unwrap();
    let names = ["first", "second,\n", ""].map(String::from);
    let data = data.dataset().unwrap().with_offsets(&OFFSETS).unwrap();
    let data = data.with_feature_names(&names).unwrap();
    let selection = Selection::new().with_fold_ids(&[0, 1, 0, 1, 0, 1, 0]);
    cross_validate(&data, &cross_validated_options(), &selection).unwrap()
}

fn non_convex_options() -> Options {
    Options::new()
        .with_penalty(Penalty::lq(0.5).unwrap())
        .with_intercept(false)
        .with_lambdas([0.05, 1.0])
        .with_tol(1e-9)
        .with_trace(true)
        .with_check_curvature(true)
}

fn fitted(options: &Options) -> Model {
    let data = Reader::new().parse(b"+1 1:1\n-1 1:-1").unwrap();
    fit(&data.dataset().unwrap(), options).unwrap()
}

fn non_convex() -> Model {
    fitted(&non_convex_options())
}

fn refusal(bytes: &[u8]) -> String {
    let error = Model::from_bytes(bytes).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidModel, "{error}");
    error.to_string()
}

#[test]
fn whatever_is_saved_comes_back_equal() {
    let lq = Options::new().with_penalty(Penalty::lq(0.3).unwrap());
    let plain = Penalty::unpowered(MixedNorm::new(f64::INFINITY, 1.5, Grouping::Class).unwrap());
    let others = [
        Options::new().with_threads(2),
        Options::new().with_lambdas([0.0]).with_max_iter(3),
        Options::new().with_loss(Loss::HINGE).with_n_lambda(2),
        Options::new().with_penalty(plain).with_solver(Solver::Fista).with_lambdas([0.1]),
        lq.clone().with_solver(Solver::Smooth).with_gamma(1e-6).with_lambdas([0.1]),
        lq.with_norm_bound(2.0),
    ];
    for model in others.iter().map(fitted).chain([cross_validated(), non_convex()]) {
        let bytes = model.to_bytes().unwrap();
        assert_survives_saving(&model);
        assert_eq!(sealed(bytes.clone()), bytes);
    }
}

#[test]
fn a_cross_validated_model_of_format_1_still_opens() {
    let (old, new) = (Model::from_bytes(CROSS_VALIDATED_1).unwrap(), cross_validated());
    assert_eq!(old.classes().names(), ["a", "b", "é"]);
    assert_eq!(old.feature_names().unwrap(), ["first", "second,\n", ""]);
    assert!(old.zero_based_file() && old.uses_offsets());
    assert_eq!(old.options(), &cross_validated_options());
    let results = old.cross_validation().unwrap();
    assert_eq!((results.measure(), results.folds()), (Measure::LogLoss, 2));
    assert_eq!(results.fold_ids().unwrap(), [0, 1, 0, 1, 0, 1, 0]);
    assert!(results.warnings().iter().any(|warning| warning.kind() == WarningKind::SmallClass));
    assert_eq!(old.path().len(), 3);
    let data = Reader::new().with_zero_based(true).parse(THREE_CLASSES).unwrap();
    let predict = |fit: PathPoint<'_>| fit.probabilities(&data.matrix()?, Some(&OFFSETS));
    for (old, new) in old.path().zip(new.path()) {
        assert!((old.objective() / new.objective() - 1.0).abs() < 1e-7);
        let (old, new) = (predict(old).unwrap(), predict(new).unwrap());
        assert!(old.iter().zip(new).all(|(old, new)| (old - new).abs() < 1e-3));
    }
}

#[test]
fn a_non_convex_model_of_format_1_still_opens() {
    let model = Model::from_bytes(NON_CONVEX_1).unwrap();
    assert_eq!(model.options(), &non_convex_options());
    assert_eq!(model.classes().find("1.0"), Some(1));
    let fit = model.default_point();
    assert_eq!((fit.lambda(), fit.gap(), fit.status()), (0.05, None, Status::Converged));
    assert!((fit.weights().next().unwrap().2 - 4.41999).abs() < 1e-5);
    assert!((fit.trace().last().unwrap() - 0.117081).abs() < 1e-6);
    assert!(fit.certificate().unwrap().min_eigenvalue().unwrap() > 0.0);
}

#[test]
fn a_file_cut_off_anywhere_or_extended_is_refused() {
    for length in 1..CROSS_VALIDATED_1.len() {
        assert!(refusal(&CROSS_VALIDATED_1[..length]).contains("cut off"), "{length}");
    }
    assert!(refusal(&[]).contains("empty"));
    assert!(refusal(&[CROSS_VALIDATED_1, b"\n"].concat()).contains("damaged"));
    assert!(refusal(b"1 1:1\n-1 1:-1\n").contains("not a proxfit model"));
}

#[test]
fn every_flipped_bit_is_noticed() {
    for bit in 0..8 * CROSS_VALIDATED_1.len() {
        let mut bytes = CROSS_VALIDATED_1.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        refusal(&bytes);
    }
}

#[test]
fn a_later_format_is_refused_by_its_number() {
    let mut bytes = NON_CONVEX_1.to_vec();
    bytes[8] = 2;
    assert!(refusal(&sealed(bytes)).contains("format 2"));
}

#[test]
fn optional_sections_are_skipped_and_required_ones_refused() {
    let with_section = |tag: &[u8; 4]| {
        let (header, rest) = NON_CONVEX_1.split_at(20);
        sealed([header, tag, &3u64.to_le_bytes(), b"new", rest].concat())
    };
    assert_eq!(Model::from_bytes(&with_section(b"next")), Model::from_bytes(NON_CONVEX_1));
    assert!(refusal(&with_section(b"NEXT")).contains("section NEXT is unknown"));
    assert!(refusal(&with_section(b"PATH")).contains("twice"));
    assert!(refusal(&sealed(NON_CONVEX_1[..24].to_vec())).contains("missing"));
}

#[test]
fn behind_a_valid_checksum_a_changed_file_is_refused_or_sound() {
    let (mut refused, mut sound) = (0, 0);
    let wide =
        [f64::NAN, f64::INFINITY, -1.0, 0.0, f64::from_bits(u64::MAX >> 1)].map(f64::to_le_bytes);
    let patches = wide.iter().map(|bytes| &bytes[..]).chain([0, 1, 2, 3, 0x80, 0xff].chunks(1));
    let files = [CROSS_VALIDATED_1, NON_CONVEX_1, EVERY_SECTION, FROM_A_TABLE];
    for (patch, original) in patches.flat_map(|patch| files.map(|file| (patch, file))) {
        for at in 20..original.len() - 4 - patch.len() {
            let mut bytes = original.to_vec();
            bytes[at..at + patch.len()].copy_from_slice(patch);
            match Model::from_bytes(&sealed(bytes)) {
                Ok(model) => {
                    exercise(&model);
                    sound += 1;
                }
                Err(error) => {
                    assert_eq!(error.kind(), ErrorKind::InvalidModel, "{error}");
                    refused += 1;
                }
            }
        }
    }
    assert!(refused > 1000 && sound > 1000, "{refused} refused, {sound} sound");
}
