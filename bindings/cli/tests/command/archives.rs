use crate::shell::*;
use std::io::Read;

const FORMATS: [&str; 4] = ["gzip", "bzip2", "xz", "zstd"];

fn packed(format: &str, text: &[u8]) -> Vec<u8> {
    let mut encoder: Box<dyn Read> = match format {
        "gzip" => Box::new(flate2::read::GzEncoder::new(text, Default::default())),
        "bzip2" => Box::new(bzip2::read::BzEncoder::new(text, Default::default())),
        "xz" => Box::new(liblzma::read::XzEncoder::new(text, 1)),
        _ => {
            let mut encoder = zstd::stream::read::Encoder::new(text, 1).unwrap();
            encoder.include_checksum(true).unwrap();
            Box::new(encoder)
        }
    };
    let mut bytes = Vec::new();
    encoder.read_to_end(&mut bytes).unwrap();
    bytes
}

fn inputs() -> [(String, &'static str); 2] {
    [(noisy(3), "fit archive --lambda 0.1"), (noisy_table(3), "fit archive --lambda 0.1 --label y")]
}

#[test]
fn an_archive_of_one_stream_or_of_several_gives_the_fit_of_its_text() {
    let shell = Shell::with_data(&noisy(3));
    let expected = shell.json("fit data --lambda 0.1")["path"].take();
    for (format, (text, command)) in
        FORMATS.iter().flat_map(|format| inputs().map(|input| (format, input)))
    {
        let parts = text.as_bytes().chunks(1000).flat_map(|part| packed(format, part));
        for archive in [packed(format, text.as_bytes()), parts.collect()] {
            shell.write("archive", archive);
            assert_eq!(shell.json(command)["path"], expected, "{format}");
        }
    }
    shell.write("weights", packed("xz", "2\n".repeat(60).as_bytes()));
    assert_eq!(shell.json("fit data --lambda 0.1 --weights weights")["path"], expected);
}

#[test]
fn an_archive_that_is_cut_off_or_damaged_is_an_error() {
    let shell = Shell::with_data("");
    for (format, (text, command)) in
        FORMATS.iter().flat_map(|format| inputs().map(|input| (format, input)))
    {
        let whole = packed(format, text.as_bytes());
        let (length, mut flipped) = (whole.len(), whole.clone());
        flipped[length / 2] ^= 4;
        let second_is_cut = [&whole[..], &whole[..3]].concat();
        for archive in
            [&whole[..5], &whole[..length / 2], &whole[..length - 1], &flipped, &second_is_cut]
        {
            shell.write("archive", archive);
            shell.fails(
                command,
                1,
                &format!("archive: the {format} archive is cut off or damaged"),
            );
        }
    }
}

#[test]
fn text_that_starts_like_an_archive_is_text() {
    let shell = Shell::with_data("BZh9 1:1\nBZ 1:-1\n");
    assert_eq!(shell.json("fit data --lambda 1")["classes"][1], "BZh9");
}
