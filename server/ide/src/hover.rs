use std::ops::Range;

use ir::{Attr, Dim, Type};
use itertools::Itertools;
use ods::{AttrDef, Docs, OpDef};
use reader::AliasValue;
use rules::{Op, Span, Value, counted};

use crate::inference::{Known, MOST_VALUES_SHOWN};
use crate::markdown::{code, inert, mlir_block, plain, prose, shortened};
use crate::{File, upstream};
use analysis::Stmt;
use analysis::{Name, NameKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub range: Range<usize>,
    pub markdown: String,
}

const MOST_LINES_SHOWN: usize = 64;
const LONGEST_TEXT: usize = 80;

impl File {
    pub fn hover(&self, offset: usize) -> Option<Hover> {
        let at = self.analysis.document().locate(offset);
        let (span, parts) = match self.analysis.name_at(at) {
            Some((name, span)) => match name.kind {
                NameKind::Value => self.on_value(name, span)?,
                NameKind::Block | NameKind::Symbol => {
                    (span, self.defining_text(self.analysis.known_definition_of(name, span)?)?)
                }
                NameKind::AttrAlias | NameKind::TypeAlias => (span, self.on_alias(span)?),
            },
            None => self.on_op(self.analysis.statement_at(at)?, at)?,
        };
        Some(Hover { range: self.analysis.range(span), markdown: parts.join("\n\n") })
    }

    fn on_value(&self, name: Name<'_>, span: Span) -> Option<(Span, Vec<String>)> {
        let inspection = self.analysis.inspect(span.window);
        let is_here = |value: &&Value| value.span.at_start() == span.at_start() && !value.name.is_empty();
        if let Some(argument) = inspection.arguments.iter().find(is_here) {
            return Some((span, self.describe(&[argument.into()])));
        }
        let Some(operand) = inspection.ops.iter().flat_map(|op| &op.operands).find(is_here) else {
            return Some((span, self.describe_results(span, |_| true)?));
        };
        // The checker has no definition for a use that comes before it.
        let definition =
            operand.definition.as_ref().map(|own| own.span).or_else(|| self.analysis.known_definition_of(name, span));
        let is_meant = |result: &Value| result.number.unwrap_or(0) == operand.number.unwrap_or(0);
        let at_definition = definition.and_then(|definition| self.describe_results(definition, is_meant));
        Some((operand.span, at_definition.unwrap_or_else(|| self.describe(&[operand.into()]))))
    }

    /// Those that are named at `name`.
    fn describe_results(&self, name: Span, is_meant: impl Fn(&Value) -> bool) -> Option<Vec<String>> {
        let op = self.inspect_op(
            self.analysis.statement_at(name).filter(|head| head.is_head() && name.start < head.name_start)?,
        )?;
        let shown =
            Known::results(&op).filter(|result| result.value.span == name && is_meant(result.value)).collect_vec();
        (!shown.is_empty()).then(|| [self.describe(&shown), vec![operands(&op)]].concat())
    }

    /// On the name of an op, or of one of its attributes.
    fn on_op(&self, statement: Stmt<'_>, at: Span) -> Option<(Span, Vec<String>)> {
        let op = self.inspect_op(self.analysis.head_of(statement)?)?;
        if !op.span.contains(at) || op.name.is_empty() {
            let written = op.attrs.iter().find(|attr| !attr.name_span.is_empty() && attr.name_span.contains(at))?;
            return Some((written.name_span, vec![attribute_docs(op.def()?.attribute(&written.name)?)]));
        }
        let signature = op.described.map(|rule| mlir_block(rule.text.lines().map(str::to_owned)));
        let docs: Vec<_> = signature.into_iter().chain(op.def().into_iter().flat_map(op_docs)).collect();
        Some((op.span, [self.describe(&Known::results(&op).collect_vec()), vec![operands(&op)], docs].concat()))
    }

