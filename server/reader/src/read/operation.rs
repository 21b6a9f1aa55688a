//! Reads one op: its results, its name, and the rest by whichever spelling fits.

use itertools::Either;
use ods::Target;
use rules::{DialectEntry, Finding, Fix, Form, Op, OpState, Safety, Value, codes, counted, limits, spelling};
use smallvec::SmallVec;
use syntax::{Cursor, Span};

use super::{Context, DefaultDialect, Pieces, Read, Reader, Stop, cursor_over};
use crate::Registry;
use crate::registry::Syntax;

/// Each `%name` or `%name:2` before the `=`.
type Names<'a> = SmallVec<[(&'a str, Span, Option<u32>); 1]>;

/// Where an op ends before its statements do, and the next one starts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Boundary {
    pub piece: usize,
    pub end: u32,
    pub next: u32,
}

/// Reads an op from the same statements as before, under another overlay.
pub fn read_again<'a>(registry: &'a Registry, context: &Context<'_>, op: &Op<'a>, pieces: &Pieces<'a>) -> Op<'a> {
    let default = op.dialect.map_or(DefaultDialect::Unknown, |dialect| DefaultDialect::Named(&dialect.name));
    let mut again = Op::default();
    read_op(&mut again, registry, context, default, pieces);
    again
}

/// Fills a blank op, which is too big to hand around.
pub(super) fn read_op<'a>(
    op: &mut Op<'a>,
    registry: &'a Registry,
    context: &Context<'_>,
    default: DefaultDialect<'a>,
    pieces: &Pieces<'a>,
) -> Option<Boundary> {
    let (window, head) = pieces[0];
    let mut cursor = cursor_over(pieces[0]);
    let (mut names, mut names_fault) = result_names(&mut cursor);
    // An op that we do not know may list values between braces.
    if names_fault.is_some() && head.name_start == head.start && default == DefaultDialect::Unknown {
        (names, names_fault, cursor) = (Names::new(), None, cursor_over(pieces[0]));
    }
    let named = names.iter().map(|(.., count)| count.unwrap_or(1) as usize).sum();
    let (mut span, is_generic) = (cursor.next_span(), cursor.peek() == b'"');
    let written = if is_generic { cursor.string() } else { cursor.word() };
    if is_generic && written.is_some() {
        (span.start, span.end) = (span.start + 1, span.end - 1);
    }
    let written_dialect = written.and_then(|name| registry.dialect_of(name));
    let entry =
        written.and_then(|name| match (written_dialect.and_then(|dialect| dialect.ops.get(name)), is_generic) {
            (Some(entry), _) => Some(entry),
            (None, true) => DefaultDialect::None.entry(registry, &syntax::unescaped(name).ok()?),
            (None, false) => default.entry(registry, name),
        });
    let is_stranger = entry.is_none() && !is_generic && default.is_certain(registry);
    let stranger = written.filter(|name| is_stranger && !name.contains('.'));
    // Read as the op that it most likely is, its results and regions still count.
    let entry = entry.or_else(|| registry.op(stranger?));
    let name = entry.map_or(written.unwrap_or(""), |entry| &entry.name);
    let loaded = written_dialect.or_else(|| registry.dialect_of(name));
    let dialect = loaded.map(|loaded| &loaded.entry);
    (op.name, op.dialect, op.entry, op.is_generic) = (name, dialect, entry, is_generic);
    (op.span, op.head) = (span, window.span_of(&head));
    let spellings = Spellings { context, pieces, cursor, named, default };
    let mut boundary = None;
    match written {
        _ if named > limits::RESULTS as usize => {
            let message = format!("an op may have {} results at most", limits::RESULTS);
            Spellings { named: 0, ..spellings }.give_up(op, Some(Finding::new(codes::LIMIT, names[0].1, message)));
        }
        _ if names_fault.is_some() => spellings.give_up(op, names_fault.map(|fault| *fault)),
        Some(_) if is_generic => boundary = spellings.read_generic(op),
        Some(_) => boundary = spellings.read(op, loaded.map_or(&[], |loaded| loaded.syntax.spellings_of(name))),
        None => spellings.give_up(op, spellings.missing_name()),
    }
    op.described = registry.described(name);
    name_results(op, &names, named);
    if let Some(boundary) = boundary.filter(|boundary| boundary.piece == 0) {
        op.head.end = boundary.end;
    }
    match (stranger, dialect, entry) {
        _ if op.state == OpState::Broken && entry.is_none() && dialect.is_none() => {}
        (Some(written), ..) => op.faults.insert(0, bare_name(registry, default, op, written)),
        (.., None) if op.described.is_some() => {}
        (_, Some(dialect), None) if dialect.known_release.is_some() || dialect.is_extensible => {}
        (_, Some(dialect), None) => op.faults.insert(0, unknown_op(op, dialect)),
        (_, Some(dialect), _) if op.state == OpState::Read => {
            op.release = dialect.release_of.and_then(|classify| classify(op));
        }
        (_, Some(_), _) => {}
        (_, None, _) => op.faults.extend(registry.misspelt_dialect(op)),
    }
    boundary
}

