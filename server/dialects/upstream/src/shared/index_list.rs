//! Lists such as `[1, %n, 4]`: an attribute holds the numbers, with a mark in the place of each operand.

use ir::{Attr, Dim, Shape, Size, Sizes};
use itertools::Itertools;
use ods::{Element, Target};
use reader::{Read, Reader, Stop};
use rules::{Constraint, Cx, Fix, Op, Safety, Span, Value, counted};
use smallvec::SmallVec;

/// The mark for an entry that an operand gives.
pub const DYNAMIC: i64 = i64::MIN;

/// `custom<DynamicIndexList>($operands, $attribute)`
pub fn directive(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let in_parentheses =
        arguments.iter().any(|argument| matches!(argument, Element::Code(code) if code.contains("Paren")));
    let (operands, attribute) = (r.target(arguments, 0)?, r.target_attr(arguments, 1)?);
    read_into(r, if in_parentheses { ["(", ")"] } else { ["[", "]"] }, operands, attribute).map(drop)
}

/// Reads a list into the operands and the attribute of these names, and returns its length.
pub fn read(r: &mut Reader<'_>, brackets: [&str; 2], operands: &str, attribute: &str) -> Read<usize> {
    let slot = r.def()?.operand_slot(operands).ok_or(Stop::Unknown)?;
    read_into(r, brackets, Target::Operand(slot), attribute)
}

fn read_into(r: &mut Reader<'_>, [open, close]: [&str; 2], operands: Target, attribute: &str) -> Read<usize> {
    let start = r.here();
    let numbers = r.delimited(open, close, |r| {
        if !r.at_operand() {
            return if r.at_number() { r.int() } else { r.expected("a number or a value") };
        }
        let operand = r.operand()?;
        r.add_to(operands, [operand]);
        Ok(DYNAMIC)
    })?;
    r.set_attr(attribute, Attr::i64_array(numbers.iter().copied()), start);
    Ok(numbers.len())
}

#[derive(Clone, Copy, Debug)]
pub enum Entry<'a> {
    Literal(i64),
    Operand(&'a Value),
}

impl Entry<'_> {
    /// What a verifier sees: an operand is `?`, even where a constant defines it.
    pub fn literal(self) -> Size {
        if let Entry::Literal(number) = self { Some(number) } else { None }
    }

    /// All that is known of it.
    pub fn dim(self) -> Dim {
        match self {
            Entry::Literal(number) => number.into(),
            Entry::Operand(value) => value.int(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct IndexList<'a> {
    pub entries: SmallVec<[Entry<'a>; 4]>,
    /// The list as written.
    pub span: Span,
}

impl<'a> IndexList<'a> {
    /// Joins the operands and the attribute of these names. Demands one operand for each mark.
    pub fn of(
        op: &'a Op<'_>,
        cx: &mut Cx<'_>,
        constraint: Constraint,
        operands: &str,
        attribute: &str,
    ) -> Option<IndexList<'a>> {
        let (numbers, values, span) = (op.ints(attribute)?, op.operands_of(operands), op.attr_span(attribute));
        let marks = numbers.iter().filter(|number| **number == DYNAMIC).count();
        cx.require(constraint, marks == values.len(), span, || {
            let given = counted(values.len(), "operand");
            format!("`{attribute}` leaves {} open, but `{operands}` has {given}", counted(marks, "entry"))
        })?;
        let mut values = values.iter();
        let entry =
            |number| if number == DYNAMIC { values.next().map(Entry::Operand) } else { Some(Entry::Literal(number)) };
        Some(IndexList { entries: numbers.into_iter().map(entry).collect::<Option<_>>()?, span })
    }

    pub fn literals(&self) -> Sizes {
        self.entries.iter().map(|entry| entry.literal()).collect()
    }

    pub fn dims(&self) -> Shape {
        self.entries.iter().map(|entry| entry.dim()).collect()
    }

    /// Where to report a fault of one entry.
    pub fn at(&self, index: usize) -> Span {
        if let Some(Entry::Operand(value)) = self.entries.get(index) { value.span } else { self.span }
    }

    /// Demands one entry for each axis of a value of this rank. `what` names an entry: "offset".
    pub fn require_rank(&self, cx: &mut Cx<'_>, constraint: Constraint, rank: usize, what: &str) -> Option<()> {
        cx.require(constraint, self.entries.len() == rank, self.span, || {
            format!("rank {rank} takes {}, not {}", counted(rank, what), self.entries.len())
        })
    }

    /// The fix that gives some entries other numbers: literals, or the one operand if a constant defines it.
    pub fn fix(&self, op: &Op<'_>, title: impl Into<String>, changes: &[(usize, i64)]) -> Option<Fix> {
        if let &[(index, number)] = changes
            && let Entry::Operand(value) = self.entries.get(index)?
        {
            return Fix::constant(title, op, value, vec![number]);
        }
        let mut entries = self.entries.clone();
        for &(index, number) in changes {
            *entries.get_mut(index).filter(|entry| entry.literal().is_some())? = Entry::Literal(number);
        }
        let mut written = entries.iter().map(|entry| match entry {
            Entry::Operand(value) if !op.is_generic => value.to_string(),
            entry => entry.literal().unwrap_or(DYNAMIC).to_string(),
        });
        let text = written.join(", ");
        let text = if op.is_generic { format!("array<i64: {text}>") } else { format!("[{text}]") };
        (!changes.is_empty()).then(|| Fix::edit(Safety::Suggestion, title, vec![(self.span, text)]))
    }
}
