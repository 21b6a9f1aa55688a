//! Decodes the C++ conditions of TableGen predicates. What it does not recognise becomes unknown.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::builtin::{builtin_class, comparison, type_test};
use super::classes::{Class, classes, mnemonic};
use super::combine::{about, all_of, any_of, negated, wrapped};
use super::records::Record;
use super::{Dump, Meanings};
use crate::{Measure, Predicate, TypeClass};

macro_rules! pattern {
    ($text:literal) => {{
        use {regex_lite::Regex, std::sync::LazyLock};
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new($text).expect("the pattern is valid"));
        &*PATTERN
    }};
}
pub(super) use pattern;

/// C++ without white space, the common namespaces and casts.
pub(super) fn normalise(code: &str) -> String {
    let code = pattern!(r"\s+|(::)?\b(mlir|llvm)::").replace_all(code, "").replace("<::", "<").replace("(::", "(");
    let mut code = code.trim_start_matches("::").to_owned();
    let cast = pattern!(r"\bcast<[\w:]+>\(((?:[\w$.]|\(\d*\))+)\)|\.cast<[\w:]+>\(\)");
    while cast.is_match(&code) {
        code = cast.replace_all(&code, "$1").into_owned();
    }
    code
}

pub(super) struct Decoder<'a> {
    classes: FxHashMap<String, Vec<Class<'a>>>,
    meanings: &'a Meanings,
    /// The classes of dialects that were tested for, and that no record declares.
    pub undeclared: RefCell<Vec<String>>,
}

impl<'a> Decoder<'a> {
    pub fn new(dumps: &'a [Dump], meanings: &'a Meanings) -> Self {
        Decoder { classes: classes(dumps), meanings, undeclared: RefCell::default() }
    }

    pub fn predicate(&self, record: Record<'_>) -> Predicate {
        if record.is_a("CPred") {
            return self.condition(&normalise(record.text("predExpr")));
        }
        let children = || record.records("children").map(|child| self.predicate(child));
        match record.record("kind").map_or("", Record::name) {
            "PredCombinerAnd" => all_of(children()),
            "PredCombinerOr" => any_of(children()),
            "PredCombinerNot" => negated(all_of(children())),
            "PredCombinerSubstLeaves" if record.text("pattern") == "$_self" => {
                match normalise(record.text("replacement")).as_str() {
                    // The variable of a lambda, which the enclosing `Concat` binds.
                    "elementType" | "t" | "attr" => all_of(children()),
                    subject => about(subject, all_of(children())),
                }
            }
            "PredCombinerConcat" => {
                let (prefix, suffix) = (normalise(record.text("prefix")), normalise(record.text("suffix")));
                if prefix.starts_with("all_of($_self,") || prefix.starts_with("all_of($_self.getTypes(),") {
                    wrapped(Predicate::Each, all_of(children()))
                } else {
                    let subject = suffix.strip_prefix(";}(").and_then(|call| call.strip_suffix(')'));
                    subject.map_or(Predicate::Unknown, |subject| about(subject, all_of(children())))
                }
            }
            _ => Predicate::Unknown,
        }
    }

    fn condition(&self, code: &str) -> Predicate {
        if let Some(meaning) = self.meanings.get(code) {
            return meaning.clone();
        }
        if let parts @ [_, _, ..] = split(code, "||").as_slice() {
            return any_of(parts.iter().map(|part| self.condition(part)));
        }
        if let parts @ [_, _, ..] = split(code, "&&").as_slice() {
            return all_of(parts.iter().map(|part| self.condition(part)));
        }
        if let Some(inner) =
            code.strip_prefix('(').and_then(|code| code.strip_suffix(')')).filter(|inner| is_balanced(inner))
        {
            return self.condition(inner);
        }
        if let Some(found) =
            pattern!(r"^!\(\$_self\.getValue\(\)\.getZExtValue\(\)&\(~\(([\du|]+)\)\)\)$").captures(code)
        {
            let mask =
                found[1].split('|').try_fold(0, |mask, bits| Some(mask | bits.strip_suffix('u')?.parse::<u64>().ok()?));
            return mask.map_or(Predicate::Unknown, Predicate::Flags);
        }
        if let Some(inner) = code.strip_prefix('!').filter(|inner| split(inner, "==").len() == 1) {
            return negated(self.condition(inner));
        }
        self.test(code).unwrap_or(Predicate::Unknown)
    }

