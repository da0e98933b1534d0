use crate::shell::*;

#[test]
fn json_has_scores_and_the_model_uses_the_best_lambda() {
    let shell = Shell::with_data(&noisy(3));
    let report = shell.json("cv data -o model --n-lambda 30");
    let (lambdas, means) = (column(&report, "lambda"), column(&report, "mean"));
    let best = (0..means.len()).min_by(|&a, &b| means[a].total_cmp(&means[b])).unwrap();
    assert!(0 < best && best < means.len() - 1 && report["lambda_best"] == lambdas[best]);
    let simplest = means.iter().position(|&mean| mean <= means[best] + column(&report, "se")[best]);
    assert_eq!(report["lambda_1se"], lambdas[simplest.unwrap()]);
    assert_eq!((&report["measure"], &report["folds"]), (&"log-loss".into(), &5.into()));
    for (flag, field) in
        [("", "lambda_best"), ("--lambda best", "lambda_best"), ("--lambda 1se", "lambda_1se")]
    {
        assert_eq!(shell.json(&format!("assess model data {flag}"))["lambda"], report[field]);
    }
    let table = shell.ok("cv data --n-lambda 30");
    let marked = table.lines().find(|line| line.ends_with("< best")).unwrap();
    assert!(marked.contains(&format!("{:.6e}", lambdas[best])), "{table}");
}

#[test]
fn the_seed_matters_and_the_threads_do_not() {
    let shell = Shell::with_data(&noisy(3));
    let model = |flags: &str| {
        shell.ok(&format!("cv data --n-lambda 10 --folds 4 -o model {flags}"));
        shell.read("model")
    };
    assert!(model("--seed 1 --threads 1") == model("--seed 1 --threads 4"));
    assert!(model("--seed 1") != model("--seed 2"));
}

#[test]
fn a_validation_file_is_scored_as_assess_scores_it() {
    let shell = Shell::with_data(&noisy(3));
    shell.write("held-out", "2 3:1\n1.0 1:1\n2 2:1 3:2 99:1\n7 3:1\n");
    shell.write("weights", "1\n2\n3\n4\n");
    let flags = "--validation held-out --validation-weights weights --measure macro-f1";
    let report = shell.json(&format!("cv data --lambda 0.1 -o model {flags}"));
    let assessed = shell.json("assess model held-out --weights weights");
    assert_eq!(report["path"][0]["mean"], assessed["macro_f1"]);
    assert!(number(&assessed["macro_f1"]) > 0.0 && number(&report["path"][0]["se"]) > 0.0);
}

#[test]
fn folds_and_validation_files_carry_offsets() {
    let shell = Shell::with_data(&noisy(2));
    shell.write("telling", "-9\n9\n".repeat(30));
    shell.write("ids", "1\n1\n2\n2\n".repeat(15));
    let arguments = "cv data --lambda 1 --measure auc --offsets telling";
    for flags in ["--fold-ids ids", "--validation data --validation-offsets telling"] {
        assert_eq!(column(&shell.json(&format!("{arguments} {flags}")), "mean"), [1.0]);
    }
    shell.fails(&format!("{arguments} --validation data"), 1, "offsets");
}

#[test]
fn doubts_are_warnings() {
    let shell = Shell::with_data(&(noisy(2) + "7 1:1\n"));
    let run = shell.run("cv data --lambda 100,1");
    assert_eq!(run.code, 0);
    assert!(
        run.err.contains("\"7\" (1 example)") && run.err.contains("is the last"),
        "{}",
        run.err
    );
}

#[test]
fn a_measure_or_folds_that_the_data_cannot_give_are_errors() {
    let shell = Shell::with_data(IDENTITY);
    shell.fails("cv data --measure auc", 1, "two classes");
    shell.fails("cv data --folds 4", 1, "number of examples, 3");
    shell.write("ids", "1\n2\n2.5\n");
    shell.fails("cv data --fold-ids ids", 1, "line 3: \"2.5\" is not a whole number");
}

#[test]
fn flags_that_never_go_with_cv_are_bad_usage() {
    let shell = Shell::with_data(IDENTITY);
    shell.fails("cv data --penalty lq --norm-bound 3", 2, "norm-bound");
    shell.fails("cv data --loss hinge --measure log-loss", 2, "no probabilities");
}
