//! A scratch folder in which to run the command.

use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// x = (1, −1). The lasso at lambda 0.1 gives the weight ln 9.
pub const PAIR: &str = "1 1:1\n0 1:-1\n";
/// lambda_max is 0.375.
pub const FAR_FROM_ZERO: &str = "0 1:10\n0 1:11\n0 1:12\n1 1:13\n";
/// The lasso at lambda 0.1 gives ln(14/3) times the identity.
pub const IDENTITY: &str = "a 1:1\nb 2:1\nc 3:1\n";
pub const LASSO: &str = "--penalty lasso --lambda 0.1 --tol 1e-12";

/// Sixty examples of overlapping classes, with eight features.
pub fn noisy(classes: usize) -> String {
    let line = |row: usize| {
        let noise = |t: usize| ((row * 8 + t).pow(2) as f64).sin();
        let pair = |t: usize| format!(" {}:{:.3}", t + 1, noise(t) + f64::from(t == row % classes));
        format!("{}{}\n", row % classes, (0..8).map(pair).collect::<String>())
    };
    (0..60).map(line).collect()
}

pub struct Shell(PathBuf);

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Shell {
    /// A new folder, named after the test, in which the file `data` holds the text.
    pub fn with_data(text: &str) -> Self {
        let name = std::thread::current().name().unwrap().replace("::", "-");
        let shell = Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
        let _ = fs::remove_dir_all(&shell.0);
        fs::create_dir_all(&shell.0).unwrap();
        shell.write("data", text);
        shell
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.join(name), content).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The command, with the file `data` on its standard input.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_proxfit"));
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command.stdin(Stdio::from(fs::File::open(self.path("data")).unwrap()));
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Self::finish(&mut self.command(arguments))
    }

    /// Runs the command in a shell that `setup` has prepared.
    #[cfg(target_os = "linux")]
    pub fn run_after(&self, setup: &str, arguments: &str) -> Run {
        let script = format!("{setup}; exec \"$0\" {arguments}");
        let words = ["-c", &script, env!("CARGO_BIN_EXE_proxfit")];
        Self::finish(Command::new("sh").args(words).current_dir(&self.0))
    }

    fn finish(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!(run.code, 0, "{arguments}: {}", run.err);
        run.out
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    /// Expects an exit status, no output, and an error that has the given words.
    #[track_caller]
    pub fn fails(&self, arguments: &str, code: i32, cause: &str) {
        let run = self.run(arguments);
        let as_expected = run.code == code && run.out.is_empty() && run.err.contains(cause);
        assert!(as_expected, "{arguments}: status {}, {}", run.code, run.err);
    }

    /// Expects exit status 1, no output, and exactly this error.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, message: &str) {
        let run = self.run(arguments);
        assert_eq!((run.code, &*run.out, run.err), (1, "", format!("error: {message}\n")));
    }

    /// Fits `data`, and returns each line of `coef` as its first two fields and its weight.
    #[track_caller]
    pub fn coefficients(&self, options: &str) -> Vec<(String, f64)> {
        self.ok(&format!("fit data {options} -o model"));
        let csv = self.ok("coef model");
        let rows = csv.strip_prefix("class,feature,weight\n").unwrap().lines();
        let rows = rows.map(|row| row.rsplit_once(',').unwrap());
        rows.map(|(key, weight)| (key.to_owned(), weight.parse().unwrap())).collect()
    }

    #[track_caller]
    pub fn assert_coefficients(&self, options: &str, expected: &[(&str, f64)]) {
        let found = self.coefficients(options);
        let matches =
            |(a, b): (&(String, f64), &(&str, f64))| a.0 == b.0 && (a.1 - b.1).abs() < 1e-4;
        assert!(
            found.len() == expected.len() && found.iter().zip(expected).all(matches),
            "{found:?}"
        );
    }
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

pub fn column(report: &Value, name: &str) -> Vec<f64> {
    report["path"].as_array().unwrap().iter().map(|entry| number(&entry[name])).collect()
}

/// [`noisy`] as a table, with the features `f1` to `f8` and then the label `y`.
pub fn noisy_table(classes: usize) -> String {
    let row = |line: &str| {
        let (label, pairs) = line.split_once(' ').unwrap();
        let values = pairs.split(' ').map(|pair| format!("{},", &pair[2..]));
        format!("{}{label}\n", String::from_iter(values))
    };
    format!("f1,f2,f3,f4,f5,f6,f7,f8,y\n{}", String::from_iter(noisy(classes).lines().map(row)))
}
