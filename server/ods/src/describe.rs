//! Says in words which part of a constraint is not met.

use itertools::Itertools;

use crate::{AttrClass, Measure, Predicate, Subject, TypeClass};

impl Predicate {
    /// What `subject` must be and is not, to follow "must be".
    pub fn unmet(&self, subject: Subject<'_>) -> String {
        let fails = |part: &&Predicate| part.holds(subject) == Some(false);
        match (self, subject) {
            (Predicate::All(parts), _) => {
                parts.iter().find(fails).map_or_else(|| self.describe(), |part| part.unmet(subject))
            }
            (Predicate::Any(parts), _) => {
                // The alternatives that come closest: those whose first demand is met.
                let starts_well = |part: &&Predicate| matches!(part, Predicate::All(demands) if !demands.first().is_some_and(|first| fails(&first)));
                let close = parts.iter().filter(starts_well).collect_vec();
                let candidates = if close.is_empty() { parts.iter().collect() } else { close };
                alternatives(candidates.into_iter().map(|part| part.unmet(subject)))
            }
            (Predicate::Element(inner), Subject::Type(ty)) if ty.shaped().is_some() => {
                format!("{OF_ELEMENTS}{}", inner.unmet(Subject::Type(ty.element())))
            }
            _ => self.describe(),
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Predicate::True => "anything".to_owned(),
            Predicate::Unknown => "what its dialect admits".to_owned(),
            Predicate::All(parts) => {
                parts.iter().filter(|part| **part != Predicate::Unknown).map(Predicate::describe).join(" ")
            }
            Predicate::Any(parts) => alternatives(parts.iter().map(Predicate::describe)),
            Predicate::Not(inner) => format!("not {}", inner.describe()),
            Predicate::Is(class) => class.words().to_owned(),
            Predicate::Type(name) | Predicate::Named(name) => name.to_string(),
            Predicate::OfDialect(dialect) => format!("of the dialect {dialect}"),
            Predicate::Flags(mask) => format!("made of the bits {mask:#x}"),
            Predicate::PowerOfTwo => "a power of 2".to_owned(),
            Predicate::Attr(class) => class.words().to_owned(),
            Predicate::Text(text) => format!("\"{text}\""),
            Predicate::Within(measure, least, most) => {
                let prefix = match measure {
                    Measure::Rank => "of rank ",
                    Measure::Width => "of width ",
                    Measure::ElementCount => "of element count ",
                    Measure::Length => "of length ",
                    Measure::Value => "",
                };
                match (least, most) {
                    (Some(least), Some(most)) if least == most => format!("{prefix}{least}"),
                    (Some(least), Some(most)) => format!("{prefix}{least} to {most}"),
                    (Some(least), None) => format!("{prefix}{least} or more"),
                    (None, most) => format!("{prefix}{} or less", most.unwrap_or(i64::MAX)),
                }
            }
            Predicate::Element(inner) => format!("{OF_ELEMENTS}{}", inner.describe()),
            Predicate::Each(inner) => format!("with each member {}", inner.describe()),
            Predicate::TypeOf(inner) => format!("of type {}", inner.describe()),
            Predicate::Sizes(sizes) => format!("of shape {sizes:?}"),
            Predicate::Parameter(name, inner) => format!("with `{name}` {}", inner.describe()),
            Predicate::Encoding(inner) => format!("with the encoding {}", inner.describe()),
        }
    }
}

const OF_ELEMENTS: &str = "of element type ";

/// `a, b or c`, with a lead that all share said once.
fn alternatives(phrases: impl Iterator<Item = String>) -> String {
    let phrases = phrases.unique().collect_vec();
    let lead = [OF_ELEMENTS, "of rank "]
        .into_iter()
        .find(|lead| phrases.iter().all(|phrase| phrase.starts_with(lead)))
        .unwrap_or("");
    match phrases.iter().map(|phrase| &phrase[lead.len()..]).collect_vec().as_slice() {
        [others @ .., last] if !others.is_empty() => format!("{lead}{} or {last}", others.join(", ")),
        _ => phrases.concat(),
    }
}

impl TypeClass {
    fn words(self) -> &'static str {
        match self {
            TypeClass::Integer => "an integer",
            TypeClass::Signless => "a signless integer",
            TypeClass::Signed => "signed",
            TypeClass::Unsigned => "unsigned",
            TypeClass::Float => "a float",
            TypeClass::Complex => "complex",
            TypeClass::Tuple => "a tuple",
            TypeClass::Function => "a function",
            TypeClass::Quantized => "quantized",
            TypeClass::PerTensor => "quantized per tensor",
            TypeClass::PerAxis => "quantized per axis",
            TypeClass::Shaped => "a shaped type",
            TypeClass::Tensor => "a tensor",
            TypeClass::MemRef => "a memref",
            TypeClass::Vector => "a vector",
            TypeClass::Scalable => "scalable",
            TypeClass::AllScalable => "scalable on every axis",
            TypeClass::Ranked => "ranked",
            TypeClass::StaticShape => "of static shape",
            TypeClass::NoZeroSize => "without an axis of size 0",
            TypeClass::AllZeroSizes => "of size 0 on every axis",
        }
    }
}

impl AttrClass {
    fn words(self) -> &'static str {
        match self {
            AttrClass::Unit => "a unit attribute",
            AttrClass::Integer => "an integer",
            AttrClass::Float => "a float",
            AttrClass::String => "a string",
            AttrClass::Type => "a type",
            AttrClass::Array => "an array `[...]`",
            AttrClass::Dictionary => "a dictionary",
            AttrClass::DenseArray => "an `array<...>`",
            AttrClass::Elements => "elements such as `dense<...>`",
            AttrClass::Symbol => "a symbol",
            AttrClass::AffineMap => "an affine map",
            AttrClass::IntegerSet => "an affine set",
        }
    }
}
