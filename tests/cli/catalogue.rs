//! `smile data`. Every download goes to a mirror on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::json;

use crate::support::{Ran, Sandbox, data_dir};

/// Runs `smile` online, with a mirror that answers every request with `body`.
fn with_mirror(sandbox: &Sandbox, body: Vec<u8>, args: &[&str]) -> Ran {
    with_mirror_of(sandbox, move |_| Some(body.clone()), args)
}

/// Runs `smile` online, with a mirror whose content `file` gives for each file name.
fn with_mirror_of(
    sandbox: &Sandbox,
    file: impl Fn(&str) -> Option<Vec<u8>> + Send + 'static,
    args: &[&str],
) -> Ran {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut connection in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&connection).lines().map(Result::unwrap);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let body = file(head[0].split([' ', '/']).nth(2).unwrap());
            let status = if body.is_some() { "200 OK" } else { "404 Not Found" };
            let body = body.unwrap_or_default();
            let length = body.len();
            write!(connection, "HTTP/1.1 {status}\r\nContent-Length: {length}\r\n\r\n").unwrap();
            connection.write_all(&body).unwrap();
        }
    });
    let mut command = sandbox.command(args);
    for proxy in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"] {
        command.env_remove(proxy).env_remove(proxy.to_lowercase());
    }
    Ran::of(command.env("SMILE_MIRROR", address).env("SMILE_OFFLINE", "0"))
}

/// A table with the shape of Electricity.
fn lookalike() -> String {
    "0.5,1,0.25,0,0,0,0,0,UP\n0.5,2,0.75,0,0,0,0,0,DOWN\n".repeat(45_312 / 2)
}

#[test]
fn the_list_shows_each_stream_and_where_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("streams/insects-abrupt.arff", "");
    let list = ["data", "list", "--data-dir", "streams"];
    let shown = sandbox.smile(&list).succeeds().prints("streams/insects-abrupt.arff");
    shown.prints("905145").prints("to import").prints("doi:10.1007/s10618-020-00698-5");
    let listed = sandbox.smile(&["data", "list", "--json"]).json_lines();
    assert_eq!(listed.iter().filter(|entry| entry["generator"].is_null()).count(), 25);
}

#[test]
fn credits_and_terms_are_shown_in_the_list_and_with_a_download() {
    let sandbox = Sandbox::new();
    let credit = "For connect4, cite Tromp 1995";
    let terms = "PMLB is under the MIT licence.";
    let shown = sandbox.smile(&["data", "list"]).prints(credit).prints(terms);
    shown.prints("For insects-2013, cite Souza, Silva and Batista 2013");
    with_mirror(&sandbox, "1,a\n".into(), &["data", "fetch", "connect4"]).says(credit).says(terms);
    let listed = sandbox.smile(&["data", "list", "--json"]).json_lines();
    let connect4 = listed.iter().find(|entry| entry["name"] == "connect4").unwrap();
    assert_eq!(connect4["terms"], terms);
    assert_eq!(connect4["addresses"][0]["urls"][0], connect4["url"]);
}

#[test]
fn a_users_own_table_or_folder_keeps_a_name_that_is_not_reserved() {
    let sandbox = Sandbox::new();
    let inspect = |name| sandbox.smile(&["inspect", name, "--json", "--data-dir", "streams"]);
    for name in ["gas", "posture", "flights", "connect4"] {
        sandbox.write(&format!("streams/{name}.csv"), "a1,DepDelay,y\n0,1.5,a\n2,0.5,b\n");
        let read = inspect(name).succeeds().says("not the pinned file").json();
        assert_eq!(json!([read["rows"], read["features"]]), json!([2, 2]), "{name}");
        assert_eq!(read["columns"][0]["type"], "numeric", "{name}");
    }
    fs::create_dir(sandbox.path("ozone")).unwrap();
    sandbox.smile(&["generate", "sea(rows=30)", "--out", "ozone/part-1.parquet"]).succeeds();
    assert_eq!(inspect("ozone").succeeds().json()["rows"], 30);
}

