use crate::shell::*;

const FIT: &str = "--penalty lasso --lambda 0.02";
const SHOP: &str = "size,colour,sold,noise,y\n1.5,red,TRUE,0,a\n2.5,blue,false,0,b\n0.5,red,False,0,a\n\
                    3,green,true,0,b\n2,green,TRUE,0,a\n1,blue,true,0,b\n";

fn objective(shell: &Shell, arguments: &str) -> f64 {
    column(&shell.json(&format!("{arguments} {FIT}")), "objective")[0]
}

/// The table with a column added: its title, and then a value for each row.
fn with_column(table: &str, title: &str, value: impl Fn(usize) -> String) -> String {
    let cell = |row: usize| row.checked_sub(1).map_or(title.to_owned(), &value);
    table.lines().enumerate().map(|(row, line)| format!("{line},{}\n", cell(row))).collect()
}

#[test]
fn a_table_as_people_save_it_gives_the_fit_of_svmlight_text() {
    let (shell, table) = (Shell::with_data(&noisy(3)), noisy_table(3));
    let expected = objective(&shell, "fit data");
    let german = table.replace(',', ";").replace('.', ",").replace('\n', "\r\n");
    let tabbed = table.replace(',', "\t");
    let utf_16 = |bytes: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{feff}{tabbed}").encode_utf16().flat_map(bytes))
    };
    let numbered = |corner: &str| {
        let name = |row: usize| if row == 0 { corner.to_owned() } else { format!("\"{row}\",") };
        String::from_iter(table.lines().enumerate().map(|(row, line)| name(row) + line + "\n"))
    };
    let texts = [
        table.clone(),
        format!("\u{feff}{german}"),
        format!("sep=;\r\nMy study;;;;;;;;\r\n;;;;;;;;\r\n{german};;;;;;;;\r\n"),
        format!(
            "# exported on Monday, at 12:30\ny\n{}",
            table.replace(',', " , ").replace('\n', "\n\n")
        ),
        table.replace(",y", ",Y").replace('\n', ",\r"),
        numbered("\"\","),
        numbered("Unnamed: 0,"),
        numbered(""),
    ];
    for text in texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf_16(u16::to_le_bytes), utf_16(u16::to_be_bytes)])
    {
        shell.write("table", &text);
        assert_eq!(objective(&shell, "fit table --label y"), expected, "{}", text.escape_ascii());
    }
    shell.write("data", table);
    assert_eq!(objective(&shell, "fit - --label y"), expected);
}

#[test]
fn a_text_column_becomes_indicators_and_a_logical_one_a_number() {
    let shell = Shell::with_data(SHOP);
    let named = shell.coefficients("--label y --penalty ridge --lambda 0.1");
    let names = Vec::from_iter(named.iter().map(|row| &row.0[2..]));
    assert_eq!(names, ["(Intercept)", "size", "colour=blue", "colour=green", "colour=red", "sold"]);
    assert!(
        shell
            .run("fit data --label y")
            .err
            .contains("1 text column became 3 indicators: \"colour\"")
    );
    shell.write(
        "data",
        "a 1:1.5 4:1 5:1\nb 1:2.5 2:1\na 1:0.5 4:1\nb 1:3 3:1 5:1\na 1:2 3:1 5:1\nb 1:1 2:1 5:1\n",
    );
    let numbered = shell.coefficients("--penalty ridge --lambda 0.1");
    assert!(named.iter().map(|row| row.1).eq(numbered.iter().map(|row| row.1)));
}

#[test]
fn numbers_among_more_words_are_levels_in_any_spelling() {
    let shell = Shell::with_data("doors,y\n2,a\n2.0,a\nmore,b\nmore,b\nsome,b\n");
    let found = shell.coefficients("--label y --penalty ridge --lambda 0.1");
    assert_eq!(
        Vec::from_iter(found[1..].iter().map(|row| &*row.0)),
        ["b,doors=2", "b,doors=more", "b,doors=some"]
    );
    shell.write("new", "doors\n02\nmore\n");
    assert_eq!(shell.ok("predict model new"), "a\nb\n");
}

#[test]
fn new_data_is_matched_by_name_and_needs_only_the_columns_in_use() {
    let shell = Shell::with_data(SHOP);
    shell.ok("fit data --label y --penalty ridge --lambda 0.1 -o model");
    let scores = shell.ok("predict model data --type score");
    let first_two = String::from_iter(scores.split_inclusive('\n').take(3));
    for text in [
        "note;SOLD;colour;size\nNA;1;red;1,5\n;FALSE;blue;2,5\n",
        "colour,size,noise,sold,y\nred,1.5,NA,true,?\nblue,2.5,,false,\n",
        "? 1:1.5 4:1 5:1\n? 1:2.5 2:1\n",
    ] {
        shell.write("new", text);
        assert_eq!(shell.ok("predict model new --type score"), first_two, "{text}");
    }
    shell.write("new", "y,size,sold,colour\nb,2.5,0,blue\nb,0.5,0,red\n");
    assert_eq!(shell.json("assess model new")["accuracy"], 0.5);
    shell.fails(
        "assess model new --training",
        1,
        "new: it has no column \"noise\" of the training data",
    );
    shell.write("new", "size,sold\n1,1\n");
    let message = "new: it has no column \"colour\" of the training data; the header in line 1 has \"size\", \"sold\"";
    shell.refuses("predict model new", message);
    shell.write("new", "size,sold,colour\n1,1,red\n\n1,1,Red\n");
    let message = "new: line 4, column \"colour\": \"Red\" is a level that training never saw; it had \"blue\", \"green\", \"red\"";
    shell.refuses("predict model new", message);
    shell.write("new", "size,sold,colour\nbig,1,red\n");
    shell.fails("predict model new", 1, "line 2, column \"size\": \"big\" is not a number");
}

