use crate::shell::*;
use std::process::Stdio;

#[test]
fn a_fault_in_the_data_names_the_file_the_line_and_the_token() {
    for (text, cause) in [
        ("1,2,3\n", "data: line 1: \"1,2,3\""),
        ("1 1:1\n1 4:\n", "data: line 2: \"4:\""),
        ("1 1:1 7\n", "data: line 1: \"7\""),
        ("", "data: the file has no examples"),
    ] {
        Shell::with_data(text).fails("fit data", 1, cause);
    }
    let shell = Shell::with_data("1 x\n");
    shell.fails("fit -", 1, "standard input: line 1");
    shell.fails("fit absent", 1, "absent: ");
    shell.fails("fit .", 1, ".: ");
}

#[test]
fn a_fault_in_a_list_of_numbers_names_the_file_and_the_line() {
    let shell = Shell::with_data(IDENTITY);
    for (flag, content, cause) in [
        (
            "--weights",
            &b"1\n\n-2\n1\n"[..],
            "list: line 3: \"-2\" is not a finite number from 0 up",
        ),
        ("--weights", b"weight\n1\n1\n1\n", "list: line 1: \"weight\""),
        ("--weights", b"1\n1,5\n1\n", "list: line 2 has 2 values; expected 1"),
        ("--weights", b"1\n1\n", "2 lines of numbers, but the data has 3 examples"),
        ("--weights", b"\xff\xfe1\0", "list: the file is not UTF-8"),
        ("--weights", b"0\n0\n0\n", "all weights are 0"),
        ("--penalty-factors", b"1\n1\n1\n1\n", "the data has 3 features"),
        ("--offsets", b"0\n0\n0\n", "line 1 has 1 value; expected 3"),
        ("--offsets", b"0 0 0\n0 nan 0\n0 0 0\n", "line 2: \"nan\""),
    ] {
        shell.write("list", content);
        shell.fails(&format!("fit data {flag} list"), 1, cause);
    }
}

#[test]
fn damaged_and_mistaken_model_files_are_errors() {
    let shell = Shell::with_data(PAIR);
    shell.ok("fit data -o model");
    let mut bytes = shell.read("model");
    shell.write("short", &bytes[..bytes.len() / 2]);
    bytes[100] ^= 1;
    shell.write("flipped", bytes);
    shell.fails("coef short", 1, "short: the model is cut off");
    shell.fails("assess flipped data", 1, "flipped: the model is damaged");
    shell.fails("predict data model", 1, "data: this is not a proxfit model");
    shell.fails("predict model model", 1, "model: the file is a proxfit model");
}

#[test]
fn no_failure_costs_an_existing_file() {
    let shell = Shell::with_data(PAIR);
    shell.write("model", "old");
    shell.write("bad", "1 1:1\n");
    shell.fails("fit bad -o model", 1, "two classes");
    shell.fails("fit data -o ./data", 1, "one of the input files");
    assert_eq!((shell.read("model"), shell.read("data")), (b"old".into(), PAIR.into()));
    assert_eq!(shell.path("").read_dir().unwrap().count(), 3);
}

#[test]
fn an_output_that_cannot_be_written_is_found_before_the_data_is_read() {
    let shell = Shell::with_data("not svmlight");
    shell.fails("fit data -o absent/model", 1, "cannot write absent/model");
    shell.fails("cv data -o .", 1, "directory");
}

#[test]
fn a_closed_pipe_ends_quietly_and_the_model_is_still_saved() {
    let shell = Shell::with_data(&noisy(3));
    for arguments in ["fit data -o model", "predict model data", "coef model", "assess model data"]
    {
        let (_, writer) = std::io::pipe().unwrap();
        let output = shell.command(arguments).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}");
    }
    let (_, writer) = std::io::pipe().unwrap();
    let status = shell.command("fit absent").stdout(Stdio::null()).stderr(writer).status();
    assert_eq!(status.unwrap().code(), Some(1));
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_an_error() {
    let full = std::fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    let output = Shell::with_data(PAIR).command("fit data").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write the output"));
}