#[test]
fn bank_marketing_leaves_out_duration_from_any_copy_unless_it_is_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.write("streams/bank-marketing.csv", "age,duration,y\n56,261,no\n37,149,yes\n");
    let features = |data: &str| {
        let command = format!("inspect {data} --json --data-dir streams");
        sandbox.smile(&Vec::from_iter(command.split(' '))).succeeds().json()["features"].clone()
    };
    assert_eq!(["bank-marketing", "bank-marketing --ignore duration"].map(features), [1, 1]);
    let with_duration = ["bank-marketing --numeric duration", "streams/bank-marketing.csv"];
    assert_eq!(with_duration.map(features), [2, 2]);
}

#[test]
fn the_suite_is_listed_and_needs_no_file() {
    let sandbox = Sandbox::new();
    sandbox.smile(&["data", "list"]).succeeds().prints("250000 500000 750000").prints("generated");
    let listed = sandbox.smile(&["data", "list", "--json"]).json_lines();
    assert_eq!(listed.len(), 35);
    assert_eq!(json!([listed[34]["name"], listed[34]["rows"]]), json!(["hyper", 1_000_000]));
    sandbox.smile(&["data", "fetch", "led-a"]).succeeds().prints("needs no download");
    sandbox.smile(&["data", "import", "led-a", "mine.csv"]).exits_with(2).says("is generated");
    sandbox.smile(&["data", "fetch", "agr_g"]).exits_with(2).says("did you mean `agr-g`?");
}

#[test]
fn a_users_file_keeps_a_name_that_a_generator_took_later() {
    let sandbox = Sandbox::new();
    for file in ["rtg", "streams/hyper.csv", "streams/stagger.csv", "streams/sea.csv", "led-a/x"] {
        sandbox.write(file, "x,y\n10,a\n30,b\n");
    }
    let format = |name| {
        let args = ["inspect", name, "--json", "--limit", "9", "--data-dir", "streams"];
        sandbox.smile(&args).succeeds().json()["format"].clone()
    };
    assert_eq!(["rtg", "hyper", "stagger"].map(format), ["csv"; 3]);
    assert_eq!(["sea", "stagger()", "mixed", "led-a"].map(format), ["generator"; 4]);
    let eval = ["eval", "hyper", "-m", "majority", "--json", "--data-dir", "streams"];
    assert_eq!(sandbox.smile(&eval).succeeds().json()["rows"], 2);
    let grid = crate::support::experiment("", &["hyper"], &["majority"]);
    sandbox.run("grid", grid, &["--data-dir", "streams"]).succeeds();
    assert_eq!(sandbox.table("grid/runs.parquet")[0]["rows"], 2);
}

#[test]
fn a_stream_that_cannot_be_had_comes_with_instructions() {
    let sandbox = Sandbox::new();
    let fetch = |name| sandbox.smile(&["data", "fetch", name]).exits_with(2);
    fetch("electricity").says("SMILE_OFFLINE").says("smile data import electricity FILE");
    let lost = fetch("insects-out-of-control").says("no known address").says("ask its authors");
    assert!(!lost.stderr.contains("http"), "{}", lost.stderr);
    fetch("electricty").says("did you mean `electricity`?");
    let quota = b"<html>Too many users have downloaded this file</html>".to_vec();
    with_mirror(&sandbox, quota, &["data", "fetch", "insects-abrupt"]).exits_with(2).says("quota");
    with_mirror(&sandbox, lookalike().into(), &["inspect", "electricity"])
        .exits_with(2)
        .says("checksum");
    assert!(
        sandbox
            .smile(&["data", "list", "--json"])
            .json_lines()
            .iter()
            .all(|entry| entry["file"].is_null())
    );
}

#[test]
fn an_imported_copy_is_found_by_name_and_known_not_to_be_the_pinned_file() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.csv", lookalike());
    sandbox.smile(&["data", "import", "insects-gradual", "mine.csv"]).exits_with(2).says("24150");
    sandbox
        .smile(&["data", "import", "electricity", "mine.csv"])
        .succeeds()
        .prints("not a pinned file");
    sandbox
        .smile(&["inspect", "electricity"])
        .succeeds()
        .prints("45312")
        .says("not the pinned file");
}

