//! Replaying a folder of recorded questions and answers.

use std::fmt::Write;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;
use std::sync::Mutex;
use std::{env, thread};

use crate::{Probe, agrees, corrected, root};

const DIFFERENCES_SHOWN: usize = 5;

#[derive(Default)]
struct Tally {
    asked: usize,
    different: usize,
    report: String,
}

/// Replays `SET/HOST.tsv.xz` for each host that `PFM_TEST_HOSTS` selects, and panics on any difference.
/// It lists the starts of names; one that ends in a dot is a whole name. Returns the number of questions.
pub fn replay(set: &str) -> usize {
    let prefixes = env::var("PFM_TEST_HOSTS").unwrap_or_default();
    let folder = root().join("compat-tests").join(set);
    let hosts = fs::read_dir(&folder)
        .unwrap()
        .filter_map(|file| Some(file.unwrap().file_name().to_str()?.strip_suffix(".tsv.xz")?.to_owned()))
        .filter(|host| prefixes.split(',').any(|prefix| format!("{host}.").starts_with(prefix)));

    let (queue, tally) = (Mutex::new(hosts), Mutex::new(Tally::default()));
    let next = || queue.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(host) = next() {
                    replay_host(&folder, set, &host, &tally);
                }
            });
        }
    });

    let Tally { asked, different, report } = tally.into_inner().unwrap();
    println!("{set}: {} of {asked} answers agree", asked - different);
    assert!(different == 0, "{report}");
    asked
}

fn replay_host(folder: &Path, set: &str, host: &str, tally: &Mutex<Tally>) {
    let mut text = Vec::new();
    let file = File::open(folder.join(format!("{host}.tsv.xz"))).unwrap();
    lzma_rs::xz_decompress(&mut BufReader::new(file), &mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    let (questions, mut recorded): (Vec<_>, Vec<_>) = text.lines().map(|line| line.split_once('\t').unwrap()).unzip();

    let recording = format!("{set}/{host}");
    let corrected = corrected::answers_for(&recording);
    for (question, answer) in &corrected {
        let places: Vec<_> = (0..questions.len()).filter(|&n| questions[n] == question).collect();
        let was_wrong = places.first().is_some_and(|&n| !agrees(question, recorded[n], answer));
        assert!(was_wrong, "{recording}: the correction of `{question}` replaces no other answer");
        places.into_iter().for_each(|n| recorded[n] = answer);
    }

    let answers = Probe::on(host).ask_all(&questions);
    let is_right = |n: usize| match corrected.contains_key(questions[n]) {
        true => answers[n] == recorded[n],
        false => agrees(questions[n], recorded[n], &answers[n]),
    };
    let wrong: Vec<_> = (0..questions.len()).filter(|&n| !is_right(n)).collect();

    let mut tally = tally.lock().unwrap();
    if let Some(kind) = env::var("PFM_TEST_CORRECT").ok().filter(|_| !wrong.is_empty()) {
        corrected::append(&kind, &recording, &wrong.iter().map(|&n| (questions[n], answers[n].as_str())).collect());
    }
    tally.asked += questions.len();
    tally.different += wrong.len();
    if !wrong.is_empty() {
        writeln!(tally.report, "{host}: {} of {} differ", wrong.len(), questions.len()).unwrap();
    }
    for &n in wrong.iter().take(DIFFERENCES_SHOWN) {
        // An event's answer can be thousands of characters long.
        let same = recorded[n].chars().zip(answers[n].chars()).take_while(|(a, b)| a == b).count();
        let excerpt = |answer: &str| String::from_iter(answer.chars().skip(same.saturating_sub(60)).take(200));
        let (wanted, got) = (excerpt(recorded[n]), excerpt(&answers[n]));
        writeln!(tally.report, "  {}\n    want {wanted}\n    got  {got}", questions[n]).unwrap();
    }
}