    fn on_alias(&self, span: Span) -> Option<Vec<String>> {
        let document = self.analysis.document();
        let alias = self.analysis.alias(span.window, document.text(span))?;
        let written = document.text(alias.value_span);
        let mut parts = vec![code_lines(&format!("{} = {written}", document.text(span)))];
        if let AliasValue::Type(ty) = &alias.value {
            let expanded = Some(ty).filter(|ty| written.contains(['!', '#']) && !ty.is_unknown()).map(Type::to_string);
            parts.extend(expanded.filter(|text| text != written).map(|text| format!("That is {}", code(text))));
            parts.extend(size(ty));
        } else if let AliasValue::Attr(attr) = &alias.value {
            parts.extend(self.explained(attr, &Type::UNKNOWN));
        }
        Some(parts)
    }

    /// The head of a function, or the label of a block.
    fn defining_text(&self, name: Span) -> Option<Vec<String>> {
        let statement = self.analysis.statement_at(name)?;
        let head = self.analysis.head_of(statement).unwrap_or(statement);
        Some(vec![code_lines(head.text().strip_suffix('{').unwrap_or(head.text()).trim_end())])
    }
}

fn code_lines(text: &str) -> String {
    mlir_block(text.lines().take(MOST_LINES_SHOWN).map(str::to_owned))
}

/// What a user's dialect says of the op, or else where its makers do.
pub(crate) fn op_docs(def: &OpDef) -> Vec<String> {
    let reference = upstream::reference(&def.name).filter(|_| def.docs == Docs::default());
    let reference = reference.map(|url| format!("[Reference]({url})"));
    let parts =
        [plain(&def.docs.summary), inert(&def.docs.description).trim().to_owned(), reference.unwrap_or_default()];
    parts.into_iter().filter(|part| !part.is_empty()).collect()
}

pub(crate) fn attribute_docs(attribute: &AttrDef) -> String {
    let demand = match attribute.cases.as_slice() {
        [] => plain(&attribute.predicate.describe()),
        cases => format!("one of {}", cases.iter().take(MOST_LINES_SHOWN).map(|(case, _)| code(case)).join(", ")),
    };
    let presence = match &attribute.default {
        Some(default) => format!("{} by default", code(default.as_str().map_or(default.to_string(), str::to_owned))),
        None if attribute.optional => "optional".to_owned(),
        None => "required".to_owned(),
    };
    format!("{}: {demand}; {presence}", code(&attribute.name))
}

impl File {
    fn describe(&self, values: &[Known<'_>]) -> Vec<String> {
        let headline = |known: &Known<'_>| match known.ty() {
            ty if ty.is_unknown() || known.value.is_type_guessed => known.value.to_string(),
            ty if known.value.name.is_empty() => ty.to_string(),
            ty => format!("{}: {ty}", known.value),
        };
        let shown = &values[..values.len().min(MOST_LINES_SHOWN)];
        let mut parts = Vec::from_iter((!shown.is_empty()).then(|| mlir_block(shown.iter().map(headline))));
        match shown {
            [only] => parts.extend(details(only).chain(self.in_words(only))),
            several => parts.extend(several.iter().filter_map(|own| {
                let details =
                    details(own).chain(self.in_words(own)).reduce(|earlier, next| format!("{earlier}\n\n{next}"))?;
                Some(format!("**{}**\n\n{details}", code(own.value)))
            })),
        }
        parts
    }

    /// What dialects say of a value's encoding, and of the note on it.
    fn in_words(&self, known: &Known<'_>) -> Vec<String> {
        let ty = known.ty();
        let attrs = ty.shaped().and_then(|shaped| shaped.encoding.as_ref()).into_iter().chain(known.value.note());
        attrs.filter_map(|attr| self.explained(attr, &ty)).collect()
    }

    fn explained(&self, attr: &Attr, ty: &Type) -> Option<String> {
        let lines = self.analysis.registry().dialect(rules::dialect_of_attr(attr)?)?.explain?(attr, ty);
        (!lines.is_empty())
            .then(|| lines.iter().take(MOST_LINES_SHOWN).map(|line| format!("- {}", prose(line))).join("\n"))
    }
}

