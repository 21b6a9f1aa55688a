//! Decodes the C++ conditions of TableGen predicates. What it does not recognise becomes unknown.

use std::cell::RefCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Dump;
use super::classes::{Class, classes, mnemonic};
use super::records::Record;
use crate::{AttrClass, Measure, Predicate, TypeClass};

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
    /// The classes of dialects that were tested for, and that no record declares.
    pub undeclared: RefCell<Vec<String>>,
}

impl<'a> Decoder<'a> {
    pub fn new(dumps: &'a [Dump]) -> Self {
        Decoder { classes: classes(dumps), undeclared: RefCell::default() }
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

    fn class(&self, name: &str) -> Predicate {
        let decode = |class: &Class<'_>| match *class {
            Class::Defined(record) => mnemonic(record).map_or(Predicate::Unknown, Predicate::Named),
            // It tests for builtin classes only, so this ends.
            Class::Enum(predicate) => Decoder::new(&[]).predicate(predicate),
            Class::OfDialect(dialect) => all_of([Predicate::OfDialect(dialect.into()), Predicate::Unknown]),
            Class::Interface => Predicate::Unknown,
        };
        builtin_class(name).or_else(|| Some(any_of(self.classes.get(name)?.iter().map(decode)))).unwrap_or_else(|| {
            self.undeclared.borrow_mut().extend(name.contains("::").then(|| name.to_owned()));
            Predicate::Unknown
        })
    }
}

fn builtin_class(class: &str) -> Option<Predicate> {
    use Predicate::{Attr, Is};
    let typed = |class, word: &str| all_of([Attr(class), wrapped(Predicate::TypeOf, Predicate::Type(word.into()))]);
    let elements = |element| all_of([Attr(AttrClass::Elements), about("$_self.getType().getElementType()", element)]);
    Some(match class {
        "Type" | "Attribute" => Predicate::True,
        "IntegerType" => Is(TypeClass::Integer),
        "FloatType" => Is(TypeClass::Float),
        "IndexType" => Predicate::Type("index".into()),
        "NoneType" => Predicate::Type("none".into()),
        "BFloat16Type" => Predicate::Type("bf16".into()),
        "FloatTF32Type" => Predicate::Type("tf32".into()),
        "ComplexType" => Is(TypeClass::Complex),
        "TupleType" => Is(TypeClass::Tuple),
        "FunctionType" => Is(TypeClass::Function),
        "ShapedType" => Is(TypeClass::Shaped),
        "TensorType" => Is(TypeClass::Tensor),
        "RankedTensorType" => all_of([Is(TypeClass::Tensor), Is(TypeClass::Ranked)]),
        "UnrankedTensorType" => all_of([Is(TypeClass::Tensor), negated(Is(TypeClass::Ranked))]),
        "BaseMemRefType" => Is(TypeClass::MemRef),
        "MemRefType" => all_of([Is(TypeClass::MemRef), Is(TypeClass::Ranked)]),
        "UnrankedMemRefType" => all_of([Is(TypeClass::MemRef), negated(Is(TypeClass::Ranked))]),
        "VectorType" => Is(TypeClass::Vector),
        "FixedVectorType" => all_of([Is(TypeClass::Vector), negated(Is(TypeClass::Scalable))]),
        "ScalableVectorType" => all_of([Is(TypeClass::Vector), Is(TypeClass::Scalable)]),
        "quant::QuantizedType" => Is(TypeClass::Quantized),
        "quant::UniformQuantizedType" => Is(TypeClass::PerTensor),
        "quant::UniformQuantizedPerAxisType" => Is(TypeClass::PerAxis),
        "UnitAttr" => Attr(AttrClass::Unit),
        "IntegerAttr" => Attr(AttrClass::Integer),
        "BoolAttr" => typed(AttrClass::Integer, "i1"),
        "FloatAttr" => Attr(AttrClass::Float),
        "StringAttr" => Attr(AttrClass::String),
        "TypeAttr" => Attr(AttrClass::Type),
        "ArrayAttr" => Attr(AttrClass::Array),
        "DictionaryAttr" => Attr(AttrClass::Dictionary),
        "TypedAttr" => {
            let untyped =
                [AttrClass::Unit, AttrClass::Type, AttrClass::Array, AttrClass::Dictionary, AttrClass::Symbol];
            all_of([negated(any_of(untyped.map(Attr))), Predicate::Unknown])
        }
        "ElementsAttr" | "DenseElementsAttr" => Attr(AttrClass::Elements),
        "DenseIntElementsAttr" => elements(any_of([Is(TypeClass::Integer), Predicate::Type("index".into())])),
        "DenseFPElementsAttr" => elements(Is(TypeClass::Float)),
        "SymbolRefAttr" | "FlatSymbolRefAttr" => Attr(AttrClass::Symbol),
        "DenseArrayAttr" => Attr(AttrClass::DenseArray),
        "AffineMapAttr" => Attr(AttrClass::AffineMap),
        "IntegerSetAttr" => Attr(AttrClass::IntegerSet),
        _ => match dense_array_element(class) {
            Some(word) => typed(AttrClass::DenseArray, &word),
            None => named_type(&format!("f{}", class.strip_prefix("Float")?.strip_suffix("Type")?))?,
        },
    })
}

/// `i64` for `DenseI64ArrayAttr`.
pub(super) fn dense_array_element(class: &str) -> Option<String> {
    let word = class.strip_prefix("Dense")?.strip_suffix("ArrayAttr")?.to_lowercase().replace("bool", "i1");
    ir::Type::named(&word).map(|_| word)
}

