use std::path::PathBuf;
use std::sync::Arc;

use ir::{Attr, Scalar, Type};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use smol_str::SmolStr;

use crate::{Element, Predicate};

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OpDef {
    /// With its dialect: `tosa.add`.
    pub name: SmolStr,
    #[serde(skip_serializing_if = "is_default")]
    pub operands: Vec<ValueDef>,
    #[serde(skip_serializing_if = "is_default")]
    pub results: Vec<ValueDef>,
    #[serde(skip_serializing_if = "is_default")]
    pub attributes: Vec<AttrDef>,
    #[serde(skip_serializing_if = "is_default")]
    pub regions: Vec<PartDef>,
    #[serde(skip_serializing_if = "is_default")]
    pub successors: Vec<PartDef>,
    #[serde(skip_serializing_if = "is_default")]
    pub traits: Vec<Trait>,
    #[serde(skip_serializing_if = "is_default")]
    pub relations: Vec<Relation>,
    /// The ops that it may stand in; any, if there are none.
    #[serde(skip_serializing_if = "is_default")]
    pub parents: Vec<SmolStr>,
    /// The terminator of its regions, which its custom syntax may leave out.
    #[serde(skip_serializing_if = "is_default")]
    pub implicit_terminator: Option<SmolStr>,
    /// The dialect whose name the ops right in its regions may leave out.
    #[serde(skip_serializing_if = "is_default")]
    pub default_dialect: Option<SmolStr>,
    /// Its `assemblyFormat`.
    #[serde(skip_serializing_if = "is_default")]
    pub format: Option<String>,
    /// Its syntax is written in C++.
    #[serde(skip_serializing_if = "is_default")]
    pub custom_syntax: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub docs: Docs,
    /// `format` as parsed; `None` where there is none or it is not understood.
    #[serde(skip)]
    pub elements: Option<Vec<Element>>,
}

/// What the TableGen file of a user's dialect says of an op. It is empty in the bundled tables.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Docs {
    #[serde(skip_serializing_if = "is_default")]
    pub summary: String,
    /// Markdown.
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<Source>,
}

/// The `def` of an op.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// Relative to the dialect file as stored, and absolute once the settings have loaded it.
    pub file: PathBuf,
    /// From 1.
    pub line: u32,
}

impl OpDef {
    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    /// Returns whether the format is understood. If not, the op stays as it is.
    pub fn adopt_format(&mut self, format: &str) -> bool {
        let Some(elements) = crate::format::parse(format, self) else { return false };
        (self.format, self.elements) = (Some(format.to_owned()), Some(elements));
        true
    }

    pub fn attribute(&self, name: &str) -> Option<&AttrDef> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn operand_slot(&self, name: &str) -> Option<usize> {
        self.operands.iter().position(|operand| operand.name == name)
    }