#[test]
fn a_validation_table_is_coded_as_the_training_table() {
    let shell = Shell::with_data(SHOP);
    shell.write("held", "y,w,noise,sold,colour,size\nb,3,0,true,green,1\na,1,0,false,red,1\n");
    let report = shell
        .json("cv data --label y --lambda 0.1 --validation held --validation-weights w -o model");
    let assessed = number(&shell.json("assess model held --weights w")["log_loss"]);
    assert!((column(&report, "mean")[0] - assessed).abs() < 1e-12);
}

#[test]
fn weights_offsets_and_fold_ids_may_be_columns() {
    let shell = Shell::with_data(&noisy(3));
    let cycle = |period: usize| move |row: usize| (row % period).to_string();
    let lines =
        |line: &dyn Fn(usize) -> String| String::from_iter((0..60).map(|row| line(row) + "\n"));
    shell.write("weights", lines(&cycle(7)));
    shell.write("folds", lines(&cycle(4)));
    shell.write("offsets", lines(&|row| format!("{} {} {}", row % 2, row % 5, row % 3)));
    let mut table = with_column(&noisy_table(3), "name", |row| format!("n{row}"));
    for (title, period) in [("w", 7), ("fold", 4), ("o1", 2), ("o2", 5), ("o3", 3)] {
        table = with_column(&table, title, cycle(period));
    }
    shell.write("table", &table);
    shell.write("classes", table.replace("o1,o2,o3", "0,1,2"));
    let path =
        |arguments: &str| shell.json(&format!("cv {arguments} {FIT} -o model"))["path"].take();
    let expected = path("data --weights weights --fold-ids folds --offsets offsets");
    let scores = shell.ok("predict model data --offsets offsets --type score");
    for arguments in [
        "classes --drop name --weights w --fold-ids fold --offsets 2,0,1",
        "table --drop name,w --drop fold --weights weights --fold-ids folds --offsets o1,o2,o3",
    ] {
        assert_eq!(path(&format!("{arguments} --label y")), expected, "{arguments}");
    }
    assert_eq!(shell.ok("predict model table --offsets o1,o2,o3 --type score"), scores);
    for (arguments, cause) in [
        ("--weights f1", "column \"f1\": \"-0.999\" is not a finite number from 0 up"),
        ("--weights weihgt", "it has no column \"weihgt\", and there is no such file"),
        ("--weights y", "column \"y\" holds the labels"),
        ("--offsets o1", "3 columns of numbers must be named in place of \"o1\""),
        ("--offsets o1,o2,o4", "it has no column \"o4\""),
    ] {
        shell.fails(&format!("fit table --label y --drop name {arguments}"), 1, cause);
    }
}

#[test]
fn names_from_a_header_stay_text() {
    let shell = Shell::with_data("=cmd(),\"a\u{1b}[2J\n\",\"b,\"\"c\",y\n1,1,@x,p\n-1,0,z,q\n");
    shell.write("factors", "1\n0\n1\n1\n");
    let run = shell.run(
        "fit data --label y --penalty ridge --lambda 1 --penalty-factors factors --json -o model",
    );
    let printed = [run.out, run.err, shell.ok("coef model"), shell.run("fit data --label z").err];
    assert!(
        printed.iter().all(|text| text.contains("[2J") && !text.contains('\u{1b}')),
        "{printed:?}"
    );
    shell.ok("fit data --label y --penalty ridge --lambda 1 -o model");
    let coefficients = shell.ok("coef model");
    let fields = ["q,'=cmd(),", "q,a\\u{1b}[2J,", "q,\"b,\"\"c=@x\","];
    assert!(fields.iter().all(|field| coefficients.contains(field)), "{coefficients}");
}

#[test]
fn a_column_that_counts_the_rows_draws_a_warning() {
    let table = with_column(&noisy_table(2), "id", |row| (row + 1).to_string());
    let genotype = |row: usize| ["AA", "Aa", "aa"][row % 3].to_owned();
    let run = Shell::with_data(&with_column(&table, "gene", genotype))
        .run("fit data --label y --lambda 1");
    assert!(run.code == 0 && run.err.contains("column \"id\" counts the rows"), "{}", run.err);
}

#[test]
fn what_is_left_out_or_in_doubt_is_said() {
    let shell = Shell::with_data("Made 12:30\n,x,note,y\n0,\"1,5\",\"p,q\n1,2,r\",a\n2,900,s,b\n");
    let told = shell.run("fit data --label y --drop note --lambda 0.1 -o model").err;
    for words in [
        "line 3: a quoted cell runs on",
        "\"1,5\" is read as a number with a decimal comma",
        "the lines above the header in line 2 are skipped",
        "is left out as row names",
    ] {
        assert!(told.contains(words), "{told}");
    }
    assert_eq!(shell.ok("predict model data"), "a\nb\n");
    shell.write("new", "x\n1.234\n\"\"\n999.125\n");
    let run = shell.run("predict model new");
    let warning = "warning: empty rows get no line of output; the first is line 3\n";
    assert_eq!((&*run.out, &*run.err), ("a\nb\n", warning));
    shell.write("new", "x\n\"1,500\"\n");
    shell.fails("predict model new", 1, "may have decimals, or a mark between thousands");
}