    fn test(&self, code: &str) -> Option<Predicate> {
        match code {
            "true" => return Some(Predicate::True),
            "all_of($_self.getShape(),[](autov){returnv!=0;})" => return Some(Predicate::Is(TypeClass::NoZeroSize)),
            "all_of($_self.getShape(),[](autov){returnv==0;})" => return Some(Predicate::Is(TypeClass::AllZeroSizes)),
            "tosa::isa_tosa_shape_type($_self)" => return Some(Predicate::Named("tosa.shape".into())),
            _ => {}
        }
        if let Some(found) = pattern!(r"^isa<([\w:,]+)>\((.+)\)$").captures(code) {
            return Some(about(&found[2], any_of(found[1].split(',').map(|class| self.class(class)))));
        }
        if let Some(found) = pattern!(r"^(.+)\.isa<([\w:,]+)>\(\)$").captures(code) {
            return Some(about(&found[1], any_of(found[2].split(',').map(|class| self.class(class)))));
        }
        if let Some(found) = pattern!(r#"^\$_self\.getValue\(\)=="([^"]*)"$"#).captures(code) {
            return Some(Predicate::Text(found[1].into()));
        }
        if let Some(found) = pattern!(r"^\$_self\.getValue\(\)\.eq\(APInt\(\d+,(\d+)\)\)$").captures(code) {
            return comparison("getInt", "==", found[1].parse().ok()?);
        }
        if let Some(found) = pattern!(r"^(.+)\.getShape\(\)==ArrayRef<int64_t>\(\{([\d,]+)\}\)$").captures(code) {
            return Some(about(&found[1], Predicate::Sizes(numbers(&found[2])?)));
        }
        if let Some(found) = pattern!(r"^is_contained\(\{([-\d,]+)\},(.+)\.(\w+)\(\)\)$").captures(code) {
            let each = numbers(&found[1])?.into_iter().map(|number| comparison(&found[3], "==", number));
            return Some(about(&found[2], any_of(each.collect::<Option<Vec<_>>>()?)));
        }
        if let Some(found) =
            pattern!(r"^all_of\(\$_self\.asArrayRef\(\),\[&\]\(autov\)\{returnv(>=|>)(\d+);\}\)$").captures(code)
        {
            return Some(wrapped(Predicate::Each, comparison("getInt", &found[1], found[2].parse().ok()?)?));
        }
        if let Some(found) = pattern!(r"^(.+)\.(\w+)\(\)(==|>=|<=|>|<|!=)(-?\d+)$").captures(code) {
            return Some(about(&found[1], comparison(&found[2], &found[3], found[4].parse().ok()?)?));
        }
        let found = pattern!(r"^(.+)\.([\w<>]+)\((\d*)\)$").captures(code)?;
        let subject = &found[1];
        match (subject, &found[2]) {
            ("$_self.getValue()", "isStrictlyPositive") => Some(Predicate::Within(Measure::Value, Some(1), None)),
            ("$_self.getValue()", "isPowerOf2") => Some(Predicate::PowerOfTwo),
            ("$_self.getValue()", "isNegative") => Some(Predicate::Within(Measure::Value, None, Some(-1))),
            (_, method) => Some(about(subject, type_test(method, &found[3])?)),
        }
    }

    pub fn known_class(&self, name: &str) -> Option<Predicate> {
        let decode = |class: &Class<'_>| match *class {
            Class::Defined(record) => mnemonic(record).map_or(Predicate::Unknown, Predicate::Named),
            Class::Perhaps(record) => {
                all_of([mnemonic(record).map_or(Predicate::Unknown, Predicate::Named), Predicate::Unknown])
            }
            // It tests for builtin classes only, so this ends.
            Class::Enum(predicate) => Decoder::new(&[], self.meanings).predicate(predicate),
            Class::OfDialect(dialect) => all_of([Predicate::OfDialect(dialect.into()), Predicate::Unknown]),
            Class::Interface => Predicate::Unknown,
        };
        let declared = || Some(any_of(self.classes.get(name)?.iter().map(decode)));
        self.meanings.get(name).cloned().or_else(|| builtin_class(name)).or_else(declared)
    }

    fn class(&self, name: &str) -> Predicate {
        self.known_class(name).unwrap_or_else(|| {
            self.undeclared.borrow_mut().extend(name.contains("::").then(|| name.to_owned()));
            Predicate::Unknown
        })
    }
}

fn numbers(list: &str) -> Option<Vec<i64>> {
    list.split(',').map(|number| number.parse().ok()).collect()
}

fn depth_change(c: char) -> i32 {
    i32::from("([{".contains(c)) - i32::from(")]}".contains(c))
}

fn is_balanced(code: &str) -> bool {
    code.chars().try_fold(0, |depth, c| Some(depth + depth_change(c)).filter(|depth| *depth >= 0)) == Some(0)
}

/// Splits at an operator outside brackets.
pub(super) fn split<'a>(code: &'a str, operator: &str) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, c) in code.char_indices() {
        depth += depth_change(c);
        if depth == 0 && at >= start && code[at..].starts_with(operator) {
            parts.push(&code[start..at]);
            start = at + operator.len();
        }
    }
    parts.push(&code[start..]);
    parts
}
