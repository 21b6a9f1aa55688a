//! Changes a text in one place, as a slip or a faulty pass might.

use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use ide::File;
use itertools::Itertools;
use regex_lite::Regex;
use tests::dice::pick;

use crate::seeds::errors;

const ELEMENTS: &[&str] =
    &["f32", "f16", "bf16", "f64", "i1", "i8", "i16", "i32", "i64", "ui8", "si32", "index", "complex<f32>"];

macro_rules! patterns {
    ($($name:ident = $pattern:literal;)+) => {
        $(static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).unwrap());)+
    };
}

patterns! {
    TYPE = r"\b((?:tensor|memref|vector)<(?:[^<>]|<[^<>]*>)*>|(?:[su]?i\d+|b?f\d+|index)\b)[^.]";
    SHAPED = r"^(\w+)<((?:(?:\d+|\?|\*|\[\d+\])x)*)([^,<]*(?:<.*?>)?)(.*)>$";
    NUMBER = r"[\[(<,= ](-?\d+)[\])>, \n]";
    LIST = r"(?:\[|array<\w+: )([^\[\]<>\n]+)[\]>]";
    VALUE = r"%\w+";
    LOOP = r"\b(d\d)\b";
    ATTRIBUTE = r"[{,]( ?\w+ = (?:[^,{}<>\[\]\n]|<[^<>\n]*>|\[[^\[\]\n]*\])+,)";
    OP_NAME = r#"= "?(\w+\.[\w.]+)"#;
}

/// One of the places where the pattern matches: its group, if it has one.
fn place(dice: &mut Rng, text: &str, pattern: &Regex) -> Option<Range<usize>> {
    let places = pattern.captures_iter(text).filter_map(|found| found.get(1).or(found.get(0)));
    dice.choice(places.map(|found| found.range()).collect_vec())
}

fn replaced(text: &str, range: Range<usize>, new: &str) -> String {
    [&text[..range.start], new, &text[range.end..]].concat()
}

/// `None` where the text has no place for the change that the dice chose.
pub fn mutate(dice: &mut Rng, text: &str) -> Option<String> {
    let change = |pattern: &Regex, new: &dyn Fn(&mut Rng, &str) -> Option<String>, dice: &mut Rng| {
        let range = place(dice, text, pattern)?;
        Some(replaced(text, range.clone(), &new(dice, &text[range])?))
    };
    let another =
        |pattern: &'static Regex| move |dice: &mut Rng, _: &str| Some(text[place(dice, text, pattern)?].into());
    match dice.u8(..20) {
        0..7 => change(&TYPE, &other_type, dice).map(with_fresh_operands),
        7..11 => {
            let old = &text[place(dice, text, &TYPE)?];
            let new = other_type(dice, old)?;
            let everywhere = Regex::new(&format!(r"(\b|x){}([^\w.])", regex_lite::escape(old))).ok()?;
            Some(everywhere.replace_all(text, format!("${{1}}{new}${{2}}")).into())
        }
        11..14 => change(&NUMBER, &other_number, dice),
        14..16 => change(&LIST, &other_list, dice),
        16 => change(&VALUE, &another(&VALUE), dice),
        17 => change(&LOOP, &another(&LOOP), dice),
        18 => change(&ATTRIBUTE, &|_, _| Some(String::new()), dice),
        _ => change(&OP_NAME, &other_op, dice),
    }
}

fn other_number(dice: &mut Rng, old: &str) -> Option<String> {
    let old: i64 = old.parse().ok()?;
    Some(pick(dice, &[old.saturating_add(1), old.saturating_sub(1), old.saturating_mul(2), 0, 1, -1]).to_string())
}

/// Drops an entry, repeats one or swaps two.
fn rearrange(dice: &mut Rng, entries: &mut Vec<String>) -> Option<()> {
    let (one, other) = (dice.choice(0..entries.len())?, dice.usize(..entries.len()));
    match dice.u8(..3) {
        0 => drop(entries.remove(one)),
        1 => entries.insert(other, entries[one].clone()),
        _ => entries.swap(one, other),
    }
    Some(())
}

fn other_list(dice: &mut Rng, old: &str) -> Option<String> {
    let mut entries = old.split(", ").map(str::to_owned).collect();
    rearrange(dice, &mut entries).map(|()| entries.join(", "))
}

fn other_type(dice: &mut Rng, old: &str) -> Option<String> {
    let Some(parts) = SHAPED.captures(old) else { return Some((*pick(dice, ELEMENTS)).to_owned()) };
    let (mut container, mut element) = (&parts[1], &parts[3]);
    let mut sizes = parts[2].split_terminator('x').map(str::to_owned).collect_vec();
    match (dice.u8(..16), dice.choice(0..sizes.len())) {
        (0..3, _) => element = *pick(dice, ELEMENTS),
        (3, _) => container = *pick(dice, &["tensor", "memref", "vector"]),
        (4, _) => sizes = vec!["*".to_owned()],
        (5, _) | (_, None) => sizes.insert(dice.usize(..=sizes.len()), "1".to_owned()),
        (6..8, _) => rearrange(dice, &mut sizes)?,
        (8..11, Some(axis)) if container == "vector" => sizes[axis] = format!("[{}]", sizes[axis]),
        (8..11, Some(axis)) => sizes[axis] = "?".to_owned(),
        (_, Some(axis)) => {
            sizes[axis] = other_number(dice, &sizes[axis]).filter(|size| !size.starts_with('-')).unwrap_or("3".into())
        }
    }
    Some(format!("{container}<{}{element}{}>", sizes.iter().map(|size| format!("{size}x")).join(""), &parts[4]))
}

/// An op of the same dialect that has as many operands.
fn other_op(dice: &mut Rng, old: &str) -> Option<String> {
    let registry = ide::bundled_registry();
    let operands = |entry: &rules::OpEntry| entry.forms[0].def.operands.len();
    let (count, ops) = (operands(registry.op(old)?), registry.dialect_of(old)?.ops.values());
    dice.choice(ops.filter(|entry| operands(entry) == count).map(|entry| entry.name.to_string()).sorted().collect_vec())
}

/// A type that is changed at one place mostly contradicts a definition, and then no rule of an op is reached.
/// This gives each such use a new value of the type that it states.
fn with_fresh_operands(mut text: String) -> String {
    const MOST_USES: usize = 8;
    for number in 0..MOST_USES {
        let stale = errors(&File::checked(&text)).into_iter().find(|error| error.code == rules::codes::USE_TYPE.code);
        let Some(edited) = stale.and_then(|stale| {
            let (name, ty) = (stale.message.split(' ').next()?, stale.message.rsplit_once(" used here as ")?.1);
            let before = &text[..stale.range.end];
            let used = VALUE.find_iter(before).filter(|found| found.as_str() == name).last()?.range();
            let line = before[..used.start].rfind('\n')? + 1;
            let definition = format!("%fresh{number} = builtin.unrealized_conversion_cast to {ty}\n");
            Some(replaced(&replaced(&text, used, &format!("%fresh{number}")), line..line, &definition))
        }) else {
            break;
        };
        text = edited;
    }
    text
}
