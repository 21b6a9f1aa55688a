//! A signature as it is written.

use std::ops::Range;

use crate::functions::Function;

/// Its range is in the text of the signature.
#[derive(Debug, PartialEq)]
pub struct Fault {
    pub range: Range<usize>,
    pub message: String,
}

impl Fault {
    pub(crate) fn at<T>(range: &Range<usize>, message: impl Into<String>) -> Result<T, Fault> {
        Err(Fault { range: range.clone(), message: message.into() })
    }
}

#[derive(Debug)]
pub struct Signature {
    /// The first that fits the counts and the ranks applies.
    pub(crate) cases: Vec<Case>,
    /// Each `$name`, without its sign.
    pub attributes: Vec<(String, Range<usize>)>,
}

#[derive(Debug)]
pub(crate) struct Case {
    pub operands: Vec<Term>,
    pub results: Vec<Term>,
    pub equations: Vec<Equation>,
}

#[derive(Debug)]
pub(crate) struct Equation {
    pub sides: [Expr; 2],
    pub text: String,
}

/// What is said of an operand or a result.
#[derive(Debug)]
pub(crate) struct Term {
    pub shape: Expr,
    pub element: Option<Element>,
    pub count: Count,
}

#[derive(Debug)]
pub(crate) enum Element {
    Fixed(ir::Type),
    Named(String, Range<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Count {
    One,
    Optional,
    Rest,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: Kind,
    pub range: Range<usize>,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Any,
    Number(i64),
    Text(String),
    Name(String),
    Attribute(String),
    List(Vec<Item>),
    Index(Box<[Expr; 2]>),
    /// Start and step.
    Stride(Box<Expr>, usize, usize),
    Call(Function, Vec<Expr>),
    /// Condition, then and else.
    If(Box<[Expr; 3]>),
    /// The second stands in for an attribute or an entry that is not there.
    Or(Box<[Expr; 2]>),
    Equal(Box<[Expr; 2]>),
}

#[derive(Debug)]
pub(crate) struct Item {
    pub value: Expr,
    /// `*`: any number of axes.
    pub is_spread: bool,
    /// `#`
    pub broadcasts: bool,
}