#[test]
fn a_file_of_another_shape_is_refused_under_a_catalogue_name_but_not_by_its_path() {
    let sandbox = Sandbox::new();
    let eval = |data: &str| {
        let command = format!("eval {data} -m majority --data-dir streams");
        sandbox.smile(&Vec::from_iter(command.split(' ')))
    };
    let whole = lookalike();
    for wrong in [
        whole[..whole.len() / 2].to_owned(),
        whole.replace("0.5,", ""),
        whole.replacen("UP", "FLAT", 1),
    ] {
        sandbox.write("streams/electricity.csv", wrong);
        for data in ["electricity", "electricity --limit 10"] {
            eval(data).exits_with(2).says("electricity has 45312, 8 and 2").says("give its path");
        }
    }
    eval("streams/electricity.csv --limit 10").succeeds();
    sandbox.write("streams/electricity.csv", &whole);
    eval("electricity --limit 10 --ignore 1 --target 2").succeeds().says("not the pinned file");
    sandbox.write("streams/garden.csv", "x,y\n10,a\n30,b\n");
    eval("garden").succeeds();
}

#[test]
#[ignore = "needs the real streams in SMILE_DATA_DIR"]
fn a_run_fetches_what_is_missing() {
    let sandbox = Sandbox::new();
    sandbox
        .write("grid.toml", crate::support::experiment("", &["insects-gradual"], &["no_change"]));
    let insects = fs::read(data_dir().join("insects-gradual.csv")).unwrap();
    with_mirror(&sandbox, insects, &["run", "grid.toml"]).succeeds().says("fetching");
    assert_eq!(sandbox.table("results/grid/runs.parquet")[0]["rows"], 24_150);
}

#[test]
#[ignore = "needs the real streams in SMILE_DATA_DIR"]
fn the_real_files_are_the_pinned_ones() {
    let sandbox = Sandbox::new();
    let real = |name: &str| data_dir().join(name);
    let insects = fs::read(real("insects-gradual.csv")).unwrap();
    let fetched = with_mirror(&sandbox, insects, &["inspect", "insects-gradual", "--json"]);
    assert_eq!(fetched.succeeds().says("fetching").json()["change_points"], json!([14_028]));
    sandbox.smile(&["data", "fetch", "insects-gradual"]).succeeds().prints("insects-gradual.csv");
    let import =
        |name| sandbox.smile(&["data", "import", "electricity", real(name).to_str().unwrap()]);
    import("electricity-nominal.arff").succeeds().prints("not a pinned file");
    import("electricity.csv").succeeds().prints("it is the pinned file");
}

#[test]
#[ignore = "needs the real streams in SMILE_DATA_DIR"]
fn the_state_of_the_art_experiment_runs_from_an_empty_cache() {
    let sandbox = Sandbox::new();
    sandbox.smile(&["init", "state-of-the-art"]).succeeds();
    let folder = data_dir();
    let run = ["run", "state-of-the-art.toml", "--only", "no_change", "--out", "out"];
    let ran = with_mirror_of(&sandbox, move |name| fs::read(folder.join(name)).ok(), &run);
    assert_eq!(ran.succeeds().stderr.matches("fetching").count(), 15);
    assert_eq!(sandbox.files("out/jobs").len(), 15);
}

#[test]
#[ignore = "needs the real streams in SMILE_DATA_DIR"]
fn stored_jobs_outlast_a_move_from_a_copy_to_the_published_file() {
    let sandbox = Sandbox::new();
    let folder = data_dir();
    let downloads = [
        ("bank-marketing", "bank-additional.zip"),
        ("flights", "allyears2k_headers.zip"),
        ("posture", "posture.zip"),
    ];
    let grid = crate::support::experiment("", &downloads.map(|(name, _)| name), &["no_change"]);
    sandbox.run("grid", &grid, &["--data-dir", folder.to_str().unwrap()]).succeeds();
    let jobs = || Vec::from_iter(sandbox.files("grid/jobs").iter().map(|it| fs::read(it).unwrap()));
    let stored = jobs();
    assert_eq!(stored.len(), 3);
    for (name, file) in downloads {
        let file = folder.join("downloads").join(file);
        let import = ["data", "import", name, file.to_str().unwrap()];
        sandbox.smile(&import).succeeds().prints("it is the pinned file");
    }
    sandbox.run("grid", &grid, &[]).succeeds();
    assert_eq!(jobs(), stored);
}
