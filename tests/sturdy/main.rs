//! No text and no edit makes the analysis fail, or differ from a fresh one.

mod editing;
mod fuzzing;
mod limits;
mod mutations;

use std::sync::LazyLock;

use ide::{File, WindowSize};
use itertools::Itertools;

/// The examples of every rule, and the MLIR files under the folder `CORPUS` if that is set.
static SAMPLES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let files =
        std::env::var_os("CORPUS").into_iter().flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name());
    let texts = files.filter_map(|file| std::fs::read_to_string(file.unwrap().path()).ok());
    tests::examples::all_examples().iter().map(|example| example.source()).chain(texts).collect()
});

fn checked(text: &str, size: WindowSize) -> File {
    let mut file = File::open_with(ide::bundled_registry(), text, size);
    file.finish();
    file
}

fn assert_as_fresh(file: &File, text: &str) {
    let (file, fresh) = (file.diagnostics(), File::checked(text).diagnostics());
    let [extra, missing] =
        [(&file, &fresh), (&fresh, &file)].map(|(a, b)| a.iter().filter(|one| !b.contains(one)).collect_vec());
    assert!(file == fresh, "extra: {extra:#?}\nmissing: {missing:#?}\nin:\n{text}");
}
