//! The types and attributes that a dialect declares: their parameters, and the format that writes them.

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::definition::is_default;

/// A `TypeDef` or an `AttrDef` of TableGen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TypeDef {
    #[serde(skip_serializing_if = "is_default")]
    pub has_parameters: bool,
    /// Empty in a file of format 1.
    #[serde(skip_serializing_if = "is_default")]
    pub parameters: Vec<ParameterDef>,
    /// Its `assemblyFormat`.
    #[serde(skip_serializing_if = "is_default")]
    pub format: Option<String>,
    /// `format` as parsed; `None` where there is none or it is not understood.
    #[serde(skip)]
    pub elements: Option<Vec<BodyElement>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ParameterDef {
    pub name: SmolStr,
    #[serde(skip_serializing_if = "is_default")]
    pub kind: ParameterKind,
    #[serde(skip_serializing_if = "is_default")]
    pub optional: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ParameterKind {
    /// Only C++ can read it.
    #[default]
    Unknown,
    Integer,
    Float,
    String,
    /// A case of an enum.
    Case,
    /// Cases of an enum, with this between them.
    Flags(SmolStr),
    /// With a name, it is that type of a dialect, so the text may leave the name out.
    Type(Option<SmolStr>),
    Attribute(Option<SmolStr>),
    /// Separated by commas, without brackets.
    List(Box<ParameterKind>),
}

/// A part of the format of a type or an attribute. Numbers index its parameters.
#[derive(Clone, Debug, PartialEq)]
pub enum BodyElement {
    Literal(SmolStr),
    Parameter(usize),
    /// All parameters, separated by commas.
    Parameters,
    /// `name = value, ...`, in any order.
    Struct(Vec<usize>),
    /// Present if its first element is.
    Optional {
        then: Vec<BodyElement>,
        otherwise: Vec<BodyElement>,
    },
    /// `custom<...>(...)`
    Custom,
}

impl TypeDef {
    pub(crate) fn link(&mut self) {
        self.elements = self.format.as_deref().and_then(|text| {
            let mut parser = Parser { rest: text, parameters: &self.parameters };
            parser.sequence(0).filter(|_| parser.rest.is_empty())
        });
    }
}

struct Parser<'a> {
    rest: &'a str,
    parameters: &'a [ParameterDef],
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn sequence(&mut self, depth: usize) -> Option<Vec<BodyElement>> {
        let mut elements = Vec::new();
        loop {
            while self.eat("^") || self.eat(",") {}
            if self.rest.is_empty() || self.rest.starts_with(')') {
                return Some(elements);
            }
            match self.element(depth)? {
                BodyElement::Literal(text) if text.trim().is_empty() || text == "\\n" => {}
                element => elements.push(element),
            }
        }
    }

    fn group(&mut self, depth: usize) -> Option<Vec<BodyElement>> {
        (depth < crate::format::DEEPEST && self.eat("(")).then_some(())?;
        self.sequence(depth + 1).filter(|_| self.eat(")"))
    }

    fn element(&mut self, depth: usize) -> Option<BodyElement> {
        if self.eat("`") {
            let (text, rest) = self.rest.split_once('`')?;
            self.rest = rest;
            Some(BodyElement::Literal(text.into()))
        } else if self.eat("$") {
            let length = self.rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(self.rest.len());
            let (name, rest) = self.rest.split_at(length);
            self.rest = rest;
            self.parameters.iter().position(|parameter| parameter.name == name).map(BodyElement::Parameter)
        } else if self.eat("params") {
            Some(BodyElement::Parameters)
        } else if self.eat("qualified") || self.eat("ref") {
            self.group(depth)?.pop()
        } else if self.eat("custom") {
            self.rest = self.rest.split_once('>')?.1;
            self.group(depth).map(|_| BodyElement::Custom)
        } else if self.eat("struct") {
            let members = self.group(depth)?;
            let index =
                |member: &BodyElement| if let BodyElement::Parameter(index) = member { Some(*index) } else { None };
            Some(BodyElement::Struct(match members.as_slice() {
                [BodyElement::Parameters] => (0..self.parameters.len()).collect(),
                _ => members.iter().map(index).collect::<Option<_>>()?,
            }))
        } else {
            let then = self.group(depth)?;
            let otherwise = if self.eat(":") { self.group(depth)? } else { Vec::new() };
            self.eat("?").then_some(BodyElement::Optional { then, otherwise })
        }
    }
}
