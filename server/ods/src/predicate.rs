//! Constraints on types and attributes, which come out true, false or unknown.

use std::collections::BTreeMap;

use ir::{Attr, Container, Maybe, Scalar, Signedness, Type, TypeKind, all, any};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::TypeDef;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Predicate {
    #[default]
    True,
    /// Only C++ knows.
    Unknown,
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
    Not(Box<Predicate>),
    Is(TypeClass),
    /// The builtin type that is this word.
    Type(SmolStr),
    /// The dialect type or attribute of this name.
    Named(SmolStr),
    /// Any type or attribute of this dialect.
    OfDialect(SmolStr),
    Attr(AttrClass),
    /// An integer attribute that has no bit but these.
    Flags(u64),
    PowerOfTwo,
    /// A string attribute with this text.
    Text(SmolStr),
    /// The measure lies within these bounds.
    Within(Measure, Option<i64>, Option<i64>),
    /// Of the element of a shaped or complex type, or the storage of a quantized one.
    Element(Box<Predicate>),
    /// Of each member of a tuple or an array.
    Each(Box<Predicate>),
    /// Of the type that an attribute has or holds.
    TypeOf(Box<Predicate>),
    /// A shaped type with just these sizes.
    Sizes(Vec<i64>),
    /// Of this parameter of a dialect's type.
    Parameter(SmolStr, Box<Predicate>),
    /// A tensor has an encoding of which this holds.
    Encoding(Box<Predicate>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TypeClass {
    Integer,
    Signless,
    Signed,
    Unsigned,
    Float,
    Complex,
    Tuple,
    Function,
    Quantized,
    PerTensor,
    PerAxis,
    Shaped,
    Tensor,
    MemRef,
    Vector,
    Scalable,
    AllScalable,
    Ranked,
    StaticShape,
    NoZeroSize,
    AllZeroSizes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AttrClass {
    Unit,
    Integer,
    Float,
    String,
    Type,
    Array,
    Dictionary,
    DenseArray,
    Elements,
    Symbol,
    AffineMap,
    IntegerSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Rank,
    Width,
    ElementCount,
    /// Of an array.
    Length,
    /// Of an integer attribute.
    Value,
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Type(&'a Type),
    Attr(&'a Attr),
}

impl Predicate {
    pub fn holds(&self, subject: Subject<'_>) -> Maybe {
        match (self, subject) {
            (Predicate::True, _) => Some(true),
            (Predicate::Unknown, _) | (_, Subject::Attr(Attr::Opaque)) => None,
            (_, Subject::Type(ty)) if ty.is_unknown() => None,
            (Predicate::All(parts), _) => all(parts.iter().map(|part| part.holds(subject))),
            (Predicate::Any(parts), _) => any(parts.iter().map(|part| part.holds(subject))),
            (Predicate::Not(inner), _) => inner.holds(subject).map(|holds| !holds),
            (Predicate::Within(measure, least, most), _) => {
                let value = measure.of(subject)?;
                Some(least.is_none_or(|least| value >= least) && most.is_none_or(|most| value <= most))
            }
            (_, Subject::Type(ty)) => self.holds_for_type(ty),
            (_, Subject::Attr(attr)) => self.holds_for_attr(attr),
        }
    }

    fn holds_for_type(&self, ty: &Type) -> Maybe {
        match (self, ty.kind()) {
            (Predicate::Is(class), _) => class.contains(ty),
            (Predicate::Type(word), TypeKind::Float(kind)) => Some(word == kind.name),
            (Predicate::Type(word), TypeKind::Integer { width, signedness }) => {
                let prefix = ["i", "si", "ui"][*signedness as usize];
                Some(word.strip_prefix(prefix).and_then(|digits| digits.parse().ok()) == Some(*width))
            }
            (Predicate::Type(word), _) => Some(ty.is_index() && word == "index" || ty.is_none() && word == "none"),
            (Predicate::Named(wanted), TypeKind::Dialect { name, .. }) => has_name(name, wanted),
            (Predicate::OfDialect(dialect), TypeKind::Dialect { name, .. }) => Some(dialect_of(name) == dialect),
            (Predicate::Named(_) | Predicate::OfDialect(_), _) => Some(false),
            (Predicate::Element(inner), TypeKind::Shaped(shaped)) => inner.holds(Subject::Type(&shaped.element)),
            (Predicate::Element(inner), TypeKind::Complex(part)) => inner.holds(Subject::Type(part)),
            (Predicate::Element(inner), TypeKind::Dialect { .. }) => {
                let storage = ty.quantized().map(|quantized| &quantized.storage);
                inner.holds(Subject::Type(storage.or_else(|| ty.parameter("elementType")?.as_type())?))
            }
            (Predicate::Sizes(wanted), _) => Some(ty.sizes()?.iter().copied().eq(wanted.iter().copied().map(Some))),
            (Predicate::Parameter(name, inner), _) => match ty.parameter(name)? {
                Attr::Type(ty) => inner.holds(Subject::Type(ty)),
                attr => inner.holds(Subject::Attr(attr)),
            },
            (Predicate::Encoding(inner), _) => {
                let encoding = ty.shaped().and_then(|shaped| shaped.encoding.as_ref());
                encoding.map_or(Some(false), |encoding| inner.holds(Subject::Attr(encoding)))
            }
            (Predicate::Each(inner), TypeKind::Tuple(members)) => {
                all(members.iter().map(|m| inner.holds(Subject::Type(m))))
            }
            _ => None,
        }
    }

    fn holds_for_attr(&self, attr: &Attr) -> Maybe {
        match (self, attr) {
            // Custom syntax gives enum cases, which are checked against the cases themselves.
            (_, Attr::Keyword(_)) => None,
            (Predicate::Attr(class), _) => class.contains(attr),
            (Predicate::Named(wanted), Attr::Dialect(attr)) => has_name(&attr.name, wanted),
            (Predicate::OfDialect(dialect), Attr::Dialect(attr)) => Some(dialect_of(&attr.name) == dialect),
            (Predicate::Named(_) | Predicate::OfDialect(_), _) => Some(false),
            (Predicate::Flags(mask), _) => Some(u64::try_from(attr.as_int()?).ok()? & !mask == 0),
            (Predicate::PowerOfTwo, _) => Some(u64::try_from(attr.as_int()?).ok()?.is_power_of_two()),
            (Predicate::Text(wanted), _) => attr.as_str().map(|text| text == wanted),
            (Predicate::Each(inner), Attr::Array(members)) => {
                all(members.iter().map(|m| inner.holds(Subject::Attr(m))))
            }
            (Predicate::Each(inner), Attr::DenseArray(ty, values)) => {
                let holds = |value: &Scalar| inner.holds(Subject::Attr(&Attr::Int(value.int()?.into(), ty.clone())));
                all(values.iter().map(holds))
            }
            (Predicate::TypeOf(inner), Attr::Type(ty) | Attr::DenseArray(ty, _)) => inner.holds(Subject::Type(ty)),
            (Predicate::TypeOf(inner), _) => inner.holds(Subject::Type(attr.ty()?)),
            _ => None,
        }
    }

    /// The name of the one dialect type or attribute that it admits.
    pub fn only_name(&self) -> Option<&str> {
        match self {
            Predicate::Named(name) => Some(name),
            Predicate::All(parts) => parts.iter().find_map(Predicate::only_name),
            _ => None,
        }
    }

    pub(crate) fn only_type(&self, declared: &BTreeMap<SmolStr, TypeDef>) -> Option<Type> {
        match self {
            Predicate::Type(word) => Type::named(word),
            Predicate::Named(name) if !declared.get(name)?.has_parameters => Some(ir::Structure::default().named(name)),
            _ => None,
        }
    }
}

fn dialect_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(dialect, _)| dialect)
}

/// `#d<kind A>` is another spelling of `#d.kind<A>`.
fn has_name(name: &str, wanted: &str) -> Maybe {
    (name != dialect_of(wanted)).then(|| name == wanted)
}

impl TypeClass {
    fn contains(self, ty: &Type) -> Maybe {
        let is_signed = |ty: &Type| ty.signedness() != Some(Signedness::Unsigned);
        Some(match (self, ty.kind()) {
            (
                TypeClass::Quantized | TypeClass::PerTensor | TypeClass::PerAxis,
                TypeKind::Dialect { structure: None, .. },
            ) => return None,
            // Types of other dialects may implement these interfaces.
            (TypeClass::Shaped | TypeClass::Float, TypeKind::Dialect { .. }) if ty.quantized().is_none() => {
                return None;
            }
            (TypeClass::Integer, _) => ty.int_width().is_some(),
            (TypeClass::Signed, TypeKind::Dialect { .. }) => ty.quantized().is_some_and(|own| is_signed(&own.storage)),
            (TypeClass::Signless, _) => ty.signedness() == Some(Signedness::Signless),
            (TypeClass::Signed, _) => ty.signedness() == Some(Signedness::Signed),
            (TypeClass::Unsigned, _) => ty.signedness() == Some(Signedness::Unsigned),
            (TypeClass::Float, _) => ty.is_float(),
            (TypeClass::Complex, _) => ty.complex_part().is_some(),
            (TypeClass::Tuple, _) => ty.tuple().is_some(),
            (TypeClass::Function, _) => ty.signature().is_some(),
            (TypeClass::Quantized, _) => ty.quantized().is_some(),
            (TypeClass::PerTensor, _) => ty.quantized().is_some_and(|quantized| quantized.axis.is_none()),
            (TypeClass::PerAxis, _) => ty.quantized().is_some_and(|quantized| quantized.axis.is_some()),
            (TypeClass::Shaped, _) => ty.shaped().is_some(),
            (TypeClass::Tensor, _) => ty.is_tensor(),
            (TypeClass::MemRef, _) => ty.container() == Some(Container::MemRef),
            (TypeClass::Vector, _) => ty.container() == Some(Container::Vector),
            (TypeClass::Scalable, _) => ty.shaped()?.scalable != 0,
            (TypeClass::AllScalable, _) => {
                ty.rank()? > 0 && ty.shaped()?.scalable.count_ones() as usize == ty.rank()?
            }
            (TypeClass::Ranked, _) => ty.shaped()?.sizes.is_some(),
            (TypeClass::StaticShape, _) => ty.shaped().map(|_| ty.has_static_shape())?,
            (TypeClass::NoZeroSize, _) => !ty.sizes()?.contains(&Some(0)),
            (TypeClass::AllZeroSizes, _) => ty.sizes()?.iter().all(|size| *size == Some(0)),
        })
    }
}

impl AttrClass {
    fn contains(self, attr: &Attr) -> Maybe {
        Some(match attr {
            Attr::Unit => self == AttrClass::Unit,
            Attr::Int(..) => self == AttrClass::Integer,
            Attr::Float(..) => self == AttrClass::Float,
            Attr::String(_) => self == AttrClass::String,
            Attr::Type(_) => self == AttrClass::Type,
            Attr::Array(_) => self == AttrClass::Array,
            Attr::Dictionary(_) => self == AttrClass::Dictionary,
            Attr::DenseArray(..) => self == AttrClass::DenseArray,
            Attr::Elements(_) => self == AttrClass::Elements,
            Attr::SymbolRef(_) => self == AttrClass::Symbol,
            Attr::AffineMap(_) => self == AttrClass::AffineMap,
            Attr::IntegerSet(_) => self == AttrClass::IntegerSet,
            // Elements are an interface, which a dialect's attribute may implement.
            Attr::Dialect(_) if self == AttrClass::Elements => return None,
            Attr::Dialect(_) | Attr::Strided { .. } => false,
            Attr::Keyword(_) | Attr::Opaque => return None,
        })
    }
}

impl Measure {
    fn of(self, subject: Subject<'_>) -> Option<i64> {
        match (self, subject) {
            (Measure::Rank, Subject::Type(ty)) => {
                ty.rank().map(|rank| rank as i64).or_else(|| ty.parameter("rank")?.as_int())
            }
            (Measure::Width, Subject::Type(ty)) => ty.bit_width().map(i64::from),
            (Measure::ElementCount, Subject::Type(ty)) => ty.element_count(),
            (Measure::Length, Subject::Attr(Attr::Array(members))) => Some(members.len() as i64),
            (Measure::Length, Subject::Attr(Attr::DenseArray(_, values))) => Some(values.len() as i64),
            (Measure::Value, Subject::Attr(attr)) => attr.as_int(),
            _ => None,
        }
    }
}
