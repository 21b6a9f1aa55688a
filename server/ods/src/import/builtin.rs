//! What the classes and methods of MLIR's builtin types and attributes test for.

use super::combine::{about, all_of, any_of, getter_subject, negated, wrapped};
use crate::{AttrClass, Measure, Predicate, TypeClass};

pub(super) fn builtin_class(class: &str) -> Option<Predicate> {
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
        "DenseTypedElementsAttr" | "DenseIntOrFPElementsAttr" => Attr(AttrClass::Elements),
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

pub(super) fn type_test(method: &str, width: &str) -> Option<Predicate> {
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
        "allDimsScalable" => Is(TypeClass::AllScalable),
        "isSignlessIntOrFloat" => any_of([Is(TypeClass::Signless), Is(TypeClass::Float)]),
        "isSignlessIntOrIndexOrFloat" => any_of([Is(TypeClass::Signless), index(), Is(TypeClass::Float)]),
        "hasTrait<ValueSemantics>" => all_of([Is(TypeClass::Shaped), negated(Is(TypeClass::MemRef))]),
        "isBF16" | "isTF32" => named_type(&method[2..].to_lowercase())?,
        _ => named_type(&format!("f{}", method.strip_prefix("isFloat").or_else(|| method.strip_prefix("isF"))?))?,
    })
}

pub(super) fn comparison(method: &str, operator: &str, number: i64) -> Option<Predicate> {
    let measure = match method {
        "getRank" => Measure::Rank,
        "getWidth" | "getStorageTypeIntegralWidth" | "getIntOrFloatBitWidth" => Measure::Width,
        "getNumElements" => Measure::ElementCount,
        "size" => Measure::Length,
        "getInt" => Measure::Value,
        _ => {
            return Some(Predicate::Parameter(getter_subject(method)?, comparison("getInt", operator, number)?.into()));
        }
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