/// The fault of a name without a dialect that the region's default dialect has no op for.
fn bare_name(registry: &Registry, default: DefaultDialect<'_>, op: &Op<'_>, written: &str) -> Finding {
    if op.entry.is_some() {
        let mut finding =
            Finding::new(codes::SYNTAX, op.span, format!("here `{written}` needs its dialect: {}", op.name));
        finding.fix(Fix::edit(Safety::Safe, format!("Change to {}", op.name), vec![(op.span, op.name.to_owned())]));
        return finding;
    }
    let dialect = if let DefaultDialect::Named(name) = default { registry.dialect(name) } else { None };
    let known = dialect.iter().flat_map(|dialect| dialect.ops.keys().map(|name| &name[dialect.name.len() + 1..]));
    let finding = Finding::new(codes::SYNTAX, op.span, format!("`{written}` is no op"));
    spelling::suggest(finding, op.span, spelling::closest(written, known))
}

fn fault_of(stop: Option<Stop>) -> Option<Finding> {
    if let Some(Stop::Fault(finding)) = stop { Some(*finding) } else { None }
}

fn unknown_op(op: &Op<'_>, dialect: &DialectEntry) -> Finding {
    let (owner, prefix) = (&dialect.name, dialect.name.len() + 1);
    let message = format!("{owner} has no op `{}`", &op.name[prefix..]);
    if dialect.is_stale {
        let advice = "its .td files have changed, so run `mlir-analyzer dialect import` again";
        return Finding::new(codes::UNKNOWN_OP, op.span, format!("{message}: {advice}"));
    }
    let meant = spelling::closest(&op.name[prefix..], dialect.ops.keys().map(|name| &name[prefix..]));
    let meant = meant.map(|meant| format!("{owner}.{meant}"));
    spelling::suggest(Finding::new(codes::UNKNOWN_OP, op.span, message), op.span, meant.as_deref())
}

fn result_names<'a>(cursor: &mut Cursor<'a>) -> (Names<'a>, Option<Box<Finding>>) {
    let (mut names, mut fault) = (Names::new(), None);
    while cursor.peek() == b'%' {
        let start = cursor.here();
        let name = cursor.token();
        let span = cursor.since(start);
        let count = cursor.eat(":").then(|| cursor.digits().and_then(|digits| digits.parse().ok()));
        let is_numbered = name[1..].starts_with(|first: char| first.is_ascii_digit());
        let message = match count {
            Some(Some(0)) => Some("a name stands for one result at least"),
            _ if name == "%" => Some("expected a name behind this"),
            _ if is_numbered && !name[1..].bytes().all(|byte| byte.is_ascii_digit()) => {
                Some("a name that starts with a digit has only digits")
            }
            _ if !cursor.at(",") && !cursor.at("=") => Some("expected `=` and an op behind the name of a result"),
            _ => None,
        };
        fault = fault.or_else(|| Some(Finding::new(codes::SYNTAX, span, message?).into()));
        names.push((name, span, count.map(|count| count.unwrap_or(if fault.is_some() { 1 } else { u32::MAX }))));
        if !cursor.eat(",") {
            cursor.eat("=");
            break;
        }
    }
    (names, fault)
}

fn name_results(op: &mut Op<'_>, names: &Names<'_>, named: usize) {
    if names.is_empty() || named > limits::RESULTS as usize {
        return;
    }
    if named != op.results.len() {
        let message = format!("the op has {}, but this names {named}", counted(op.results.len(), "result"));
        let mut fault = Finding::new(codes::COUNT, names[0].1.to(names[names.len() - 1].1), message);
        op.dialect.iter().filter(|_| !op.is_generic).for_each(|dialect| dialect.allow_for_other_releases(&mut fault));
        op.faults.push(fault);
        op.results = vec![Value::default(); named];
        op.state = OpState::Broken;
    }
    let each = names
        .iter()
        .flat_map(|&(name, span, count)| (0..count.unwrap_or(1)).map(move |at| (name, span, count.map(|_| at))));
    for (result, (name, span, number)) in op.results.iter_mut().zip(each) {
        (result.name, result.span, result.number) = (name.into(), span, number);
    }
}

