//! Any bytes, also behind a valid checksum, are refused or give a model that is sound to use.

#![no_main]

#[path = "../../tests/files/soundness.rs"]
mod soundness;

use proxfit::{ErrorKind, Model};

fn load(bytes: &[u8]) {
    match Model::from_bytes(bytes) {
        Ok(model) => soundness::exercise(&model),
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::InvalidModel, "{error}");
            assert!(!error.message().contains(char::is_control), "{:?}", error.message());
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    load(bytes);
    if bytes.len() >= 24 {
        load(&soundness::sealed(bytes.to_vec()));
    }
});
