use crate::shell::*;

#[test]
fn named_features_are_printed_and_let_a_table_be_matched() {
    let shell = Shell::with_data(IDENTITY);
    for names in
        ["one\ntwo, too\nthree", "\u{feff}\"one\"\r\ntwo, too \r\nthree\r\nfour\r\nfive\r\n\r\n"]
    {
        shell.write("names", names);
        let found = shell.coefficients(&format!("{LASSO} --feature-names names"));
        assert_eq!(
            Vec::from_iter(found[3..].iter().map(|row| &*row.0)),
            ["a,one", "b,\"two, too\"", "c,three"]
        );
    }
    shell.write("new", "three;one;two, too;class\n0;0;1;b\n1;0;0;c\n");
    assert_eq!(shell.ok("predict model new"), "b\nc\n");
    assert_eq!(shell.ok("predict model data"), "a\nb\nc\n");
    assert_eq!(shell.json("assess model new --label class")["accuracy"], 1.0);
    shell.refuses("assess model new", "new: name the table's column of labels with --label NAME");
}

#[test]
fn svmlight_text_whose_label_is_a_feature_name_is_no_table() {
    let shell = Shell::with_data(IDENTITY);
    shell.write("names", "a\nb\nc\n");
    shell.ok(&format!("fit data {LASSO} --feature-names names -o model"));
    shell.write("new", "b\nc\t3:1 # 1,5; and so on\n");
    assert!(shell.ok("predict model new").ends_with("\nc\n"));
}

#[test]
fn a_list_that_may_be_out_of_step_is_an_error() {
    let shell = Shell::with_data(IDENTITY);
    for (names, cause) in [
        ("p\nq\n", "names: it has 2 names, but the data has 3 features"),
        ("word\np\nq\nr\n", "remove the first line if it is a header"),
        ("p\n\nr\n", "names: line 2 has no name"),
    ] {
        shell.write("names", names);
        shell.fails("fit data --feature-names names", 1, cause);
    }
    shell.write("names", "p\nq\np\n");
    shell.ok(&format!("fit data {LASSO} --feature-names names -o model"));
    shell.write("new", "p,q\n1,2\n");
    shell.fails("predict model new", 1, "the model has several features \"p\"");
}