fn details(known: &Known<'_>) -> impl Iterator<Item = String> {
    let (ty, declared) = (known.ty(), &known.value.ty);
    if known.value.is_type_guessed {
        let written = format!("Its op is not checked. The last type written there is {}", code(declared));
        return Vec::from_iter((!declared.is_unknown()).then_some(written)).into_iter();
    }
    let parts = [
        known.symbolic_shape().map(|shape| format!("Shape: {}", code(shape))),
        (ty != *declared && !declared.is_unknown()).then(|| format!("Declared as {}", code(declared))),
        derivation(known),
        size(&ty),
        contents(known).map(|contents| format!("Value: {}", code(contents))),
    ];
    parts.into_iter().flatten().collect_vec().into_iter()
}

/// A line for each axis, where a rule computed one or names them.
fn derivation(known: &Known<'_>) -> Option<String> {
    let inferred = known.inferred?;
    let shape = inferred.shape.as_ref()?;
    let line = |(axis, dim): (usize, &Dim)| {
        let size = if dim.is_unknown() { known.value.dim(axis).to_string() } else { dim.explained() };
        format!("- {}: {}", inferred.axis_label(axis), code(size))
    };
    let says_more =
        shape.iter().any(|dim| dim.has_derivation() || dim.is_symbolic()) || !inferred.axis_names.is_empty();
    (says_more && !shape.is_empty()).then(|| shape.iter().enumerate().take(MOST_LINES_SHOWN).map(line).join("\n"))
}

fn size(ty: &Type) -> Option<String> {
    let count = ty.element_count().filter(|_| ty.shaped().is_some_and(|shaped| shaped.scalable == 0))?;
    let elements = counted(usize::try_from(count).ok()?, "element");
    let Some(bits) = ty.element().bit_width() else { return Some(elements) };
    let bytes = count as u128 * u128::from(bits.div_ceil(8));
    let units = [("TiB", 40), ("GiB", 30), ("MiB", 20), ("KiB", 10)];
    let rounded = units.into_iter().find(|(_, shift)| bytes >> shift > 0);
    let rounded = rounded.map(|(unit, shift)| format!(" ({:.1} {unit})", bytes as f64 / (1u64 << shift) as f64));
    Some(format!("{elements}, {bytes} {}{}", if bytes == 1 { "byte" } else { "bytes" }, rounded.unwrap_or_default()))
}

fn contents(known: &Known<'_>) -> Option<String> {
    let value = known.value;
    let is_long = value.ty.shaped().is_some() && value.ty.element_count().is_none_or(|n| n > MOST_VALUES_SHOWN as i64);
    match value.splat().filter(|_| is_long) {
        Some(each) => Some(format!("{each} throughout")),
        None if value.facts.as_ref()?.ints.is_some() => known.ints(),
        None => match value.constant()? {
            text @ Attr::String(_) => Some(shortened(&text.to_string(), LONGEST_TEXT)),
            Attr::Int(truth, ty) if ty.is_int(1) && value.ty.is_foreign() => Some((*truth != 0).to_string()),
            constant => known.listed(constant.scalars()?.iter().map(ToString::to_string).collect()),
        },
    }
}

fn operands(op: &Op<'_>) -> String {
    let line = |operand: &Value| {
        let role = op.operand_name(operand).map_or_else(String::new, |name| format!("{} = ", code(name)));
        let ty = operand.best_type();
        let typed = code(if ty.is_unknown() { operand.to_string() } else { format!("{operand}: {ty}") });
        // A dialect that passes its options as operands is read by their values.
        let value = ty.is_foreign().then(|| contents(&operand.into())).flatten();
        format!("\n- {role}{typed}{}", value.map_or_else(String::new, |value| format!(", which is {}", code(value))))
    };
    code(op.name) + &op.operands.iter().take(MOST_LINES_SHOWN).map(line).join("")
}