    pub fn result_slot(&self, name: &str) -> Option<usize> {
        self.results.iter().position(|result| result.name == name)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Arity {
    #[default]
    One,
    Optional,
    Variadic,
    /// A list of lists.
    Nested,
}

/// An operand or a result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ValueDef {
    pub name: SmolStr,
    #[serde(skip_serializing_if = "is_default")]
    pub arity: Arity,
    /// A key of the dialect's `constraints`; empty for any type.
    #[serde(skip_serializing_if = "is_default")]
    pub constraint: SmolStr,
    /// Its type has one C++ class of a dialect, so a format may leave out the `!name`.
    #[serde(skip_serializing_if = "is_default")]
    pub stripped: bool,
    /// The type that it has where a format writes none, in MLIR's spelling.
    #[serde(skip_serializing_if = "is_default")]
    pub built: SmolStr,
    /// For a list of lists, the attribute that holds the length of each.
    #[serde(skip_serializing_if = "is_default")]
    pub segments: SmolStr,
    #[serde(skip)]
    pub predicate: Arc<Predicate>,
    /// The one type that the constraint admits, which a format need not write.
    #[serde(skip)]
    pub only_type: Option<Type>,
}

/// A region or a successor.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PartDef {
    pub name: SmolStr,
    #[serde(skip_serializing_if = "is_default")]
    pub variadic: bool,
    /// How many blocks a region must have.
    #[serde(skip_serializing_if = "is_default")]
    pub blocks: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub least_blocks: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub most_blocks: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AttrDef {
    pub name: SmolStr,
    #[serde(skip_serializing_if = "is_default")]
    pub optional: bool,
    /// A number, a boolean, a string, an enum case or a list of numbers.
    #[serde(skip_serializing_if = "is_default")]
    pub default: Option<Json>,
    #[serde(skip_serializing_if = "is_default")]
    pub syntax: AttrSyntax,
    /// The cases of an enum, with their numbers.
    #[serde(skip_serializing_if = "is_default")]
    pub cases: Vec<(SmolStr, i64)>,
    /// Several cases may be given at once.
    #[serde(skip_serializing_if = "is_default")]
    pub flags: bool,
    /// A key of the dialect's `constraints`; empty for any attribute.
    #[serde(skip_serializing_if = "is_default")]
    pub constraint: SmolStr,
    #[serde(skip)]
    pub predicate: Arc<Predicate>,
    #[serde(skip)]
    pub default_value: Option<Attr>,
}

impl AttrDef {
    pub(crate) fn decode_default(&self) -> Option<Attr> {
        fn decode(json: &Json) -> Option<Attr> {
            Some(match json {
                Json::Bool(value) => Attr::bool(*value),
                Json::Number(number) => match number.as_i64() {
                    Some(value) => Attr::i64(value),
                    None => Attr::Float(Scalar::Float(number.as_f64()?), Type::named("f32")?),
                },
                Json::String(text) => Attr::String(text.into()),
                Json::Array(members) => Attr::Array(members.iter().map(decode).collect::<Option<_>>()?),
                _ => return None,
            })
        }
        decode(self.default.as_ref()?)
    }
}

/// How a format writes an attribute that it names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AttrSyntax {
    /// As in a dictionary.
    #[default]
    Plain,
    /// Without its type, which is this one.
    Untyped(SmolStr),
    Unit,
    /// `@name`, for a string.
    SymbolName,
    /// `[1, 2]`, for a dense array of this type.
    List(SmolStr),
    /// A bare enum case, between these two literals, which may be empty.
    Case(SmolStr, SmolStr),
    /// `<...>`, for the dialect attribute of this name.
    Body(SmolStr),
    /// Only C++ knows.
    Unknown,
}

/// The traits that bear on checking, by their names in MLIR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Trait {
    AttrSizedOperandSegments,
    AttrSizedResultSegments,
    ConstantLike,
    Elementwise,
    /// Ops right in its regions may leave out the name of a dialect. MLIR has a method for this, not a trait.
    HasDefaultDialect,
    HasOnlyGraphRegion,
    InferTypeOpInterface,
    IsIsolatedFromAbove,
    IsTerminator,
    NoRegionArguments,
    NoTerminator,
    RegionKindInterface,
    ResultsBroadcastableShape,
    SameOperandsAndResultElementType,
    SameOperandsAndResultRank,
    SameOperandsAndResultShape,
    SameOperandsAndResultType,
    SameOperandsElementType,
    SameOperandsShape,
    SameTypeOperands,
    SameVariadicOperandSize,
    SameVariadicResultSize,
    SingleBlock,
    SymbolOpInterface,
    SymbolTable,
}

/// A demand on operands, results and typed attributes, which it names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    Match(Aspect, Vec<SmolStr>),
    /// These variadic groups have the same list of types.
    Pairwise(Vec<SmolStr>),
    /// The type of `to` follows from that of `from`.
    Derived {
        from: SmolStr,
        to: SmolStr,
        transform: Transform,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aspect {
    Type,
    Element,
    Shape,
    Rank,
    ElementCount,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Transform {
    Same,
    /// Of a shaped or a complex type.
    Element,
    ElementOrSelf,
    /// The same shape, of `i1`.
    Booleans,
    /// The type that a dialect's type has as this parameter.
    Parameter(SmolStr),
}

impl Transform {
    pub fn apply(&self, ty: &Type) -> Type {
        // A type of another dialect may be a container that we cannot look into.
        let is_opaque = ty.is_foreign();
        let parameter = |name: &str| ty.parameter(name).and_then(Attr::as_type).cloned().unwrap_or_default();
        match self {
            Transform::Same => ty.clone(),
            Transform::Parameter(name) => parameter(name),
            Transform::Element if is_opaque => parameter("elementType"),
            _ if is_opaque => Type::UNKNOWN,
            Transform::Element => ty.complex_part().unwrap_or(ty.element()).clone(),
            Transform::ElementOrSelf => ty.element().clone(),
            Transform::Booleans => ty.with_element(Type::int(1)),
        }
    }
}
