//! What any model must satisfy, however its file was made. The fuzz targets use this too.

use proxfit::{Matrix, Model};

/// Mends the length and the checksum, with a CRC-32 that shares no code with the library's.
pub fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    let length = bytes.len();
    bytes[12..20].copy_from_slice(&(length as u64).to_le_bytes());
    let crc = bytes[..length - 4].iter().fold(!0u32, |crc, &byte| {
        (0..8).fold(crc ^ u32::from(byte), |crc, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320))
    });
    bytes[length - 4..].copy_from_slice(&(!crc).to_le_bytes());
    bytes
}

/// A saved model comes back equal, except that it has no fold ids.
pub fn assert_survives_saving(model: &Model) {
    let copy = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    match model.cross_validation().and_then(|results| results.fold_ids()) {
        None => assert_eq!(&copy, model),
        Some(ids) => {
            let without = format!("{model:?}")
                .replace(&format!("fold_ids: {:?}", Some(ids)), "fold_ids: None");
            assert_eq!(format!("{copy:?}"), without);
        }
    }
}

/// Uses every part of a model that a caller could, and checks what callers rely on.
pub fn exercise(model: &Model) {
    assert_survives_saving(model);
    let (columns, classes) = (model.classes().columns(), model.classes().len());
    let x = Matrix::csr(1, 3, &[0u32, 3], &[0u32, 1, 2], &[1.0; 3]).unwrap();
    let offsets = model.uses_offsets().then(|| vec![0.0; columns]);
    for fit in model.path().chain([model.default_point()]) {
        assert_eq!(model.at(fit.lambda()).unwrap().index(), fit.index());
        assert!(fit.objective() >= 0.0 && fit.gap().is_none_or(|gap| gap >= 0.0));
        assert!(
            fit.intercepts().len() == columns && fit.intercepts().iter().all(|b| b.is_finite())
        );
        assert!(fit.weights().is_sorted_by(|a, b| (a.0, a.1) < (b.0, b.1)));
        assert!(
            fit.weights().all(|(t, s, w)| t < model.features() && s < columns && w.is_finite())
        );
        let mut deviations = fit.weights().filter_map(|weight| model.feature_deviation(weight.0));
        assert!(deviations.all(|deviation| deviation.is_finite() && deviation >= 0.0));
        assert_eq!(fit.sparsity().unwrap().features_kept().iter().sum::<usize>(), fit.nonzeros());
        // A weight near the largest double may overflow a score, which is an error.
        if let Ok(chances) = fit.probabilities(&x, offsets.as_deref()) {
            assert!(chances.len() == classes && chances.iter().all(|p| (0.0..=1.0).contains(p)));
            let total = chances.iter().sum::<f64>();
            assert!(model.classes().is_multi_label() || (total - 1.0).abs() < 1e-12);
        }
    }
    if let Some(results) = model.cross_validation() {
        assert!(
            results.means().iter().filter(|mean| mean.is_finite()).count() == model.path().len()
        );
        assert!(model.point(results.one_se_index()).is_ok());
    }
}
