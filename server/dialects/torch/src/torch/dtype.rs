//! Dtypes, and how PyTorch promotes them. One that is not known is [`Type::UNKNOWN`].

use ir::{Signedness, Type, TypeKind};
use itertools::Itertools;
use rules::Value;
use smallvec::{SmallVec, smallvec};

/// In the order of promotion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Bool,
    Integer,
    Float,
    Complex,
}

/// `None` for a quantized or an unknown dtype.
pub fn kind(dtype: &Type) -> Option<Kind> {
    match dtype.kind() {
        TypeKind::Integer { width: 1, .. } => Some(Kind::Bool),
        TypeKind::Integer { .. } => Some(Kind::Integer),
        TypeKind::Float(_) => Some(Kind::Float),
        TypeKind::Complex(_) => Some(Kind::Complex),
        _ => None,
    }
}

/// The dtypes that an op takes.
#[derive(Clone, Copy)]
pub struct Domain {
    pub description: &'static str,
    pub admits: fn(&Type) -> bool,
}

pub const ANY: Domain = Domain { description: "any dtype", admits: |_| true };
pub const BOOLS: Domain = Domain { description: "the dtype i1", admits: |dtype| dtype.is_int(1) };
pub const NUMBERS: Domain = Domain { description: "a numeric dtype", admits: |dtype| !dtype.is_int(1) };
pub const FLOATS: Domain = Domain { description: "a float dtype", admits: Type::is_float };
pub const COMPLEXES: Domain = Domain { description: "a complex dtype", admits: |own| kind(own) == Some(Kind::Complex) };
pub const INEXACT: Domain =
    Domain { description: "a float or complex dtype", admits: |dtype| kind(dtype) >= Some(Kind::Float) };
pub const INTEGRAL: Domain =
    Domain { description: "an integer dtype or i1", admits: |dtype| kind(dtype) <= Some(Kind::Integer) };
pub const REALS: Domain = Domain { description: "a real dtype", admits: |dtype| kind(dtype) != Some(Kind::Complex) };
pub const REAL_NUMBERS: Domain = Domain {
    description: "an integer or float dtype",
    admits: |dtype| matches!(kind(dtype), Some(Kind::Integer | Kind::Float)),
};
pub const COMPLEX_PARTS: Domain =
    Domain { description: "the dtype f16, f32 or f64", admits: |own| own.is_float() && !complex(own).is_unknown() };
pub const LONGS: Domain = Domain { description: "the dtype si64", admits: |dtype| *dtype == long() };
pub const INDICES: Domain =
    Domain { description: "the dtype si64 or si32", admits: |dtype| [long(), named("si32")].contains(dtype) };

pub fn named(word: &str) -> Type {
    Type::named(word).unwrap_or_default()
}

pub fn long() -> Type {
    signed(64)
}

pub fn boolean() -> Type {
    Type::int(1)
}

fn signed(width: u32) -> Type {
    TypeKind::Integer { width, signedness: Signedness::Signed }.into()
}

/// The complex dtype whose parts have this float dtype.
pub fn complex(part: &Type) -> Type {
    match part.float().map(|float| float.name) {
        Some("f16" | "f32" | "f64") => TypeKind::Complex(part.clone()).into(),
        _ if part.complex_part().is_some() => part.clone(),
        _ => Type::UNKNOWN,
    }
}

pub fn real(dtype: &Type) -> Type {
    dtype.complex_part().unwrap_or(dtype).clone()
}

/// The dtype with this number in `c10::ScalarType`. Beyond these, torch-mlir and PyTorch count differently.
pub fn numbered(number: i64) -> Type {
    match number {
        0..=7 => named(["ui8", "si8", "si16", "si32", "si64", "f16", "f32", "f64"][number as usize]),
        8..=10 => complex(&numbered(number - 3)),
        11 => boolean(),
        15 => named("bf16"),
        23..=26 => named(["f8E5M2", "f8E4M3FN", "f8E5M2FNUZ", "f8E4M3FNUZ"][number as usize - 23]),
        _ => Type::UNKNOWN,
    }
}

pub fn number_of(dtype: &Type) -> Option<i64> {
    (0..=26).find(|number| !dtype.is_unknown() && numbered(*number) == *dtype)
}

