pub mod codes;
pub mod deferred;
pub mod panics;
pub mod spelling;

use ir::Type;
use syntax::Span;

use crate::{Measure, Op, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The compiler accepts it, but it is provably wrong.
    Warning,
    /// The dialect's own parser or verifier rejects it.
    Error,
}

/// A rule that text can break. Declare them with [`constraints!`](crate::constraints).
#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    pub code: &'static str,
    pub severity: Severity,
    pub summary: &'static str,
}

impl Constraint {
    /// The same constraint, where the verifier does not enforce it.
    pub const fn warning(self) -> Constraint {
        self.error_if(false)
    }

    pub const fn error_if(self, verifier_rejects: bool) -> Constraint {
        Constraint { severity: if verifier_rejects { Severity::Error } else { Severity::Warning }, ..self }
    }
}

/// Declares constraints, and lists them in a constant `CONSTRAINTS`. Each doc comment leads its page in the manual.
#[macro_export]
macro_rules! constraints {
    ($($(#[doc = $doc:literal])+ $name:ident = $code:literal, $severity:ident;)+) => {
        $(
            $(#[doc = $doc])+
            pub const $name: $crate::Constraint =
                $crate::Constraint { code: $code, severity: $crate::Severity::$severity, summary: concat!($($doc),+) };
        )+
        pub const CONSTRAINTS: &[$crate::Constraint] = &[$($name),+];
    };
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub code: &'static str,
    pub severity: Severity,
    pub span: Span,
    /// Where `span` is a shaped type: the one axis of it that is at fault.
    pub axis: Option<usize>,
    pub message: String,
    /// Other places that bear on it.
    pub links: Vec<(Span, String)>,
    /// Where only inference shows it: the operands whose sizes are at odds, to be traced back to where they were made.
    pub clashing: Vec<(Span, Measure)>,
    /// The preferred one first.
    pub fixes: Vec<Fix>,
    /// One slip gives it at many ops, so only the first with its message in a section counts.
    pub is_repeated: bool,
}

impl Finding {
    pub fn new(constraint: Constraint, span: Span, message: impl Into<String>) -> Finding {
        let Constraint { code, severity, .. } = constraint;
        Finding {
            code,
            severity,
            span,
            axis: None,
            message: message.into(),
            links: Vec::new(),
            clashing: Vec::new(),
            fixes: Vec::new(),
            is_repeated: false,
        }
    }

    pub fn link(&mut self, span: Span, label: impl Into<String>) -> &mut Finding {
        self.links.push((span, label.into()));
        self
    }

    pub fn fix(&mut self, fix: Fix) -> &mut Finding {
        self.fixes.push(fix);
        self
    }

    /// What its preferred fix changes, if that is safe and changes only types.
    pub fn safe_retypes(&self) -> &[(Span, Type)] {
        let fix = self.fixes.first().filter(|fix| fix.safety == Safety::Safe && fix.edits.is_empty());
        fix.map_or(&[], |fix| &fix.retypes)
    }

    /// For a use with a stale type: the name of the value where it is defined.
    pub fn stale_value(&self) -> Option<Span> {
        self.links.first().filter(|_| self.code == codes::USE_TYPE.code).map(|(span, _)| *span)
    }

    /// Ends a rule: `return cx.report(..).fix(..).stop();`
    pub fn stop<T>(&mut self) -> Option<T> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Safety {
    /// The text admits no other reading. Such a change of type also follows from earlier ones by itself.
    Safe,
    /// One of several things that the author may have meant.
    Suggestion,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    pub safety: Safety,
    /// In their text, `\n` starts a line indented like the one of the span, and `%{hint}` is a new name, the same for
    /// the same hint.
    pub edits: Vec<(Span, String)>,
    /// Written types to change. The change is carried through the uses, and the results that follow from it.
    pub retypes: Vec<(Span, Type)>,
    /// Values, by their names where they are defined, to give other types. It is offered only if no conflict is left.
    pub redefine: Vec<(Span, Type)>,
    pub constant: Option<ConstantChange>,
}

/// New contents for the constant behind one use. Where others use it too, this use gets a copy.
#[derive(Clone, Debug, PartialEq)]
pub struct ConstantChange {
    pub definition: Span,
    pub use_span: Span,
    /// The op of the use.
    pub user: Span,
    pub values: Vec<i64>,
}

impl Fix {
    pub fn edit(safety: Safety, title: impl Into<String>, edits: Vec<(Span, String)>) -> Fix {
        Fix { title: title.into(), safety, edits, retypes: Vec::new(), redefine: Vec::new(), constant: None }
    }

    pub fn retype(safety: Safety, title: impl Into<String>, retypes: Vec<(Span, Type)>) -> Fix {
        Fix { retypes, ..Fix::edit(safety, title, Vec::new()) }
    }

    pub fn redefine(title: impl Into<String>, redefine: Vec<(Span, Type)>) -> Fix {
        Fix { redefine, ..Fix::edit(Safety::Suggestion, title, Vec::new()) }
    }

    /// Gives an operand other contents, as many as it has. `None` unless a constant op defines it.
    pub fn constant(title: impl Into<String>, op: &Op<'_>, operand: &Value, values: Vec<i64>) -> Option<Fix> {
        operand.constant()?.ints().filter(|old| old.len() == values.len())?;
        let change = ConstantChange {
            definition: operand.definition.as_ref()?.span,
            use_span: operand.span,
            user: op.head,
            values,
        };
        Some(Fix { constant: Some(change), ..Fix::edit(Safety::Suggestion, title, Vec::new()) })
    }

    /// Puts `ops` on lines before `op`, and has it use their result `name`, of type `ty`, in the place of `operand`.
    pub fn insert_before(
        title: impl Into<String>,
        op: &Op<'_>,
        ops: &str,
        operand: &Value,
        name: &str,
        ty: &Type,
    ) -> Option<Fix> {
        let is_shared =
            op.operands.iter().chain(&op.results).filter(|other| other.type_span == operand.type_span).count() > 1;
        let type_span = operand.type_span.filter(|_| !is_shared)?;
        let edits = vec![
            (op.head.at_start(), format!("{ops}\n")),
            (operand.span, name.to_owned()),
            (type_span, ty.to_string()),
        ];
        Some(Fix::edit(Safety::Suggestion, title, edits))
    }
}

/// `1 operand`, `2 operands`
pub fn counted(count: usize, noun: &str) -> String {
    match noun {
        _ if count == 1 => format!("1 {noun}"),
        "axis" => format!("{count} axes"),
        "index" => format!("{count} indices"),
        "entry" => format!("{count} entries"),
        _ => format!("{count} {noun}s"),
    }
}
