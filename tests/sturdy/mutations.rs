//! Random edits: those of a person typing, and those that leave an op readable but absurd.

use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use regex_lite::Regex;
use tests::dice::pick;

pub type Edit = (Range<usize>, String);

const KEYS: &[&str] = &[
    "",
    "",
    "7",
    "?",
    "*",
    "\n",
    "\r\n",
    "\r",
    "\t",
    "\0",
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "<",
    ">",
    "\"",
    "\\",
    "//",
    "%",
    "%0",
    "%0:2",
    "#1",
    "x3",
    ",",
    ":",
    "=",
    "->",
    "^bb1:",
    "@f",
    "!t",
    "#m",
    "é🙂",
    "\u{feff}",
    "…9…",
    "{-#",
    "#-}",
    "({",
    "})",
    "loc(",
    "dense<[",
    "\n// -----\n",
    "\n// -----// IR Dump\n",
    "\nm:1:2: error: ",
    "\n!t = tensor<3xf32>\n",
    "\nmodule {\n",
    "\n}\n",
    "// expected-error\n",
];
const NUMBERS: &[&str] = &[
    "0",
    "0",
    "1",
    "2",
    "3",
    "5",
    "-1",
    "-2",
    "64",
    "65",
    "?",
    "2147483648",
    "1000000000",
    "4611686018427387904",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551616",
];
const TYPES: &[&str] = &[
    "tensor<f32>",
    "tensor<*xf32>",
    "tensor<?xi64>",
    "tensor<0xi32>",
    "tensor<0x0xf32>",
    "tensor<?x?x?x?xf32>",
    "tensor<1x1x1x1x1x1x1xi1>",
    "tensor<1000000000xi64>",
    "tensor<9223372036854775807x9223372036854775807xf32>",
    "memref<2xf32>",
    "vector<2xi32>",
    "index",
    "i0",
    "f32",
    "none",
    "tuple<>",
    "!acme.t",
    "!tosa.shape<0>",
    "!tosa.shape<1000000000>",
    "tensor<2x!quant.uniform<i8:f32:9, {0.5}>>",
];

fn around(text: &str, dice: &mut Rng, most: usize) -> Range<usize> {
    let boundary = |at: usize| (0..=at.min(text.len())).rev().find(|at| text.is_char_boundary(*at)).unwrap();
    let start = dice.usize(..=text.len());
    boundary(start)..boundary(start + dice.usize(..=most))
}

fn whole_lines(text: &str, within: Range<usize>) -> Range<usize> {
    let start = text[..within.start].rfind('\n').map_or(0, |end| end + 1);
    start..text[within.end..].find('\n').map_or(text.len(), |end| within.end + end + 1)
}

/// A key, a cut or a paste.
pub fn typing(text: &str, dice: &mut Rng) -> Edit {
    match dice.u8(..10) {
        0 => (whole_lines(text, around(text, dice, 200)), String::new()),
        1 | 2 => {
            let (copied, at) =
                (whole_lines(text, around(text, dice, 200)), whole_lines(text, around(text, dice, 0)).start);
            (at..at, text[copied].to_owned())
        }
        3 => (around(text, dice, 30), text[around(text, dice, 30)].to_owned()),
        _ => (around(text, dice, 3), (*pick(dice, KEYS)).to_owned()),
    }
}

/// Another number, list, value or type. A type changes wherever it is written, so that its uses still fit.
pub fn absurd(text: &str, dice: &mut Rng) -> Edit {
    static PATTERNS: LazyLock<[Regex; 6]> = LazyLock::new(|| {
        let patterns =
            [r"-?\d+", r"tensor<[^<>]*>", r"%\w+", r", *[^,()<>\[\]{}]+", r"\[[^\[\]]*\]|: [-\d, ]+>", r"[a-z]+\.\w+"];
        patterns.map(|pattern| Regex::new(pattern).unwrap())
    });
    let kind = *pick(dice, &[0, 0, 0, 1, 1, 1, 2, 3, 3, 4, 5]);
    let found: Vec<_> = PATTERNS[kind].find_iter(text).collect();
    if found.is_empty() {
        return typing(text, dice);
    }
    let (old, other) = (pick(dice, &found), pick(dice, &found).as_str());
    let new = match kind {
        0 => (*pick(dice, NUMBERS)).to_owned(),
        1 => {
            let (within, number) = (PATTERNS[0].find_iter(old.as_str()).collect::<Vec<_>>(), *pick(dice, NUMBERS));
            let mut new = if dice.bool() { other } else { pick(dice, TYPES) }.to_owned();
            if within.len() > 1 && dice.bool() {
                new = old.as_str().to_owned();
                new.replace_range(pick(dice, &within[..within.len() - 1]).range(), number);
            }
            return (0..text.len(), text.replace(old.as_str(), &new));
        }
        3 => old.as_str().repeat(*pick(dice, &[0, 0, 2])),
        4 if dice.bool() => if old.as_str().starts_with('[') { "[]" } else { ">" }.to_owned(),
        _ => other.to_owned(),
    };
    (old.range(), new)
}
