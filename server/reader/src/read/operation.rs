//! Reads one op: its results, its name, and the rest by whichever spelling fits.

use ods::Target;
use smallvec::SmallVec;
use smol_str::SmolStr;
use syntax::{Cursor, Span};

use super::{Context, Pieces, Read, Reader, Stop, cursor_over};
use crate::Registry;
use rules::{Finding, Form, Op, OpState, Value, codes, counted, limits, spelling};

/// Each `%name` or `%name:2` before the `=`.
type Names<'a> = SmallVec<[(&'a str, Span, Option<u32>); 1]>;

pub fn read_op<'a>(registry: &'a Registry, context: &Context<'_>, pieces: &Pieces<'a>) -> Op<'a> {
    let (window, head) = pieces[0];
    let mut cursor = cursor_over(pieces[0]);
    let names = result_names(&mut cursor);
    let named = names.iter().map(|(.., count)| count.unwrap_or(1) as usize).sum();
    let (mut span, is_generic) = (cursor.next_span(), cursor.peek() == b'"');
    let written = if is_generic { cursor.string() } else { cursor.word() };
    if is_generic && written.is_some() {
        (span.start, span.end) = (span.start + 1, span.end - 1);
    }
    let is_bare = written.is_some_and(|name| !name.contains('.'));
    let entry = written.filter(|_| !(is_bare && is_generic)).and_then(|name| registry.op(name));
    let name = entry.map_or(written.unwrap_or(""), |entry| &entry.name);
    let dialect = registry.dialect_of(name).map(|loaded| &loaded.entry);
    let blank = Op { name, dialect, span, head: window.span_of(head), is_generic, is_bare, entry, ..Op::default() };
    let spellings = Spellings { context, pieces, cursor, named };
    let mut op = match written {
        _ if named > limits::RESULTS as usize => {
            let message = format!("an op may have {} results at most", limits::RESULTS);
            Spellings { named: 0, ..spellings }.give_up(blank, Some(Finding::new(codes::LIMIT, names[0].1, message)))
        }
        Some(_) => spellings.read(blank),
        None => {
            let mut reader = Reader::new(context, pieces);
            reader.cursor = cursor;
            spellings.give_up(blank, fault_of(reader.expected::<()>("the name of an op").err()))
        }
    };
    name_results(&mut op, &names, named);
    if let Some(dialect) = dialect {
        match entry {
            None if dialect.known_release.is_some() || dialect.is_extensible => {}
            None => op.faults.insert(0, unknown_op(&op, &dialect.name, dialect.ops.keys())),
            Some(_) if op.state == OpState::Read => op.release = dialect.release_of.and_then(|classify| classify(&op)),
            Some(_) => {}
        }
    } else {
        op.faults.extend(registry.misspelt_dialect(&op));
    }
    op
}

fn fault_of(stop: Option<Stop>) -> Option<Finding> {
    if let Some(Stop::Fault(finding)) = stop { Some(*finding) } else { None }
}

fn unknown_op<'n>(op: &Op<'_>, dialect: &str, known: impl Iterator<Item = &'n SmolStr>) -> Finding {
    let prefix = dialect.len() + 1;
    let meant = spelling::closest(&op.name[prefix..], known.map(|name| &name[prefix..]))
        .map(|meant| format!("{dialect}.{meant}"));
    let finding = Finding::new(codes::UNKNOWN_OP, op.span, format!("{dialect} has no op `{}`", &op.name[prefix..]));
    spelling::suggest(finding, op.span, meant.as_deref())
}

fn result_names<'a>(cursor: &mut Cursor<'a>) -> Names<'a> {
    let mut names = Names::new();
    while cursor.peek() == b'%' {
        let start = cursor.here();
        let name = cursor.token();
        let span = cursor.since(start);
        let count = cursor.eat(":").then(|| cursor.digits().and_then(|digits| digits.parse().ok()).unwrap_or(u32::MAX));
        names.push((name, span, count));
        if !cursor.eat(",") {
            cursor.eat("=");
            break;
        }
    }
    names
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
}

impl<'a> Spellings<'_, 'a> {
    /// Runs a reader, which lives shorter than the op that it gives.
    fn run<T>(&self, blank: &Op<'a>, form: Option<&'a Form>, read: impl FnOnce(&mut Reader<'_>) -> T) -> (Op<'a>, T) {
        let mut reader = Reader::new(self.context, self.pieces);
        let Op { name, dialect, entry, span, head, is_generic, is_bare, .. } = *blank;
        (reader.cursor, reader.op) =
            (self.cursor, Op { name, dialect, entry, form, span, head, is_generic, is_bare, ..Op::default() });
        let outcome = read(&mut reader);
        let Op { state, has_keyword_attrs, release, has_slots, .. } = reader.op;
        let Op { operands, results, attrs, regions, successors, signature_spans, .. } = reader.op;
        let Op { inferred, binders, faults, leftover, .. } = reader.op;
        #[rustfmt::skip]
        let op = Op {
            name, dialect, entry, form, span, head, state, is_generic, has_keyword_attrs, release, has_slots, is_bare,
            operands, results, attrs, regions, successors, signature_spans, inferred, binders, faults, leftover,
        };
        (op, outcome)
    }

    fn attempt(
        &self,
        blank: &Op<'a>,
        form: Option<&'a Form>,
        syntax: impl FnOnce(&mut Reader<'_>) -> Read<()>,
    ) -> Result<Op<'a>, (Stop, Span)> {
        let (op, outcome) = self.run(blank, form, |reader| {
            let read = || syntax(reader).and_then(|()| reader.end()).and_then(|()| reader.assemble(self.named));
            let outcome = rules::catching_panics(blank.span, read).unwrap_or_else(|bug| Err(Stop::Fault(bug)));
            outcome.map_err(|stop| (stop, Span { window: syntax::WindowId(reader.piece as u32), ..reader.here() }))
        });
        outcome.map(|()| op)
    }

    fn read(&self, blank: Op<'a>) -> Op<'a> {
        let forms = blank.entry.map_or(&[][..], |entry| &entry.forms);
        if blank.is_generic {
            return self
                .attempt(&blank, forms.first(), generic)
                .unwrap_or_else(|(stop, _)| self.give_up(blank, fault_of(Some(stop))));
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
        let (mut flawed, mut furthest) = (None, None::<(Box<Finding>, Span)>);
        for attempt in attempts {
            match attempt {
                Ok(op) if op.leftover.is_none() => return op,
                Ok(op) => flawed = flawed.or(Some(op)),
                Err((Stop::Unknown, _)) => is_unknown = true,
                Err((Stop::Fault(fault), reached)) if furthest.as_ref().is_none_or(|(_, best)| reached > *best) => {
                    furthest = Some((fault, reached));
                }
                Err(_) => {}
            }
        }
        let generic_only = || {
            Finding::new(codes::SYNTAX, blank.span, format!("{0} has only the generic form: \"{0}\"(...)", blank.name))
        };
        let fault = (!is_unknown).then(|| furthest.map_or_else(generic_only, |(fault, _)| *fault));
        flawed.filter(|_| !is_unknown).unwrap_or_else(|| self.give_up(blank, fault))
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

impl Reader<'_> {
    fn end(&mut self) -> Read<()> {
        self.optional_location()?;
        if self.at_end() && !self.at_region() {
            return Ok(());
        }
        if !self.starts_line() || self.pieces[self.piece].1.opens_region {
            return self.expected("the end of the op");
        }
        let is_word = self.peek_word().is_some();
        self.op.leftover = fault_of(self.expected::<()>("an op").err()).map(|fault| (fault, is_word).into());
        Ok(())
    }
}
