use crate::shell::*;
use proxfit::Model;

fn count_files(shell: &Shell) -> usize {
    shell.path("").read_dir().unwrap().count()
}

#[test]
fn no_save_and_no_failure_costs_an_existing_file() {
    let shell = Shell::with_data(PAIR);
    shell.ok("fit data -o model");
    let model = shell.read("model");
    shell.write("other", "1 1:1\n");
    shell.fails("fit other -o model", 1, "two classes");
    let cause = "it exists and is not a proxfit model; choose another name, or delete it";
    for (command, name) in [("fit data", "./data"), ("fit -", "data"), ("cv data", "other")] {
        shell.refuses(&format!("{command} -o {name}"), &format!("cannot write {name}: {cause}"));
    }
    let expected = [model, PAIR.into(), b"1 1:1\n".into()];
    assert_eq!(["model", "data", "other"].map(|name| shell.read(name)), expected);
    assert_eq!(count_files(&shell), 3);
}

#[test]
fn an_output_that_cannot_be_written_is_found_before_the_data_is_read() {
    let shell = Shell::with_data("not svmlight");
    shell.fails("fit data -o absent/model", 1, "cannot write absent/model");
    shell.refuses("cv data -o .", "cannot write .: it is a directory");
    let message = "cannot write new/: it is the name of a directory; add a file name";
    shell.refuses("fit data -o new/", message);
}

#[cfg(target_os = "linux")]
#[test]
fn a_model_on_standard_output_comes_alone() {
    let shell = Shell::with_data(PAIR);
    shell.ok("fit data -o model");
    let piped = shell.command("fit data -o /dev/stdout").output().unwrap();
    assert_eq!(Model::from_bytes(&piped.stdout), Model::load(shell.path("model")));
    assert_eq!(shell.run_after(":", "fit data -o /dev/stdout >> data").code, 1);
    assert_eq!(shell.read("data"), PAIR.as_bytes());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_costs_neither_the_table_nor_the_old_model() {
    let shell = Shell::with_data(PAIR);
    let table = shell.ok("fit data --lambda 0.1 -o model");
    let model = shell.read("model");
    for (setup, name, cause) in [
        (":", "/dev/full", "No space left on device (os error 28)"),
        ("ulimit -f 0", "model", "File too large (os error 27)"),
    ] {
        let run = shell.run_after(setup, &format!("fit data --lambda 0.1 -o {name}"));
        assert_eq!((run.code, run.err), (1, format!("error: cannot write {name}: {cause}\n")));
        assert!(run.out.lines().take(4).eq(table.lines().take(4)));
    }
    assert_eq!((shell.read("model"), count_files(&shell)), (model, 2));
}

#[cfg(unix)]
#[test]
fn a_signal_during_a_save_leaves_no_draft() {
    use nix::sys::signal::{Signal, kill};
    use std::os::unix::process::ExitStatusExt;
    // The factors make a model of 8 MB, which takes some milliseconds to write.
    let shell = Shell::with_data("1 1000000:1\n0 1000000:-1\n");
    shell.write("factors", "1\n".repeat(1_000_000));
    let is_saving = || {
        let mut files = shell.path("").read_dir().unwrap().flatten();
        files.any(|file| {
            let is_draft = file.file_name().to_string_lossy().starts_with(".proxfit");
            is_draft && file.metadata().is_ok_and(|draft| draft.len() > 0)
        })
    };
    let was_interrupted = |_| {
        let mut command = shell.command("fit data --lambda 1 --penalty-factors factors -o model");
        let mut child = command.stdout(std::process::Stdio::null()).spawn().unwrap();
        while child.try_wait().unwrap().is_none() {
            if is_saving() {
                kill(nix::unistd::Pid::from_raw(child.id() as i32), Signal::SIGTERM).unwrap();
                break;
            }
        }
        child.wait().unwrap().signal() == Some(Signal::SIGTERM as i32)
    };
    assert!((0..50).any(was_interrupted));
    assert_eq!(count_files(&shell), 3);
    Model::load(shell.path("model")).unwrap();
}
