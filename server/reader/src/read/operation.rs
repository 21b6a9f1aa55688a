//! Reads one op: its results, its name, and the rest by whichever spelling fits.

use ods::Target;
use rules::{DialectEntry, Finding, Fix, Form, Op, OpState, Safety, Value, codes, counted, limits, spelling};
use smallvec::SmallVec;
use syntax::{Cursor, Span};

use super::{Context, DefaultDialect, Pieces, Read, Reader, Stop, cursor_over};
use crate::Registry;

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
    read_op(registry, context, default, pieces).0
}

pub(super) fn read_op<'a>(
    registry: &'a Registry,
    context: &Context<'_>,
    default: DefaultDialect<'a>,
    pieces: &Pieces<'a>,
) -> (Op<'a>, Option<Boundary>) {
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
    let entry = written.and_then(|name| match is_generic {
        true => DefaultDialect::None.entry(registry, &syntax::unescaped(name).ok()?),
        false => default.entry(registry, name),
    });
    let is_stranger = entry.is_none() && !is_generic && default.is_certain(registry);
    let stranger = written.filter(|name| is_stranger && !name.contains('.'));
    // Read as the op that it most likely is, its results and regions still count.
    let entry = entry.or_else(|| registry.op(stranger?));
    let name = entry.map_or(written.unwrap_or(""), |entry| &entry.name);
    let dialect = registry.dialect_of(name).map(|loaded| &loaded.entry);
    let blank = Op { name, dialect, span, head: window.span_of(&head), is_generic, entry, ..Op::default() };
    let spellings = Spellings { context, pieces, cursor, named, default };
    let (mut op, boundary) = match written {
        _ if named > limits::RESULTS as usize => {
            let message = format!("an op may have {} results at most", limits::RESULTS);
            let fault = Finding::new(codes::LIMIT, names[0].1, message);
            (Spellings { named: 0, ..spellings }.give_up(blank, Some(fault)), None)
        }
        _ if names_fault.is_some() => (spellings.give_up(blank, names_fault), None),
        Some(_) => spellings.read(blank),
        None => (spellings.give_up(blank, spellings.missing_name()), None),
    };
    op.described = registry.described(name);
    name_results(&mut op, &names, named);
    if let Some(boundary) = boundary.filter(|boundary| boundary.piece == 0) {
        op.head.end = boundary.end;
    }
    match (stranger, dialect, entry) {
        _ if op.state == OpState::Broken && entry.is_none() && dialect.is_none() => {}
        (Some(written), ..) => op.faults.insert(0, bare_name(registry, default, &op, written)),
        (.., None) if op.described.is_some() => {}
        (_, Some(dialect), None) if dialect.known_release.is_some() || dialect.is_extensible => {}
        (_, Some(dialect), None) => op.faults.insert(0, unknown_op(&op, dialect)),
        (_, Some(dialect), _) if op.state == OpState::Read => {
            op.release = dialect.release_of.and_then(|classify| classify(&op));
        }
        (_, Some(_), _) => {}
        (_, None, _) => op.faults.extend(registry.misspelt_dialect(&op)),
    }
    (op, boundary)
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

fn result_names<'a>(cursor: &mut Cursor<'a>) -> (Names<'a>, Option<Finding>) {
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
        fault = fault.or(message.map(|message| Finding::new(codes::SYNTAX, span, message)));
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
    /// Runs a reader, which lives shorter than the op that it gives.
    fn run<T>(&self, blank: &Op<'a>, form: Option<&'a Form>, read: impl FnOnce(&mut Reader<'_>) -> T) -> (Op<'a>, T) {
        let mut reader = Reader::new(self.context, self.pieces);
        let Op { name, dialect, entry, span, head, is_generic, .. } = *blank;
        (reader.cursor, reader.op) =
            (self.cursor, Op { name, dialect, entry, form, span, head, is_generic, ..Op::default() });
        let outcome = read(&mut reader);
        let Op { state, has_keyword_attrs, release, has_slots, .. } = reader.op;
        let Op { operands, results, attrs, regions, successors, signature_spans, .. } = reader.op;
        let Op { inferred, binders, faults, .. } = reader.op;
        #[rustfmt::skip]
        let op = Op {
            name, dialect, entry, form, described: None, span, head, state, is_generic, has_keyword_attrs, release, has_slots,
            operands, results, attrs, regions, successors, signature_spans, inferred, binders, faults,
        };
        (op, outcome)
    }

    fn attempt(
        &self,
        blank: &Op<'a>,
        form: Option<&'a Form>,
        syntax: impl FnOnce(&mut Reader<'_>) -> Read<()>,
    ) -> Result<(Op<'a>, Option<Boundary>), (Stop, Span)> {
        let (op, outcome) = self.run(blank, form, |reader| {
            let read = || {
                syntax(reader)?;
                let boundary = self.end(reader)?;
                reader.assemble(self.named).map(|()| boundary)
            };
            let outcome = rules::catching_panics(blank.span, read).unwrap_or_else(|bug| Err(Stop::Fault(bug)));
            outcome.map_err(|stop| (stop, Span { window: syntax::WindowId(reader.piece as u32), ..reader.here() }))
        });
        outcome.map(|boundary| (op, boundary))
    }

    fn read(&self, blank: Op<'a>) -> (Op<'a>, Option<Boundary>) {
        let forms = blank.entry.map_or(&[][..], |entry| &entry.forms);
        if blank.is_generic {
            return self
                .attempt(&blank, forms.first(), generic)
                .unwrap_or_else(|(stop, _)| (self.give_up(blank, fault_of(Some(stop))), None));
        }
        let dialect = self.context.registry.dialect_of(blank.name);
        let syntaxes = dialect.map_or(&[][..], |dialect| dialect.syntax.spellings_of(blank.name));
        let attempts = forms.iter().flat_map(|form| {
            let blank = &blank;
            let by_format = form
                .def
                .elements
                .iter()
                .map(move |format| self.attempt(blank, Some(form), |reader| reader.elements(format)));
            by_format.chain(syntaxes.iter().map(move |syntax| self.attempt(blank, Some(form), syntax)))
        });
        let is_unread =
            |form: &Form| form.def.elements.is_none() && (form.def.custom_syntax || form.def.format.is_some());
        let mut is_unknown = forms.is_empty() || syntaxes.is_empty() && forms.iter().any(is_unread);
        let (mut shorter, mut furthest) = (None::<(Op<'a>, Option<Boundary>)>, None::<(Box<Finding>, Span)>);
        for attempt in attempts {
            match attempt {
                Ok((op, None)) => return (op, None),
                Ok(read) if shorter.as_ref().is_none_or(|(_, best)| read.1 > *best) => shorter = Some(read),
                Ok(_) => {}
                Err((Stop::Unknown, _)) => is_unknown = true,
                Err((Stop::Fault(fault), reached)) if furthest.as_ref().is_none_or(|(_, best)| reached > *best) => {
                    furthest = Some((fault, reached));
                }
                Err(_) => {}
            }
        }
        if is_unknown
            && self.context.registry.described(blank.name).is_some()
            && let Ok(read) = self.attempt(&blank, forms.first(), with_all_types)
        {
            return read;
        }
        let generic_only = || {
            Finding::new(codes::SYNTAX, blank.span, format!("{0} has only the generic form: \"{0}\"(...)", blank.name))
        };
        let fault = (!is_unknown).then(|| furthest.map_or_else(generic_only, |(fault, _)| *fault));
        shorter.filter(|_| !is_unknown).unwrap_or_else(|| (self.give_up(blank, fault), None))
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

    fn give_up(&self, blank: Op<'a>, fault: Option<Finding>) -> Op<'a> {
        let form = blank.entry.map(|entry| &entry.forms[0]);
        let (mut op, is_whole) = self.run(&blank, form, |reader| reader.skim(self.named));
        op.faults.extend(fault);
        // No release takes an op that is cut short, and all read the generic form alike.
        if let Some(dialect) = op.dialect.filter(|_| is_whole && !op.is_generic) {
            op.faults.iter_mut().for_each(|fault| dialect.allow_for_other_releases(fault));
        }
        op.state = if op.faults.is_empty() { OpState::Opaque } else { OpState::Broken };
        op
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
