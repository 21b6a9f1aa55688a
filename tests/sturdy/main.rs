//! No text and no edit makes the analysis fail, or differ from a fresh one.

mod editing;
mod fuzzing;
mod layout;
mod limits;
mod mutations;

use ide::{File, WindowSize};
use itertools::Itertools;
use tests::examples::SAMPLES;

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
