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
fn a_label_that_is_no_class_is_refused_in_every_labelled_file() {
    let shell = Shell::with_data(PAIR);
    shell.ok("fit data --lambda 0.1 -o model");
    shell.write("odd", "0 1:1\n1 1:1\nNone 1:2\n1.0 1:3\n");
    let message = "odd: line 3: the label \"None\" is not a finite number, as the other classes \
                   are; correct it, or remove the example";
    for command in ["fit odd", "cv data --validation odd", "assess model odd"] {
        shell.refuses(command, message);
    }
    assert_eq!(shell.ok("predict model odd"), "1\n1\n1\n1\n");
    shell.write("none", "1:1\n");
    shell.refuses("assess model none", "none: the first example has no label, which assess needs");
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_allocation_gives_its_size_and_a_remedy() {
    let shell = Shell::with_data(&(0..8192).map(|row| format!("{row} 1:1\n")).collect::<String>());
    let run = shell.run_after("ulimit -v 400000", "fit data --lambda 1 --threads 1");
    let message = "error: not enough memory for another 512.0 MiB; free some, or use fewer \
                   examples, features, classes, lambdas or threads\n";
    assert_eq!((run.code, &*run.err), (1, message));
}

#[test]
fn damaged_and_mistaken_model_files_are_errors() {
    let shell = Shell::with_data(PAIR);
    shell.ok("fit data --lambda 0.1 -o model");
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
fn a_closed_pipe_ends_quietly_and_the_model_is_still_saved() {
    let shell = Shell::with_data(&noisy(3));
    for arguments in
        ["fit data --lambda 0.1 -o model", "predict model data", "coef model", "assess model data"]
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
