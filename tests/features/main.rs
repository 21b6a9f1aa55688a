//! What an editor asks of a file. In the texts `‸` is the cursor, and `«…»` marks the ranges to expect.

mod completion;
mod costs;
mod expectations;
mod format;
mod hover;
mod lit;
mod members;
mod names;
mod passes;
mod reproducers;
mod structure;
mod typing;
mod views;

use std::fmt::Debug;
use std::ops::Range;

use ide::{File, WindowSize};

pub struct Fixture {
    pub file: File,
    pub text: String,
    pub cursor: usize,
    pub marks: Vec<Range<usize>>,
}

impl Fixture {
    fn new(marked: &str, size: WindowSize) -> Fixture {
        let (mut text, mut cursor, mut marks) = (String::new(), 0, Vec::<Range<usize>>::new());
        for c in marked.chars() {
            match c {
                '‸' => cursor = text.len(),
                '«' => marks.push(text.len()..text.len()),
                '»' => marks.last_mut().unwrap().end = text.len(),
                _ => text.push(c),
            }
        }
        let mut file = File::open_with(ide::bundled_registry(), &text, size);
        file.finish();
        Fixture { file, text, cursor, marks }
    }

    pub fn shown(&self, range: &Range<usize>) -> String {
        self.text[range.clone()].replace('\r', "")
    }

    /// From 0.
    pub fn line(&self, offset: usize) -> usize {
        self.text[..offset].matches('\n').count()
    }
}

/// The answer, which must not depend on the size of windows, the line ends or a byte order mark.
#[track_caller]
pub fn ask<T: PartialEq + Debug>(marked: &str, question: impl Fn(&Fixture) -> T) -> T {
    let answer = question(&Fixture::new(marked, WindowSize::default()));
    assert_eq!(question(&Fixture::new(marked, WindowSize(1))), answer, "small windows differ in:\n{marked}");
    let saved = format!("\u{feff}{}", marked.replace('\n', "\r\n"));
    let unmarked = |answer: &T| format!("{answer:?}").replace("\\u{feff}", "");
    let other = question(&Fixture::new(&saved, WindowSize::default()));
    assert_eq!(unmarked(&other), unmarked(&answer), "CRLF and BOM differ in:\n{marked}");
    answer
}

/// `body` in a function that has an error and an op of an unknown dialect.
pub fn in_function(body: &str) -> String {
    format!(
        "func.func @main(%x: tensor<2x3xf32>, %open: tensor<?x3xf32>, %n: index, %f: f32) -> tensor<2x3xf32> {{
  %wrong = tosa.abs %x : (tensor<2x3xf32>) -> tensor<2x9xf32>
  %ours = acme.fuse %x by [2] : tensor<7xf32>
  {body}
  return %x : tensor<2x3xf32>
}}
"
    )
}
