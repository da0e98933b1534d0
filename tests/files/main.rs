//! The files that the core reads and writes: svmlight text and models.

mod labels;
mod model_disk;
mod model_file;
mod model_sections;
mod soundness;
mod svmlight;
mod svmlight_rows;