struct Spellings<'s, 'a> {
    context: &'s Context<'s>,
    pieces: &'s Pieces<'a>,
    /// Behind the op's name.
    cursor: Cursor<'a>,
    named: usize,
    default: DefaultDialect<'a>,
}

impl<'a> Spellings<'_, 'a> {
    /// Runs a reader, which lives shorter than the op, and gives the op the parts that it has read.
    fn run<T>(&self, op: &mut Op<'a>, form: Option<&'a Form>, read: impl FnOnce(&mut Reader<'_>) -> T) -> T {
        let mut reader = Reader::new(self.context, self.pieces);
        (reader.cursor, op.form) = (self.cursor, form);
        let own = &mut reader.op;
        (own.name, own.dialect, own.entry, own.form) = (op.name, op.dialect, op.entry, form);
        (own.span, own.head, own.is_generic) = (op.span, op.head, op.is_generic);
        let outcome = read(&mut reader);
        let own = reader.op;
        (op.state, op.has_keyword_attrs, op.release, op.has_slots) =
            (own.state, own.has_keyword_attrs, own.release, own.has_slots);
        (op.operands, op.results, op.attrs, op.regions) = (own.operands, own.results, own.attrs, own.regions);
        (op.successors, op.signature_spans, op.binders, op.faults) =
            (own.successors, own.signature_spans, own.binders, own.faults);
        outcome
    }

    fn attempt(
        &self,
        op: &mut Op<'a>,
        form: Option<&'a Form>,
        syntax: impl FnOnce(&mut Reader<'_>) -> Read<()>,
    ) -> Result<Option<Boundary>, (Stop, Span)> {
        let span = op.span;
        self.run(op, form, |reader| {
            let read = || {
                syntax(reader)?;
                let boundary = self.end(reader)?;
                reader.assemble(self.named).map(|()| boundary)
            };
            let outcome = rules::catching_panics(span, read).unwrap_or_else(|bug| Err(Stop::Fault(bug)));
            outcome.map_err(|stop| (stop, Span { window: syntax::WindowId(reader.piece as u32), ..reader.here() }))
        })
    }

    fn read_generic(&self, op: &mut Op<'a>) -> Option<Boundary> {
        let form = op.entry.and_then(|entry| entry.forms.first());
        self.attempt(op, form, generic).unwrap_or_else(|(stop, _)| {
            self.give_up(op, fault_of(Some(stop)));
            None
        })
    }

    /// Tries each form by its format, and then by each of the `syntaxes`.
    fn read(&self, op: &mut Op<'a>, syntaxes: &[Syntax]) -> Option<Boundary> {
        let forms = op.entry.map_or(&[][..], |entry| &entry.forms);
        let (mut shorter, mut furthest) = (None::<(Box<Op<'a>>, Boundary)>, None::<(Box<Finding>, Span)>);
        let mut is_unknown = forms.is_empty();
        for form in forms {
            let format = form.def.elements.as_deref();
            is_unknown |=
                syntaxes.is_empty() && format.is_none() && (form.def.custom_syntax || form.def.format.is_some());
            for spelling in format.map(Either::Left).into_iter().chain(syntaxes.iter().map(Either::Right)) {
                let read = |reader: &mut Reader<'_>| match spelling {
                    Either::Left(format) => reader.elements(format),
                    Either::Right(syntax) => syntax(reader),
                };
                match self.attempt(op, Some(form), read) {
                    Ok(None) => return None,
                    Ok(Some(end)) if shorter.as_ref().is_none_or(|(_, best)| end > *best) => {
                        shorter = Some((op.clone().into(), end));
                    }
                    Err((Stop::Unknown, _)) => is_unknown = true,
                    Err((Stop::Fault(fault), reached)) if furthest.as_ref().is_none_or(|(_, best)| reached > *best) => {
                        furthest = Some((fault, reached));
                    }
                    Ok(_) | Err(_) => {}
                }
            }
        }
        if is_unknown
            && self.context.registry.described(op.name).is_some()
            && let Ok(boundary) = self.attempt(op, forms.first(), with_all_types)
        {
            return boundary;
        }
        if let Some((read, boundary)) = shorter.filter(|_| !is_unknown) {
            *op = *read;
            return Some(boundary);
        }
        let generic_only =
            || Finding::new(codes::SYNTAX, op.span, format!("{0} has only the generic form: \"{0}\"(...)", op.name));
        let fault = (!is_unknown).then(|| furthest.map_or_else(generic_only, |(fault, _)| *fault));
        self.give_up(op, fault);
        None
    }

    /// An op ends where its syntax does, if another may start there.
    fn end(&self, reader: &mut Reader<'_>) -> Read<Option<Boundary>> {
        reader.optional_location()?;
        if reader.at_end() && !reader.at_region() {
            return Ok(None);
        }
        let mut ahead = reader.cursor;
        let may_start_op = match (ahead.peek_word(), ahead.peek()) {
            _ if ahead.at_end() => false,
            (Some(word), _) if word.contains('.') || self.default.entry(self.context.registry, word).is_some() => true,
            // Another release may have more clauses.
            (Some(_), _) if reader.op.dialect.is_some_and(|dialect| dialect.known_release.is_some()) => false,
            (Some(_), _) if !self.default.is_certain(self.context.registry) => true,
            _ if ahead.starts_line() => true,
            (_, b'%') => result_names(&mut ahead).1.is_none(),
            _ => ahead.string().is_some() && ahead.at("("),
        };
        if !may_start_op {
            return reader.expected("the end of the op");
        }
        Ok(Some(Boundary { piece: reader.piece, end: reader.behind().end, next: reader.here().start }))
    }

    fn missing_name(&self) -> Option<Finding> {
        let mut reader = Reader::new(self.context, self.pieces);
        reader.cursor = self.cursor;
        // An op that we do not know may list attributes or values between braces.
        let may_be_listed = self.named == 0
            && !self.default.is_certain(self.context.registry)
            && matches!(reader.peek(), b'#' | b'!' | b'%');
        let what = if self.named == 0 { "an op" } else { "the name of an op" };
        fault_of(reader.expected::<()>(what).err()).filter(|_| !may_be_listed)
    }

    fn give_up(&self, op: &mut Op<'a>, fault: Option<Finding>) {
        let form = op.entry.map(|entry| &entry.forms[0]);
        let is_whole = self.run(op, form, |reader| reader.skim(self.named));
        op.faults.extend(fault);
        // No release takes an op that is cut short, and all read the generic form alike.
        if let Some(dialect) = op.dialect.filter(|_| is_whole && !op.is_generic) {
            op.faults.iter_mut().for_each(|fault| dialect.allow_for_other_releases(fault));
        }
        op.state = if op.faults.is_empty() { OpState::Opaque } else { OpState::Broken };
    }
}

/// `(operands) [successors] <{properties}> (regions) {attributes} : type`
fn generic(reader: &mut Reader<'_>) -> Read<()> {
    let operands = reader.delimited("(", ")", Reader::operand)?;
    reader.add_to(Target::Operands, operands);
    if reader.at("[") {
        reader.delimited("[", "]", Reader::successor)?;
    }
    if reader.rest().starts_with('<') && !reader.rest()[1..].trim_start().starts_with('{') {
        reader.balanced()?;
    }
    reader.prop_dict()?;
    if reader.at("(") {
        reader.delimited("(", ")", |reader| reader.region(Vec::new()))?;
    }
    reader.attr_dict()?;
    reader.expect(":")?;
    let (inputs, results) = reader.function_type()?;
    reader.add_types(Target::Operands, inputs);
    reader.add_results(results);
    Ok(())
}

/// `operands {attributes} : types -> types`, which most ops of ML dialects write. Brackets are optional.
fn with_all_types(reader: &mut Reader<'_>) -> Read<()> {
    let operands = if reader.at("(") { reader.delimited("(", ")", Reader::operand)? } else { reader.operands()? };
    reader.add_to(Target::Operands, operands);
    reader.prop_dict()?;
    reader.attr_dict()?;
    reader.expect(":")?;
    let inputs = if reader.at("(") { reader.result_types()? } else { reader.types()? };
    reader.expect("->")?;
    let results = if reader.at("(") { reader.result_types()? } else { reader.types()? };
    reader.add_types(Target::Operands, inputs);
    reader.add_results(results);
    Ok(())
}