/// A signless integer is a signed one, unless it has one bit.
pub fn from_builtin(element: &Type) -> Type {
    match element.kind() {
        TypeKind::Integer { width: width @ 2.., signedness: Signedness::Signless } => signed(*width),
        _ => element.clone(),
    }
}

/// The least dtype that holds both.
pub fn promote(a: &Type, b: &Type) -> Type {
    let Some(kinds) = kind(a).zip(kind(b)) else { return Type::UNKNOWN };
    let (low, high) = if (kinds.0, a.bit_width()) <= (kinds.1, b.bit_width()) { (a, b) } else { (b, a) };
    let is_unsigned = |dtype: &Type| dtype.signedness() == Some(Signedness::Unsigned);
    match (kinds.0.min(kinds.1), kinds.0.max(kinds.1)) {
        _ if a == b => a.clone(),
        // PyTorch does not promote its narrow floats and wide unsigned integers.
        _ if [a, b].iter().any(|own| number_of(own).is_none_or(|number| number > 15)) => Type::UNKNOWN,
        (Kind::Float | Kind::Complex, Kind::Complex) => complex(&promote(&real(low), &real(high))),
        (Kind::Integer, Kind::Integer) if a.bit_width() == b.bit_width() && is_unsigned(a) != is_unsigned(b) => {
            signed(16)
        }
        (Kind::Float, Kind::Float) if a.bit_width() == b.bit_width() => named("f32"),
        _ => high.clone(),
    }
}

/// How much an operand has to say in a promotion.
#[derive(Clone, Copy, PartialEq)]
enum Weight {
    Scalar,
    ZeroRank,
    Ranked,
}

/// All that an operand may be, where its type leaves that open.
fn readings(operand: &Value, default_float: &Type) -> SmallVec<[(Weight, Type); 2]> {
    let dtype = || operand.element().clone();
    match (operand.ty.dialect_name(), operand.rank()) {
        (_, Some(0)) => smallvec![(Weight::ZeroRank, dtype())],
        (_, Some(_)) => smallvec![(Weight::Ranked, dtype())],
        _ if operand.ty.shaped().is_some() => smallvec![(Weight::ZeroRank, dtype()), (Weight::Ranked, dtype())],
        (Some("torch.bool"), _) => smallvec![(Weight::Scalar, boolean())],
        (Some("torch.int"), _) => smallvec![(Weight::Scalar, long())],
        (Some("torch.float"), _) => smallvec![(Weight::Scalar, default_float.clone())],
        (Some("torch.number"), _) => smallvec![(Weight::Scalar, long()), (Weight::Scalar, default_float.clone())],
        _ => smallvec![(Weight::Ranked, Type::UNKNOWN)],
    }
}

/// A lighter operand counts only where it is of a higher kind.
fn outweigh(heavy: Type, light: Type) -> Type {
    match kind(&heavy).zip(kind(&light)) {
        None => Type::UNKNOWN,
        Some((own, other)) if own >= other => heavy,
        Some((Kind::Float, _)) if heavy == named("bf16") => complex(&named("f32")),
        Some((Kind::Float, _)) => complex(&heavy),
        Some(_) => light,
    }
}

/// The dtype in which an op computes on these tensors and scalars.
pub fn common(operands: &[&Value], default_float: &Type) -> Type {
    /// More operands of unknown rank leave the dtype open.
    const MOST_READINGS: usize = 16;
    if let Ok(Some(dtype)) =
        operands.iter().map(|operand| operand.ty.shaped().map(|_| operand.element())).all_equal_value()
    {
        return dtype.clone();
    }
    let of_reading = |reading: Vec<(Weight, Type)>| {
        let of_weight = |weight: Weight| {
            let dtypes = reading.iter().filter(|(own, _)| *own == weight).map(|(_, dtype)| dtype.clone());
            dtypes.reduce(|a, b| promote(&a, &b))
        };
        let by_weight = [Weight::Scalar, Weight::ZeroRank, Weight::Ranked].into_iter().filter_map(of_weight);
        by_weight.reduce(|light, heavy| outweigh(heavy, light)).unwrap_or_default()
    };
    let all = operands.iter().map(|operand| readings(operand, default_float)).multi_cartesian_product();
    let outcomes = all.take(MOST_READINGS + 1).map(of_reading).collect_vec();
    let agreed = outcomes.iter().all_equal_value().ok().filter(|_| outcomes.len() <= MOST_READINGS);
    agreed.cloned().unwrap_or_default()
}