fn named_type(word: &str) -> Option<Predicate> {
    ir::Type::named(word).map(|_| Predicate::Type(word.into()))
}

fn type_test(method: &str, width: &str) -> Option<Predicate> {
    use Predicate::Is;
    let index = || Predicate::Type("index".into());
    let integer =
        |class, prefix| if width.is_empty() { Some(Is(class)) } else { named_type(&format!("{prefix}{width}")) };
    Some(match method {
        "isSignlessInteger" | "isSignless" => integer(TypeClass::Signless, "i")?,
        "isSignedInteger" | "isSigned" => integer(TypeClass::Signed, "si")?,
        "isUnsignedInteger" | "isUnsigned" => integer(TypeClass::Unsigned, "ui")?,
        "isInteger" if width.is_empty() => Is(TypeClass::Integer),
        "isInteger" => all_of([Is(TypeClass::Integer), comparison("getWidth", "==", width.parse().ok()?)?]),
        "isIndex" => index(),
        "isSignlessIntOrIndex" => any_of([Is(TypeClass::Signless), index()]),
        "isIntOrIndex" => any_of([Is(TypeClass::Integer), index()]),
        "isIntOrFloat" => any_of([Is(TypeClass::Integer), Is(TypeClass::Float)]),
        "isIntOrIndexOrFloat" => any_of([Is(TypeClass::Integer), index(), Is(TypeClass::Float)]),
        "hasRank" => Is(TypeClass::Ranked),
        "hasStaticShape" => Is(TypeClass::StaticShape),
        "isScalable" => Is(TypeClass::Scalable),
        "hasTrait<ValueSemantics>" => all_of([Is(TypeClass::Shaped), negated(Is(TypeClass::MemRef))]),
        "isBF16" | "isTF32" => named_type(&method[2..].to_lowercase())?,
        _ => named_type(&format!("f{}", method.strip_prefix("isFloat").or_else(|| method.strip_prefix("isF"))?))?,
    })
}

fn comparison(method: &str, operator: &str, number: i64) -> Option<Predicate> {
    let measure = match method {
        "getRank" => Measure::Rank,
        "getWidth" | "getStorageTypeIntegralWidth" | "getIntOrFloatBitWidth" => Measure::Width,
        "getNumElements" => Measure::ElementCount,
        "size" => Measure::Length,
        "getInt" => Measure::Value,
        _ => return None,
    };
    Some(match operator {
        "==" => Predicate::Within(measure, Some(number), Some(number)),
        "!=" => negated(Predicate::Within(measure, Some(number), Some(number))),
        ">=" => Predicate::Within(measure, Some(number), None),
        ">" => Predicate::Within(measure, Some(number.checked_add(1)?), None),
        "<=" => Predicate::Within(measure, None, Some(number)),
        _ => Predicate::Within(measure, None, Some(number.checked_sub(1)?)),
    })
}

/// `predicate`, said of a part of `$_self` such as `$_self.getType().getElementType()`.
fn about(subject: &str, predicate: Predicate) -> Predicate {
    let Some(path) = subject.strip_prefix("$_self") else { return Predicate::Unknown };
    path.rsplit('.').filter(|step| !step.is_empty()).fold(predicate, |inner, step| match step {
        "getElementType()" | "getStorageType()" => wrapped(Predicate::Element, inner),
        "getType()" | "getValue()" => wrapped(Predicate::TypeOf, inner),
        _ => Predicate::Unknown,
    })
}

fn wrapped(wrap: fn(Box<Predicate>) -> Predicate, inner: Predicate) -> Predicate {
    if matches!(inner, Predicate::True | Predicate::Unknown) { inner } else { wrap(inner.into()) }
}

fn negated(inner: Predicate) -> Predicate {
    if inner == Predicate::Unknown { inner } else { Predicate::Not(inner.into()) }
}

fn distinct(parts: impl Iterator<Item = Predicate>) -> Vec<Predicate> {
    parts.fold(Vec::new(), |mut kept, part| {
        if !kept.contains(&part) {
            kept.push(part);
        }
        kept
    })
}

fn all_of(parts: impl IntoIterator<Item = Predicate>) -> Predicate {
    let flat = parts.into_iter().flat_map(|part| if let Predicate::All(inner) = part { inner } else { vec![part] });
    match distinct(flat.filter(|part| *part != Predicate::True)).into_iter().at_most_one() {
        Ok(only) => only.unwrap_or(Predicate::True),
        Err(several) => Predicate::All(several.collect()),
    }
}

fn any_of(parts: impl IntoIterator<Item = Predicate>) -> Predicate {
    let flat =
        distinct(parts.into_iter().flat_map(|part| if let Predicate::Any(inner) = part { inner } else { vec![part] }));
    if flat.contains(&Predicate::True) {
        return Predicate::True;
    }
    flat.into_iter().exactly_one().unwrap_or_else(|several| Predicate::Any(several.collect()))
}

fn depth_change(c: char) -> i32 {
    i32::from("([{".contains(c)) - i32::from(")]}".contains(c))
}

fn is_balanced(code: &str) -> bool {
    code.chars().try_fold(0, |depth, c| Some(depth + depth_change(c)).filter(|depth| *depth >= 0)) == Some(0)
}

/// Splits at an operator outside brackets.
fn split<'a>(code: &'a str, operator: &str) -> Vec<&'a str> {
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
